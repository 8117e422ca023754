#pragma once

#include "kernels/interpreter.h"
#include "model/walker.h"

namespace litecheck::kernels {

// Runs any model, again and again. One that is a plain list of operators on fixed shapes goes to an
// Interpreter, with its planned arena. Any other is walked, and each operator prepared as it is
// met.
class Runtime {
 public:
  // Gives the outputs of a bound layer their shapes, which kernels check but do not work out.
  using InferShapes = std::function<void(Subgraph& layer)>;

  Runtime(Model model, const Settings& settings, InferShapes infer_shapes,
          uint64_t max_calls = WalkLimits{}.calls);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime() = default;

  // With a feed of the right size for each input of the main subgraph.
  Outcome invoke(std::span<const Feed> feeds);
  // Makes each invocation that the main subgraph is bound to.
  Outcome invoke_all(const Subgraph& bound);

  [[nodiscard]] bool has_met_limit() const { return walker_ && walker_->has_met_limit(); }

 private:
  struct Layer {
    Subgraph graph;
    std::optional<Interpreter> interpreter{};
  };

  Result<Values> run_planned(std::span<const Feed> feeds);
  Result<Values> run_layer(Place place, OperandValues operands);

  Model model_;
  Settings settings_;
  InferShapes infer_shapes_;
  Status validity_;
  std::optional<Interpreter> planned_;
  std::optional<Walker> walker_;
  // Those whose variable tensors must last.
  std::map<Place, Layer> stateful_layers_;
  bool has_run_its_own_ = false;
};

}  // namespace litecheck::kernels
