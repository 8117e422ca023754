#pragma once

#include <span>
#include <vector>

#include "kernels/arena_plan.h"
#include "kernels/kernel.h"
#include "model/outcome.h"
#include "model/validate.h"

namespace litecheck::kernels {

struct Settings {
  const KernelSet* kernels = &reference_kernels();
  Rounding rounding = Rounding::kDouble;
  Limits limits{};
};

// Runs a subgraph in memory that the caller owns. The subgraph must outlive it.
class Interpreter {
 public:
  // Validates the subgraph and prepares every operator.
  static Result<Interpreter> prepare(const Subgraph& graph, const Settings& settings = {});

  [[nodiscard]] size_t arena_size() const { return plan_.size; }

  // Where a graph input, an output or a variable lies in an arena of `arena_size()` bytes or more.
  [[nodiscard]] std::span<uint8_t> bytes_of(int32_t tensor, std::span<uint8_t> arena) const;

  // Sets each variable to 0, or to its zero point. An arena needs this before its first `invoke`.
  void reset_variables(std::span<uint8_t> arena) const;
  // Refuses an arena that is too small or not aligned to kArenaAlignment. Allocates nothing.
  // Variables keep their values in the arena from one call to the next.
  EvalStatus invoke(std::span<uint8_t> arena);

  // The next three use an arena that the interpreter keeps.
  // One more invocation, with the bytes of each graph input. Returns its outputs.
  Result<std::vector<Buffer>> run_once(std::span<const Buffer> inputs);
  // Back to the state before the first invocation.
  void reset();
  // Resets, then makes every invocation of a bound subgraph. Returns the outputs of each in turn.
  Result<std::vector<Buffer>> run();

  // Whether the chosen set handed every operator to its fallback.
  [[nodiscard]] bool fell_back() const { return !evals_.empty() && fallbacks_ == evals_.size(); }

 private:
  explicit Interpreter(const Subgraph& graph) : graph_(&graph), plan_(plan_arena(graph)) {}

  EvalStatus invoke_operator(size_t step, std::span<uint8_t> arena);

  const Subgraph* graph_;
  ArenaPlan plan_;
  std::vector<uint8_t> kept_arena_;
  std::vector<Eval> evals_;
  size_t fallbacks_ = 0;
  // Sized for the widest operator.
  std::vector<const void*> inputs_;
  std::vector<void*> outputs_;
};

// Both prepare and invoke a bound subgraph.
Result<std::vector<Buffer>> run_graph(const Subgraph& graph, const Settings& settings = {});
Outcome outcome_of(const Subgraph& graph, const Settings& settings = {});

}  // namespace litecheck::kernels
