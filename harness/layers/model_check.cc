#include "harness/layers/model_check.h"

#include <cmath>

#include "harness/interrupt.h"
#include "harness/layers/model_loader.h"
#include "harness/progress.h"
#include "harness/triage.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// A fault in a common op is in dozens of layers, and the first few say all there is to say.
constexpr size_t kMaxShrunkLayers = 8;

struct Difference {
  // In steps; for float32, as a share of the largest magnitude.
  double largest = 0;
  double share = 0;
};

Difference difference(DataType type, const Buffer& a, const Buffer& b) {
  if (a == b) return {};
  const std::vector<double> first = to_doubles(type, a);
  const std::vector<double> second = to_doubles(type, b);
  Difference result;
  for (size_t i = 0; i < first.size(); ++i) {
    if (first[i] == second[i] || (std::isnan(first[i]) && std::isnan(second[i]))) continue;
    const double gap = std::abs(first[i] - second[i]);
    result.largest = std::isnan(gap) ? INFINITY : std::max(result.largest, gap);
    result.share += 1 / static_cast<double>(first.size());
  }
  if (type == DataType::FLOAT32 && result.largest > 0)
    result.largest /= std::max(oracle::largest_magnitude(first), 0x1p-126);
  return result;
}

bool has_declared_sizes(const Model& model, const Outcome& outcome) {
  return outcome.kind == Outcome::Kind::kDone &&
         std::ranges::equal(model.outputs, outcome.outputs, [&](int32_t index, const Buffer& data) {
           return model.tensor(index).byte_size() == data.size();
         });
}

void store(Model& model, std::span<const int32_t> indices, const std::vector<Buffer>& values) {
  for (size_t i = 0; i < values.size(); ++i) model.tensor(indices[i]).data = values[i];
}

class ModelCheck {
 public:
  ModelCheck(const ModelPlan& plan, const RunSettings& settings, Model model, Report report)
      : settings_(settings),
        target_(settings.target),
        random_(plan.seed + 1),
        original_(std::move(model)),
        clean_(original_),
        chained_(original_),
        report_(std::move(report)) {}

  Result<Report> run() && {
    LITECHECK_TRY(target_.start());
    Progress progress;
    for (size_t index = 0; index < original_.operators.size(); ++index) {
      progress.show(fmt::format("layer {} of {}", index, original_.operators.size()));
      check_rules(original_, index, report_.warnings);
      const Operator& op = original_.operators[index];
      LayerReport& layer = report_.layers.emplace_back(LayerReport{
          .op = op.custom_name.empty() ? op_name(op.code) : printable_line(op.custom_name)});
      if (!op.outputs.empty()) {
        layer.name = printable_line(original_.tensor(op.outputs[0]).name);
        layer.type = type_name(original_.tensor(op.outputs[0]).type);
      }
      if (const Status checked = check_layer(index, layer); !checked)
        leave_unchecked(index, layer, checked.error());
    }
    check_whole();
    close_run(report_, target_, books_, settings_.known);
    return std::move(report_);
  }

 private:
  // Later layers go on with generated values, where the reference could not supply them.
  void leave_unchecked(size_t index, LayerReport& layer, std::string reason) {
    layer.verdict = LayerReport::Verdict::kUnchecked;
    layer.reason = std::move(reason);
    is_chain_whole_ = false;
    for (const int32_t output : original_.operators[index].outputs) {
      if (clean_.tensor(output).data.empty()) generate_data(clean_.tensor(output), random_);
      chained_.tensor(output).data = clean_.tensor(output).data;
    }
  }

