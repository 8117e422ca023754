#include "oracle/coordinates.h"

#include <numeric>

namespace litecheck::oracle {
namespace {

Shape with_rank(const Shape& shape, size_t rank) {
  Shape padded(rank - shape.size(), 1);
  padded.insert(padded.end(), shape.begin(), shape.end());
  return padded;
}

}  // namespace

Result<Shape> require_broadcast(const Shape& left, const Shape& right) {
  const size_t rank = std::max(left.size(), right.size());
  Shape shape = with_rank(left, rank);
  const Shape other = with_rank(right, rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    if (shape[axis] == 1) shape[axis] = other[axis];
    LITECHECK_REQUIRE(other[axis] == shape[axis] || other[axis] == 1,
                      "the operands' shapes do not broadcast");
  }
  return shape;
}

std::vector<double> stretched(std::vector<double> values, const Shape& shape, const Shape& target) {
  const Shape padded = with_rank(shape, target.size());
  size_t block = 1;
  for (size_t axis = target.size(); axis-- > 0;) {
    const auto extent = static_cast<size_t>(target[axis]);
    if (padded[axis] != target[axis]) {
      std::vector<double> repeated(values.size() * extent);
      double* next = repeated.data();
      for (size_t start = 0; start < values.size(); start += block) {
        for (size_t copy = 0; copy < extent; ++copy)
          next = std::copy_n(&values[start], block, next);
      }
      values = std::move(repeated);
    }
    block *= extent;
  }
  return values;
}

std::vector<size_t> stretched_places(const Shape& shape, const Shape& target) {
  if (element_count(target) == 0) return {};
  std::vector<double> places(static_cast<size_t>(element_count(shape)));
  std::iota(places.begin(), places.end(), 0.0);
  places = stretched(std::move(places), shape, target);
  return {places.begin(), places.end()};
}

}  // namespace litecheck::oracle
