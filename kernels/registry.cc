#include <array>

#include "kernels/kernel.h"
#include "kernels/ops/concatenation.h"
#include "kernels/ops/depthwise_conv.h"
#include "kernels/ops/div.h"
#include "kernels/ops/pool.h"
#include "kernels/ops/relu.h"
#include "kernels/ops/split.h"

namespace litecheck::kernels {
namespace {

constexpr auto kReference = std::to_array<Kernel>({
    {OpCode::AVERAGE_POOL_2D, reference_pool},
    {OpCode::CONCATENATION, reference_concatenation},
    {OpCode::DEPTHWISE_CONV_2D, reference_depthwise_conv},
    {OpCode::DIV, reference_div},
    {OpCode::L2_POOL_2D, reference_pool},
    {OpCode::MAX_POOL_2D, reference_pool},
    {OpCode::RELU, reference_relu},
    {OpCode::RELU6, reference_relu},
    {OpCode::SPLIT, reference_split},
});

constexpr auto kSets = std::to_array<KernelSet>({{"reference", kReference}});

}  // namespace

Result<Eval> prepare_node(const Node& node, const KernelSet& set, Rounding rounding) {
  const auto kernel = std::ranges::find(set.kernels, node.code(), &Kernel::code);
  LITECHECK_REQUIRE(kernel != set.kernels.end(), "there is no kernel for {}", op_name(node.code()));
  Result<Eval> eval = kernel->prepare(node, rounding);
  LITECHECK_REQUIRE(eval, "{}: {}", op_name(node.code()), eval.error());
  return eval;
}

std::span<const KernelSet> kernel_sets() { return kSets; }

}  // namespace litecheck::kernels
