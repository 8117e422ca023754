#pragma once

#include "cases/spec/quantization_spec.h"

// The parameters of two operands that broadcast to the spec's shape.
namespace litecheck::cases {

enum class Side : uint8_t { kLeft, kRight };

const QuantizationKnobs& quantization_knobs(Side side);

// The shape must have been drawn.
void draw_pair(Choices& choices, Spec& spec);
// Makes one operand of a drawn pair the constant, mostly of one element, with fewer axes than the
// other operand or with more.
void draw_lone_constant(Choices& choices, Side side, Spec& spec);
// For ADD and SUB, which have shortcuts for one quantization throughout.
void draw_output_of_sum(Choices& choices, Spec& spec);
// `quantized_as` names the side whose quantization it takes.
Tensor make_operand(const Spec& spec, Side side, Side quantized_as);
// The shapes are those that broadcast, which may be only the leading axes of the operands.
void describe_pair(const Node& node, const Shape& left, const Shape& right, const Shape& output,
                   Spec& spec);

}  // namespace litecheck::cases
