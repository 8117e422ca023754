#include "kernels/elements.h"
#include "kernels/kernel.h"
#include "kernels/operands.h"

// ADD_N and CUMSUM, which add terms of one quantization one after another.
namespace litecheck::kernels::sums_ops {
namespace {

using enum DataType;

// Floats are added in float32, and integers exactly.
class RunningSum {
 public:
  explicit RunningSum(const Node& node)
      : input_(node.input(0)),
        output_(node.output()),
        scale_(scale_of(node.input(0))),
        is_quantized_(node.output().is_quantized()) {}

  void add(const void* input, int64_t index) {
    if (is_float(input_.type())) {
      real_ += static_cast<const float*>(input)[index];
    } else {
      steps_ = wrapping_add(steps_, input_.steps(input, index));
    }
  }

  void store(void* output, int64_t index) const {
    if (is_float(output_.type())) return output_.set_real(output, index, real_);
    if (is_quantized_) return output_.set_real(output, index, static_cast<double>(steps_) * scale_);
    output_.set_steps(output, index, steps_);
  }

 private:
  Elements input_;
  Elements output_;
  double scale_;
  bool is_quantized_;
  float real_ = 0;
  int64_t steps_ = 0;
};

Result<Eval> prepare_add_n(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_elementwise(node));
  const Tensor& first = node.input(0);
  for (size_t i = 1; i < node.input_count(); ++i) {
    LITECHECK_TRY(check_activation_of(node.input(i), first.type));
    LITECHECK_TRY(check_same_quantization(first, node.input(i), 0));
    LITECHECK_REQUIRE(node.input(i).shape == first.shape, "the inputs differ in shape");
  }
  return [zero = RunningSum(node), count = element_count(first.shape),
          terms = node.input_count()](const Operands& operands) {
    for (int64_t i = 0; i < count; ++i) {
      RunningSum sum = zero;
      for (size_t term = 0; term < terms; ++term) sum.add(operands.inputs[term], i);
      sum.store(operands.outputs[0], i);
    }
    return EvalStatus{};
  };
}

Result<Eval> prepare_cumsum(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_elementwise(node));
  const Tensor& input = node.input(0);
  const Result<std::vector<int64_t>> stored = read_indices(node.input(1));
  LITECHECK_TRY(stored);
  LITECHECK_REQUIRE(stored->size() == 1, "it takes one axis");
  const Result<size_t> axis = resolve_axis(static_cast<int32_t>(stored->front()), input);
  LITECHECK_TRY(axis);
  const int64_t length = input.shape[*axis];
  const int64_t inner = element_count(std::span(input.shape).subspan(*axis + 1));
  const int64_t lines = length == 0 ? 0 : element_count(input.shape) / length;
  return [=, zero = RunningSum(node),
          options = node.options_or_defaults<schema::CumsumOptionsT>()](const Operands& operands) {
    for (int64_t line = 0; line < lines; ++line) {
      RunningSum sum = zero;
      for (int64_t i = 0; i < length; ++i) {
        const int64_t position = options.reverse ? length - 1 - i : i;
        const int64_t index = (line / inner * length + position) * inner + line % inner;
        if (options.exclusive) sum.store(operands.outputs[0], index);
        sum.add(operands.inputs[0], index);
        if (!options.exclusive) sum.store(operands.outputs[0], index);
      }
    }
    return EvalStatus{};
  };
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr OperandList kTwoOrMore{{kDataOperand, kDataOperand}, OperandList::Repeats::kLastInput};
  return {{OpCode::ADD_N, kTwoOrMore, {FLOAT32, INT8, INT32}, prepare_add_n},
          {OpCode::CUMSUM, kDataAndIndices, {FLOAT32, INT8, INT32, INT64}, prepare_cumsum}};
}

}  // namespace litecheck::kernels::sums_ops
