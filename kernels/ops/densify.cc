#include "kernels/kernel.h"
#include "kernels/operands.h"
#include "model/sparse.h"

namespace litecheck::kernels::densify_ops {
namespace {

// Weights may have a scale for each channel.
Status check_same_scales(const Tensor& input, const Tensor& output) {
  if (!input.is_quantized() && !output.is_quantized()) return {};
  LITECHECK_TRY(check_scales(input.quantization));
  for (const int64_t zero_point : input.quantization.zero_points) {
    LITECHECK_REQUIRE(zero_point >= INT8_MIN && zero_point <= INT8_MAX,
                      "the zero point {} is not allowed for int8", zero_point);
  }
  LITECHECK_REQUIRE(input.quantization == output.quantization,
                    "the input and the output are quantized differently");
  return {};
}

Result<Eval> prepare_densify(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  LITECHECK_REQUIRE(!input.sparsity.empty(), "the input is not sparse");
  LITECHECK_REQUIRE(input.count() > 0, "the input is empty");
  LITECHECK_REQUIRE(output.type == input.type, "the output is {}, not {}", type_name(output.type),
                    type_name(input.type));
  LITECHECK_TRY(check_same_scales(input, output));
  LITECHECK_TRY(check_shape(output, input.shape));
  return [places = stored_places(input), size = element_size(input.type),
          bytes = output.byte_size()](const Operands& operands) {
    auto* dense = operands.output<uint8_t>();
    std::fill_n(dense, bytes, 0);
    for (size_t i = 0; i < places.size(); ++i)
      std::copy_n(operands.input<uint8_t>(0) + i * size, size, dense + places[i] * size);
    return EvalStatus{};
  };
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::DENSIFY, kOneInput, {DataType::FLOAT32, DataType::INT8}, prepare_densify},
  };
}

}  // namespace litecheck::kernels::densify_ops
