#include <utility>

#include "kernels/kernel.h"
#include "kernels/operands.h"

namespace litecheck::kernels::split_ops {
namespace {

// Each row of the input gives one piece to each output.
struct SplitParams {
  size_t rows;
  size_t piece_bytes;
};

Result<SplitParams> plan_split(const Node& node) {
  const auto* options = node.options<schema::SplitOptionsT>();
  LITECHECK_REQUIRE(options != nullptr && std::cmp_equal(options->num_splits, node.output_count()),
                    "num_splits must be the number of outputs");
  const Tensor& axis_tensor = node.input(0);
  const Tensor& input = node.input(1);
  LITECHECK_REQUIRE(
      axis_tensor.is_constant && axis_tensor.type == DataType::INT32 && axis_tensor.count() == 1,
      "the axis must be one constant int32");

  const Result<size_t> axis = resolve_axis(axis_tensor.data.as<int32_t>()[0], input);
  LITECHECK_TRY(axis);
  LITECHECK_REQUIRE(input.shape[*axis] % options->num_splits == 0,
                    "an extent of {} does not split into {} parts", input.shape[*axis],
                    options->num_splits);
  Shape part = input.shape;
  part[*axis] /= options->num_splits;
  for (size_t i = 0; i < node.output_count(); ++i) {
    LITECHECK_TRY(check_moved(input, node.output(i)));
    LITECHECK_TRY(check_shape(node.output(i), part));
  }
  const auto rows = static_cast<size_t>(element_count(std::span(part).first(*axis)));
  const auto piece = static_cast<size_t>(element_count(std::span(part).subspan(*axis)));
  return SplitParams{piece == 0 ? 0 : rows, piece * element_size(input.type)};
}

void split(SplitParams params, const Operands& operands) {
  const auto* input = operands.input<uint8_t>(1);
  for (size_t row = 0; row < params.rows; ++row) {
    for (size_t i = 0; i < operands.outputs.size(); ++i) {
      std::copy_n(input, params.piece_bytes,
                  operands.output<uint8_t>(i) + row * params.piece_bytes);
      input += params.piece_bytes;
    }
  }
}

Result<Eval> prepare_split(const Node& node, Rounding /*rounding*/) {
  const Result<SplitParams> params = plan_split(node);
  LITECHECK_TRY(params);
  return [params = *params](const Operands& operands) {
    split(params, operands);
    return EvalStatus{};
  };
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::SPLIT,
       {{kConstantIndices, kDataOperand}, OperandList::Repeats::kOutput},
       kArithmeticTypes,
       prepare_split},
  };
}

}  // namespace litecheck::kernels::split_ops
