#include <numeric>

#include "oracle/coordinates.h"
#include "oracle/movers.h"
#include "oracle/validity.h"

// Ops whose every output element is an input element, or padding. They allow no error.
namespace litecheck::oracle::rearrange_ops {
namespace {

Result<Indices> require_table(const Tensor& tensor, const Shape& shape, bool may_be_int64 = false) {
  Result<Indices> indices = require_indices(tensor, may_be_int64);
  LITECHECK_REQUIRE(!indices || tensor.shape == shape, "an operand of indices is not of shape {}",
                    shape_text(shape));
  return indices;
}

Result<Inferred> inferred_from(const Indices& extents) {
  const Result<Shape> shape = require_extents(extents);
  LITECHECK_TRY(shape);
  return Inferred{{*shape}};
}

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
  LITECHECK_REQUIRE(extents->size() <= kMaxRank, "{}a rank above 8", kNotJudged);
  const int64_t count = element_count(node.input(0).shape);
  const auto open = std::ranges::find(*extents, -1);
  if (open != extents->end()) {
    LITECHECK_REQUIRE(count > 0, "{}an open extent in an empty tensor", kNotJudged);
    *open = 1;
    const Result<Shape> rest = require_extents(*extents);
    LITECHECK_TRY(rest);
    *open = count / std::max<int64_t>(element_count(*rest), 1);
  }
  Result<Inferred> inferred = inferred_from(*extents);
  LITECHECK_REQUIRE(!inferred || element_count(inferred->output_shapes[0]) == count,
                    "the new shape holds another number of elements");
  return inferred;
}

// The input axis behind each output axis.
Result<std::vector<size_t>> order_of(const Node& node) {
  const int rank = node.input(0).rank();
  const Result<Indices> stored = require_table(node.input(1), {rank});
  LITECHECK_TRY(stored);
  std::vector<size_t> order;
  for (const int64_t one : *stored) {
    const Result<size_t> axis = require_axis(one, rank);
    LITECHECK_TRY(axis);
    LITECHECK_REQUIRE(std::ranges::count(order, *axis) == 0, "the axes are no permutation");
    order.push_back(*axis);
  }
  return order;
}

Result<Inferred> check_transpose(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  const Result<std::vector<size_t>> order = order_of(node);
  LITECHECK_TRY(order);
  Shape shape;
  for (const size_t axis : *order) shape.push_back(node.input(0).shape[axis]);
  return Inferred{{shape}};
}

Sources map_transpose(const Node& node, size_t /*output*/) {
  return sources_by_position(node, [order = *order_of(node)](const Coordinates& at) {
    Coordinates from{};
    for (size_t axis = 0; axis < order.size(); ++axis) from[order[axis]] = at[axis];
    return from;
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
  Indices extents(node.input(0).shape.begin(), node.input(0).shape.end());
  for (size_t i = 0; i < pads->size(); ++i) {
    LITECHECK_REQUIRE((*pads)[i] >= 0 && (*pads)[i] <= INT32_MAX,
                      "a padding is negative, or past int32");
    extents[i / 2] += (*pads)[i];
  }
  return inferred_from(extents);
}

Sources map_pad(const Node& node, size_t /*output*/) {
  const auto source = [pads = to_integers(node.input(1))](Coordinates at) {
    for (size_t axis = 0; 2 * axis < pads.size(); ++axis) at[axis] -= pads[2 * axis];
    return at;
  };
  return sources_by_position(node, source,
                             node.has_input(2) ? element_count(node.input(0).shape) : kZero);
}

struct Walk {
  int64_t start;
  int64_t stride;
  int64_t steps;
  bool is_dropped;
};

// A backward walk is worked out as a forward one over the mirrored axis.
Result<std::vector<Walk>> walks_of(const Node& node) {
  const auto options = node.options_or_defaults<schema::StridedSliceOptionsT>();
  LITECHECK_REQUIRE((options.ellipsis_mask | options.new_axis_mask) == 0 && !options.offset,
                    "{}an ellipsis, a new axis or offsets", kNotJudged);
  const Shape& shape = node.input(0).shape;
  for (size_t operand = 1; operand <= 3; ++operand) {
    LITECHECK_TRY(require_indices(node.input(operand)));
    LITECHECK_REQUIRE(node.input(operand).shape == Shape{node.input(0).rank()},
                      "{}a slice that does not name every axis", kNotJudged);
  }
  std::vector<Walk> walks;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t extent = shape[axis];
    const int64_t begin = node.input(1).data.as<int32_t>()[axis];
    const int64_t stride = node.input(3).data.as<int32_t>()[axis];
    const int32_t bit = 1 << axis;
    LITECHECK_REQUIRE(stride != 0, "a stride is 0");
    const auto forward = [&](int64_t index) {
      index += index < 0 ? extent : 0;
      return std::clamp<int64_t>(stride > 0 ? index : extent - 1 - index, 0, extent);
    };
    const int64_t first = (options.begin_mask & bit) != 0 ? 0 : forward(begin);
    const int64_t last =
        (options.end_mask & bit) != 0 ? extent : forward(node.input(2).data.as<int32_t>()[axis]);
    const bool is_dropped = (options.shrink_axis_mask & bit) != 0;
    LITECHECK_REQUIRE(!is_dropped || (stride > 0 && (options.begin_mask & bit) == 0 &&
                                      begin < extent && begin + extent >= 0),
                      "{}a dropped axis without a plain index", kNotJudged);
    walks.push_back({stride > 0 ? first : extent - 1 - first, stride,
                     std::max<int64_t>(last - first + std::abs(stride) - 1, 0) / std::abs(stride),
                     is_dropped});
  }
  return walks;
}

Result<Inferred> check_strided_slice(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  const Result<std::vector<Walk>> walks = walks_of(node);
  LITECHECK_TRY(walks);
  Indices extents;
  for (const Walk& walk : *walks) {
    if (!walk.is_dropped) extents.push_back(walk.steps);
  }
  return inferred_from(extents);
}

Sources map_strided_slice(const Node& node, size_t /*output*/) {
  return sources_by_position(node, [walks = *walks_of(node)](const Coordinates& at) {
    Coordinates from{};
    size_t kept = 0;
    for (size_t axis = 0; axis < walks.size(); ++axis) {
      from[axis] =
          walks[axis].start + (walks[axis].is_dropped ? 0 : at[kept++] * walks[axis].stride);
    }
    return from;
  });
}

// SPACE_TO_BATCH_ND pads, then deals the cells of each block out to batches. BATCH_TO_SPACE_ND
// gathers them back, then crops.
Result<Inferred> check_blocks(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  const Shape& input = node.input(0).shape;
  LITECHECK_REQUIRE(input.size() == 3 || input.size() == 4, "the input is not of rank 3 or 4");
  LITECHECK_TRY(require_elements(node.input(0)));
  const int32_t axes = node.input(0).rank() - 2;
  const Result<Indices> blocks = require_table(node.input(1), {axes});
  LITECHECK_TRY(blocks);
  const Result<Indices> margins = require_table(node.input(2), {axes, 2});
  LITECHECK_TRY(margins);
  LITECHECK_REQUIRE(std::ranges::min(*blocks) >= 1 && std::ranges::min(*margins) >= 0,
                    "a block is below 1, or a margin negative");
  const bool to_batch = node.code() == OpCode::SPACE_TO_BATCH_ND;
  Indices extents(input.begin(), input.end());
  for (size_t i = 0; i < blocks->size(); ++i) {
    const int64_t block = (*blocks)[i];
    int64_t& divided = extents[to_batch ? i + 1 : 0];
    int64_t& multiplied = extents[to_batch ? 0 : i + 1];
    const int64_t margin = (*margins)[2 * i] + (*margins)[2 * i + 1];
    divided += to_batch ? margin : 0;
    LITECHECK_REQUIRE(divided % block == 0 && multiplied <= INT32_MAX,
                      "an extent is not a whole number of blocks");
    divided /= block;
    multiplied = multiplied * block - (to_batch ? 0 : margin);
    LITECHECK_REQUIRE(multiplied >= 0, "the crops are larger than the image");
    LITECHECK_REQUIRE(multiplied > 0, "{}crops that leave nothing", kNotJudged);
  }
  return inferred_from(extents);
}

Sources map_blocks(const Node& node, size_t /*output*/) {
  const Indices blocks = to_integers(node.input(1));
  const Indices margins = to_integers(node.input(2));
  if (node.code() == OpCode::SPACE_TO_BATCH_ND) {
    return sources_by_position(node, [&, batches = node.input(0).shape[0]](Coordinates at) {
      int64_t cell = at[0] / batches;
      at[0] %= batches;
      for (size_t i = blocks.size(); i-- > 0; cell /= blocks[i])
        at[i + 1] = at[i + 1] * blocks[i] + cell % blocks[i] - margins[2 * i];
      return at;
    });
  }
  return sources_by_position(node, [&, batches = node.output().shape[0]](Coordinates at) {
    int64_t cell = 0;
    for (size_t i = 0; i < blocks.size(); ++i) {
      cell = cell * blocks[i] + (at[i + 1] + margins[2 * i]) % blocks[i];
      at[i + 1] = (at[i + 1] + margins[2 * i]) / blocks[i];
    }
    at[0] += cell * batches;
    return at;
  });
}

}  // namespace

std::vector<Rule> rows() {
  // The runtimes have one kernel for both ops, so either may have a fill.
  constexpr OperandList kPadOperands{
      kDataOperand, kConstantIndices, {.role = Role::kData, .is_optional = true}};
  return {
      mover<in_order>(OpCode::RESHAPE,
                      {kDataOperand, {.role = Role::kIndices, .is_optional = true}},
                      kArithmeticTypes, check_reshape),
      mover<map_transpose>(OpCode::TRANSPOSE, kDataAndIndices, kArithmeticTypes, check_transpose),
      mover<map_pad>(OpCode::PAD, kPadOperands, kArithmeticTypes, check_pad),
      mover<map_pad>(OpCode::PADV2, kPadOperands, kArithmeticTypes, check_pad),
      mover<map_strided_slice>(OpCode::STRIDED_SLICE,
                               {kDataOperand, kConstantIndices, kConstantIndices, kConstantIndices},
                               kArithmeticTypes, check_strided_slice),
      mover<map_blocks>(OpCode::SPACE_TO_BATCH_ND,
                        {kDataOperand, kConstantIndices, kConstantIndices}, kArithmeticTypes,
                        check_blocks),
      mover<map_blocks>(OpCode::BATCH_TO_SPACE_ND,
                        {kDataOperand, kConstantIndices, kConstantIndices}, kArithmeticTypes,
                        check_blocks),
  };
}

}  // namespace litecheck::oracle::rearrange_ops
