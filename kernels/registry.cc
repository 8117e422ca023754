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

std::span<const KernelSet> kernel_sets() { return kSets; }

}  // namespace litecheck::kernels
