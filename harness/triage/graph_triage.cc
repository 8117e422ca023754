#include "harness/triage/graph_triage.h"

#include "harness/support/interrupt.h"
#include "harness/triage/shrink_budget.h"
#include "harness/triage/trace.h"
#include "model/writer.h"

namespace litecheck::harness {
namespace {

// For one failure. Each restart takes as long as a thousand runs, and each hang a whole timeout.
constexpr int kMaxRuns = 1500;
constexpr int kCostOfARestart = 50;
constexpr int kCostOfAHang = 400;

}  // namespace

TestResult test_graph(const oracle::GraphTrial& graph, Tester& tester) {
  return tester.test(graph.trial, {.file = write_model(graph.test.model)});
}

std::vector<Trial> layers_of(const oracle::GraphTrial& graph, const RunSettings& settings) {
  std::vector<Trial> layers;
  for (const Subgraph& traced : trace(graph.test, settings.limits)) {
    for (size_t step = 0; step < traced.operators.size(); ++step) {
      Subgraph layer = cut_out(traced, step);
      if (is_control(layer.operators[0].code) ||
          std::ranges::any_of(layer.tensors, &Tensor::is_variable))
        continue;
      Trial trial = oracle::make_trial(std::move(layer), settings.criteria);
      if (oracle::has_one_answer(trial.expectation.tier)) layers.push_back(std::move(trial));
    }
  }
  return layers;
}

std::vector<LayerFailure> failing_layers(const oracle::GraphTrial& graph, const Symptom& symptom,
                                         Tester& tester, const RunSettings& settings) {
  std::vector<LayerFailure> failures;
  for (Trial& layer : layers_of(graph, settings)) {
    TestResult result = tester.test(layer);
    const Judgement& judgement = result.judgement;
    // A wrong shape can lead to anything, but a wrong value to no crash.
    const bool explains =
        judgement.verdict == Verdict::kFailed
            ? judgement.symptom.kind != FailureKind::kMismatch ||
                  symptom.kind == FailureKind::kMismatch
            : judgement.verdict == Verdict::kRefused && symptom.kind == FailureKind::kRefused;
    if (!explains) continue;
    failures.push_back({std::move(layer), std::move(result)});
    if (takes_target_down(failures.back().result.judgement.symptom.kind)) break;
  }
  return failures;
}

GraphFailure shrink_failure(GraphFailure failure, Tester& tester, const RunSettings& settings) {
  Symptom symptom = failure.result.judgement.symptom;
  int budget = kMaxRuns;
  ShrinkBudget time(settings);
  time.open_reserve();
  const auto fails = [&](const Case& test) {
    if (--budget < 0 || is_interrupted() || (failure.has_failed_again && !time.allows_a_run()))
      return false;
    Result<oracle::GraphTrial> graph =
        oracle::make_graph_trial(test, settings.criteria, {.tensors = settings.limits});
    if (!graph || !oracle::has_one_answer(graph->trial.expectation.tier)) return false;
    TestResult result = test_graph(*graph, tester);
    if (result.judgement.verdict == Verdict::kFailed &&
        takes_target_down(result.judgement.symptom.kind))
      budget -=
          result.judgement.symptom.kind == FailureKind::kTimeout ? kCostOfAHang : kCostOfARestart;
    // Values are wrong after a wrong shape, so that is nearer to the fault.
    const Symptom& seen = result.judgement.symptom;
    const bool is_nearer = symptom.kind == FailureKind::kMismatch &&
                           result.judgement.verdict == Verdict::kFailed &&
                           seen.kind == FailureKind::kShape;
    if ((!result.judgement.shows(symptom) && !is_nearer) ||
        !failing_layers(*graph, symptom, tester, settings).empty())
      return false;
    symptom = seen;
    failure = {std::move(*graph), std::move(result), true};
    return true;
  };
  const Case first = failure.graph.test;
  if (fails(first))
    cases::shrink_graph(first, {.fails = fails, .trace = [&](const Case& test) {
                                  return trace(test, settings.limits);
                                }});
  if (time.has_run_out()) failure.remark = time.remark();
  return failure;
}

}  // namespace litecheck::harness
