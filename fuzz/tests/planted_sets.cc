// For the tests alone: the reference kernels with an overflow, a wrong value and a hang.

#include "fuzz/target.h"
#include "kernels/plan.h"
#include "kernels/sets/kernel_sets.h"

namespace litecheck::fuzz {
namespace {

using kernels::Eval;
using kernels::EvalStatus;
using kernels::Operands;
using kernels::Rounding;

Result<Eval> reference(const Node& node, Rounding rounding) {
  return kernels::reference_kernels().find(node.code())->prepare(node, rounding);
}

// Clears the output two elements at a time, with no tail.
Result<Eval> overflowing_relu(const Node& node, Rounding rounding) {
  Result<Eval> eval = reference(node, rounding);
  LITECHECK_TRY(eval);
  return [eval = std::move(*eval), bytes = node.output().byte_size(),
          pair = 2 * element_size(node.output().type)](const Operands& operands) {
    volatile uint8_t* output = operands.output<uint8_t>();
    for (size_t i = 0; i < bytes; i += pair) output[i + pair - 1] = 0;
    return eval(operands);
  };
}

// Runs RELU's kernel.
Result<Eval> relu6_without_its_top(const Node& node, Rounding rounding) {
  LITECHECK_TRY(kernels::plan_node(node, rounding));
  return reference(only_node(single_op_graph({OpCode::RELU}, {node.input(0)}, {node.output()})),
                   rounding);
}

// Counts the channels of a large layer in a type that is too narrow.
Result<Eval> hanging_pool(const Node& node, Rounding rounding) {
  Result<Eval> eval = reference(node, rounding);
  LITECHECK_TRY(eval);
  return [eval = std::move(*eval), channels = node.output().shape[3]](const Operands& operands) {
    for (volatile int channel = 0; channel < channels;) channel = (channel + 1) % 8;
    return eval(operands);
  };
}

std::vector<kernels::Kernel> planted_kernels() {
  std::vector<kernels::Kernel> rows(std::from_range, kernels::reference_kernels().kernels);
  for (const auto& [code, prepare] : {std::pair(OpCode::RELU, &overflowing_relu),
                                      {OpCode::RELU6, &relu6_without_its_top},
                                      {OpCode::L2_POOL_2D, &hanging_pool}})
    std::ranges::find(rows, code, &kernels::Kernel::code)->prepare = prepare;
  return rows;
}

}  // namespace

std::span<const kernels::KernelSet> sets_under_test() {
  static const std::vector<kernels::Kernel> kKernels = planted_kernels();
  static const std::array kSets{kernels::KernelSet{"planted", kKernels}};
  return kSets;
}

}  // namespace litecheck::fuzz
