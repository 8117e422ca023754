#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

// LEAKY_RELU, HARD_SWISH, LOGISTIC, TANH and SOFTMAX.
namespace litecheck::cases::curve_ops {
namespace {

constexpr Parameter kAlpha = real_parameter("alpha");  // Its magnitude.
constexpr Parameter kNegativeAlpha = flag_parameter("negative_alpha");
constexpr Parameter kBeta = real_parameter("beta");

void draw_curve(Choices& choices, Spec& spec) { draw_data_input(choices, 0, 900, spec); }

// The format fixes the output's quantization: its codes span [kLowest, 1), or for int16 [-1, 1).
template <int kLowest>
Layout lay_out_bounded(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  if (!spec.is_quantized()) return layout;
  layout.outputs[0].quantization =
      spec.type() == DataType::INT16
          ? Quantization::per_tensor(0x1p-15F, 0)
          : Quantization::per_tensor((1 - kLowest) * 0x1p-8F,
                                     code_range(spec.type()).min - 128 * kLowest);
  return layout;
}

void draw_unbounded(Choices& choices, Spec& spec) {
  draw_curve(choices, spec);
  draw_output_like(choices, 12, kInput, spec);
}

Layout lay_out_unbounded(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, shape_of(spec)));
  add_rescaled_output(spec, layout.inputs[0].scale(), Activation::NONE, layout);
  return layout;
}

void describe_unbounded(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  describe_output_quantization(node.output(), node.input(0).scale(), spec);
}

void draw_leaky_relu(Choices& choices, Spec& spec) {
  draw_unbounded(choices, spec);
  const double any = choices.magnitude(-7, 2);
  spec.set(kAlpha, choices.pick({0.25, 0.01, 0.1, 0.2, any, any}));
  spec.set(kNegativeAlpha, choices.percent(8));
}

Layout lay_out_leaky_relu(const Spec& spec) {
  Layout layout = lay_out_unbounded(spec);
  layout.op.options.Set(schema::LeakyReluOptionsT{
      .alpha = static_cast<float>(spec.get(kAlpha) * (spec.flag(kNegativeAlpha) ? -1 : 1))});
  return layout;
}

void describe_leaky_relu(const Node& node, Spec& spec) {
  const float alpha = node.options_or_defaults<schema::LeakyReluOptionsT>().alpha;
  spec.set(kNegativeAlpha, alpha < 0);
  spec.set(kAlpha, std::max(std::abs(alpha), 0x1p-100F));  // Real knobs are positive.
  describe_unbounded(node, spec);
}

void draw_softmax(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 900, spec);
  const double any = choices.magnitude(-7, 2);
  if (choices.option(30, 80))
    spec.set(kBeta, choices.percent(50) ? choices.magnitude(0, 4) : choices.pick({0.5, any}));
}

Layout lay_out_softmax(const Spec& spec) {
  Layout layout = lay_out_bounded<0>(spec);
  layout.op.options.Set(schema::SoftmaxOptionsT{.beta = static_cast<float>(spec.get(kBeta))});
  layout.terms = spec.get(kExtents[0]);
  return layout;
}

void describe_softmax(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  spec.set(kBeta, node.options_or_defaults<schema::SoftmaxOptionsT>().beta);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::LEAKY_RELU, draw_leaky_relu, lay_out_leaky_relu, describe_leaky_relu,
       version_by_type<1, 2>},
      {OpCode::HARD_SWISH, draw_unbounded, lay_out_unbounded, describe_unbounded, first_version},
      {OpCode::LOGISTIC, draw_curve, lay_out_bounded<0>, describe_data_input,
       version_by_type<2, 3>},
      {OpCode::TANH, draw_curve, lay_out_bounded<-1>, describe_data_input, version_by_type<2, 3>},
      {OpCode::SOFTMAX, draw_softmax, lay_out_softmax, describe_softmax, version_by_type<2, 3>},
  };
}

}  // namespace litecheck::cases::curve_ops
