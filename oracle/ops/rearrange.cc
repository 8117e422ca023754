#include <numeric>

#include "model/complex.h"
#include "oracle/movers.h"

// Ops whose every output element is an input element, or padding. They allow no error.
namespace litecheck::oracle::rearrange_ops {
namespace {

Result<Inferred> check_reshape(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  // TFLite Micro then takes the stored one.
  Result<Indices> extents = fail("{}a reshape that gives no new shape", kNotJudged);
  if (node.has_input(1) && node.input(1).type == DataType::INT32 && node.input(1).rank() == 1) {
    extents = require_indices(node.input(1));
  } else if (const auto* options = node.options<schema::ReshapeOptionsT>()) {
    extents = options->new_shape == Shape{0}
                  ? Indices{}
                  : Indices(options->new_shape.begin(), options->new_shape.end());
  }
  LITECHECK_TRY(extents);
  const int64_t count = element_count(node.input(0).shape);
  const auto open = std::ranges::find(*extents, -1);
  if (open != extents->end()) {
    *open = 1;
    const Result<Shape> rest = require_extents(*extents);
    LITECHECK_TRY(rest);
    LITECHECK_REQUIRE(count > 0 || element_count(*rest) > 0, "{}an open extent beside one of 0",
                      kNotJudged);
    *open = count / std::max<int64_t>(element_count(*rest), 1);
  }
  Result<Inferred> inferred = inferred_from(*extents);
  LITECHECK_REQUIRE(!inferred || element_count(inferred->output_shapes[0]) == count,
                    "the new shape holds another number of elements");
  return inferred;
}

// The axes that a vector names, counted from the front. None may come twice.
Result<std::vector<size_t>> named_axes(const Node& node) {
  const Result<Indices> stored = require_vector(node.input(1));
  LITECHECK_TRY(stored);
  std::vector<size_t> axes;
  for (const int64_t one : *stored) {
    const Result<size_t> axis = require_axis(one, node.input(0).rank());
    LITECHECK_TRY(axis);
    LITECHECK_REQUIRE(!std::ranges::contains(axes, *axis), "an axis is named twice");
    axes.push_back(*axis);
  }
  return axes;
}

// Its operand has the input axis behind each output axis.
Result<Inferred> check_transpose(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  const Result<std::vector<size_t>> order = named_axes(node);
  LITECHECK_TRY(order);
  LITECHECK_REQUIRE(order->size() == node.input(0).shape.size(), "the axes are no permutation");
  Shape shape;
  for (const size_t axis : *order) shape.push_back(node.input(0).shape[axis]);
  return Inferred{{shape}};
}

Sources map_transpose(const Node& node, size_t /*output*/) {
  return sources_by_position(node, [order = *named_axes(node)](const Coordinates& at) {
    Coordinates from{};
    for (size_t axis = 0; axis < order.size(); ++axis) from[order[axis]] = at[axis];
    return from;
  });
}

Result<Inferred> check_reverse(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  LITECHECK_TRY(named_axes(node));
  return Inferred{{node.input(0).shape}};
}

Sources map_reverse(const Node& node, size_t /*output*/) {
  const Shape& shape = node.input(0).shape;
  return sources_by_position(node, [&, axes = *named_axes(node)](Coordinates at) {
    for (const size_t axis : axes) at[axis] = shape[axis] - 1 - at[axis];
    return at;
  });
}

Result<Inferred> check_pad(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  if (node.has_input(2)) {
    LITECHECK_TRY(require_moved(node.output(), node.input(2)));
    LITECHECK_REQUIRE(node.input(2).count() == 1, "the fill is not one value");
  }
  const Result<Indices> pads =
      require_table(node.input(1), {node.input(0).rank(), 2}, /*may_be_int64=*/true);
  LITECHECK_TRY(pads);
  Indices extents = extents_of(node.input(0));
  for (size_t i = 0; i < pads->size(); ++i) {
    LITECHECK_REQUIRE((*pads)[i] >= 0 && (*pads)[i] <= INT32_MAX,
                      "a padding is negative, or past int32");
    extents[i / 2] += (*pads)[i];
  }
  return inferred_from(extents);
}

Sources map_pad(const Node& node, size_t /*output*/) {
  const Shape& shape = node.input(0).shape;
  if (shape.empty()) return {0};
  const Indices pads = to_integers(node.input(1));
  Sources sources(node.output().count(), node.has_input(2) ? element_count(shape) : kZero);
  Shape row_starts = shape;
  row_starts.back() = std::min(shape.back(), 1);
  for_each_position(row_starts, [&](Coordinates at) {
    const int64_t source = index_of(shape, at);
    for (size_t axis = 0; axis < shape.size(); ++axis) at[axis] += pads[2 * axis];
    const auto row = sources.begin() + index_of(node.output().shape, at);
    std::iota(row, row + shape.back(), source);
  });
  return sources;
}

// SYMMETRIC has its mirrors at the outer edges of the first and last elements, and so repeats
// those. REFLECT has them in their middles.
int64_t repeated_edges(const Node& node) {
  return node.options<schema::MirrorPadOptionsT>()->mode == schema::MirrorPadMode::SYMMETRIC;
}

Result<Inferred> check_mirror_pad(const Node& node) {
  const auto* options = node.options<schema::MirrorPadOptionsT>();
  LITECHECK_REQUIRE(options != nullptr && static_cast<uint8_t>(options->mode) <= 1,
                    "the mode is not one of the format's");
  Result<Inferred> inferred = check_pad(node);
  LITECHECK_TRY(inferred);
  LITECHECK_TRY(require_elements(node.input(0)));
  const Indices pads = to_integers(node.input(1));
  for (size_t i = 0; i < pads.size(); ++i) {
    LITECHECK_REQUIRE(pads[i] < node.input(0).shape[i / 2] + repeated_edges(node),
                      "a padding is more than there is to mirror");
  }
  return inferred;
}

Sources map_mirror_pad(const Node& node, size_t /*output*/) {
  const Shape& shape = node.input(0).shape;
  const Indices pads = to_integers(node.input(1));
  return sources_by_position(node, [&, repeated = repeated_edges(node)](Coordinates at) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const int64_t last = shape[axis] - 1;
      const int64_t index = at[axis] - pads[2 * axis];
      at[axis] = index < 0 ? -index - repeated : index > last ? 2 * last - index + repeated : index;
    }
    return at;
  });
}

}  // namespace

std::vector<Rule> rows() {
  // The runtimes have one kernel for both ops, so either may have a fill.
  constexpr OperandList kPadOperands{
      kDataOperand, kConstantIndices, {.role = Role::kData, .is_optional = true}};
  constexpr Operand kNewShape{
      .role = Role::kIndices, .is_optional = true, .must_be_constant = true};
  return {
      mover<in_order>(OpCode::RESHAPE, {kDataOperand, kNewShape}, kNumericAndComplex,
                      check_reshape),
      mover<map_transpose>(OpCode::TRANSPOSE, kDataAndIndices, kNumericAndComplex, check_transpose),
      mover<map_reverse>(OpCode::REVERSE_V2, kDataAndIndices, kNumericTypes, check_reverse),
      mover<map_pad>(OpCode::PAD, kPadOperands, kNumericTypes, check_pad),
      mover<map_pad>(OpCode::PADV2, kPadOperands, kNumericTypes, check_pad),
      mover<map_mirror_pad>(OpCode::MIRROR_PAD, kDataAndIndices, kNumericTypes, check_mirror_pad),
  };
}

}  // namespace litecheck::oracle::rearrange_ops
