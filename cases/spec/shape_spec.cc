#include "cases/spec/shape_spec.h"

#include <algorithm>

namespace litecheck::cases {
namespace {

constexpr Parameter kAxis = count_parameter("axis", Use::kDerived, 0);
constexpr Parameter kOuterSize =
    or_zero(in_family("size", count_parameter("outer_size", Use::kSummary)));
constexpr Parameter kInnerSize =
    or_zero(in_family("size", count_parameter("inner_size", Use::kSummary)));

}  // namespace

int32_t draw_channels(Choices& choices) {
  const int32_t kind = choices.between(0, 99);
  if (kind < (choices.theme() == Theme::kBusy ? 20 : 45)) return choices.between(1, 8);
  if (kind >= 98) return choices.between(65, 300);
  if (kind >= 83 && kind < 96) return choices.between(9, 40);
  const int32_t width = kind >= 96 ? choices.pick({96, 128, 128, 192, 256, 272})
                                   : choices.pick({4, 8, 8, 12, 16, 16, 16, 24, 32, 32, 48, 64});
  return width + choices.pick({0, 0, 0, 1, -1});
}

int32_t draw_long_size(Choices& choices) {
  return choices.percent(8) ? choices.between(1100, 4200) : choices.between(129, 1100);
}

void fit_product(Choices& choices, std::span<int32_t> sizes, int64_t budget) {
  // Sizes go down to 1 last, as that hides a wrong stride. Halving keeps whole vectors whole, and a
  // tail of one a tail.
  for (const int32_t least : {2, 1}) {
    while (element_count(sizes) > budget && std::ranges::max(sizes) > least) {
      size_t chosen = choices.below(static_cast<uint32_t>(sizes.size()));
      while (sizes[chosen] <= least) chosen = (chosen + 1) % sizes.size();
      sizes[chosen] = (sizes[chosen] + 1) / 2;
    }
  }
}

void draw_shape(Choices& choices, int32_t lowest_rank, int32_t budget, Spec& spec) {
  const bool is_huge = choices.theme() == Theme::kHuge;
  const int32_t drawn_rank =
      is_huge ? choices.between(1, 3)
              : choices.pick({1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 4, 4, 4, 5, 5, 6, 0});
  const auto rank = static_cast<uint32_t>(std::max(drawn_rank, lowest_rank));
  spec.set(kRank, rank);
  if (rank == 0) return;

  // The last axis comes first here. Tiles in two dimensions need a second wide axis.
  std::array<int32_t, kMaxSpecRank> storage{};
  const std::span<int32_t> extents = std::span(storage).first(rank);
  const int32_t least = choices.theme() == Theme::kBusy ? 2 : 1;
  for (int32_t& extent : extents) extent = choices.between(least, least + (rank > 2 ? 2 : 4));
  extents[0] = std::max(draw_channels(choices), least);
  if (rank > 1 && choices.percent(25)) {
    const int32_t wide = draw_channels(choices);
    extents[1 + choices.below(rank - 1)] = wide;
  }

  // Now and then one axis is too long for an 8-bit counter, a block or a buffer on the stack.
  const uint32_t long_axis = choices.percent(50) ? choices.below(rank) : 0;
  int32_t long_extent = choices.percent(4) ? draw_long_size(choices) : 0;
  if (is_huge) long_extent = choices.between(65537, 68000);
  if (long_extent > 0) extents[long_axis] = 1;
  fit_product(choices, extents, long_extent > 0 ? 2 * budget / long_extent : budget);
  if (long_extent > 0) extents[long_axis] = long_extent;
  if (is_huge && long_axis > 0) {
    extents[0] = choices.between(2, 300);
    extents[long_axis] = long_extent / extents[0] + 1;
  }
  for (size_t axis = 0; axis < rank; ++axis) spec.set(kExtents[axis], extents[axis]);
}

size_t rank_of(const Spec& spec) {
  return static_cast<size_t>(std::min(spec.whole(kRank), kMaxSpecRank));
}

std::vector<double> by_axis(const Spec& spec, const ForEachAxis& knobs) {
  std::vector<double> values(rank_of(spec));
  for (size_t i = 0; i < values.size(); ++i)
    values.rbegin()[static_cast<ptrdiff_t>(i)] = spec.get(knobs[i]);
  return values;
}

Shape shape_of(const Spec& spec) {
  Shape shape(rank_of(spec));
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
