#pragma once

#include <functional>

#include "harness/judge/judge.h"
#include "model/layer_history.h"

namespace litecheck::harness {

struct LayerJudgement {
  Verdict verdict = Verdict::kNotJudged;
  // Why it neither passed nor failed.
  std::string reason{};
  // The largest, as a share of its bound.
  double error = 0;
  // How far the target's output is from the clean run's: in steps, or for floats as a share of the
  // largest magnitude; and in what share of the elements. NaN where there was no clean run.
  double drift = 0;
  double drifted_share = 0;
  // Whether an operand, or something that it comes from, stands in for an unchecked layer's result.
  bool has_generated_operands = false;
};

// What came of running a subgraph's layers on the target, each on the outputs of those before it.
struct Chain {
  // Those of each invocation in turn. A value's feed is the target's, and its shadow the clean
  // run's.
  Values outputs;
  // For each of those, the elements that may hold anything, such as the spare slots of a detector.
  std::vector<std::vector<size_t>> unspecified;
  // Why these are not the target's own throughout; empty if they are.
  std::string gap;
  // The ways in which layers failed, known failures included.
  std::set<FailureKind> failures;
  // How often a layer had no clean result.
  size_t stand_ins = 0;
  // Control flow and variables, which only the whole can show to be right.
  std::set<Place> control_ops;
};

// Judges the operators of a model one by one, each alone, so that errors never pile up.
class LayerJudge {
 public:
  struct Hooks {
    // Runs a valid layer on the target, and judges it. Without this there is only the clean run.
    std::function<TestResult(Place place, const Trial& trial)> test{};
    // Trusted kernels, for the operands of later layers. Without them, the target's own results are
    // used, and there is no drift.
    std::function<Result<std::vector<Buffer>>(const Subgraph& layer)> run_clean{};
    // Data for a tensor that no run has given any. Without this the walk then ends.
    std::function<Buffer(const Tensor& tensor)> stand_in{};
    // Gives what a layer of a form that the oracle does not know should hold, if anything can.
    std::function<Result<oracle::Expectation>(Place place, const Subgraph& layer)> ask_peer{};
  };

  // The model must be valid, and outlive the judge.
  LayerJudge(const Model& model, const oracle::Criteria& criteria, const WalkLimits& limits,
             Hooks hooks);

  // From a fresh state. Refuses only a walk that passes a limit.
  Result<Chain> walk(size_t subgraph, std::span<const std::vector<Feed>> invocations);

  // Of each operator that has been met, over all of its calls.
  [[nodiscard]] const std::map<Place, LayerJudgement>& layers() const { return layers_; }

 private:
  // What a layer gave in one call.
  struct Answer {
    // Whether the call has one right answer.
    bool is_plain = false;
    std::optional<std::vector<Feed>> clean{};
    std::optional<std::vector<Feed>> target{};
  };

  Result<Values> compute(Place place, OperandValues operands);
  Answer call(Place place, Subgraph layer, LayerHistory& history, bool is_clean,
              LayerJudgement& judgement);
  std::optional<std::vector<Feed>> test(Place place, const Trial& trial, LayerJudgement& judgement);
  void note_unspecified(Place place, const Trial& trial);
  Value stand_in(const Tensor& tensor);
  void break_chain(std::string why);

  const Model& model_;
  oracle::Criteria criteria_;
  WalkLimits limits_;
  Hooks hooks_;
  std::map<Place, LayerJudgement> layers_;
  std::map<Place, size_t> calls_;
  // Of the present walk.
  Chain chain_;
  // By subgraph and tensor.
  std::map<std::pair<size_t, int32_t>, std::vector<size_t>> unspecified_;
  std::optional<LayerHistory> clean_history_;
  std::optional<LayerHistory> target_history_;
};

// Whether the target's run of the whole agrees with a chain that has no gap. Floats may differ by
// `float_share` of their largest magnitude, for a runtime that fuses layers and so adds in another
// order.
Judgement judge_whole(const Chain& chain, const Outcome& whole, double float_share);

}  // namespace litecheck::harness
