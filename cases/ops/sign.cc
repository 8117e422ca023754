#include <algorithm>
#include <limits>

#include "cases/spec/unary_spec.h"

namespace litecheck::cases::sign_ops {
namespace {

// Whether the scale stays and the zero point changes its sign, so that a code's negative stands for
// the value's. Only the lowest code then needs more than that: it saturates.
constexpr Parameter kMirrored = flag_parameter("mirrored", Use::kDerived);
constexpr Parameter kHasLowestCode = flag_parameter("has_lowest_code", Use::kData);
// An int16 ABS of plain integers.
constexpr Parameter kUnscaled = flag_parameter("unscaled");

void draw_neg(Choices& choices, Spec& spec) {
  draw_unary(choices, 20, spec);
  if (!spec.is_quantized() || !choices.option(45, 30)) return;
  spec.set(kMultiplier, 1);
  spec.set(kOutputZeroPoint, std::min(-spec.whole(kInput.zero_point), code_range(spec.type()).max));
}

void describe_lowest_code(const Tensor& input, Spec& spec) {
  spec.set(kHasLowestCode, with_type(input.type, [&]<typename T>(T) {
             return std::ranges::contains(input.data.as<T>(), std::numeric_limits<T>::lowest());
           }));
}

void describe_neg(const Node& node, Spec& spec) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  describe_unary(node, spec);
  if (!input.is_quantized()) return;
  spec.set(kMirrored,
           input.scale() == output.scale() && input.zero_point() == -output.zero_point());
  describe_lowest_code(input, spec);
}

void draw_abs(Choices& choices, Spec& spec) {
  draw_unary(choices, 35, spec);
  if (spec.type() == DataType::INT16) spec.set(kUnscaled, choices.percent(15));
}

Layout lay_out_abs(const Spec& spec) {
  Layout layout = lay_out_unary(spec);
  if (!spec.flag(kUnscaled)) return layout;
  layout.inputs[0].quantization = layout.outputs[0].quantization = {};
  layout.unit_scale = 0;  // There is nothing to fit.
  return layout;
}

void describe_abs(const Node& node, Spec& spec) {
  const Tensor& input = node.input(0);
  describe_data_input(node, spec);
  if (!spec.is_quantized()) return;
  Tensor output = node.output();
  if (!output.is_quantized()) output.quantization = Quantization::per_tensor(1, 0);
  describe_output_quantization(output, input.scale(), spec);
  describe_lowest_code(input, spec);
  if (spec.type() == DataType::INT16) spec.set(kUnscaled, !input.is_quantized());
}

int32_t abs_version(const Node& node) {
  const Tensor& input = node.input(0);
  if (input.type == DataType::INT32) return 5;
  return input.type == DataType::INT16 && !input.is_quantized() ? 4 : version_by_type<2, 3>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {{OpCode::NEG, draw_neg, lay_out_unary, describe_neg, first_version},
          {OpCode::ABS, draw_abs, lay_out_abs, describe_abs, abs_version}};
}

}  // namespace litecheck::cases::sign_ops
