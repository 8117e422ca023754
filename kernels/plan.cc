#include "kernels/plan.h"

#include "kernels/operands.h"
#include "model/validate.h"

namespace litecheck::kernels {
namespace {

static_assert(kMaxRank == LITECHECK_MAX_RANK);

litecheck_tensor tensor_of(const Tensor* tensor) {
  if (tensor == nullptr) return {};
  litecheck_tensor result{.type = static_cast<int32_t>(tensor->type),
                          .scale = static_cast<float>(scale_of(*tensor)),
                          .zero_point = zero_point_of(*tensor),
                          .count = saturate_to_int32(element_count(tensor->shape)),
                          .rank = tensor->rank(),
                          .shape = {}};
  std::ranges::copy(tensor->shape, result.shape);
  return result;
}

}  // namespace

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

}  // namespace litecheck::kernels
