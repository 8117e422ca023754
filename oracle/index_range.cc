#include "oracle/index_range.h"

#include "oracle/coordinates.h"
#include "oracle/validity.h"

namespace litecheck::oracle {
namespace {

// Each of these gives no limits for a malformed node.

Shape gather_limits(const Node& node) {
  const Tensor& table = node.input(0);
  const Result<size_t> axis =
      require_axis(node.options_or_defaults<schema::GatherOptionsT>().axis, table.rank());
  return axis ? Shape{table.shape[*axis]} : Shape{};
}

// The last axis of the indices holds a position along the first axes of the shape.
Shape tuple_limits(const Tensor& indices, const Shape& shape) {
  if (indices.rank() == 0 || indices.shape.back() > std::ssize(shape)) return {};
  return {shape.begin(), shape.begin() + indices.shape.back()};
}

Shape gather_nd_limits(const Node& node) {
  return tuple_limits(node.input(1), node.input(0).shape);
}

Shape scatter_limits(const Node& node) {
  // Where the shape comes at run time, the stored one may be a placeholder.
  const Result<Shape> asked = require_indices(node.input(2)).and_then(require_extents);
  return tuple_limits(node.input(0), asked.value_or(node.output().shape));
}

Shape embedding_limits(const Node& node) {
  return node.input(1).rank() > 0 ? Shape{node.input(1).shape[0]} : Shape{};
}

Shape one_hot_limits(const Node& node) {
  const Shape depth = require_indices(node.input(1)).and_then(require_extents).value_or(Shape{});
  return depth.size() == 1 ? depth : Shape{};
}

Shape update_limits(const Node& node) {
  Shape limits = node.input(0).shape;
  const Shape& update = node.input(1).shape;
  if (!std::ranges::equal(update, limits, std::less_equal{})) return {};
  for (size_t axis = 0; axis < limits.size(); ++axis)
    limits[axis] = std::min(limits[axis] - update[axis], INT32_MAX - 1) + 1;
  return limits;
}

struct Selector {
  OpCode code;
  size_t input;
  Shape (*limits)(const Node& node);
};
constexpr auto kSelectors = std::to_array<Selector>({
    {OpCode::GATHER, 1, gather_limits},
    {OpCode::GATHER_ND, 1, gather_nd_limits},
    {OpCode::EMBEDDING_LOOKUP, 0, embedding_limits},
    {OpCode::SCATTER_ND, 0, scatter_limits},
    {OpCode::ONE_HOT, 0, one_hot_limits},
    {OpCode::DYNAMIC_UPDATE_SLICE, 2, update_limits},
});

}  // namespace

std::optional<Shape> index_limits(const Node& node, size_t input) {
  const auto* selector = std::ranges::find(kSelectors, node.code(), &Selector::code);
  if (selector == kSelectors.end() || selector->input != input ||
      !find_rule(node.code())->operands.fits(node))
    return std::nullopt;
  Shape limits = selector->limits(node);
  return limits.empty() ? std::nullopt : std::optional(std::move(limits));
}

std::vector<int64_t> index_values(const Tensor& tensor) {
  if (tensor.type != DataType::INT16) return to_integers(tensor);
  return {std::from_range, tensor.data.as<int16_t>()};
}

std::vector<int64_t> selected_places(const Node& node, size_t input) {
  const Shape limits = *index_limits(node, input);
  const std::vector<int64_t> values = index_values(node.input(input));
  std::vector<int64_t> places(values.size() / limits.size());
  Coordinates at{};
  for (size_t tuple = 0; tuple < places.size(); ++tuple) {
    std::copy_n(&values[tuple * limits.size()], limits.size(), at.begin());
    places[tuple] = index_of(limits, at);
  }
  return places;
}

}  // namespace litecheck::oracle
