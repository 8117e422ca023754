#include <cmath>

#include "cases/spec/recurrent_spec.h"
#include "cases/spec/shape_spec.h"
#include "model/recurrent_operands.h"

namespace litecheck::cases::svdf_ops {
namespace {

using enum DataType;
using recurrent::kAsymmetricInputs;
using recurrent::kBatch;
using recurrent::kInvocations;

constexpr Parameter kUnits = lanes_parameter("units");
// The op's `rank`.
constexpr Parameter kFiltersPerUnit = count_parameter("filters_per_unit");
constexpr Parameter kMemory = lanes_parameter("memory");
constexpr std::array<std::string_view, 2> kBiasLabels{"present", "absent"};
constexpr Parameter kBias = choice_parameter("bias", kBiasLabels);
// The time weights have it too.
constexpr std::array<std::string_view, 2> kStateLabels{"int16", "int8"};
constexpr Parameter kStateType = choice_parameter("state_type", kStateLabels);
constexpr QuantizationKnobs kState{real_parameter("state_scale"),
                                   zero_point_parameter("state_zero_point")};
constexpr Parameter kFeatureScale = real_parameter("feature_weights_scale");
constexpr Parameter kTimeScale = real_parameter("time_weights_scale");

// Converters keep int16 time weights to this, so that sums fit 32 bits.
constexpr double kLargestTimeCode = 512;

void draw_sizes(Choices& choices, Spec& spec) {
  std::array<int32_t, 5> sizes{};
  auto& [batch, depth, units, rank, memory] = sizes;
  batch = choices.option(45, 80) ? choices.between(2, 5) : 1;
  depth = draw_channels(choices);
  units = draw_channels(choices);
  rank = choices.option(45, 80) ? choices.between(2, 4) : 1;
  memory = choices.percent(20) ? choices.pick({8, 8, 9, 15, 16, 17, 32}) : choices.between(1, 6);
  if (choices.theme() == Theme::kHuge) {
    sizes = {1, choices.between(257, 272), 260, 1, 2};
  } else {
    fit_product(choices, std::span(sizes).first(4), 8'000 / (memory + 2));
  }
  spec.set(kBatch, batch);
  spec.set(recurrent::kDepth, depth);
  spec.set(kUnits, units);
  spec.set(kFiltersPerUnit, rank);
  spec.set(kMemory, memory);
  // The oldest time weight counts only once the memory is full, and one more invocation drops it.
  spec.set(kInvocations, choices.option(50, 85) ? memory + 1 : choices.between(1, 4));
}

void draw_state(Choices& choices, Spec& spec) {
  const bool is_narrow = choices.percent(35);
  spec.set(kStateType, is_narrow);
  if (is_narrow && choices.percent(50)) spec.set(kState.zero_point, choices.between(-128, 127));
  const double usual_feature = recurrent::usual_input(spec) * recurrent::kUsualWeightCode *
                               spec.get(kFeatureScale) * std::sqrt(spec.get(recurrent::kDepth));
  const double spread = choices.magnitude(0, 3);
  const double unit = spec.get(kInput.scale) * spec.get(kFeatureScale);
  double multiplier = unit * (is_narrow ? 127 : 32767) / (usual_feature * spread);
  if (choices.percent(25)) multiplier = std::ldexp(1, std::ilogb(multiplier));
  spec.set(kState.scale, static_cast<float>(unit / multiplier));
}

void draw_svdf(Choices& choices, Spec& spec) {
  draw_sizes(choices, spec);
  spec.set(kBias, choices.percent(8));
  draw_activation(choices, spec);
  if (!recurrent::has_coded_weights(spec)) return;
  spec.set(kFeatureScale, choices.magnitude(-10, -6));
  spec.set(kTimeScale, choices.magnitude(-10, -6));
  if (!spec.is_quantized()) return spec.set(kAsymmetricInputs, choices.percent(50));
  // It is the only one that LiteRT takes in int8.
  if (choices.percent(55)) spec.set(kActivation, Activation::RELU);
  draw_quantization(choices, kInput, spec);
  draw_output_quantization(choices, spec);
  draw_state(choices, spec);
}

void draw_svdf_data(Subgraph& graph, Random& random) {
  const Node node = only_node(graph);
  const auto operand = [&](size_t place) -> Tensor& {
    return graph.tensor(node.op().inputs[place]);
  };
  recurrent::silence_a_vector(operand(0), random);
  if (random.below(8) == 0) return;
  Tensor& time_weights = operand(svdf::kTimeWeights);
  if (time_weights.type == INT16)
    recurrent::scale_to_reach(time_weights, kLargestTimeCode * time_weights.scale());
  // Results of about the activations' limits, and a bias of about one product.
  double bias_reach = 2;
  if (node.input(0).is_quantized()) {
    bias_reach = std::ldexp(double{time_weights.scale()} * operand(svdf::kState).scale(),
                            time_weights.type == INT16 ? 21 : 12);
  } else {
    recurrent::scale_to_reach(operand(0), recurrent::kFloatReach);
  }
  if (time_weights.type == FLOAT32) {
    recurrent::scale_to_reach(operand(svdf::kFeatureWeights), 1);
    recurrent::scale_to_reach(time_weights, 1);
  }
  if (node.has_input(svdf::kBias)) recurrent::scale_to_reach(operand(svdf::kBias), bias_reach);
}

Layout lay_out_svdf(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  layout.op.options.Set(
      schema::SVDFOptionsT{.rank = spec.whole(kFiltersPerUnit),
                           .fused_activation_function = activation_of(spec),
                           .asymmetric_quantize_inputs = spec.flag(kAsymmetricInputs)});
  layout.invocations = static_cast<size_t>(spec.whole(kInvocations));
  layout.draw_data = draw_svdf_data;
  const int32_t batch = spec.whole(kBatch);
  const int32_t depth = spec.whole(recurrent::kDepth);
  const int32_t filters = spec.whole(kUnits) * spec.whole(kFiltersPerUnit);
  const int32_t memory = spec.whole(kMemory);
  const DataType weights = recurrent::has_coded_weights(spec) ? INT8 : FLOAT32;
  const bool is_wide = spec.is_quantized() && !spec.flag(kStateType);
  Tensor state = recurrent::make_data(spec, kState, {batch, filters * memory});
  if (is_wide) state = recurrent::make_symmetric(INT16, state.shape, state.scale());
  const double unit = double{state.scale()} * static_cast<float>(spec.get(kTimeScale));

  layout.add_input(Content::kActivation, recurrent::make_data(spec, kInput, {batch, depth}));
  recurrent::add_weights(layout, weights, {filters, depth}, spec.get(kFeatureScale));
  recurrent::add_weights(layout, is_wide ? INT16 : weights, {filters, memory},
                         spec.get(kTimeScale));
  if (spec.flag(kBias)) {
    layout.add_operand(kAbsent);
  } else {
    recurrent::add_bias(layout, spec.is_quantized() ? INT32 : FLOAT32, spec.whole(kUnits), unit);
  }
  recurrent::add_state(layout, std::move(state));
  add_rescaled_output(spec, spec.is_quantized() ? unit : 0, activation_of(spec), layout);
  layout.outputs[0].type = layout.inputs[0].type;
  return layout;
}

void describe_svdf(const Node& node, Spec& spec) {
  const auto options = node.options_or_defaults<schema::SVDFOptionsT>();
  const Tensor& time_weights = node.input(svdf::kTimeWeights);
  spec.set(kInvocations, node.graph().invocation_count());
  spec.set(kBatch, node.input(0).shape[0]);
  spec.set(recurrent::kDepth, node.input(0).shape[1]);
  spec.set(kUnits, node.output().shape[1]);
  spec.set(kFiltersPerUnit, options.rank);
  spec.set(kMemory, time_weights.shape[1]);
  spec.set(kBias, !node.has_input(svdf::kBias));
  spec.set(kActivation, options.fused_activation_function);
  if (!recurrent::has_coded_weights(spec)) return;
  spec.set(kFeatureScale, node.input(svdf::kFeatureWeights).scale());
  spec.set(kTimeScale, time_weights.scale());
  if (!spec.is_quantized()) return spec.set(kAsymmetricInputs, options.asymmetric_quantize_inputs);
  const Tensor& state = node.input(svdf::kState);
  describe_quantization(node.input(0), kInput, spec);
  spec.set(kStateType, state.type == INT8);
  spec.set(kState.scale, state.scale());
  spec.set(kState.zero_point, state.zero_point());
  describe_output_quantization(node.output(), double{state.scale()} * time_weights.scale(), spec);
}

int32_t svdf_version(const Node& node) {
  if (node.input(0).type == INT8) return 3;
  if (node.input(svdf::kFeatureWeights).type != INT8) return 1;
  return node.options_or_defaults<schema::SVDFOptionsT>().asymmetric_quantize_inputs ? 4 : 2;
}

}  // namespace

std::vector<OpCases> rows() {
  return {{OpCode::SVDF, draw_svdf, lay_out_svdf, describe_svdf, svdf_version}};
}

}  // namespace litecheck::cases::svdf_ops
