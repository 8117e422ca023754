#pragma once

#include <functional>

#include "harness/judge/judge.h"

namespace litecheck::harness {

struct LayerJudgement {
  Verdict verdict = Verdict::kNotJudged;
  // Why it neither passed nor failed.
  std::string reason{};
  // The largest, as a share of its bound.
  double error = 0;
  // How far the target's output is from the clean run's: in steps, or for floats as a share of the
  // largest magnitude; and in what share of the elements.
  double drift = 0;
  double drifted_share = 0;
  // Whether an operand, or something that it comes from, stands in for an unchecked layer's result.
  bool has_generated_operands = false;
};

// Judges the operators of a bound subgraph one by one, each alone, so that errors never pile up.
// Then says whether the target's run of the whole agrees with its runs of the layers.
class LayerJudge {
 public:
  struct Hooks {
    // Runs a valid layer on the target, and judges it.
    std::function<TestResult(size_t layer, const Trial& trial)> test;
    // Trusted kernels, for the operands of later layers. Without them, the target's own results are
    // used, and there is no drift.
    std::function<Result<std::vector<Buffer>>(const Subgraph& layer)> run_clean{};
    // Gives a tensor data where no run has. Returns whether that is its true value.
    std::function<bool(Subgraph& graph, int32_t tensor)> stand_in{};
  };

  LayerJudge(Subgraph graph, const oracle::Criteria& criteria, Hooks hooks);

  // For each layer in turn. Without `stand_in`, only while `has_every_result`.
  LayerJudgement judge_layer(size_t index);

  // Whether the target has answered every layer so far, and none wrongly.
  [[nodiscard]] bool has_every_result() const { return has_every_result_; }

  // After the last layer, if `has_every_result`. Floats may differ by `float_share` of their
  // largest magnitude, for a runtime that fuses layers and so adds in another order.
  [[nodiscard]] Judgement judge_whole(const Outcome& whole, double float_share) const;

 private:
  bool chain_layer(size_t index, LayerJudgement& layer);
  void restart_chain(size_t index);
  [[nodiscard]] Status check_agreement(const Outcome& whole, double float_share) const;

  oracle::Criteria criteria_;
  Hooks hooks_;
  // With each tensor's value in the clean run, and in the target's run of one layer after another.
  Subgraph clean_;
  Subgraph chained_;
  std::vector<bool> is_generated_;
  bool has_every_result_ = true;
};

}  // namespace litecheck::harness
