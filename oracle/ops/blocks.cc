#include "oracle/movers.h"

// Ops that trade the cells of spatial blocks for batches or for channels.
namespace litecheck::oracle::blocks_ops {
namespace {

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

int64_t block_size_of(const Node& node) {
  return node.code() == OpCode::SPACE_TO_DEPTH
             ? node.options_or_defaults<schema::SpaceToDepthOptionsT>().block_size
             : node.options_or_defaults<schema::DepthToSpaceOptionsT>().block_size;
}

// On the deep side a pixel's channels run over its block's rows, then columns, then channels.
Result<Inferred> check_depth(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  const Shape& input = node.input(0).shape;
  const int64_t block = block_size_of(node);
  LITECHECK_REQUIRE(input.size() == 4, "the input is not of rank 4");
  LITECHECK_REQUIRE(block >= 1, "the block size is below 1");
  LITECHECK_TRY(require_elements(node.input(0)));
  const int64_t cells = block * block;
  if (node.code() == OpCode::DEPTH_TO_SPACE) {
    LITECHECK_REQUIRE(input[3] % cells == 0, "the channels are not a whole number of blocks");
    return inferred_from({input[0], input[1] * block, input[2] * block, input[3] / cells});
  }
  LITECHECK_REQUIRE(input[1] % block == 0 && input[2] % block == 0,
                    "an extent is not a whole number of blocks");
  return inferred_from({input[0], input[1] / block, input[2] / block, input[3] * cells});
}

Sources map_space_to_depth(const Node& node, size_t /*output*/) {
  const int64_t channels = node.input(0).shape[3];
  return sources_by_position(
      node, [&, block = std::max<int64_t>(block_size_of(node), 1)](const Coordinates& at) {
        const int64_t cell = at[3] / channels;
        return Coordinates{at[0], at[1] * block + cell / block, at[2] * block + cell % block,
                           at[3] % channels};
      });
}

Sources map_depth_to_space(const Node& node, size_t /*output*/) {
  const int64_t channels = node.output().shape[3];
  return sources_by_position(
      node, [&, block = std::max<int64_t>(block_size_of(node), 1)](const Coordinates& at) {
        const int64_t cell = at[1] % block * block + at[2] % block;
        return Coordinates{at[0], at[1] / block, at[2] / block, cell * channels + at[3]};
      });
}

}  // namespace

std::vector<Rule> rows() {
  constexpr OperandList kOperands{kDataOperand, kConstantIndices, kConstantIndices};
  return {
      mover<map_blocks>(OpCode::SPACE_TO_BATCH_ND, kOperands, kNumericTypes, check_blocks),
      mover<map_blocks>(OpCode::BATCH_TO_SPACE_ND, kOperands, kNumericTypes, check_blocks),
      mover<map_space_to_depth>(OpCode::SPACE_TO_DEPTH, kOneInput, kNumericTypes, check_depth),
      mover<map_depth_to_space>(OpCode::DEPTH_TO_SPACE, kOneInput, kNumericTypes, check_depth),
  };
}

}  // namespace litecheck::oracle::blocks_ops
