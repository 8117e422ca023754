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

// To run a set that hands every operator to another would show nothing new.
bool has_a_part_in(const kernels::KernelSet& set, const Subgraph& graph) {
  return set.fallback == nullptr || std::ranges::any_of(graph.operators, [&](const Operator& op) {
           return set.find(op.code) != nullptr;
         });
}

// Each kernel set and rounding that could give the model another result.
std::vector<Settings> ways_to_run(const Subgraph& graph) {
  std::vector<Settings> ways;
  for (const kernels::KernelSet& set : sets_under_test()) {
    if (!has_a_part_in(set, graph)) continue;
    ways.push_back({&set, Rounding::kDouble});
    if (std::ranges::any_of(graph.tensors, &Tensor::is_quantized))
      ways.push_back({&set, Rounding::kSingle});
  }
  return ways;
}

// Returns how far the model may go.
Reach check_verdicts(const Subgraph& graph) {
  if (!validate(graph, cases::kFuzzLimits)) return Reach::kRefusedAtReading;
  double terms = 0;
  bool is_valid = true;
  for (size_t i = 0; i < graph.operators.size(); ++i) {
    const Node node(graph, i);
    const Result<oracle::Inferred> inferred = oracle::check(node);
    for (const kernels::KernelSet& set : sets_under_test()) {
      if (!has_a_part_in(set, graph)) continue;
      const Result<kernels::Prepared> eval = kernels::prepare_node(node, set, Rounding::kDouble);
      if (eval && !inferred)
        report("Prepare takes what is invalid", node, {&set}, inferred.error());
      if (!eval && inferred) report("Prepare refuses what is valid", node, {&set}, eval.error());
    }
    is_valid = is_valid && inferred;
    if (inferred) terms += inferred->terms * static_cast<double>(node.output().count());
  }

  require(kernels::Interpreter::prepare(graph, {sets_under_test().data()}).has_value() == is_valid,
          "a whole model and its layers differ in being prepared");
  return is_valid && terms <= kMaxTerms ? Reach::kEval : Reach::kPrepare;
}

// Returns the result of the last way.
harness::TestResult check_layer(const oracle::Trial& trial, std::span<const Settings> ways,
                                Checked& checked) {
  harness::TestResult result{{Outcome::Kind::kNotRun}, {}};
  for (const Settings& settings : ways) {
    if (&settings != &ways.back() && !has_a_part_in(*settings.kernels, trial.graph)) continue;
    result.outcome = kernels::outcome_of(trial.graph, settings);
    result.judgement = harness::judge(trial, result.outcome);
    const bool is_refused = result.judgement.verdict == harness::Verdict::kRefused;
    if (!result.judgement.is_right())
      report(is_refused ? "Eval refuses what is valid" : "wrong value", trial.node(), settings,
             result.judgement.detail);
    checked.closest_call =
        std::max(checked.closest_call, std::min(result.judgement.error.value_or(0), 1.0));
  }
  return result;
}

// Every layer runs in every way, and the whole in one, which differs from model to model.
void check_whole(const Subgraph& graph, Checked& checked) {
  std::vector<Settings> ways = ways_to_run(graph);
  std::swap(ways[graph.tensors.size() % ways.size()], ways.back());
  const auto test = [&](Place /*place*/, const oracle::Trial& trial) {
    return check_layer(trial, ways, checked);
  };
  const Model model{{graph}};
  harness::LayerJudge judge(model, {}, {.tensors = cases::kFuzzLimits}, {.test = test});
  const Result<harness::Chain> chain = judge.walk(0, feeds_of(graph));
  if (!chain || (graph.operators.size() == 1 && graph.outputs == graph.operators[0].outputs))
    return;

  const Outcome whole = kernels::outcome_of(graph, ways.back());
  // A variable that is shared or is an output stops only the walk.
  require((whole.kind == Outcome::Kind::kDone) == chain->gap.empty() || has_state(model),
          "a whole model and its layers differ in being refused");
  require(!chain->gap.empty() || judge_whole(*chain, whole, /*float_share=*/0).is_right(),
          "a whole model and its layers give different values");
}

void check_round_trip(ByteSpan bytes, const ModelFile& file) {
  // Compared as bytes, because a NaN scale does not equal itself.
  const Buffer written = write_model(file.model, file.metadata);
  if (file.deviations.empty() && std::ranges::equal(written.bytes(), bytes)) return;
  const Result<ModelFile> again = read_model(written, cases::kFuzzLimits);
  if (!again) report_failure("a written model cannot be read", again.error());
  require(again->deviations.empty() && write_model(again->model, again->metadata) == written,
          "a model changes when it is written and read");
}

}  // namespace

Checked check_model(const Subgraph& graph) {
  Checked checked{check_verdicts(graph)};
  if (checked.reach == Reach::kEval) check_whole(graph, checked);
  if (graph.operators.empty()) checked.reach = Reach::kRefusedAtReading;
  return checked;
}

Checked check_trial(const oracle::Trial& trial) {
  Checked checked{check_verdicts(trial.graph)};
  if (checked.reach == Reach::kEval) check_layer(trial, ways_to_run(trial.graph), checked);
  return checked;
}

void check_graph(const oracle::GraphTrial& graph) {
  const bool has_answer = oracle::has_one_answer(graph.trial.expectation.tier);
  for (const kernels::KernelSet& set : sets_under_test()) {
    if (std::ranges::none_of(graph.test.model.subgraphs, std::bind_front(has_a_part_in, set)))
      continue;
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
  check_round_trip(bytes, *file);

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
