#include "kernels/plan.h"

#include "kernels/activation_range.h"
#include "kernels/operands.h"
#include "model/validate.h"

namespace litecheck::kernels {

static_assert(kMaxRank == LITECHECK_MAX_RANK);

litecheck_tensor tensor_of(const Tensor* tensor) {
  if (tensor == nullptr) return {};
  // The header promises 1 and 0 for a wide type, whatever scale a bias stores.
  const bool is_activation = holds_codes(tensor->type);
  litecheck_tensor result{.type = static_cast<int32_t>(tensor->type),
                          .scale = is_activation ? static_cast<float>(scale_of(*tensor)) : 1.0F,
                          .zero_point = is_activation ? zero_point_of(*tensor) : 0,
                          .count = saturate_to_int32(element_count(tensor->shape)),
                          .rank = tensor->rank(),
                          .shape = {}};
  std::ranges::copy(tensor->shape, result.shape);
  return result;
}

Params params_of(OpCode code, const Tensor& input, const Tensor* second, const Tensor* bias,
                 const Tensor& output) {
  Params params{};
  params.op = static_cast<int32_t>(code);
  params.input = tensor_of(&input);
  params.second = tensor_of(second);
  params.bias = tensor_of(bias);
  params.output = tensor_of(&output);
  return params;
}

Plan plan_one_input(const Node& node) {
  Plan plan{.params = params_of(node.code(), node.input(0), nullptr, nullptr, node.output()),
            .bindings = {{slot::kInput, 0}}};
  plan.params.clamp = activation_range(Activation::NONE, node.output()).value();
  return plan;
}

Result<Plan> plan_elementwise(const Node& node, Rounding rounding, Activation activation) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  LITECHECK_TRY(check_elementwise(node));
  Params params = params_of(node.code(), input, nullptr, nullptr, output);
  params.clamp = activation_range(activation, output).value();
  return Plan{.params = params, .rounding = rounding};
}

}  // namespace litecheck::kernels
