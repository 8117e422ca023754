#include "harness/commands/model.h"

#include "harness/commands/case_loader.h"
#include "harness/commands/model_loader.h"
#include "harness/commands/session.h"
#include "harness/commands/stand_ins.h"
#include "harness/judge/match.h"
#include "harness/support/progress.h"
#include "harness/triage/findings.h"
#include "harness/triage/triage.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// A fault in a common op is in dozens of layers, and the first few say all there is to say.
constexpr size_t kMaxShrunkLayers = 8;
constexpr double kFloatFusionShare = 1e-4;

class ModelCheck {
 public:
  ModelCheck(const ModelPlan& plan, const RunSettings& settings, LoadedModel loaded)
      : plan_(plan),
        settings_(settings),
        loaded_(std::move(loaded)),
        session_(settings),
        report_(session_.report()) {}

  Result<Report> run() && {
    LITECHECK_TRY(session_.tester().start());
    report_.seed = plan_.seed;
    for (const std::string& deviation : loaded_.deviations) report_.remarks.add(deviation);
    check_whole(check_layers(0));
    for (size_t index = 1; index < loaded_.model.subgraphs.size(); ++index) check_layers(index);
    for (const std::string& subgraph : other_subgraphs(loaded_.model))
      report_.not_checked.add(subgraph + " was not run as a whole");
    if (loaded_.invocations > 1) report_.not_checked.add("the file's later steps were not run");
    if (loaded_.metadata.contains("litecheck/wanted/0"))
      report_.not_checked.add("the file's wanted answer, which `litecheck replay` holds it to");
    Report report = std::move(session_).finish();
    note_what_was_judged(report, /*expects_values=*/true, settings_);
    return report;
  }

 private:
  LayerJudge check_layers(size_t subgraph) {
    const Subgraph& graph = loaded_.model.subgraphs[subgraph];
    LayerJudge judge(
        graph, settings_.criteria,
        {.test = [this](size_t /*index*/, const Trial& trial) { return test_layer(trial); },
         .run_clean =
             [this](const Subgraph& layer) {
               return kernels::run_graph(layer, {.limits = settings_.limits});
             },
         .stand_in = std::bind_front(&StandIns::supply, StandIns(graph, plan_.seed + 1))});
    for (size_t index = 0; index < graph.operators.size(); ++index) {
      const size_t number = report_.layers.size();
      progress_.show(std::format("layer {} of {}", index, graph.operators.size()));
      const size_t earlier_warnings = report_.warnings.size();
      check_rules(graph, index, report_.warnings);
      for (RuleWarning& warning : report_.warnings | std::views::drop(earlier_warnings))
        warning.layer = number;
      const Operator& op = graph.operators[index];
      LayerReport& layer = report_.layers.emplace_back(LayerReport{
          subgraph, op.custom_name.empty() ? op_name(op.code) : printable_line(op.custom_name)});
      if (!op.outputs.empty()) {
        layer.name = printable_line(graph.tensor(op.outputs[0]).name);
        layer.type = type_name(graph.tensor(op.outputs[0]).type);
      }
      layer.judgement = session_.is_cut_short() ? LayerJudgement{.reason = "the run was cut short"}
                                                : judge.judge_layer(index);
    }
    return judge;
  }

  // For the last layer of the report.
  TestResult test_layer(const Trial& trial) {
    TestResult result = session_.tester().test(trial);
    if (settings_.peer && can_be_matched(trial, result.judgement) &&
        !result.judgement.is_compared) {
      report_.not_checked.add(std::format("layer {}: the --match peer gave no right answer to it",
                                          report_.layers.size() - 1));
    }
    if (result.judgement.is_right() && !oracle::has_one_answer(trial.expectation.tier))
      return result;
    const Results::Booking booking = session_.book(trial, result);
    if (booking == Results::Booking::kNoFailure) return result;
    report_.layers.back().is_known = booking == Results::Booking::kKnownFailure;
    if (booking == Results::Booking::kNewFailure &&
        session_.takes_finding(trial, result.judgement)) {
      Finding finding = report_.findings.size() < kMaxShrunkLayers
                            ? shrink_one(trial, result, session_.tester(), settings_).finding
                            : finding_of(trial, result);
      finding.layer = report_.layers.size() - 1;
      finding.source = std::format("layer {} {}", *finding.layer, report_.layers.back().name);
      add_finding(report_, std::move(finding), settings_);
    }
    result.judgement.verdict = Verdict::kFailed;  // Also a refusal, where that counts.
    return result;
  }

