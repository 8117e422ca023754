#include "kernels/gather.h"
#include "kernels/index_operands.h"
#include "kernels/operands.h"

// Ops that trade the cells of spatial blocks for batches or for channels. SPACE_TO_BATCH_ND and
// BATCH_TO_SPACE_ND are one mapping, run in either direction.
namespace litecheck::kernels::batch_space_ops {
namespace {

constexpr OperandList kOperands{kDataOperand, kConstantIndices, kConstantIndices};

struct BlockAxis {
  int64_t space = 1;
  int64_t batched = 1;
  int64_t block = 1;
  // Padding, or what is cropped.
  int64_t before = 0;
};

struct BlockParams {
  int64_t batches;
  BlockAxis height;
  BlockAxis width;
  int64_t channels;
};

Result<BlockParams> plan_blocks(const Node& node, bool to_batch) {
  LITECHECK_TRY(check_moved(node.input(0), node.output()));
  const Shape& space = (to_batch ? node.input(0) : node.output()).shape;
  const Shape& batched = (to_batch ? node.output() : node.input(0)).shape;
  const int32_t axes = node.input(0).rank() - 2;
  LITECHECK_REQUIRE(
      (axes == 1 || axes == 2) && space.size() == batched.size() && element_count(space) > 0,
      "the operands must have rank 3 or 4, and not be empty");
  LITECHECK_REQUIRE(node.input(1).shape == Shape{axes} && node.input(2).shape == (Shape{axes, 2}),
                    "it needs a block size and two margins for each spatial axis");
  const Result<std::vector<int64_t>> blocks = read_indices(node.input(1));
  LITECHECK_TRY(blocks);
  const Result<std::vector<int64_t>> margins = read_indices(node.input(2));
  LITECHECK_TRY(margins);
  BlockParams params{space[0], {}, {}, space.back()};
  for (size_t i = 0; i < blocks->size(); ++i) {
    const BlockAxis axis{space[i + 1], batched[i + 1], (*blocks)[i], (*margins)[2 * i]};
    const int64_t after = (*margins)[2 * i + 1];
    LITECHECK_REQUIRE(axis.block > 0 && axis.before >= 0 && after >= 0 &&
                          axis.before + axis.space + after == axis.batched * axis.block,
                      "the blocks do not tile axis {} with its margins", i + 1);
    (i == 0 ? params.height : params.width) = axis;
  }
  const int64_t cells = params.height.block * params.width.block;
  LITECHECK_REQUIRE(
      batched.back() == space.back() && batched[0] % cells == 0 && batched[0] / cells == space[0],
      "the batches or the channels do not match");
  return params;
}

// Calls `visit(batched_pixel, space_pixel)` for each batched pixel; the second is -1 in a margin.
template <typename Visit>
void for_each_cell(const BlockParams& params, Visit visit) {
  const auto& [batches, height, width, channels] = params;
  int64_t pixel = 0;
  for (int64_t image = 0; image < height.block * width.block * batches; ++image) {
    const int64_t cell = image / batches;
    for (int64_t row = 0; row < height.batched; ++row) {
      const int64_t y = row * height.block + cell / width.block - height.before;
      for (int64_t column = 0; column < width.batched; ++column) {
        const int64_t x = column * width.block + cell % width.block - width.before;
        const bool is_inside = y >= 0 && y < height.space && x >= 0 && x < width.space;
        visit(pixel++, is_inside ? (image % batches * height.space + y) * width.space + x : -1);
      }
    }
  }
}

Result<Eval> bind_blocks(const Node& node, bool to_batch) {
  const Result<BlockParams> params = plan_blocks(node, to_batch);
  LITECHECK_TRY(params);
  return [to_batch, params = *params, zero = zero_element_of(node.output()),
          size = element_size(node.output().type)](const Operands& operands) {
    const int64_t pixel = params.channels * static_cast<int64_t>(size);
    auto* output = operands.output<uint8_t>();
    for_each_cell(params, [&](int64_t batched, int64_t space) {
      if (space >= 0) {
        std::copy_n(operands.input<uint8_t>(0) + (to_batch ? space : batched) * pixel, pixel,
                    output + (to_batch ? batched : space) * pixel);
      } else if (to_batch) {
        repeat_element(zero.data(), size, output + batched * pixel, static_cast<size_t>(pixel));
      }
    });
    return EvalStatus{};
  };
}

Result<Eval> prepare_space_to_batch(const Node& node, Rounding /*rounding*/) {
  return bind_blocks(node, true);
}

Result<Eval> prepare_batch_to_space(const Node& node, Rounding /*rounding*/) {
  return bind_blocks(node, false);
}

Status check_block_input(const Node& node, int64_t block) {
  LITECHECK_TRY(check_moved(node.input(0), node.output()));
  LITECHECK_REQUIRE(node.input(0).rank() == 4 && node.input(0).count() > 0 && block > 0,
                    "it needs an input of rank 4 that is not empty, and a positive block size");
  return {};
}

// Both of these transpose a view in which the block's rows and columns are axes of their own.
Result<Eval> prepare_space_to_depth(const Node& node, Rounding /*rounding*/) {
  const int64_t block = node.options_or_defaults<schema::SpaceToDepthOptionsT>().block_size;
  LITECHECK_TRY(check_block_input(node, block));
  const Shape& shape = node.input(0).shape;
  LITECHECK_REQUIRE(shape[1] % block == 0 && shape[2] % block == 0,
                    "the blocks do not tile the image");
  const IndexList extents{shape[0], shape[1] / block, shape[2] / block, shape[3] * block * block};
  LITECHECK_TRY(check_extents(node.output(), extents));
  const IndexList strides = strides_of(shape);
  return bind_gather(
      node, {evenly_spaced(extents[0] * extents[1], 0, block * strides[1]),
             evenly_spaced(extents[2], 0, block * strides[2]), evenly_spaced(block, 0, strides[1]),
             evenly_spaced(block * shape[3], 0, 1)});
}

Result<Eval> prepare_depth_to_space(const Node& node, Rounding /*rounding*/) {
  const int64_t block = node.options_or_defaults<schema::DepthToSpaceOptionsT>().block_size;
  LITECHECK_TRY(check_block_input(node, block));
  const Shape& shape = node.input(0).shape;
  LITECHECK_REQUIRE(shape[3] % (block * block) == 0, "the channels do not fill whole blocks");
  const int64_t block_row = shape[3] / block;
  LITECHECK_TRY(check_extents(node.output(),
                              {shape[0], shape[1] * block, shape[2] * block, block_row / block}));
  const IndexList strides = strides_of(shape);
  return bind_gather(node,
                     {evenly_spaced(int64_t{shape[0]} * shape[1], 0, strides[1]),
                      evenly_spaced(block, 0, block_row), evenly_spaced(shape[2], 0, strides[2]),
                      evenly_spaced(block_row, 0, 1)});
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::SPACE_TO_BATCH_ND, kOperands, kNumericTypes, prepare_space_to_batch},
      {OpCode::BATCH_TO_SPACE_ND, kOperands, kNumericTypes, prepare_batch_to_space},
      {OpCode::SPACE_TO_DEPTH, kOneInput, kNumericTypes, prepare_space_to_depth},
      {OpCode::DEPTH_TO_SPACE, kOneInput, kNumericTypes, prepare_depth_to_space},
  };
}

}  // namespace litecheck::kernels::batch_space_ops
