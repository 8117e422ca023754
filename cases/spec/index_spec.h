#pragma once

#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

// The parameters that ops with operands of indices, parts or a new axis share.
namespace litecheck::cases {

inline constexpr Parameter kInt64Indices = flag_parameter("int64_indices");

void draw_index_width(Choices& choices, Spec& spec);
DataType index_type_of(const Spec& spec);
void describe_index_width(const Tensor& indices, Spec& spec);
// A constant vector of the spec's index type.
void add_index_vector(const Spec& spec, Layout& layout, const Shape& values);

// Indices that select data are fed, unless they are drawn to be a constant.
void draw_selectors(Choices& choices, Spec& spec);
enum class Reach : uint8_t {
  kInRange,
  kAnywhere,  // For an op that has an answer for any index.
};
// Adds the operand, and sets how its data is drawn and mended.
void add_selectors(const Spec& spec, Layout& layout, DataType type, Shape shape, Reach reach);
void describe_selectors(const Node& node, size_t input, Spec& spec);

// How the selected slices are arranged: in up to `highest_rank` axes, and no more than `budget`.
void draw_positions(Choices& choices, int32_t highest_rank, int64_t budget, Spec& spec);
Shape positions_of(const Spec& spec);
void describe_positions(std::span<const int32_t> shape, Spec& spec);

// How many indices make up a position in GATHER_ND and SCATTER_ND. The spec's shape is the indexed
// tensor's.
void draw_tuples(Choices& choices, Spec& spec);
// The positions, and a last axis for each one's indices.
Shape tuples_shape(const Spec& spec, const Shape& indexed);
void describe_tuples(const Tensor& indices, Spec& spec);

// How many tensors are joined, or cut from one.
int32_t draw_part_count(Choices& choices);

// A shape, and the place of one more axis in it.
void draw_shape_with_new_axis(Choices& choices, int32_t budget, Spec& spec);
WorkingAxis new_axis_of(const Spec& spec);
Shape shape_with_new_axis(const Spec& spec, int32_t extent);
void describe_new_axis(const Shape& without, const Shape& with, int32_t stored, Spec& spec);

// A scalar of the spec's type that an op writes, as FILL does.
inline constexpr Parameter kConstantValue = flag_parameter("value_is_constant");
void add_scalar_value(const Spec& spec, Layout& layout);

// With axes of extent 1 in front, where the rank is too low.
Shape shape_of_rank(const Spec& spec, size_t lowest_rank);

}  // namespace litecheck::cases
