#include <cmath>

#include "cases/spec/channel_scales_spec.h"
#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

// QUANTIZE and DEQUANTIZE.
namespace litecheck::cases::quantize_ops {
namespace {

using enum DataType;

constexpr std::array kOutputTypes{INT8, UINT8, INT16, INT32};
constexpr std::array<std::string_view, 4> kOutputLabels{"int8", "uint8", "int16", "int32"};
constexpr Parameter kOutputType = choice_parameter("output_type", kOutputLabels);

// An int16 input has the lowest code for 0, as after a SOFTMAX from int8.
constexpr Parameter kUnsignedInput = flag_parameter("unsigned_input");

// The pairs that LiteRT or TFLite Micro takes.
DataType draw_output_type(Choices& choices, DataType input) {
  if (input == INT8) return choices.pick({INT8, INT8, UINT8, INT16, INT32});
  if (input == INT16) return choices.pick({INT8, INT16, INT32});
  return input == INT32 ? choices.pick({INT8, INT16}) : choices.pick({INT8, UINT8, INT16});
}

void set_output_type(DataType type, Spec& spec) {
  spec.set(kOutputType, std::ranges::find(kOutputTypes, type) - kOutputTypes.begin());
}

// About how many steps a type's values span; floats are drawn within a few units.
double span_of(DataType type) {
  return type == FLOAT32 ? 8 : std::ldexp(1, 8 * static_cast<int>(element_size(type)));
}

void draw_dequantize(Choices& choices, Spec& spec) {
  draw_data_input(choices, 0, 900, spec);
  draw_channel_scales(choices, spec);
}

Layout lay_out_dequantize(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  layout.outputs = {{.type = FLOAT32}};
  lay_out_channel_scales(spec, layout);
  return layout;
}

void describe_dequantize(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  describe_channel_scales(node, spec);
}

void draw_quantize(Choices& choices, Spec& spec) {
  draw_data_input(choices, 0, 900, spec);
  if (spec.type() == INT32) spec.set(kInput.scale, choices.magnitude(-24, -8));
  const DataType output = draw_output_type(choices, spec.type());
  set_output_type(output, spec);
  const double multiplier =
      std::min(span_of(output), 0x1p26) / span_of(spec.type()) *
      (choices.percent(10) ? choices.magnitude(-10, 10) : choices.magnitude(-2, 1));
  // Equal scales have a shortcut between int8 and uint8, and powers of two make ties.
  spec.set(kMultiplier, choices.pick({1.0, std::ldexp(1, std::ilogb(multiplier)), multiplier,
                                      multiplier, multiplier}));
  if (output != INT32 && choices.option(35, 70)) spec.set(kMultiplier, kFitted);
  if (spec.type() == INT16) spec.set(kUnsignedInput, choices.percent(10));
  if (element_size(output) > 1) return;
  const int32_t lowest = code_range(output).min;
  const int32_t shifted = spec.whole(kInput.zero_point) + lowest -
                          (spec.is_quantized() ? code_range(spec.type()).min : 0);
  spec.set(kOutputZeroPoint, choices.percent(30) ? std::clamp(shifted, lowest, lowest + 255)
                                                 : lowest + choices.between(0, 255));
}

Layout lay_out_quantize(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, shape_of(spec)));
  Tensor& input = layout.inputs[0];
  if (input.type == INT32)
    input.quantization = Quantization::per_tensor(static_cast<float>(spec.get(kInput.scale)), 0);
  if (spec.flag(kUnsignedInput)) input.quantization.zero_points = {INT16_MIN};

  // The output is quantized even where the input is not.
  Spec result(spec.op(), INT8);
  result.set(kMultiplier, spec.get(kMultiplier));
  const DataType type = kOutputTypes[static_cast<size_t>(spec.whole(kOutputType))];
  if (element_size(type) == 1) result.set(kOutputZeroPoint, spec.get(kOutputZeroPoint));
  add_rescaled_output(result, input.scale(), Activation::NONE, layout);
  layout.outputs[0].type = type;
  if (type == INT32) layout.unit_scale = 0;  // It has no range to fit.
  return layout;
}

void describe_quantize(const Node& node, Spec& spec) {
  const Tensor& input = node.input(0);
  describe_data_input(node, spec);
  if (input.type == INT16) spec.set(kUnsignedInput, input.zero_point() != 0);
  set_output_type(node.output().type, spec);
  spec.set(kMultiplier, (input.type == FLOAT32 ? 1.0 : input.scale()) / node.output().scale());
  spec.set(kOutputZeroPoint, node.output().zero_point());
}

int32_t quantize_version(const Node& node) {
  if (node.output().quantization.scales.size() > 1) return 3;
  return node.output().type == INT16 ? 2 : 1;
}

int32_t dequantize_version(const Node& node) {
  const Tensor& input = node.input(0);
  if (input.type == INT4) return 6;
  if (input.type == FLOAT16) return 3;
  return input.type == INT8 && input.quantization.scales.size() > 1 ? 5
                                                                    : version_by_type<2, 3>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::QUANTIZE, draw_quantize, lay_out_quantize, describe_quantize, quantize_version},
      {OpCode::DEQUANTIZE, draw_dequantize, lay_out_dequantize, describe_dequantize,
       dequantize_version},
  };
}

}  // namespace litecheck::cases::quantize_ops
