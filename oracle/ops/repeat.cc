#include "oracle/movers.h"

// Ops that fill their output with copies of a value or of a tensor.
namespace litecheck::oracle::repeat_ops {
namespace {

Result<Inferred> check_fill(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(1), node.output()));
  LITECHECK_REQUIRE(node.input(1).rank() == 0, "the value is no scalar");
  return require_vector(node.input(0), /*may_be_int64=*/true).and_then(inferred_from);
}

Result<Inferred> check_zeros_like(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  return Inferred{{node.input(0).shape}};
}

template <int64_t kSource>
Sources all_from(const Node& node, size_t /*output*/) {
  Sources sources(node.output().count(), kSource);
  return sources;
}

Result<Inferred> check_broadcast_to(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  Result<Inferred> inferred =
      require_vector(node.input(1), /*may_be_int64=*/true).and_then(inferred_from);
  LITECHECK_TRY(inferred);
  const Shape& asked = inferred->output_shapes[0];
  LITECHECK_REQUIRE(require_broadcast(node.input(0).shape, asked) == asked,
                    "the input does not broadcast to the shape");
  return inferred;
}

Result<Inferred> check_tile(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  const Result<Shape> multiples =
      require_table(node.input(1), {node.input(0).rank()}, /*may_be_int64=*/true)
          .and_then(require_extents);
  LITECHECK_TRY(multiples);
  Indices extents = extents_of(node.input(0));
  for (size_t axis = 0; axis < extents.size(); ++axis) extents[axis] *= (*multiples)[axis];
  return inferred_from(extents);
}

// Broadcasting is tiling of the axes of extent 1, under any that the output adds in front.
Sources map_copies(const Node& node, size_t /*output*/) {
  const Shape& shape = node.input(0).shape;
  const size_t added = node.output().shape.size() - shape.size();
  return sources_by_position(node, [&](const Coordinates& at) {
    Coordinates from{};
    for (size_t axis = 0; axis < shape.size(); ++axis) from[axis] = at[added + axis] % shape[axis];
    return from;
  });
}

}  // namespace

std::vector<Rule> rows() {
  using enum DataType;
  return {
      mover<all_from<0>>(OpCode::FILL, {kConstantIndices, kDataOperand}, kNumericTypes, check_fill),
      mover<all_from<kZero>>(OpCode::ZEROS_LIKE, kOneInput,
                             kNumericTypes - TypeSet{UINT8, INT16, BOOL}, check_zeros_like),
      mover<map_copies>(OpCode::BROADCAST_TO, kDataAndIndices, kNumericTypes, check_broadcast_to),
      mover<map_copies>(OpCode::TILE, kDataAndIndices, kNumericTypes, check_tile),
  };
}

}  // namespace litecheck::oracle::repeat_ops
