#pragma once

#include "cases/spec/quantization_spec.h"

// The parameters of weights and a bias, with those of the quantization around them.
namespace litecheck::cases {

inline constexpr Parameter kOutputChannels = lanes_parameter("output_channels");
// Of a matrix product.
inline constexpr Parameter kDepth = or_zero(lanes_parameter("depth"));
inline constexpr Parameter kRows = or_zero(count_parameter("rows"));
// 16x8 with an int32 bias and accumulator.
inline constexpr Parameter kNarrowBias = flag_parameter("narrow_bias");
inline constexpr Parameter kPerChannel = flag_parameter("per_channel");
inline constexpr QuantizationKnobs kFilterQuantization{real_parameter("filter_scale"),
                                                       zero_point_parameter("filter_zero_point")};
// The filter, the bias or both.
inline constexpr Parameter kWeightsAreInputs = flag_parameter("weights_are_inputs", Use::kSummary);

// What sets one op with weights apart. The weights are input 1.
struct WeightedOp {
  size_t input = 0;
  size_t bias = 2;
  // Whether 16x8 may have an int32 bias and accumulator.
  bool may_have_narrow_bias = true;
  bool may_have_row_bias = true;
  bool may_have_int8_zero_point = false;
  bool may_lack_bias = true;
  bool has_activation = true;
};

void draw_weighted(const WeightedOp& op, Choices& choices, Spec& spec);

// Adds the weights; `channel_axis` has an entry for each output channel.
void add_weights(const Spec& spec, Shape shape, int32_t channel_axis, Layout& layout);
// Adds the bias, if there is one, and the output. The input and the weights must be in the layout.
void add_bias_and_output(const Spec& spec, int32_t channels, Layout& layout);
// For an op's options.
DataType bias_type_option(const Spec& spec);

// As a converter sees it when it picks a version: one channel with one scale counts.
bool has_scale_for_each_channel(const Node& node);

void describe_weighted(const WeightedOp& op, const Node& node, Spec& spec);

}  // namespace litecheck::cases
