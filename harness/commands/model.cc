#include "harness/commands/model.h"

#include "harness/commands/layer_list.h"
#include "harness/commands/model_dump.h"
#include "harness/commands/whole_model.h"
#include "harness/judge/match.h"
#include "harness/support/progress.h"
#include "harness/triage/findings.h"
#include "harness/triage/peer_judge.h"
#include "harness/triage/triage.h"
#include "model/entry_points.h"
#include "model/text.h"
#include "oracle/graph_trial.h"

namespace litecheck::harness {
namespace {

// A fault in a common op is in dozens of layers, and the first few say all there is to say.
constexpr size_t kMaxShrunkLayers = 8;

class ModelCheck {
 public:
  ModelCheck(const ModelPlan& plan, const RunSettings& settings, LoadedModel loaded)
      : plan_(plan),
        settings_(settings),
        loaded_(std::move(loaded)),
        session_(settings),
        report_(session_.report()),
        random_(plan.seed + 1) {
    if (plan.against) peer_.emplace(*plan.against);
  }

  Result<Report> run() && {
    const Result<EntryInputs> inputs = inputs_for(loaded_, 0, plan_.seed, settings_.limits);
    LITECHECK_REQUIRE(inputs, "{}: {}", printable_line(plan_.file.string()), inputs.error());
    LITECHECK_TRY(session_.tester().start());
    if (peer_) LITECHECK_TRY(peer_->start());
    report_.seed = plan_.seed;
    first_layers_ = list_layers(loaded_, report_);

    LayerJudge judge(loaded_.model, settings_.criteria, {.tensors = settings_.limits}, hooks());
    check_entry(judge, 0, inputs);
    // Signatures first, as they may call the others.
    for (const bool wants_signature : {true, false}) {
      for (size_t index = 1; index < loaded_.model.subgraphs.size(); ++index) {
        if (is_signature(index) == wants_signature && (wants_signature || !was_entered(index)))
          check_entry(judge, index, inputs_for(loaded_, index, plan_.seed, settings_.limits));
      }
    }
    if (loaded_.metadata.contains("litecheck/wanted/0"))
      report_.not_checked.add("the file's wanted answer, which `litecheck replay` holds it to");
    if (!rest_on_peer_.empty()) {
      report_.remarks.add(std::format("the verdicts of layers {} rest on {}",
                                      joined(rest_on_peer_, ", "),
                                      printable_line(plan_.against->name)));
    }
    Report report = std::move(session_).finish();
    note_what_was_judged(report, /*expects_values=*/true, settings_);
    return report;
  }

 private:
  [[nodiscard]] size_t number_of(Place place) const {
    return first_layers_[place.subgraph] + place.op;
  }
  [[nodiscard]] bool is_signature(size_t subgraph) const {
    return std::ranges::contains(loaded_.model.signatures, subgraph, &Signature::subgraph);
  }
  [[nodiscard]] bool was_entered(size_t subgraph) const {
    return loaded_.model.subgraphs[subgraph].operators.empty() || entered_.contains(subgraph);
  }

  LayerJudge::Hooks hooks() {
    LayerJudge::Hooks hooks{.test = std::bind_front(&ModelCheck::test_layer, this),
                            .run_clean =
                                [this](const Subgraph& layer) {
                                  return kernels::run_graph(layer, {.limits = settings_.limits});
                                },
                            .stand_in =
                                [this](const Tensor& tensor) {
                                  return generated_data(tensor, guess_.integers, random_);
                                }};
    if (peer_) {
      hooks.ask_peer = [this](Place place, const Subgraph& layer) {
        Result<oracle::Expectation> expectation =
            expectation_from(*peer_, layer, settings_.criteria);
        if (expectation) rest_on_peer_.insert(number_of(place));
        return expectation;
      };
    }
    return hooks;
  }

  void check_entry(LayerJudge& judge, size_t subgraph, Result<EntryInputs> inputs) {
    const std::string name =
        subgraph == 0 ? "the whole model" : subgraph_text(loaded_.model, subgraph) + " as a whole";
    // A target that knows only the run request still has its first invocation checked.
    if (inputs && inputs->invocations.size() > 1 && !can_repeat()) {
      inputs->invocations.resize(1);
      report_.not_checked.add("any step after the first, as the target cannot be invoked again");
    }
    if (inputs) guess_ = inputs->guess;
    if (guess_.open_extent > 1)
      report_.remarks.add(
          std::format("open extents of inputs were taken as {}", guess_.open_extent));
    const Result<Chain> chain = inputs.and_then(
        [&](const EntryInputs& one) { return judge.walk(subgraph, one.invocations); });
    for (const auto& [place, judgement] : judge.layers()) {
      report_.layers[number_of(place)].judgement = judgement;
      entered_.insert(place.subgraph);
    }
    if (!chain) return report_.not_checked.add(std::format("{}, as {}", name, chain.error()));

    // A branch that was not taken is no whole of its own, unless only that can judge a layer.
    const bool is_entry = subgraph == 0 || is_signature(subgraph) || !reachable_[subgraph];
    if (!is_entry && chain->control_ops.empty()) return;
    const Judgement whole =
        check_whole({plan_, loaded_, subgraph, inputs->invocations, *chain}, session_, settings_);
    const bool is_judged = whole.verdict == Verdict::kPassed || whole.verdict == Verdict::kFailed;
    if (!is_judged && is_entry)
      report_.not_checked.add(std::format("{}, as {}", name, whole.detail));
    if (subgraph == 0) {
      report_.whole_model = !is_judged         ? "not compared, as " + whole.detail
                            : whole.is_right() ? "agrees with its layers run one by one"
                                               : "DISAGREES with its layers run one by one";
    }
    for (const Place place : chain->control_ops) {
      entered_.insert(place.subgraph);
      LayerJudgement& layer = report_.layers[number_of(place)].judgement;
      if (layer.verdict == Verdict::kPassed) continue;
      layer = whole.verdict == Verdict::kPassed
                  ? LayerJudgement{Verdict::kPassed}
                  : LayerJudgement{.reason = "only the whole model can show that it is right"};
    }
  }

