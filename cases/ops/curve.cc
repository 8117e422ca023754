#include "cases/quantization_spec.h"
#include "cases/shape_spec.h"

// LEAKY_RELU, HARD_SWISH, LOGISTIC, TANH and SOFTMAX.
namespace litecheck::cases {
namespace {

constexpr Parameter kAlpha = real_parameter("alpha");  // Its magnitude.
constexpr Parameter kNegativeAlpha = flag_parameter("negative_alpha");
constexpr Parameter kBeta = real_parameter("beta");

constexpr std::array kHardSwishTypes{DataType::FLOAT32, DataType::UINT8, DataType::INT8};

bool has_free_output(OpCode code) {
  return code == OpCode::LEAKY_RELU || code == OpCode::HARD_SWISH;
}

void draw_curve(Choices& choices, Spec& spec) {
  draw_shape(choices, spec.op() == OpCode::SOFTMAX ? 1 : 0, 900, spec);
  draw_quantization(choices, kInput, spec);
  if (has_free_output(spec.op())) draw_output_like(choices, 12, kInput, spec);
  const double any = choices.magnitude(-7, 2);
  if (spec.op() == OpCode::SOFTMAX && choices.option(30, 80))
    spec.set(kBeta, choices.percent(50) ? choices.magnitude(0, 4) : choices.pick({0.5, any}));
  if (spec.op() != OpCode::LEAKY_RELU) return;
  spec.set(kAlpha, choices.pick({0.25, 0.01, 0.1, 0.2, any, any}));
  spec.set(kNegativeAlpha, choices.percent(8));
}

Layout lay_out_curve(const Spec& spec) {
  const OpCode code = spec.op();
  Layout layout{make_operator(spec, code == OpCode::HARD_SWISH ? Versions{}
                                    : code == OpCode::LEAKY_RELU
                                        ? Versions{.int16 = 2}
                                        : Versions{.int8 = 2, .int16 = 3})};
  layout.add_input(Role::kActivation, make_tensor(spec, kInput, shape_of(spec)));
  if (code == OpCode::SOFTMAX) {
    layout.op.options.Set(schema::SoftmaxOptionsT{.beta = static_cast<float>(spec.get(kBeta))});
    layout.terms = spec.get(kExtents[0]);
  }
  if (code == OpCode::LEAKY_RELU) {
    layout.op.options.Set(schema::LeakyReluOptionsT{
        .alpha = static_cast<float>(spec.get(kAlpha) * (spec.flag(kNegativeAlpha) ? -1 : 1))});
  }
  if (has_free_output(code)) {
    add_rescaled_output(spec, layout.inputs[0].scale(), Activation::NONE, layout);
    return layout;
  }
  Tensor& output = layout.outputs.emplace_back(Tensor{spec.type()});
  if (!is_quantized(output.type)) return layout;
  const int32_t lowest = code_range(output.type).min;
  output.quantization = output.type == DataType::INT16 ? Quantization::per_tensor(0x1p-15F, 0)
                        : code == OpCode::TANH ? Quantization::per_tensor(0x1p-7F, lowest + 128)
                                               : Quantization::per_tensor(0x1p-8F, lowest);
  return layout;
}

void describe_curve(const Node& node, Spec& spec) {
  describe_shape(node.input(0).shape, spec);
  if (node.code() == OpCode::SOFTMAX)
    spec.set(kBeta, node.options_or_defaults<schema::SoftmaxOptionsT>().beta);
  if (node.code() == OpCode::LEAKY_RELU) {
    const float alpha = node.options_or_defaults<schema::LeakyReluOptionsT>().alpha;
    spec.set(kNegativeAlpha, alpha < 0);
    spec.set(kAlpha, std::max(std::abs(alpha), 0x1p-100F));  // Real knobs are positive.
  }
  describe_quantization(node.input(0), kInput, spec);
  if (has_free_output(node.code()))
    describe_output_quantization(node.output(), node.input(0).scale(), spec);
}

}  // namespace

OpCases curve_cases(OpCode code) {
  std::span<const DataType> types = kFloatAndQuantized;
  if (code == OpCode::HARD_SWISH) types = kHardSwishTypes;
  return {code, types, draw_curve, lay_out_curve, describe_curve};
}

}  // namespace litecheck::cases
