#include <utility>

#include "oracle/movers.h"

// Ops that cut their input along one axis.
namespace litecheck::oracle::split_ops {
namespace {

const Tensor& whole_of(const Node& node) {
  return node.input(node.code() == OpCode::SPLIT ? 1 : 0);
}

Result<size_t> axis_of(const Node& node) {
  const Result<int64_t> stored =
      node.code() == OpCode::UNPACK
          ? node.options_or_defaults<schema::UnpackOptionsT>().axis
          : require_one_index(node.input(node.code() == OpCode::SPLIT ? 0 : 2));
  LITECHECK_TRY(stored);
  return require_axis(*stored, whole_of(node).rank());
}

// What all of them ask. Gives the axis.
Result<size_t> check_parts(const Node& node, int32_t parts) {
  LITECHECK_REQUIRE(std::cmp_equal(parts, node.output_count()),
                    "the number of parts is not the number of outputs");
  for (size_t i = 0; i < node.output_count(); ++i)
    LITECHECK_TRY(require_moved(whole_of(node), node.output(i)));
  return axis_of(node);
}

Result<Inferred> check_split(const Node& node) {
  const int32_t parts = node.options_or_defaults<schema::SplitOptionsT>().num_splits;
  const Result<size_t> axis = check_parts(node, parts);
  LITECHECK_TRY(axis);
  Shape shape = whole_of(node).shape;
  LITECHECK_REQUIRE(shape[*axis] % parts == 0, "the parts would not be equal");
  shape[*axis] /= parts;
  return Inferred{std::vector<Shape>(node.output_count(), shape)};
}

// One size may be -1, for what the others leave.
Result<Inferred> check_split_v(const Node& node) {
  const int32_t parts = node.options_or_defaults<schema::SplitVOptionsT>().num_splits;
  const Result<size_t> axis = check_parts(node, parts);
  LITECHECK_TRY(axis);
  Result<Indices> sizes = require_table(node.input(1), {parts}, /*may_be_int64=*/true);
  LITECHECK_TRY(sizes);
  const auto open = std::ranges::find(*sizes, -1);
  if (open != sizes->end()) *open = 0;
  LITECHECK_TRY(require_extents(*sizes));
  const Shape& whole = whole_of(node).shape;
  const int64_t rest = std::ranges::fold_left(*sizes, int64_t{whole[*axis]}, std::minus{});
  LITECHECK_REQUIRE(open == sizes->end() ? rest == 0 : rest >= 0,
                    "the sizes do not add up to the extent");
  if (open != sizes->end()) *open = rest;
  Inferred inferred;
  for (const int64_t size : *sizes)
    inferred.output_shapes.emplace_back(whole)[*axis] = static_cast<int32_t>(size);
  return inferred;
}

Result<Inferred> check_unpack(const Node& node) {
  const int32_t parts = node.options_or_defaults<schema::UnpackOptionsT>().num;
  const Result<size_t> axis = check_parts(node, parts);
  LITECHECK_TRY(axis);
  Shape shape = whole_of(node).shape;
  LITECHECK_REQUIRE(shape[*axis] == parts, "the number of parts is not the axis's extent");
  shape.erase(shape.begin() + static_cast<ptrdiff_t>(*axis));
  return Inferred{std::vector<Shape>(node.output_count(), shape)};
}

// The outputs take a run of the input each, in turn.
Sources map_parts(const Node& node, size_t output) {
  const size_t axis = *axis_of(node);
  const Shape& whole = whole_of(node).shape;
  int64_t first = 0;
  for (size_t i = 0; i < output; ++i) first += count_from(node.output(i).shape, axis);
  const int64_t run = count_from(node.output(output).shape, axis);
  const int64_t period = count_from(whole, axis);
  Sources sources;
  sources.reserve(node.output(output).count());
  for (const int64_t end = element_count(whole); first < end; first += period)
    append_run(sources, first, run);
  return sources;
}

}  // namespace

std::vector<Rule> rows() {
  constexpr auto kMany = OperandList::Repeats::kOutput;
  return {
      mover<map_parts>(OpCode::SPLIT, {{kConstantIndices, kDataOperand}, kMany}, kNumericTypes,
                       check_split),
      mover<map_parts>(OpCode::SPLIT_V, {{kDataOperand, kConstantIndices, kConstantIndices}, kMany},
                       kNumericTypes, check_split_v),
      mover<map_parts>(OpCode::UNPACK, {{kDataOperand}, kMany}, kNumericTypes, check_unpack),
  };
}

}  // namespace litecheck::oracle::split_ops