  // Asked with the plainest of models. If the target refuses even that, the layers will tell.
  bool can_repeat() {
    const Tensor value{.shape = {1}, .data = Buffer::copy_of(std::array{1.0F})};
    Subgraph probe = single_op_graph({.code = OpCode::RELU}, {value}, {{.shape = {1}}});
    probe.later_feeds = feeds_of(probe);
    const Outcome outcome = session_.tester().target().run(probe);
    const Trial trial =
        oracle::make_graph_trial(case_of(std::move(probe)), settings_.criteria).value().trial;
    if (const Judgement judgement = judge(trial, outcome); judgement.verdict == Verdict::kFailed)
      report_.errors.add("the target failed on a RELU that was invoked twice: " + judgement.detail);
    return outcome.kind == Outcome::Kind::kDone || outcome.kind == Outcome::Kind::kRefused;
  }

  TestResult test_layer(Place place, const Trial& trial) {
    if (session_.is_cut_short())
      return {{Outcome::Kind::kNotRun}, not_judged("the run was cut short")};
    const size_t number = number_of(place);
    progress_.show(std::format("layer {} of {}", number, report_.layers.size()));
    TestResult result = session_.tester().test(trial);
    // A delegate that folds a constant layer into its reader may refuse it alone.
    if (result.judgement.verdict == Verdict::kRefused && trial.graph.inputs.empty() &&
        trial.node().code() == OpCode::DEQUANTIZE && trial.node().input(0).sparsity.empty()) {
      Trial fed = trial;
      fed.graph.inputs = {fed.graph.operators[0].inputs[0]};
      fed.graph.tensor(fed.graph.inputs[0]).is_constant = false;
      return test_layer(place, fed);
    }
    if (settings_.peer && can_be_matched(trial, result.judgement) && !result.judgement.is_compared)
      report_.not_checked.add(
          std::format("layer {}: the --match peer gave no right answer to it", number));
    if (result.judgement.is_right() && !oracle::has_one_answer(trial.expectation.tier))
      return result;
    const bool rests_on_peer = rest_on_peer_.contains(number);
    if (rests_on_peer && result.judgement.verdict == Verdict::kRefused) return result;
    const Results::Booking booking = session_.book(trial, result);
    if (booking == Results::Booking::kNoFailure) return result;
    const bool is_first = booking == Results::Booking::kNewFailure && wrong_.insert(number).second;
    report_.layers[number].is_known = !wrong_.contains(number);
    if (is_first && session_.takes_finding(trial, result.judgement)) {
      Finding finding = report_.findings.size() < kMaxShrunkLayers && !rests_on_peer
                            ? shrink_one(trial, result, session_.tester(), settings_).finding
                            : finding_of(trial, result);
      finding.layer = number;
      finding.source = std::format("layer {} {}", number, report_.layers[number].name);
      if (rests_on_peer) save_for_peer(finding);
      add_finding(report_, std::move(finding), settings_);
    }
    result.judgement.verdict = Verdict::kFailed;  // Also a refusal, where that counts.
    return result;
  }

  // `replay` has no second runtime.
  void save_for_peer(Finding& finding) {
    const Result<std::filesystem::path> path =
        save_case_file(finding, write_case(*finding.smallest), settings_);
    if (path)
      set_reproducer(finding, *path, settings_,
                     std::array<std::string, 2>{"model", "--against=" + plan_.against->name});
  }

  const ModelPlan& plan_;
  const RunSettings& settings_;
  LoadedModel loaded_;
  std::vector<bool> reachable_ = reachable_subgraphs(loaded_.model);
  Session session_;
  Report& report_;
  std::optional<ExecTarget> peer_;
  Progress progress_;
  Random random_;
  Guess guess_;
  // Layers are numbered through all subgraphs.
  std::vector<size_t> first_layers_;
  std::set<size_t> wrong_;
  std::set<size_t> rest_on_peer_;
  std::set<size_t> entered_;
};

}  // namespace

Result<Report> check_model(const ModelPlan& plan, const RunSettings& settings) {
  LITECHECK_REQUIRE(
      settings.target.origin != TargetChoice::Origin::kRecorded || !plan.dump.empty(),
      "a model's layers have no recorded outputs; give --dump, or use `litecheck replay`");
  Result<LoadedModel> loaded = load_model(plan, settings.limits);
  LITECHECK_TRY(loaded);
  if (!plan.dump.empty()) return check_dump(*loaded, plan.dump, settings);
  return ModelCheck(plan, settings, std::move(*loaded)).run();
}

}  // namespace litecheck::harness
