#include <cmath>

#include "kernels/activation_range.h"
#include "kernels/operands.h"
#include "kernels/plan.h"

namespace litecheck::kernels::softmax_ops {
namespace {

template <typename T, typename Output>
EvalStatus softmax(const Plan& plan, const Operands& operands) {
  const Params& params = plan.params;
  const RealCodec codec = codec_of(params.input);
  const T* input = operands.input<T>(0);
  auto* output = operands.output<Output>();
  for (const T* row = input; row < input + params.input.count; row += params.depth) {
    const double largest = codec.decode(*std::max_element(row, row + params.depth));
    const auto weight = [&](T value) {
      return std::exp((codec.decode(value) - largest) * params.factor);
    };
    double total = 0;
    for (int64_t i = 0; i < params.depth; ++i) total += weight(row[i]);
    for (int64_t i = 0; i < params.depth; ++i)
      *output++ = codec_of(params.output).encode<Output>(weight(row[i]) / total);
  }
  return {};
}

bool widens(const Node& node) {
  return node.input(0).type == DataType::INT8 && node.output().type == DataType::INT16;
}

Result<Plan> plan_softmax(const Node& node, Rounding rounding) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  LITECHECK_TRY(check_activation(input));
  if (!widens(node)) LITECHECK_TRY(check_activation_of(output, input.type));
  // Old converters write 1/65535 for a widened output's 1/65536.
  Tensor fixed = output;
  if (widens(node) && output.is_quantized() && std::abs(0x1p16 * output.scale() - 1) <= 0.001)
    fixed.quantization.scales[0] = 0x1p-16F;
  LITECHECK_TRY(check_fixed_output(fixed, /*is_symmetric=*/input.type == DataType::INT16));
  LITECHECK_TRY(check_shape(output, input.shape));
  const float beta = node.options_or_defaults<schema::SoftmaxOptionsT>().beta;
  LITECHECK_REQUIRE(input.rank() > 0 && std::isfinite(beta) && beta > 0,
                    "it needs an axis, and a positive beta");
  Params params = params_of(node.code(), input, nullptr, nullptr, output);
  params.clamp = activation_range(Activation::NONE, output).value();
  params.factor = beta;
  params.depth = input.shape.back();
  params.rows = params.input.count / std::max(params.depth, 1);
  params.multiplier = multiplier_of(scale_of(input) * beta);
  return Plan{.params = params, .rounding = rounding};
}

Result<Eval> prepare_softmax(const Node& node, Rounding rounding) {
  const Result<Plan> planned = plan_softmax(node, rounding);
  if (planned && widens(node)) return std::bind_front(softmax<int8_t, int16_t>, *planned);
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, planned, []<typename T>(T, const Plan& plan, const Operands& operands) {
        return softmax<T, T>(plan, operands);
      });
}

}  // namespace

std::vector<Kernel> rows() {
  return {{OpCode::SOFTMAX, kOneInput, kFloatAndQuantized, prepare_softmax, plan_softmax}};
}

}  // namespace litecheck::kernels::softmax_ops
