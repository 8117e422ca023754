#include <cmath>

#include "kernels/elements.h"
#include "kernels/kernel.h"
#include "kernels/operands.h"

// CAST converts stored values, whatever a scale says that they stand for.
namespace litecheck::kernels::cast_ops {
namespace {

// Toward zero. Past int64, where the language has no answer, it gives 0.
int64_t truncated(double value) {
  return value >= -0x1p63 && value < 0x1p63 ? static_cast<int64_t>(value) : 0;
}

void convert(Elements from, const void* input, Elements to, void* output, int64_t index) {
  if (to.type() == DataType::BOOL) {
    to.set_steps(output, index, from.real(input, index) != 0 ? 1 : 0);
  } else if (is_float(to.type())) {
    // By way of a double, an int64 would round twice.
    to.set_real(output, index,
                is_float(from.type()) ? from.real(input, index)
                                      : static_cast<float>(from.steps(input, index)));
  } else {
    to.set_steps(
        output, index,
        is_float(from.type()) ? truncated(from.real(input, index)) : from.steps(input, index));
  }
}

Result<Eval> prepare_cast(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  LITECHECK_REQUIRE(kNumericTypes.contains(output.type), "{} is not supported",
                    type_name(output.type));
  if (input.is_quantized()) LITECHECK_TRY(check_activation(input));
  if (output.is_quantized()) LITECHECK_TRY(check_activation(output));
  LITECHECK_TRY(check_shape(output, input.shape));
  return [count = element_count(input.shape), from = Elements(input.type),
          to = Elements(output.type)](const Operands& operands) {
    for (int64_t i = 0; i < count; ++i)
      convert(from, operands.inputs[0], to, operands.outputs[0], i);
    return EvalStatus{};
  };
}

}  // namespace

std::vector<Kernel> rows() { return {{OpCode::CAST, kOneInput, kNumericTypes, prepare_cast}}; }

}  // namespace litecheck::kernels::cast_ops