  Status check_layer(size_t index, LayerReport& layer) {
    const Operator& op = original_.operators[index];
    LITECHECK_REQUIRE(!is_interrupted() && target_.fatal_error().empty(), "the run was cut short");
    LITECHECK_REQUIRE(oracle::find_rule(op.code) != nullptr, "litecheck does not judge {}",
                      op.code == OpCode::CUSTOM ? "custom ops" : "this op");
    LITECHECK_REQUIRE(
        std::ranges::none_of(
            op.inputs,
            [&](int32_t one) { return one != kAbsent && original_.tensor(one).is_variable; }),
        "it reads a variable");
    const cases::Trial trial = cases::make_trial(cut_out(clean_, index));
    const oracle::Expectation& expectation = trial.expectation;
    // Only well-formed layers are sent to the target.
    LITECHECK_REQUIRE(expectation.is_valid(), "{}", expectation.reason);
    const bool has_one_answer = oracle::has_one_answer(expectation.tier);
    const Result<std::vector<Buffer>> clean =
        kernels::run_model(trial.model, {.limits = settings_.limits});
    // An infinity or a NaN would leave every later layer without an answer too.
    const bool may_not_be_finite =
        !has_one_answer && Node(trial.model).output().type == DataType::FLOAT32;
    if (clean && !may_not_be_finite) store(clean_, op.outputs, *clean);
    LITECHECK_REQUIRE(has_one_answer, "it has no agreed answer: {}", expectation.reason);

    Result<Outcome> outcome = judge_layer(index, trial, layer);
    LITECHECK_TRY(outcome);
    // Then on the target's own earlier outputs. Until those differ, that has been done.
    if (Model drifted = cut_out(chained_, index);
        layer.verdict == LayerReport::Verdict::kRight && drifted != trial.model) {
      const cases::Trial again = cases::make_trial(std::move(drifted));
      LITECHECK_REQUIRE(oracle::has_one_answer(again.expectation.tier),
                        "after drift it has no agreed answer: {}", again.expectation.reason);
      outcome = judge_layer(index, again, layer);
      LITECHECK_TRY(outcome);
    }
    if (layer.verdict != LayerReport::Verdict::kRight) {
      // The chain goes on from clean values, so that the drift is of legal rounding alone.
      is_chain_whole_ = false;
      for (const int32_t output : op.outputs)
        chained_.tensor(output).data = clean_.tensor(output).data;
      return {};
    }
    store(chained_, op.outputs, outcome->outputs);
    const Tensor& output = clean_.tensor(op.outputs[0]);
    const Difference drift = difference(output.type, output.data, outcome->outputs[0]);
    layer.drift = drift.largest;
    layer.drifted_share = drift.share;
    return {};
  }

  // Runs it on the target, and sets the layer's verdict. The error says why there is none.
  Result<Outcome> judge_layer(size_t index, const cases::Trial& trial, LayerReport& layer) {
    Outcome outcome = target_.run(trial.model);
    LITECHECK_REQUIRE(outcome.kind != Outcome::Kind::kNotRun, "the run was cut short");
    const Tally tally = book(index, trial, outcome);
    LITECHECK_REQUIRE(tally.refused == 0 || tally.failed > 0, "the target refused it: {}",
                      outcome.detail);
    using enum LayerReport::Verdict;
    layer.verdict = tally.failed > 0 ? kWrong : tally.known > 0 ? kKnown : kRight;
    if (has_declared_sizes(trial.model, outcome)) {
      layer.error =
          std::max(layer.error, oracle::largest_error(trial.expectation, outcome.outputs));
    }
    return outcome;
  }

  Tally book(size_t index, const cases::Trial& trial, const Outcome& outcome) {
    Ledger ledger;
    ledger.book(books_.specs.size(), trial, outcome, settings_);
    const cases::Spec& spec = books_.specs.emplace_back(cases::describe(trial));
    for (const auto& [symptom, group] : ledger.failures) {
      Finding finding = finding_of(trial, outcome);
      if (report_.findings.size() < kMaxShrunkLayers)
        finding = shrink_one(trial, symptom, group, target_, settings_);
      finding.layer = index;
      finding.source = fmt::format("layer {} {}", index, report_.layers[index].name);
      add_finding(std::move(finding));
    }
    const Tally tally = ledger.tally;
    ledger.failures.clear();
    books_.ledgers[{spec.op(), spec.type()}].append(std::move(ledger));
    return tally;
  }

