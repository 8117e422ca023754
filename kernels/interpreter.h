#pragma once

#include <span>
#include <vector>

#include "kernels/arena_plan.h"
#include "kernels/kernel.h"
#include "model/validate.h"

namespace litecheck::kernels {

struct Settings {
  const KernelSet* kernels = kernel_sets().data();
  Rounding rounding = Rounding::kDouble;
  Limits limits{};
};

// Runs a model in memory that the caller owns. The model must outlive it.
class Interpreter {
 public:
  // Validates the model and prepares every operator.
  static Result<Interpreter> prepare(const Model& model, const Settings& settings = {});

  [[nodiscard]] size_t arena_size() const { return plan_.size; }

  // Where a graph input or output lies in an arena of `arena_size()` bytes or more.
  [[nodiscard]] std::span<uint8_t> bytes_of(int32_t tensor, std::span<uint8_t> arena) const;

  // Refuses an arena that is too small or not aligned to kArenaAlignment. Allocates nothing.
  EvalStatus invoke(std::span<uint8_t> arena);

 private:
  explicit Interpreter(const Model& model) : model_(&model), plan_(plan_arena(model)) {}

  EvalStatus invoke_operator(size_t step, std::span<uint8_t> arena);

  const Model* model_;
  ArenaPlan plan_;
  std::vector<Eval> evals_;
  // Sized for the widest operator.
  std::vector<const void*> inputs_;
  std::vector<void*> outputs_;
};

// Prepares and invokes a model whose inputs carry their data, and returns the graph's outputs.
Result<std::vector<Buffer>> run_model(const Model& model, const Settings& settings = {});

}  // namespace litecheck::kernels
