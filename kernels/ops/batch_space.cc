#include "kernels/kernel.h"
#include "kernels/operands.h"

// SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND are one mapping, run in either direction.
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
  int32_t zero_point;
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
  BlockParams params{space[0], {}, {}, space.back(), zero_point_of(node.output())};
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
  const auto& [batches, height, width, channels, zero_point] = params;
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
  return bind_eval<float, uint8_t, int8_t, int16_t, int32_t>(
      node, plan_blocks(node, to_batch),
      [to_batch]<typename T>(T, const BlockParams& params, const Operands& operands) {
        const int64_t channels = params.channels;
        for_each_cell(params, [&](int64_t batched, int64_t space) {
          if (space >= 0) {
            std::copy_n(operands.input<T>(0) + (to_batch ? space : batched) * channels, channels,
                        operands.output<T>() + (to_batch ? batched : space) * channels);
          } else if (to_batch) {
            std::fill_n(operands.output<T>() + batched * channels, channels,
                        static_cast<T>(params.zero_point));
          }
        });
        return EvalStatus{};
      });
}

Result<Eval> prepare_space_to_batch(const Node& node, Rounding /*rounding*/) {
  return bind_blocks(node, true);
}

Result<Eval> prepare_batch_to_space(const Node& node, Rounding /*rounding*/) {
  return bind_blocks(node, false);
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::SPACE_TO_BATCH_ND, kOperands, kArithmeticTypes, prepare_space_to_batch},
      {OpCode::BATCH_TO_SPACE_ND, kOperands, kArithmeticTypes, prepare_batch_to_space},
  };
}

}  // namespace litecheck::kernels::batch_space_ops