  void add_finding(Finding finding) {
    if (const Status saved = save_reproducer(finding, settings_); !saved)
      report_.errors.insert(saved.error());
    finding.smallest = {};
    report_.findings.push_back(std::move(finding));
  }

  // The first graph output that differs from the layers run one by one, and how.
  [[nodiscard]] std::optional<std::string> disagreement(const Outcome& whole) const {
    if (whole.kind != Outcome::Kind::kDone) return whole.detail;
    if (!has_declared_sizes(original_, whole)) return "its outputs have other sizes";
    for (size_t i = 0; i < whole.outputs.size(); ++i) {
      const Tensor& chained = chained_.tensor(original_.outputs[i]);
      if (!is_numeric(chained.type)) continue;
      // A runtime may fuse float layers, and so add in another order.
      const Difference gap = difference(chained.type, chained.data, whole.outputs[i]);
      if (gap.largest > (chained.type == DataType::FLOAT32 ? kFloatFusionShare : 0)) {
        return fmt::format("{:.3g}% of output {} differs, by up to {:.3g}", 100 * gap.share, i,
                           gap.largest);
      }
    }
    return std::nullopt;
  }

  void check_whole() {
    if (target_.declaration().is_kernel_level()) {
      report_.whole_model = "not compared, as the target runs kernels and no models";
      return;
    }
    report_.whole_model = "not compared, as some layer is unchecked or wrong";
    if (!is_chain_whole_ || original_.operators.empty()) return;
    const double timeouts = 1 + static_cast<double>(original_.operators.size()) / 10;
    const Outcome whole = target_.run(original_, {}, settings_.target.timeout * timeouts);
    if (whole.kind == Outcome::Kind::kNotRun) return;
    if (whole.kind == Outcome::Kind::kNotTried ||
        (whole.kind == Outcome::Kind::kRefused && !settings_.refusals_fail)) {
      report_.whole_model = "the target refused it: " + whole.detail;
      report_.is_whole_model_unchecked = true;
      return;
    }
    const std::optional<std::string> difference = disagreement(whole);
    report_.whole_model = difference ? "DISAGREES with its layers run one by one"
                                     : "agrees with its layers run one by one";
    if (!difference) return;
    const Node last(original_, original_.operators.size() - 1);
    add_finding(
        {.op = last.code(),
         .type = cases::type_of(last),
         .kind = whole.kind == Outcome::Kind::kCrash     ? FailureKind::kCrash
                 : whole.kind == Outcome::Kind::kTimeout ? FailureKind::kTimeout
                                                         : FailureKind::kWholeModel,
         .tier = oracle::Tier::kTypical,
         .detail = *difference +
                   "; each layer alone is right, so look at the memory planner, aliasing or fusion",
         .log = printable(whole.log),
         .words = {},
         .input_values = 0,
         .smallest = {original_},
         .source = "the whole model"});
  }

  static constexpr double kFloatFusionShare = 1e-4;

  const RunSettings& settings_;
  ExecTarget target_;
  cases::Random random_;
  Model original_;
  // With each tensor's value in the clean run, and in the target's run of one layer after another.
  Model clean_;
  Model chained_;
  bool is_chain_whole_ = true;
  Books books_;
  Report report_;
};

}  // namespace

Result<Report> check_model(const ModelPlan& plan, const RunSettings& settings) {
  LITECHECK_REQUIRE(
      settings.target.origin != TargetChoice::Origin::kRecorded,
      "a model's layers have no recorded outputs; use 'recorded' with `litecheck replay`");
  Report report;
  report.seed = plan.seed;
  report.allows_unchecked = plan.allows_unchecked;
  Result<Model> model = load_model(plan, settings.limits, report.remarks);
  LITECHECK_TRY(model);
  return ModelCheck(plan, settings, std::move(*model), std::move(report)).run();
}

}  // namespace litecheck::harness
