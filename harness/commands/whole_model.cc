#include "harness/commands/whole_model.h"

#include "cases/graphs/graph_text.h"
#include "cases/graphs/shrink_graph.h"
#include "harness/triage/findings.h"
#include "harness/triage/trace.h"
#include "model/entry_points.h"
#include "model/text.h"
#include "model/writer.h"

namespace litecheck::harness {
namespace {

constexpr double kFloatFusionShare = 1e-4;
// Each runs its layers and then their whole.
constexpr size_t kMaxNarrowingRuns = 150;
// For outputs whose shapes are not known.
constexpr uint64_t kUnknownOutputBytes = 32 << 20;

class WholeCheck {
 public:
  WholeCheck(const WholeRun& run, Session& session, const RunSettings& settings)
      : run_(run),
        tester_(session.tester()),
        report_(session.report()),
        settings_(settings),
        test_(case_with_inputs(with_main(run.loaded.model, run.subgraph), run.invocations)),
        is_users_file_(run.subgraph == 0 && std::ranges::equal(test_.model.main().tensors,
                                                               run.loaded.model.main().tensors, {},
                                                               &Tensor::shape, &Tensor::shape)) {}

  Judgement check() {
    // What litecheck does not know of a model would be missing from a file that it writes.
    if (!is_users_file_ && !run_.chain.gap.empty()) return not_judged(run_.chain.gap);
    const Buffer file = is_users_file_ ? run_.loaded.file : write_model(test_.model);
    const Outcome whole = send(test_, file, run_.chain);
    Judgement judgement = judge_whole(run_.chain, whole, kFloatFusionShare);
    if (judgement.verdict == Verdict::kRefused) {
      const bool counts = settings_.refusals_fail && whole.kind == Outcome::Kind::kRefused;
      if (!run_.chain.gap.empty()) return not_judged(run_.chain.gap);
      if (!counts) return not_judged("the target refused it: " + judgement.detail);
      judgement.verdict = Verdict::kFailed;
    }
    if (judgement.verdict != Verdict::kFailed) return judgement;
    // A layer that takes the target down takes the whole down too, and has been reported.
    if (run_.chain.failures.contains(judgement.symptom.kind)) return not_judged(run_.chain.gap);
    // Fusing skips roundings to half precision, by an amount that nothing here bounds.
    if (settings_.criteria.is_half_precision && judge_whole(run_.chain, whole, INFINITY).is_right())
      return not_judged("in half precision it may differ from its layers: " + judgement.detail);
    if (is_legal_fusion(test_, whole, judgement)) return {Verdict::kPassed};
    const std::optional<Case> smallest = narrowed(judgement);
    if (smallest && is_legal_fusion(*smallest, failing_part_, judgement))
      return not_judged(std::format(
          "it differs from its layers where the target fuses {}, as it may",
          joined(cases::ops_of(smallest->model) | std::views::transform(op_name), ", ")));
    report(whole, judgement, smallest);
    return judgement;
  }

 private:
  Outcome send(const Case& test, const Buffer& file, const Chain& chain) {
    double timeouts = 1;
    for (const Subgraph& graph : test.model.subgraphs)
      timeouts += static_cast<double>(graph.operators.size()) / 10;
    uint64_t bytes = chain.gap.empty() ? 0 : kUnknownOutputBytes;
    for (const Value& output : chain.outputs) bytes += output.feed.data.size();
    return tester_.target().run(
        bound_sequence(test),
        {.file = file, .timeout = settings_.target.timeout * timeouts, .output_bytes = bytes});
  }

  // Whether values that differ from the layers' are right by the oracle, which holds them all
  // closely.
  bool is_legal_fusion(const Case& test, const Outcome& seen, const Judgement& judgement) {
    constexpr size_t kMaxOperators = 64;
    if (judgement.symptom.kind != FailureKind::kWholeModel ||
        test.model.main().operators.size() > kMaxOperators)
      return false;
    const Result<oracle::GraphTrial> graph =
        oracle::make_graph_trial(test, settings_.criteria, {.tensors = settings_.limits});
    return graph && graph->sharpness.values > 0 &&
           graph->sharpness.judged == graph->sharpness.values &&
           judge(graph->trial, seen).is_right();
  }

