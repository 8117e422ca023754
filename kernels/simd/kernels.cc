#include "kernels/simd/kernels.h"

#include <array>

#include "kernels/plan.h"
#include "kernels/simd/routine.h"

namespace litecheck::kernels::simd {
namespace {

// A copy of a scratch that is made of these stays packed.
struct alignas(kCacheLine) Line {
  std::array<uint8_t, kCacheLine> bytes;
};

bool may_change(const Tensor* tensor) { return tensor != nullptr && !tensor->is_constant; }

Result<Eval> prepare(const Node& node, Rounding rounding) {
  Result<Plan> planned = plan_node(node, rounding);
  // The fallback refuses what is invalid, and runs the forms that have no routine.
  if (!planned || planned->params.second.type == LITECHECK_INT4) return Eval{};
  const Routine routine = find_routine(planned->params);
  if (routine.run == nullptr) return Eval{};
  const bool repacks = may_change(node.optional_input(1)) || may_change(node.optional_input(2));
  return [plan = std::move(*planned), routine, repacks, must_pack = routine.pack != nullptr,
          scratch = std::vector<Line>((routine.scratch_bytes + kCacheLine - 1) / kCacheLine)](
             const Operands& operands) mutable -> EvalStatus {
    const Buffers buffers{.input = operands.input<void>(0),
                          .second = operands.input<void>(1),
                          .bias = operands.input<void>(2),
                          .mantissas = plan.mantissas.data(),
                          .shifts = plan.shifts.data(),
                          .filter_scales = plan.filter_scales.data(),
                          .output = operands.output<void>(),
                          .scratch = scratch.data(),
                          .state = nullptr,
                          .cell_state = nullptr,
                          .time_weights = nullptr,
                          .gates = {},
                          .parts = {}};
    if (must_pack) {
      routine.pack(plan.params, buffers, plan.rounding);
      must_pack = repacks;
    }
    const char* refusal = routine.run(plan.params, buffers, plan.rounding);
    if (refusal != nullptr) return std::unexpected(refusal);
    return {};
  };
}

}  // namespace

std::span<const Kernel> kernels() {
  static const std::vector<Kernel> kKernels = [] {
    std::vector<Kernel> rows;
    for (const litecheck_op op : kOps)
      rows.emplace_back(*reference_kernels().find(static_cast<OpCode>(op))).prepare = prepare;
    return rows;
  }();
  if (instruction_set() == nullptr) return {};
  return kKernels;
}

}  // namespace litecheck::kernels::simd
