#include "cases/shape_spec.h"

#include <algorithm>

namespace litecheck::cases {
namespace {

constexpr Parameter kAxis = count_parameter("axis", Use::kDerived, 0);
constexpr Parameter kOuterSize = in_family("size", count_parameter("outer_size", Use::kSummary));
constexpr Parameter kInnerSize = in_family("size", count_parameter("inner_size", Use::kSummary));

}  // namespace

int32_t draw_channels(Choices& choices) {
  const uint32_t kind = choices.below(100);
  if (kind < 45) return choices.between(1, 8);
  if (kind < 85) {
    const int32_t width = choices.pick({4, 8, 8, 16, 16, 16, 24, 32, 32, 48, 64});
    return width + choices.pick({0, 0, 1, -1});
  }
  return kind < 98 ? choices.between(9, 40) : choices.between(65, 300);
}

void draw_shape(Choices& choices, int32_t lowest_rank, int32_t budget, Spec& spec) {
  const int32_t rank =
      std::max(choices.pick({1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 4, 4, 5, 5, 6, 0}), lowest_rank);
  spec.set(kRank, rank);
  // Rarely one axis is long enough to overflow an 8-bit or a 16-bit counter.
  const bool has_long_axis = rank > 0 && choices.percent(3);
  const int32_t long_axis = has_long_axis ? choices.between(0, rank - 1) : -1;
  int32_t long_extent = 1;
  if (has_long_axis) {
    long_extent = choices.percent(1) ? choices.between(32768, 66000) : choices.between(129, 1100);
  }
  int32_t room = budget / long_extent;
  for (int32_t axis = 0; axis < rank; ++axis) {
    int32_t extent = long_extent;
    if (axis != long_axis) {
      const bool is_wide = axis == 0 || choices.percent(10);
      extent = is_wide ? draw_channels(choices) : choices.between(1, 5);
      extent = std::clamp(room, 1, extent);
      room /= extent;
    }
    spec.set(kExtents[static_cast<size_t>(axis)], extent);
  }
}

Shape shape_of(const Spec& spec) {
  Shape shape(static_cast<size_t>(std::min(spec.whole(kRank), kMaxSpecRank)));
  for (size_t i = 0; i < shape.size(); ++i) shape[shape.size() - 1 - i] = spec.whole(kExtents[i]);
  return shape;
}

void describe_shape(const Shape& shape, Spec& spec) {
  spec.set(kRank, shape.size());
  for (size_t i = 0; i < kExtents.size(); ++i) spec.set(kExtents[i], extent_from_end(shape, i));
  spec.set(kElements, element_count(shape));
  spec.set(kLastExtent, extent_from_end(shape, 0));
}

void draw_axis(Choices& choices, Spec& spec) {
  spec.set(kAxesAfter, choices.between(0, spec.whole(kRank) - 1));
  spec.set(kNegativeAxis, choices.percent(35));
}

WorkingAxis axis_of(const Spec& spec, const Shape& shape) {
  const auto rank = static_cast<int32_t>(shape.size());
  const int32_t index = std::max(rank - 1 - spec.whole(kAxesAfter), 0);
  return {static_cast<size_t>(index), spec.flag(kNegativeAxis) ? index - rank : index};
}

size_t describe_axis(const Shape& shape, int32_t stored, Spec& spec) {
  const auto index = static_cast<size_t>(stored < 0 ? stored + std::ssize(shape) : stored);
  spec.set(kAxesAfter, shape.size() - 1 - index);
  spec.set(kNegativeAxis, stored < 0);
  spec.set(kAxis, index);
  spec.set(kOuterSize, element_count(std::span(shape).first(index)));
  spec.set(kInnerSize, element_count(std::span(shape).subspan(index + 1)));
  return index;
}

int32_t extent_from_end(const Shape& shape, size_t distance) {
  return distance < shape.size() ? shape.rbegin()[static_cast<ptrdiff_t>(distance)] : 1;
}

}  // namespace litecheck::cases
