#pragma once

#include "cases/quantization_spec.h"

// The parameters of weights and a bias, with those of the quantization around them.
namespace litecheck::cases {

inline constexpr Parameter kOutputChannels = lanes_parameter("output_channels");
// The filter, the bias or both.
inline constexpr Parameter kWeightsAreInputs = flag_parameter("weights_are_inputs", Use::kSummary);

void draw_weighted(Choices& choices, Spec& spec);

// Adds the weights; `channel_axis` has an entry for each output channel.
void add_weights(const Spec& spec, Shape shape, int32_t channel_axis, Layout& layout);
// Adds the bias, if there is one, and the output. The input and the weights must be in the layout.
void add_bias_and_output(const Spec& spec, int32_t channels, Layout& layout);
// For an op's options.
DataType bias_type_option(const Spec& spec);

// The weights are input 1.
void describe_weighted(const Node& node, size_t input, size_t bias, Spec& spec);

}  // namespace litecheck::cases
