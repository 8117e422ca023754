#include "kernels/simd/kernels.h"

#include <array>

#include "kernels/plan.h"
#include "kernels/simd/routine.h"

namespace litecheck::kernels::simd {
namespace {

Result<Eval> prepare(const Node& node, Rounding rounding) {
  Result<Plan> planned = plan_node(node, rounding);
  // The fallback refuses what is invalid, and runs the forms that have no routine.
  if (!planned || planned->params.second.type == LITECHECK_INT4) return Eval{};
  const Routine routine = find_routine(planned->params);
  if (routine.run == nullptr) return Eval{};
  return [plan = std::move(*planned), run = routine.run,
          scratch = std::vector<uint8_t>(routine.scratch_bytes)](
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
    const char* refusal = run(plan.params, buffers, plan.rounding);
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
