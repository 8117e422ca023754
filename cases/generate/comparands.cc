#include "cases/generate/comparands.h"

#include <cmath>
#include <limits>

#include "oracle/coordinates.h"
#include "oracle/values.h"

namespace litecheck::cases {
namespace {

// The element of `to` that is `offset` places from the one nearest to `value`, an element of
// `from`.
template <typename T>
T element_beside(T value, int offset, const Tensor& from, const Tensor& to) {
  using Range = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    if (value == 0) return offset == 0 ? -value : static_cast<T>(offset) * Range::min();
    if (offset == 0 || !std::isfinite(value)) return value;
    return std::nextafter(value, static_cast<T>(offset) * Range::max());
  } else if constexpr (sizeof(T) < sizeof(int32_t)) {
    const double real = (value - oracle::origin_of(from)) * oracle::step_of(from);
    const double code = std::round(real / oracle::step_of(to)) + oracle::origin_of(to) + offset;
    return static_cast<T>(std::clamp<double>(code, Range::min(), Range::max()));
  } else {
    const bool overflows = value == (offset < 0 ? Range::min() : Range::max());
    return overflows ? value : static_cast<T>(value + offset);
  }
}

}  // namespace

void bring_together(Tensor& left, Tensor& right, const Shape& shape, Random& random) {
  if (element_count(shape) == 0) return;
  // An element that is broadcast can be near only one of its partners.
  Tensor& moved = left.count() > right.count() ? left : right;
  const Tensor& fixed = &moved == &left ? right : left;
  const std::vector<size_t> moved_places = oracle::stretched_places(moved.shape, shape);
  const std::vector<size_t> fixed_places = oracle::stretched_places(fixed.shape, shape);
  const uint64_t eighths = 1 + random.below(6);
  with_type(moved.type, [&]<typename T>(T) {
    moved.data = Buffer::make<T>(moved.count(), [&](std::span<T> values) {
      std::ranges::copy(moved.data.as<T>(), values.begin());
      for (size_t i = 0; i < moved_places.size(); ++i) {
        if (random.below(8) >= eighths) continue;
        const T partner = fixed.data.as<T>()[fixed_places[i]];
        const int offset = static_cast<int>(random.below(3)) - 1;
        values[moved_places[i]] = element_beside(partner, offset, fixed, moved);
      }
    });
  });
}

}  // namespace litecheck::cases
