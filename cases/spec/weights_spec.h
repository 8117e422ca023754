#pragma once

#include "cases/spec/quantization_spec.h"

// The parameters of weights and a bias, with those of the quantization around them.
namespace litecheck::cases {

inline constexpr Parameter kOutputChannels = lanes_parameter("output_channels");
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
};

void draw_weighted(const WeightedOp& op, Choices& choices, Spec& spec);

// Adds the weights; `channel_axis` has an entry for each output channel.
void add_weights(const Spec& spec, Shape shape, int32_t channel_axis, Layout& layout);
// Adds the bias, if there is one, and the output. The input and the weights must be in the layout.
void add_bias_and_output(const Spec& spec, int32_t channels, Layout& layout);
// For an op's options.
DataType bias_type_option(const Spec& spec);

void describe_weighted(const WeightedOp& op, const Node& node, Spec& spec);

}  // namespace litecheck::cases