  // Of a part of the model, against its own layers.
  TestResult test_part(const Case& part) {
    const auto test = [&](Place /*place*/, const Trial& trial) { return tester_.test(trial); };
    LayerJudge judge(part.model, settings_.criteria, {.tensors = settings_.limits}, {.test = test});
    const Result<Chain> chain = judge.walk(0, feeds_of(bound_sequence(part)));
    if (!chain || !chain->gap.empty()) return {{Outcome::Kind::kNotRun}, not_judged("")};
    const Outcome whole = send(part, write_model(part.model), *chain);
    return {whole, judge_whole(*chain, whole, kFloatFusionShare)};
  }

  // The smallest part that still fails in the same way, if a file that litecheck writes does.
  std::optional<Case> narrowed(Judgement& judgement) {
    size_t runs = 0;
    const auto fails = [&](const Case& part) {
      if (++runs > kMaxNarrowingRuns) return false;
      TestResult again = test_part(part);
      if (!again.judgement.shows(judgement.symptom)) return false;
      judgement.detail = std::move(again.judgement.detail);
      failing_part_ = std::move(again.outcome);
      return true;
    };
    if (!run_.chain.gap.empty() || judgement.symptom.kind == FailureKind::kTimeout || !fails(test_))
      return std::nullopt;
    return cases::shrink_graph(
        test_, {.fails = fails, .trace = [&](const Case& part) {
                  return runs > kMaxNarrowingRuns ? cases::Trace{} : trace(part, settings_.limits);
                }});
  }

  void report(const Outcome& whole, Judgement judgement, const std::optional<Case>& smallest) {
    const Case& shown = smallest ? *smallest : test_;
    const Subgraph graph = bound_sequence(shown);
    const Node last = writer_of(graph, output_named(judgement.detail));
    name_the_step(graph, judgement.detail);
    Finding finding{.op = last.code(),
                    .type = oracle::type_of(last),
                    .kind = judgement.symptom.kind,
                    .tier = oracle::Tier::kTypical,
                    .detail = judgement.detail +
                              "; no layer alone is wrong, so look at how the file is read, "
                              "the memory planner, aliasing or fusion",
                    .log = printable(whole.log),
                    .words = {},
                    .input_values = cases::input_values(shown),
                    .ops = cases::ops_of(shown.model),
                    .smallest = std::nullopt,
                    .source = run_.subgraph == 0 ? "the whole model"
                                                 : subgraph_text(run_.loaded.model, run_.subgraph) +
                                                       " as a whole"};
    finding.drawing = drawing_of(graph);
    if (smallest) {
      for (cases::Line& line : cases::graph_text(*smallest))
        finding.words.emplace_back(std::move(line.label), std::move(line.text));
    }

    // The model with its inputs is a file written afresh, and the fault may need the user's own.
    const Buffer file = write_case(shown, smallest ? Metadata{} : run_.loaded.metadata);
    std::vector<std::string> command{"model"};
    Result<std::filesystem::path> path = run_.plan.file;
    if (smallest || judge_whole(run_.chain, send(test_, file, run_.chain), kFloatFusionShare)
                        .shows(judgement.symptom)) {
      path = save_case_file(finding, file, settings_);
      if (!path) report_.errors.add(path.error());
    } else {
      finding.remark =
          "it did not fail again in a file that litecheck wrote, so the reproducer is your own";
    }
    if (path.value_or(run_.plan.file) == run_.plan.file) {
      command.push_back(std::format("--seed={}", run_.plan.seed));
      if (run_.plan.signature) command.push_back("--signature=" + *run_.plan.signature);
      for (const std::string& input : run_.plan.inputs) command.push_back("--input=" + input);
    }
    set_reproducer(finding, path.value_or(run_.plan.file), settings_, command);
    add_finding(report_, std::move(finding), settings_);
  }

  const WholeRun& run_;
  Tester& tester_;
  Report& report_;
  const RunSettings& settings_;
  Case test_;
  bool is_users_file_;
  // What the target gave for the smallest part so far.
  Outcome failing_part_{Outcome::Kind::kNotRun};
};

}  // namespace

Judgement check_whole(const WholeRun& run, Session& session, const RunSettings& settings) {
  if (session.tester().declaration().is_kernel_level())
    return not_judged("the target runs kernels and no models");
  if (session.is_cut_short()) return not_judged("the run was cut short");
  if (run.loaded.model.subgraphs[run.subgraph].operators.empty())
    return not_judged("it has no operator");
  return WholeCheck(run, session, settings).check();
}

}  // namespace litecheck::harness
