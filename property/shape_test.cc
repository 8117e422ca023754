#include "kernels/broadcast.h"
#include "kernels/window.h"
#include "oracle/window.h"
#include "property/property.h"

namespace litecheck::property {
namespace {

using kernels::broadcast_shape;

kernels::Sweep any_sweep() {
  return {*between(1, 20), *between(1, 7), *between(1, 6), *between(1, 4)};
}

// The input cells under each window, found by sliding it one start at a time.
std::vector<std::vector<int64_t>> slide_by_hand(kernels::Sweep sweep, Padding padding) {
  const int last_tap = (sweep.filter - 1) * sweep.dilation;
  std::vector<int> starts;
  for (int start = 0; start + (padding == Padding::VALID ? last_tap : 0) < sweep.input;
       start += sweep.stride) {
    starts.push_back(start);
  }
  // Cells are added at the back and the front in turn, until the last window fits.
  int before = 0;
  int after = 0;
  while (!starts.empty() && starts.back() + last_tap >= before + sweep.input + after) {
    ++(after > before ? before : after);
  }
  std::vector<std::vector<int64_t>> windows;
  for (const int start : starts) {
    std::vector<int64_t>& cells = windows.emplace_back();
    for (int offset = 0; offset <= last_tap; offset += sweep.dilation) {
      const int cell = start + offset - before;
      if (cell >= 0 && cell < sweep.input) cells.push_back(cell);
    }
  }
  return windows;
}

TEST(WindowProperty, KernelsAndOracleAgreeWithASlideByHand) {
  for_all(3000, [] {
    const kernels::Sweep sweep = any_sweep();
    const Padding padding = *between(0, 1) == 0 ? Padding::SAME : Padding::VALID;
    const auto windows = slide_by_hand(sweep, padding);
    const Result<kernels::WindowAxis> axis = kernels::plan_axis(sweep, padding);
    RC_ASSERT(axis.has_value() == !windows.empty());
    if (!axis) return;
    const oracle::Slide slide{sweep.input, sweep.filter, sweep.stride, sweep.dilation, padding};
    RC_ASSERT(axis->output == std::ssize(windows));
    RC_ASSERT(slide.outputs() == std::ssize(windows));
    RC_ASSERT(axis->pad_before + axis->pad_after == std::max<int64_t>(slide.overhang(), 0));
    for (int64_t position = 0; position < axis->output; ++position) {
      const kernels::Taps taps = kernels::taps_at(*axis, position);
      std::vector<int64_t> cells;
      for (int64_t tap = taps.first; tap < taps.end; ++tap)
        cells.push_back(taps.origin + tap * sweep.dilation);
      RC_ASSERT(cells == windows[static_cast<size_t>(position)]);
      std::vector<int64_t> contacts;
      oracle::for_each_axis_contact(
          slide, position * slide.stride - slide.leading_padding(),
          [&](int64_t /*tap*/, int64_t cell) { contacts.push_back(cell); });
      RC_ASSERT(contacts == cells);
    }
  });
}

TEST(WindowProperty, AnySizesGiveARefusalOrASoundPlan) {
  for_all(3000, [] {
    const auto size = rc::gen::oneOf(between(-2, 9), between(INT32_MAX - 9, INT32_MAX),
                                     between(INT32_MIN, INT32_MAX));
    const kernels::Sweep sweep{*size, *size, *size, *size};
    const auto axis =
        kernels::plan_axis(sweep, *between(0, 1) == 0 ? Padding::SAME : Padding::VALID);
    if (!axis) return;
    RC_ASSERT(axis->output >= 1 && axis->output <= sweep.input);
    RC_ASSERT(axis->pad_before >= 0 && axis->pad_after - axis->pad_before <= 1);
  });
}

Shape any_shape() {
  return *rc::gen::container<Shape>(*between<size_t>(0, 6), rc::gen::element(1, 1, 1, 2, 2, 3, 0));
}

std::optional<Shape> joined(const std::optional<Shape>& left, const std::optional<Shape>& right) {
  if (!left || !right) return std::nullopt;
  const Result<Shape> shape = broadcast_shape(*left, *right);
  return shape ? std::optional(*shape) : std::nullopt;
}

TEST(BroadcastProperty, IsASemilatticeWithTheScalarAtTheBottom) {
  for_all(2000, [] {
    const Shape a = any_shape();
    const Shape b = any_shape();
    const Shape c = any_shape();
    RC_ASSERT(joined(a, a) == a);
    RC_ASSERT(joined(a, Shape{}) == a);
    RC_ASSERT(joined(a, b) == joined(b, a));
    RC_ASSERT(joined(joined(a, b), c) == joined(a, joined(b, c)));
  });
}

TEST(BroadcastProperty, ReadsEachElementEquallyOften) {
  for_all(500, [] {
    const Shape left = any_shape();
    const Shape right = any_shape();
    const Result<Shape> shape = broadcast_shape(left, right);
    RC_PRE(element_count(shape.value_or(Shape{0})) > 0);
    std::vector<int64_t> left_reads(static_cast<size_t>(element_count(left)));
    std::vector<int64_t> right_reads(static_cast<size_t>(element_count(right)));
    kernels::for_each_pair(kernels::plan_broadcast(left, right, *shape).value(),
                           [&](int64_t i, int64_t j) {
                             ++left_reads.at(static_cast<size_t>(i));
                             ++right_reads.at(static_cast<size_t>(j));
                           });
    for (const std::vector<int64_t>& reads : {left_reads, right_reads}) {
      RC_ASSERT(std::ranges::count(reads, element_count(*shape) / std::ssize(reads)) ==
                std::ssize(reads));
    }
  });
}

}  // namespace
}  // namespace litecheck::property
