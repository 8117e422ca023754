#include "cases/spec/shape_spec.h"
#include "cases/spec/unary_spec.h"

// LEAKY_RELU and HARD_SWISH, and the ops whose output quantization the format fixes.
namespace litecheck::cases::curve_ops {
namespace {

constexpr Parameter kAlpha = real_parameter("alpha");  // Its magnitude.
constexpr Parameter kNegativeAlpha = flag_parameter("negative_alpha");
constexpr Parameter kBeta = real_parameter("beta");
// Of SOFTMAX in int8. A case gets the second only where conditions ask for it.
constexpr std::array<std::string_view, 2> kOutputLabels{"int8", "int16"};
constexpr Parameter kOutputType = choice_parameter("output_type", kOutputLabels);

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

void draw_unbounded(Choices& choices, Spec& spec) { draw_unary(choices, 12, spec); }

void draw_leaky_relu(Choices& choices, Spec& spec) {
  draw_unbounded(choices, spec);
  const double any = choices.magnitude(-7, 2);
  spec.set(kAlpha, choices.pick({0.25, 0.01, 0.1, 0.2, any, any}));
  spec.set(kNegativeAlpha, choices.percent(8));
}

Layout lay_out_leaky_relu(const Spec& spec) {
  Layout layout = lay_out_unary(spec);
  layout.op.options.Set(schema::LeakyReluOptionsT{
      .alpha = static_cast<float>(spec.get(kAlpha) * (spec.flag(kNegativeAlpha) ? -1 : 1))});
  return layout;
}

void describe_leaky_relu(const Node& node, Spec& spec) {
  const float alpha = node.options_or_defaults<schema::LeakyReluOptionsT>().alpha;
  spec.set(kNegativeAlpha, alpha < 0);
  spec.set(kAlpha, std::max(std::abs(alpha), 0x1p-100F));  // Real knobs are positive.
  describe_unary(node, spec);
}

void draw_softmax(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 900, spec);
  const double any = choices.magnitude(-7, 2);
  if (choices.option(30, 80))
    spec.set(kBeta, choices.percent(50) ? choices.magnitude(0, 4) : choices.pick({0.5, any}));
}

Layout lay_out_softmax(const Spec& spec) {
  Layout layout = lay_out_bounded<0>(spec);
  if (spec.flag(kOutputType)) {
    layout.outputs[0].type = DataType::INT16;
    layout.outputs[0].quantization = Quantization::per_tensor(0x1p-16F, INT16_MIN);
  }
  layout.op.options.Set(schema::SoftmaxOptionsT{.beta = static_cast<float>(spec.get(kBeta))});
  layout.terms = spec.get(kExtents[0]);
  return layout;
}

void describe_softmax(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  spec.set(kBeta, node.options_or_defaults<schema::SoftmaxOptionsT>().beta);
  if (spec.type() == DataType::INT8) spec.set(kOutputType, node.output().type == DataType::INT16);
}

void draw_rows(Choices& choices, Spec& spec) { draw_data_input(choices, 1, 900, spec); }

// Its codes span (-16, 0].
Layout lay_out_log_softmax(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  if (spec.is_quantized())
    layout.outputs[0].quantization = Quantization::per_tensor(0x1p-4F, code_range(spec.type()).max);
  layout.terms = spec.get(kExtents[0]);
  return layout;
}

Layout lay_out_l2_normalization(const Spec& spec) {
  Layout layout = lay_out_bounded<-1>(spec);
  layout.op.options.Set(schema::L2NormOptionsT{});
  layout.terms = spec.get(kExtents[0]);
  return layout;
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::LEAKY_RELU, draw_leaky_relu, lay_out_leaky_relu, describe_leaky_relu,
       version_by_type<1, 2>},
      {OpCode::HARD_SWISH, draw_unbounded, lay_out_unary, describe_unary, first_version},
      {OpCode::LOGISTIC, draw_curve, lay_out_bounded<0>, describe_data_input,
       version_by_type<2, 3>},
      {OpCode::TANH, draw_curve, lay_out_bounded<-1>, describe_data_input, version_by_type<2, 3>},
      {OpCode::SOFTMAX, draw_softmax, lay_out_softmax, describe_softmax, version_by_type<2, 3>},
      {OpCode::LOG_SOFTMAX, draw_rows, lay_out_log_softmax, describe_data_input,
       version_by_type<2>},
      {OpCode::L2_NORMALIZATION, draw_rows, lay_out_l2_normalization, describe_data_input,
       version_by_type<2>},
  };
}

}  // namespace litecheck::cases::curve_ops
