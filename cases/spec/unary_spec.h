#pragma once

#include "cases/spec/quantization_spec.h"

// The parameters of an op on one input of any shape, whose output is quantized freely.
namespace litecheck::cases {

// In `alike` percent of the cases the output has the input's scale.
void draw_unary(Choices& choices, uint32_t alike, Spec& spec);
Layout lay_out_unary(const Spec& spec);
void describe_unary(const Node& node, Spec& spec);

// Whether the output's quantization differs from the first input's.
void describe_rescaling(const Node& node, Spec& spec);

}  // namespace litecheck::cases