  Outcome run_whole(const Buffer& file) {
    const Subgraph& graph = loaded_.model.main();
    const double timeouts = 1 + static_cast<double>(graph.operators.size()) / 10;
    return session_.tester().target().run(
        graph, {.file = file, .timeout = settings_.target.timeout * timeouts});
  }

  void leave_whole_unchecked(const std::string& why) {
    report_.whole_model = "not compared, as " + why;
    report_.not_checked.add("the whole model, as " + why);
  }

  void check_whole(const LayerJudge& judge) {
    if (session_.tester().declaration().is_kernel_level())
      return leave_whole_unchecked("the target runs kernels and no models");
    if (session_.is_cut_short()) return leave_whole_unchecked("the run was cut short");
    if (!judge.has_every_result() || report_.layers.empty())
      return leave_whole_unchecked("some layer is unchecked or wrong");

    const Outcome whole = run_whole(loaded_.file);
    const Judgement judgement = judge.judge_whole(whole, kFloatFusionShare);
    if (judgement.verdict == Verdict::kNotJudged || judgement.verdict == Verdict::kFellBack)
      return leave_whole_unchecked(judgement.detail);
    if (judgement.verdict == Verdict::kRefused && !settings_.refusals_fail)
      return leave_whole_unchecked("the target refused it: " + judgement.detail);
    // Fusing skips roundings to half precision, by an amount that nothing here bounds.
    if (settings_.criteria.is_half_precision && judgement.verdict == Verdict::kFailed &&
        judge.judge_whole(whole, INFINITY).is_right())
      return leave_whole_unchecked("in half precision it may differ from its layers: " +
                                   judgement.detail);
    report_.whole_model = judgement.is_right() ? "agrees with its layers run one by one"
                                               : "DISAGREES with its layers run one by one";
    if (!judgement.is_right()) add_whole_finding(judge, whole, judgement);
  }

  void add_whole_finding(const LayerJudge& judge, const Outcome& whole,
                         const Judgement& judgement) {
    const Subgraph& graph = loaded_.model.main();
    const Node last(graph, graph.operators.size() - 1);
    Finding finding{.op = last.code(),
                    .type = oracle::type_of(last),
                    .kind = judgement.symptom.kind,
                    .tier = oracle::Tier::kTypical,
                    .detail = judgement.detail +
                              "; each layer alone is right, so look at how the file is read, "
                              "the memory planner, aliasing or fusion",
                    .log = printable(whole.log),
                    .words = {},
                    .input_values = 0,
                    .ops = graph.operators | std::views::transform(&Operator::code) |
                           std::ranges::to<std::vector>(),
                    .smallest = std::nullopt,
                    .source = "the whole model"};

    // The model with its inputs is a file written afresh, and the fault may need the user's own.
    Case test = case_of(graph);
    test.model.subgraphs.append_range(loaded_.model.subgraphs | std::views::drop(1));
    test.model.signatures = loaded_.model.signatures;
    const Buffer file = write_case(test, loaded_.metadata);
    std::vector<std::string> command{"model"};
    Result<std::filesystem::path> path = plan_.file;
    if (judge.judge_whole(run_whole(file), kFloatFusionShare).shows(judgement.symptom)) {
      path = save_case_file(finding, file, settings_);
      if (!path) report_.errors.add(path.error());
    } else {
      finding.remark =
          "it did not fail again in a file that litecheck wrote, so the reproducer is your own";
    }
    if (path.value_or(plan_.file) == plan_.file) {
      command.push_back(std::format("--seed={}", plan_.seed));
      for (const std::string& input : plan_.inputs) command.push_back("--input=" + input);
    }
    set_reproducer(finding, path.value_or(plan_.file), settings_, command);
    add_finding(report_, std::move(finding), settings_);
  }

  const ModelPlan& plan_;
  const RunSettings& settings_;
  LoadedModel loaded_;
  Session session_;
  Report& report_;
  Progress progress_;
};

}  // namespace

Result<Report> check_model(const ModelPlan& plan, const RunSettings& settings) {
  LITECHECK_REQUIRE(
      settings.target.origin != TargetChoice::Origin::kRecorded,
      "a model's layers have no recorded outputs; use 'recorded' with `litecheck replay`");
  Result<LoadedModel> loaded = load_model(plan, settings.limits);
  LITECHECK_TRY(loaded);
  return ModelCheck(plan, settings, std::move(*loaded)).run();
}

}  // namespace litecheck::harness
