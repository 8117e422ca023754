#include "fuzz/check_model.h"

#include <cmath>

#include "fuzz/target.h"
#include "harness/commands/case_loader.h"
#include "harness/judge/layers.h"
#include "harness/judge/model_rules.h"
#include "kernels/interpreter.h"
#include "kernels/runtime.h"
#include "model/writer.h"
#include "oracle/workload.h"

namespace litecheck::fuzz {
namespace {

using kernels::Rounding;
using kernels::Settings;

// A small file can ask for hours of arithmetic. Such a model is only prepared.
constexpr double kMaxTerms = 1e6;
constexpr Limits kCaseLimits{.tensor_bytes = 1 << 14};
constexpr uint64_t kMaxCalls = 64;

[[noreturn]] void report(std::string_view what, const Node& node, const Settings& settings,
                         std::string_view detail) {
  report_failure(std::format("{}: {} on {}", what, op_name(node.code()), settings.kernels->name),
                 detail);
}

// Returns the terms that the model adds up, if all of its operators are valid.
std::optional<double> check_verdicts(const Subgraph& graph, const Settings& settings) {
  double terms = 0;
  bool is_valid = true;
  for (size_t i = 0; i < graph.operators.size(); ++i) {
    const Node node(graph, i);

    const Result<oracle::Inferred> inferred = oracle::check(node);
    const Result<kernels::Prepared> eval =
        kernels::prepare_node(node, *settings.kernels, settings.rounding);
    if (eval && !inferred)
      report("Prepare takes what is invalid", node, settings, inferred.error());
    if (!eval && inferred) report("Prepare refuses what is valid", node, settings, eval.error());
    is_valid = is_valid && inferred;
    if (inferred) terms += inferred->terms * static_cast<double>(node.output().count());
  }
  return is_valid ? std::optional(terms) : std::nullopt;
}

void check_whole(const Subgraph& graph, const Settings& settings, Checked& checked) {
  const auto test = [&](Place /*place*/, const oracle::Trial& trial) {
    harness::TestResult result{kernels::outcome_of(trial.graph, settings), {}};
    result.judgement = harness::judge(trial, result.outcome);
    const bool is_refused = result.judgement.verdict == harness::Verdict::kRefused;
    if (!result.judgement.is_right())
      report(is_refused ? "Eval refuses what is valid" : "wrong value", trial.node(), settings,
             result.judgement.detail);
    return result;
  };
  const Model model{{graph}};
  harness::LayerJudge judge(model, {}, {.tensors = cases::kFuzzLimits}, {.test = test});
  const Result<harness::Chain> chain = judge.walk(0, feeds_of(graph));
  for (const harness::LayerJudgement& layer : std::views::values(judge.layers()))
    checked.closest_call = std::max(checked.closest_call, std::min(layer.error, 1.0));
  if (!chain || (graph.operators.size() == 1 && graph.outputs == graph.operators[0].outputs))
    return;

  const Outcome whole = kernels::outcome_of(graph, settings);
  // A variable that is shared or is an output stops only the walk.
  require((whole.kind == Outcome::Kind::kDone) == chain->gap.empty() || has_state(model),
          "a whole model and its layers differ in being refused");
  require(!chain->gap.empty() || judge_whole(*chain, whole, /*float_share=*/0).is_right(),
          "a whole model and its layers give different values");
}

}  // namespace

Checked check_model(const Subgraph& graph) {
  Checked checked{Reach::kRefusedAtReading};
  if (!validate(graph, cases::kFuzzLimits)) return checked;
  if (!graph.operators.empty()) checked.reach = Reach::kPrepare;
  for (const kernels::KernelSet& set : sets_under_test()) {
    const std::optional<double> terms = check_verdicts(graph, {&set});
    const bool is_runnable = terms.has_value();
    require(kernels::Interpreter::prepare(graph, {&set}).has_value() == is_runnable,
            "a whole model and its layers differ in being prepared");
    if (!is_runnable || *terms > kMaxTerms) continue;
    if (!graph.operators.empty()) checked.reach = Reach::kEval;
    check_whole(graph, {&set, Rounding::kDouble}, checked);
    const auto requantizes = [](const Tensor& tensor) { return tensor.is_quantized(); };
    if (std::ranges::any_of(graph.tensors, requantizes))
      check_whole(graph, {&set, Rounding::kSingle}, checked);
  }
  return checked;
}

void check_graph(const oracle::GraphTrial& graph) {
  const bool has_answer = oracle::has_one_answer(graph.trial.expectation.tier);
  for (const kernels::KernelSet& set : sets_under_test()) {
    kernels::Runtime runtime(graph.test.model,
                             {.kernels = &set, .limits = has_answer ? Limits{} : kCaseLimits},
                             oracle::shape_outputs, has_answer ? WalkLimits{}.calls : kMaxCalls);
    const harness::Judgement judgement =
        harness::judge(graph.trial, runtime.invoke_all(graph.trial.graph));
    if (!judgement.is_right())
      report_failure(std::format("a wrong graph on {}", set.name), judgement.detail);
  }
}

Reach check_model_bytes(ByteSpan bytes) {
  Result<ModelFile> file = read_model(bytes, cases::kFuzzLimits);
  if (!file) return Reach::kRefusedAtReading;
  // Compared as bytes, because a NaN scale does not equal itself.
  const Buffer written = write_model(file->model, file->metadata);
  const Result<ModelFile> again = read_model(written.bytes(), cases::kFuzzLimits);
  if (!again) report_failure("a written model cannot be read", again.error());
  require(again->deviations.empty() && write_model(again->model, again->metadata) == written,
          "a model changes when it is written and read");

  std::vector<harness::RuleWarning> warnings;
  for (size_t i = 0; i < file->model.main().operators.size(); ++i)
    harness::check_rules(file->model.main(), i, warnings);
  const Reach reach = check_model(cases::with_inputs(std::move(*file))).reach;
  const Result<harness::LoadedCase> loaded =
      harness::load_case(Buffer::copy_of(bytes), kCaseLimits, {}, kMaxCalls);
  if (loaded && loaded->is_graph) check_graph(*loaded);
  return reach;
}

}  // namespace litecheck::fuzz
