#include <cmath>

#include "kernels/elements.h"
#include "kernels/kernel.h"
#include "kernels/operands.h"

// LOG_SOFTMAX and L2_NORMALIZATION, which scale or shift each row along the last axis as a whole.
namespace litecheck::kernels::normalization_ops {
namespace {

// One row of the input, and its place in the output.
struct Row {
  const Operands& operands;
  Elements input;
  Elements output;
  int64_t start;
  int64_t length;

  [[nodiscard]] double at(int64_t i) const { return input.real(operands.inputs[0], start + i); }
  void set(int64_t i, double value) const {
    output.set_real(operands.outputs[0], start + i, value);
  }
};

void log_softmax(const Row& row) {
  double largest = row.at(0);
  for (int64_t i = 1; i < row.length; ++i) largest = std::max(largest, row.at(i));
  double total = 0;
  for (int64_t i = 0; i < row.length; ++i) total += std::exp(row.at(i) - largest);
  const double log_total = std::log(total);
  for (int64_t i = 0; i < row.length; ++i) row.set(i, row.at(i) - largest - log_total);
}

void l2_normalize(const Row& row) {
  double squares = 0;
  for (int64_t i = 0; i < row.length; ++i) squares += row.at(i) * row.at(i);
  // Codes have no least norm. A row of zeros gives NaN there, which is stored as 0.
  const double norm = std::max(std::sqrt(squares), is_float(row.input.type()) ? double{1e-6F} : 0);
  for (int64_t i = 0; i < row.length; ++i) row.set(i, row.at(i) / norm);
}

Result<Eval> bind_rows(const Node& node, void (*normalize)(const Row& row)) {
  LITECHECK_TRY(check_elementwise(node));
  const Shape& shape = node.input(0).shape;
  LITECHECK_REQUIRE(!shape.empty(), "it needs an axis");
  return [normalize, count = element_count(shape), length = shape.back(),
          input = Elements(node.input(0)),
          output = Elements(node.output())](const Operands& operands) {
    for (int64_t start = 0; start < count; start += length)
      normalize({operands, input, output, start, length});
    return EvalStatus{};
  };
}

Result<Eval> prepare_log_softmax(const Node& node, Rounding /*rounding*/) {
  const Tensor& output = node.output();
  LITECHECK_REQUIRE(!output.is_quantized() || (output.scale() == 0x1p-4F &&
                                               output.zero_point() == code_range(output.type).max),
                    "the output's scale must be 1/16, and its zero point the highest code");
  return bind_rows(node, log_softmax);
}

Result<Eval> prepare_l2_normalization(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_fixed_output(node.output(), /*is_symmetric=*/true));
  LITECHECK_REQUIRE(node.options_or_defaults<schema::L2NormOptionsT>().fused_activation_function ==
                        Activation::NONE,
                    "it takes no fused activation");
  return bind_rows(node, l2_normalize);
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr TypeSet kTypes = kFloatAndQuantized - TypeSet{DataType::INT16};
  return {{OpCode::LOG_SOFTMAX, kOneInput, kTypes, prepare_log_softmax},
          {OpCode::L2_NORMALIZATION, kOneInput, kTypes, prepare_l2_normalization}};
}

}  // namespace litecheck::kernels::normalization_ops
