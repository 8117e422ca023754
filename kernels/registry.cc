#include <array>

#include "kernels/plan.h"
#include "kernels/simd/kernels.h"

namespace litecheck::kernels {

// Each is defined in a file of its own under ops/.
PrepareFunction reference_arg_max, reference_batch_matmul, reference_batch_to_space,
    reference_bilinear, reference_concatenation, reference_nearest, reference_pad,
    reference_quantize, reference_reduce, reference_reshape, reference_space_to_batch,
    reference_split, reference_strided_slice, reference_transpose, reference_transpose_conv;

namespace {

constexpr auto kReference = std::to_array<Kernel>({
    {OpCode::ADD, reference_binary},
    {OpCode::ARG_MAX, reference_arg_max},
    {OpCode::AVERAGE_POOL_2D, reference_pool},
    {OpCode::BATCH_MATMUL, reference_batch_matmul},
    {OpCode::BATCH_TO_SPACE_ND, reference_batch_to_space},
    {OpCode::CONCATENATION, reference_concatenation},
    {OpCode::CONV_2D, reference_conv},
    {OpCode::DEPTHWISE_CONV_2D, reference_depthwise_conv},
    {OpCode::DEQUANTIZE, reference_quantize},
    {OpCode::DIV, reference_binary},
    {OpCode::FULLY_CONNECTED, reference_fully_connected},
    {OpCode::HARD_SWISH, reference_curve},
    {OpCode::L2_POOL_2D, reference_pool},
    {OpCode::LEAKY_RELU, reference_curve},
    {OpCode::LOGISTIC, reference_curve},
    {OpCode::MAXIMUM, reference_binary},
    {OpCode::MAX_POOL_2D, reference_pool},
    {OpCode::MEAN, reference_reduce},
    {OpCode::MINIMUM, reference_binary},
    {OpCode::MUL, reference_binary},
    {OpCode::PAD, reference_pad},
    {OpCode::PADV2, reference_pad},
    {OpCode::PRELU, reference_binary},
    {OpCode::QUANTIZE, reference_quantize},
    {OpCode::REDUCE_MAX, reference_reduce},
    {OpCode::RELU, reference_relu},
    {OpCode::RELU6, reference_relu},
    {OpCode::RELU_N1_TO_1, reference_relu},
    {OpCode::RESHAPE, reference_reshape},
    {OpCode::RESIZE_BILINEAR, reference_bilinear},
    {OpCode::RESIZE_NEAREST_NEIGHBOR, reference_nearest},
    {OpCode::SOFTMAX, reference_curve},
    {OpCode::SPACE_TO_BATCH_ND, reference_space_to_batch},
    {OpCode::SPLIT, reference_split},
    {OpCode::SQUARED_DIFFERENCE, reference_binary},
    {OpCode::STRIDED_SLICE, reference_strided_slice},
    {OpCode::SUB, reference_binary},
    {OpCode::SUM, reference_reduce},
    {OpCode::TANH, reference_curve},
    {OpCode::TRANSPOSE, reference_transpose},
    {OpCode::TRANSPOSE_CONV, reference_transpose_conv},
});

// An op has a kernel-level call if its reference kernel runs from a Plan.
constexpr auto kPlanners = std::to_array<std::pair<Prepare, Planner*>>({
    {reference_binary, plan_binary},
    {reference_conv, plan_conv},
    {reference_curve, plan_curve},
    {reference_depthwise_conv, plan_depthwise_conv},
    {reference_fully_connected, plan_fully_connected},
    {reference_pool, plan_pool},
    {reference_relu, plan_relu},
});

constexpr KernelSet kReferenceSet{"reference", kReference};

const Kernel* find_kernel(const KernelSet& set, OpCode code) {
  const auto kernel = std::ranges::find(set.kernels, code, &Kernel::code);
  return kernel == set.kernels.end() ? nullptr : &*kernel;
}

}  // namespace

const KernelSet* provider_of(const KernelSet& set, OpCode code) {
  const KernelSet* provider = &set;
  while (provider != nullptr && find_kernel(*provider, code) == nullptr)
    provider = provider->fallback;
  return provider;
}

Result<Eval> prepare_node(const Node& node, const KernelSet& set, Rounding rounding) {
  const KernelSet* provider = provider_of(set, node.code());
  LITECHECK_REQUIRE(provider != nullptr, "there is no kernel for {}", op_name(node.code()));
  Result<Eval> eval = find_kernel(*provider, node.code())->prepare(node, rounding);
  LITECHECK_REQUIRE(eval, "{}: {}", op_name(node.code()), eval.error());
  return eval;
}

Planner* find_planner(OpCode code) {
  const Kernel* kernel = find_kernel(kReferenceSet, code);
  for (const auto& [reference, planner] : kPlanners) {
    if (kernel != nullptr && kernel->prepare == reference) return planner;
  }
  return nullptr;
}

std::span<const KernelSet> kernel_sets() {
  static const std::array kSets{kReferenceSet, KernelSet{"simd", simd::kernels(), &kReferenceSet}};
  return kSets;
}

}  // namespace litecheck::kernels
