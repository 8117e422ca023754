#pragma once

#include "cases/spec/op_cases.h"

// The parameters of a shape of any rank, and of an axis in it.
namespace litecheck::cases {

inline constexpr int32_t kMaxSpecRank = 6;

// A hidden knob for each axis, counted from the last.
using ForEachAxis = std::array<Parameter, kMaxSpecRank>;
constexpr ForEachAxis for_each_axis(Parameter knob) {
  knob.use = Use::kHiddenKnob;
  return {knob, knob, knob, knob, knob, knob};
}

inline constexpr Parameter kRank = or_zero(count_parameter("rank"));
// Counted from the last axis, so that an extent keeps its name when the rank shrinks.
inline constexpr ForEachAxis kExtents = for_each_axis(or_zero(lanes_parameter("extent")));
inline constexpr Parameter kElements =
    or_zero(in_family("size", count_parameter("elements", Use::kSummary)));
inline constexpr Parameter kLastExtent =
    or_zero(in_family("size", count_parameter("last_extent", Use::kSummary)));

// How many axes follow the one that the op works along, and whether it is stored as a negative.
inline constexpr Parameter kAxesAfter = count_parameter("axes_after", Use::kKnob, 0);
inline constexpr Parameter kNegativeAxis = flag_parameter("negative_axis");

// A size for the innermost axis: small, around a vector width, or now and then large.
int32_t draw_channels(Choices& choices);
// Hundreds, and now and then thousands.
int32_t draw_long_size(Choices& choices);
// Makes sizes smaller until their product is within the budget, or 1.
void fit_product(Choices& choices, std::span<int32_t> sizes, int64_t budget);

// Draws a rank and extents whose product stays near `budget` or below.
void draw_shape(Choices& choices, int32_t lowest_rank, int32_t budget, Spec& spec);
size_t rank_of(const Spec& spec);
Shape shape_of(const Spec& spec);
void describe_shape(const Shape& shape, Spec& spec);

// The knobs' values in the order of the axes.
std::vector<double> by_axis(const Spec& spec, const ForEachAxis& knobs);
// The reverse, from `value_at(axis)` for each axis of the node's first input.
template <typename ValueAt>
void describe_by_axis(const Node& node, const ForEachAxis& knobs, Spec& spec, ValueAt value_at) {
  const size_t rank = node.input(0).shape.size();
  for (size_t i = 0; i < knobs.size(); ++i)
    spec.set(knobs[i], i < rank ? static_cast<double>(value_at(rank - 1 - i)) : knobs[i].simplest);
}

// For a spec whose shape is drawn.
void draw_axis(Choices& choices, Spec& spec);
struct WorkingAxis {
  size_t index;
  int32_t stored;
};
// The rank must be 1 or more.
WorkingAxis axis_of(const Spec& spec, const Shape& shape);
// Returns the axis counted from the front.
size_t describe_axis(const Shape& shape, int32_t stored, Spec& spec);

// 1 beyond the first axis.
int32_t extent_from_end(const Shape& shape, size_t distance);

}  // namespace litecheck::cases
