#include <utility>

#include "kernels/index_operands.h"
#include "kernels/operands.h"

// Ops that cut their input along one axis.
namespace litecheck::kernels::split_ops {
namespace {

// Each row of the input gives one piece to each output. The outputs' shapes have been checked.
Result<Eval> bind_split(const Node& node, size_t operand, size_t axis) {
  const Tensor& whole = node.input(operand);
  const size_t rows = whole.count() == 0 ? 0 : size_between(whole.shape, 0, axis);
  std::vector<size_t> pieces;
  for (size_t i = 0; i < node.output_count(); ++i) {
    LITECHECK_TRY(check_moved(whole, node.output(i)));
    pieces.push_back(size_between(node.output(i).shape, axis) * element_size(whole.type));
  }
  return [operand, rows, pieces = std::move(pieces)](const Operands& operands) {
    const auto* input = operands.input<uint8_t>(operand);
    for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < pieces.size(); ++i) {
        std::copy_n(input, pieces[i], operands.output<uint8_t>(i) + row * pieces[i]);
        input += pieces[i];
      }
    }
    return EvalStatus{};
  };
}

Result<size_t> read_axis(const Tensor& axis, const Tensor& input) {
  const Result<int32_t> stored = read_one_index(axis);
  LITECHECK_TRY(stored);
  return resolve_axis(*stored, input);
}

Status check_parts(const Node& node, int32_t parts) {
  LITECHECK_REQUIRE(std::cmp_equal(parts, node.output_count()),
                    "the options must give the number of outputs");
  return {};
}

Result<Eval> prepare_split(const Node& node, Rounding /*rounding*/) {
  const int32_t parts = node.options_or_defaults<schema::SplitOptionsT>().num_splits;
  LITECHECK_TRY(check_parts(node, parts));
  const Result<size_t> axis = read_axis(node.input(0), node.input(1));
  LITECHECK_TRY(axis);
  Shape part = node.input(1).shape;
  LITECHECK_REQUIRE(part[*axis] % parts == 0, "an extent of {} does not split into {} parts",
                    part[*axis], parts);
  part[*axis] /= parts;
  for (size_t i = 0; i < node.output_count(); ++i) LITECHECK_TRY(check_shape(node.output(i), part));
  return bind_split(node, 1, *axis);
}

Result<Eval> prepare_split_v(const Node& node, Rounding /*rounding*/) {
  const int32_t parts = node.options_or_defaults<schema::SplitVOptionsT>().num_splits;
  LITECHECK_TRY(check_parts(node, parts));
  const Tensor& input = node.input(0);
  const Result<size_t> axis = read_axis(node.input(2), input);
  LITECHECK_TRY(axis);
  const Result<IndexList> sizes = read_index_table(node.input(1), {parts}, /*allow_int64=*/true);
  LITECHECK_TRY(sizes);
  int64_t rest = input.shape[*axis];
  for (const int64_t size : *sizes) {
    LITECHECK_REQUIRE(size >= -1 && size <= rest, "the sizes do not add up to the extent");
    rest -= std::max<int64_t>(size, 0);
  }
  const auto open = std::ranges::count(*sizes, -1);
  LITECHECK_REQUIRE(open == 1 || (open == 0 && rest == 0), "the sizes do not add up to the extent");
  Shape part = input.shape;
  for (size_t i = 0; i < sizes->size(); ++i) {
    part[*axis] = static_cast<int32_t>((*sizes)[i] == -1 ? rest : (*sizes)[i]);
    LITECHECK_TRY(check_shape(node.output(i), part));
  }
  return bind_split(node, 0, *axis);
}

Result<Eval> prepare_unpack(const Node& node, Rounding /*rounding*/) {
  const auto options = node.options_or_defaults<schema::UnpackOptionsT>();
  LITECHECK_TRY(check_parts(node, options.num));
  const Result<size_t> axis = resolve_axis(options.axis, node.input(0));
  LITECHECK_TRY(axis);
  Shape part = node.input(0).shape;
  LITECHECK_REQUIRE(part[*axis] == options.num, "an extent of {} does not split into {} parts",
                    part[*axis], options.num);
  part.erase(part.begin() + static_cast<ptrdiff_t>(*axis));
  for (size_t i = 0; i < node.output_count(); ++i) LITECHECK_TRY(check_shape(node.output(i), part));
  return bind_split(node, 0, *axis);
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr auto kMany = OperandList::Repeats::kOutput;
  return {
      {OpCode::SPLIT, {{kConstantIndices, kDataOperand}, kMany}, kNumericTypes, prepare_split},
      {OpCode::SPLIT_V,
       {{kDataOperand, kConstantIndices, kConstantIndices}, kMany},
       kNumericTypes,
       prepare_split_v},
      {OpCode::UNPACK, {{kDataOperand}, kMany}, kNumericTypes, prepare_unpack},
  };
}

}  // namespace litecheck::kernels::split_ops
