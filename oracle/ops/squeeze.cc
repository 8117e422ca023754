#include <bitset>

#include "model/complex.h"
#include "oracle/movers.h"

namespace litecheck::oracle::squeeze_ops {
namespace {

// Drops the axes that `squeeze_dims` names, each as often as it likes, or with none named every
// axis of extent 1.
Result<Inferred> check_squeeze(const Node& node) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(require_moved(input, node.output()));
  const auto named = node.options_or_defaults<schema::SqueezeOptionsT>().squeeze_dims;
  std::bitset<kMaxRank> is_named;
  for (const int32_t stored : named) {
    const Result<size_t> axis = require_axis(stored, input.rank());
    LITECHECK_TRY(axis);
    LITECHECK_REQUIRE(input.shape[*axis] == 1, "an axis of extent {} cannot be dropped",
                      input.shape[*axis]);
    is_named.set(*axis);
  }
  Shape shape;
  for (size_t axis = 0; axis < input.shape.size(); ++axis) {
    if (named.empty() ? input.shape[axis] != 1 : !is_named[axis])
      shape.push_back(input.shape[axis]);
  }
  return Inferred{{shape}};
}

// The axis is one of the output's.
Result<Inferred> check_expand_dims(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  const Result<int64_t> stored = require_one_index(node.input(1), /*may_be_int64=*/true);
  LITECHECK_TRY(stored);
  const Result<size_t> axis = require_axis(*stored, node.input(0).rank() + 1);
  LITECHECK_TRY(axis);
  Indices extents = extents_of(node.input(0));
  extents.insert(extents.begin() + static_cast<ptrdiff_t>(*axis), 1);
  return inferred_from(extents);
}

}  // namespace

std::vector<Rule> rows() {
  return {
      mover<in_order>(OpCode::SQUEEZE, kOneInput, kNumericAndComplex, check_squeeze),
      mover<in_order>(OpCode::EXPAND_DIMS, kDataAndIndices, kNumericAndComplex, check_expand_dims)};
}

}  // namespace litecheck::oracle::squeeze_ops
