#include "harness/triage.h"

#include "cases/causes.h"
#include "harness/interrupt.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// How many variants may take the target down, for one docket.
constexpr int kMaxRestarts = 300;
constexpr int kMaxTimeouts = 60;

bool shows(const Symptom& symptom, const cases::Trial& trial, const Outcome& outcome) {
  if (outcome.kind == Outcome::Kind::kNotRun || outcome.kind == Outcome::Kind::kNotTried)
    return false;
  const std::optional<Failure> failure = assess(trial, outcome).failure;
  return failure && failure->symptom == symptom;
}

// Every case has a layout of its own, so a fault that needs one would come and go while shrinking.
// The first failure's layout is tried first.
Outcome run_variant(const cases::Trial& trial, const Docket& docket, ExecTarget& target,
                    Seconds timeout) {
  const std::optional<BufferLayout>& layout = docket.group.first_outcome.layout;
  Outcome outcome = target.run(trial.model, layout, timeout);
  if (!layout || shows(docket.symptom, trial, outcome)) return outcome;
  return target.run(trial.model, {}, timeout);
}

// Puts back each buffer that the failure does not need moved.
Outcome simplify_layout(const cases::Trial& trial, const Symptom& symptom, Outcome outcome,
                        ExecTarget& target) {
  if (!outcome.layout || symptom.kind == FailureKind::kTimeout) return outcome;
  const auto offer = [&](const BufferLayout& simpler) {
    if (simpler == outcome.layout) return;
    Outcome other = target.run(trial.model, simpler);
    if (shows(symptom, trial, other)) outcome = std::move(other);
  };
  offer({.fill = outcome.layout->fill});
  offer({.fill = outcome.layout->fill, .places = outcome.layout->places});
  for (size_t slot = 0; slot < outcome.layout->places.size(); ++slot) {
    BufferLayout simpler = *outcome.layout;
    simpler.places[slot] = 0;
    offer(simpler);
    // Also drops the bits that alignment has rounded away.
    for (unsigned bit = 1; bit < BufferLayout::kAtEnd; bit *= 2) {
      simpler = *outcome.layout;
      simpler.places[slot] &= static_cast<uint8_t>(~bit);
      offer(simpler);
    }
  }
  return outcome;
}

// Runs variants, and says whether they fail with the docket's symptom.
class Prober {
 public:
  Prober(const Docket& docket, ExecTarget& target, const RunSettings& settings)
      : docket_(docket), target_(target), settings_(settings), timeout_(settings.target.timeout) {
    // Shrinking a hang would take all day at the full timeout. The result is confirmed at that.
    if (is_about_hangs())
      timeout_ = std::min(timeout_, std::max({timeout_ / 20, Seconds{0.2}, 3 * time_to_pass()}));
  }

  cases::Response operator()(const cases::Trial& trial) {
    using cases::Response;
    if (restarts_ >= kMaxRestarts || timeouts_ >= kMaxTimeouts || !is_worth_running(trial)) {
      return Response::kUnknown;
    }
    const Outcome outcome = run_variant(trial, docket_, target_, timeout_);
    if (outcome.kind == Outcome::Kind::kNotRun || outcome.kind == Outcome::Kind::kNotTried)
      return Response::kUnknown;
    restarts_ += outcome.kind == Outcome::Kind::kCrash || outcome.kind == Outcome::Kind::kGarbled ||
                 outcome.kind == Outcome::Kind::kOverrun;
    if (outcome.kind == Outcome::Kind::kTimeout) timeouts_ += is_about_hangs() ? 1 : 12;
    const std::optional<Failure> failure = assess(trial, outcome).failure;
    if (!failure) return Response::kPasses;
    if (failure->symptom != docket_.symptom) {
      // A refusal or a wrong value still shows that the target stayed up.
      const bool is_cured =
          takes_target_down(docket_.symptom.kind) && !takes_target_down(failure->symptom.kind);
      return is_cured ? Response::kPasses : Response::kUnknown;
    }
    return failure->is_gross ? Response::kFailsGrossly : Response::kFailsSubtly;
  }

 private:
  // The longest of a few, so that a slow target's healthy variants are not taken for hangs.
  Seconds time_to_pass() {
    Seconds longest{0};
    if (!target_.start()) return longest;
    for (const uint64_t index : docket_.passes.first(std::min<size_t>(docket_.passes.size(), 3))) {
      const cases::Trial trial = docket_.recreate(index);
      const auto start = std::chrono::steady_clock::now();
      target_.run(trial.model);
      longest = std::max<Seconds>(longest, std::chrono::steady_clock::now() - start);
    }
    return longest;
  }

  [[nodiscard]] bool is_about_hangs() const {
    return docket_.symptom.kind == FailureKind::kTimeout;
  }

  [[nodiscard]] bool is_worth_running(const cases::Trial& trial) const {
    const oracle::Tier tier = trial.expectation.tier;
    if (!oracle::has_one_answer(tier)) {
      const FailureKind kind = docket_.symptom.kind;
      const bool needs_an_answer = kind == FailureKind::kMismatch || kind == FailureKind::kShape ||
                                   kind == FailureKind::kRefused || kind == FailureKind::kInexact;
      if (needs_an_answer || !docket_.tiers.contains(tier)) return false;
    }
    // A new failure must not shrink into a known one.
    const cases::Spec spec = cases::describe(trial);
    return std::ranges::none_of(settings_.known, [&](const KnownFailure& entry) {
      return entry.kind == docket_.symptom.kind && entry.describes(spec);
    });
  }

  const Docket& docket_;
  ExecTarget& target_;
  const RunSettings& settings_;
  Seconds timeout_;
  int restarts_ = 0;
  int timeouts_ = 0;
};

// Invalid cases have no parameters to shrink, so they come back as one cause without a case.
std::vector<cases::Cause> causes_of(const Docket& docket, ExecTarget& target,
                                    const RunSettings& settings) {
  const std::vector<FailedCase>& failed = docket.group.cases;
  std::vector<size_t> valid;
  cases::Cause invalid;
  Prober prober(docket, target, settings);
  cases::Inquiry inquiry{
      .failures = {},
      .passes = {},
      .recreate = [&](size_t i) { return docket.recreate(failed[valid[i]].index); },
      .run = std::ref(prober),
      .nothing_passed = docket.nothing_passed};
  for (size_t i = 0; i < failed.size(); ++i) {
    const cases::Trial trial = docket.recreate(failed[i].index);
    if (trial.expectation.is_valid()) {
      valid.push_back(i);
      inquiry.failures.push_back({cases::describe(trial), failed[i].is_gross});
    } else {
      invalid.members.push_back(i);
    }
  }
  std::vector<cases::Spec> passes;
  for (const uint64_t index : docket.passes) {
    const cases::Trial trial = docket.recreate(index);
    if (oracle::has_one_answer(trial.expectation.tier)) passes.push_back(cases::describe(trial));
  }
  inquiry.passes = passes;

  std::vector<cases::Cause> causes;
  if (!valid.empty()) causes = cases::find_causes(inquiry);
  for (cases::Cause& cause : causes) {
    for (size_t& member : cause.members) member = valid[member];
  }
  if (!invalid.members.empty()) causes.push_back(std::move(invalid));
  return causes;
}

// The finding, if the case fails in the same way in a process that has seen no other.
std::optional<Finding> confirm(const cases::Trial& trial, const Docket& docket, ExecTarget& target,
                               Seconds timeout) {
  target.stop();
  Outcome outcome = run_variant(trial, docket, target, timeout);
  if (!shows(docket.symptom, trial, outcome)) return std::nullopt;
  return finding_of(trial, simplify_layout(trial, docket.symptom, std::move(outcome), target));
}

cases::Trial smallest_member(const Docket& docket, const std::vector<size_t>& members) {
  const auto recreate = [&](size_t member) {
    return docket.recreate(docket.group.cases[member].index);
  };
  return recreate(std::ranges::min(
      members, {}, [&](size_t member) { return cases::input_values(recreate(member).model); }));
}

void count_members(Finding& finding, const Docket& docket, const std::vector<size_t>& members) {
  finding.count = members.size();
  finding.tier = oracle::Tier::kMalformed;
  for (const size_t member : members) {
    finding.tier = std::min(finding.tier, docket.group.cases[member].tier);
  }
}

// From the row of the worst element on, as far as fits a page.
CellMap map_of(std::string_view what, const cases::Trial& trial, const Outcome& outcome) {
  constexpr size_t kMaxColumns = 48;
  constexpr size_t kMaxRows = 16;
  const oracle::Verdict verdict = oracle::judge(trial.expectation, outcome.outputs);
  const oracle::ExpectedOutput& expected = trial.expectation.outputs[verdict.output];
  const std::vector<double> values = to_doubles(expected.type, outcome.outputs[verdict.output]);
  const auto width = static_cast<size_t>(expected.shape.empty() ? 1 : expected.shape.back());
  const size_t columns = std::min(width, kMaxColumns);
  const size_t rows = std::min(values.size() / width, kMaxRows);
  const size_t first_row =
      std::min(verdict.index / width / rows * rows, values.size() / width - rows);
  const size_t first_column = std::min(verdict.index % width / columns * columns, width - columns);
  CellMap map{fmt::format("{} {}: {} of {} wrong; the last axis runs across, from element {}", what,
                          shape_text(expected.shape), verdict.wrong, values.size(),
                          first_row * width + first_column),
              columns,
              {}};
  for (size_t cell = 0; cell < rows * columns; ++cell) {
    const size_t i = (first_row + cell / columns) * width + first_column + cell % columns;
    map.wrong.push_back(
        !(values[i] >= expected.allowed(i).low && values[i] <= expected.allowed(i).high));
  }
  return map;
}

}  // namespace

Finding finding_of(const cases::Trial& trial, const Outcome& outcome) {
  const Node node(trial.model);
  const Failure failure = assess(trial, outcome).failure.value_or(Failure{});
  const bool has_outputs = failure.symptom.kind == FailureKind::kMismatch;
  Finding finding{
      .op = node.code(),
      .type = cases::type_of(node),
      .kind = failure.symptom.kind,
      .tier = trial.expectation.tier,
      .detail = failure.detail,
      .log = printable(outcome.log),
      .words = cases::case_text(trial.model),
      .input_values = cases::input_values(trial.model),
      .smallest = {trial.model, has_outputs || failure.symptom.kind == FailureKind::kInexact
                                    ? outcome.outputs
                                    : std::vector<Buffer>{}},
      .maps = has_outputs ? std::vector{map_of("the reproducer", trial, outcome)}
                          : std::vector<CellMap>{}};
  finding.smallest.wanted = outcome.wanted;
  if (outcome.layout) {
    finding.smallest.layout = to_bytes(*outcome.layout);
    if (failure.symptom.kind >= FailureKind::kOverrun ||
        outcome.layout != BufferLayout{.fill = outcome.layout->fill})
      finding.words.push_back({"buffers", to_text(*outcome.layout)});
  }
  return finding;
}

std::vector<Finding> triage(const Docket& docket, ExecTarget& target, const RunSettings& settings) {
  std::vector<Finding> findings;
  std::vector<size_t> unconfirmed;
  for (const cases::Cause& cause : causes_of(docket, target, settings)) {
    std::optional<Finding> finding;
    if (cause.smallest) finding = confirm(*cause.smallest, docket, target, settings.target.timeout);
    if (!finding) {
      unconfirmed.insert(unconfirmed.end(), cause.members.begin(), cause.members.end());
      continue;
    }
    finding->conditions = cause.conditions;
    count_members(*finding, docket, cause.members);
    // The pattern of a fault shows better before shrinking.
    if (docket.symptom.kind == FailureKind::kMismatch &&
        std::ranges::count(cause.members, 0) != 0) {
      finding->maps.push_back(map_of("as first seen", docket.recreate(docket.group.cases[0].index),
                                     docket.group.first_outcome));
    }
    findings.push_back(std::move(*finding));
  }
  if (unconfirmed.empty()) return findings;

  std::optional<Finding> rest =
      confirm(smallest_member(docket, unconfirmed), docket, target, settings.target.timeout);
  if (rest && oracle::check(Node(rest->smallest.model))) {
    rest->remark =
        "not shrunk: no smaller case failed again, or the allowance for shrinking was spent";
  }
  if (!rest) {
    rest =
        finding_of(docket.recreate(docket.group.cases.front().index), docket.group.first_outcome);
    rest->remark = is_interrupted() || !target.fatal_error().empty()
                       ? "not shrunk, as the run was cut short"
                       : "did not fail again in a fresh process: it may depend on earlier cases, "
                         "on memory or on timing";
  }
  count_members(*rest, docket, unconfirmed);
  findings.push_back(std::move(*rest));
  return findings;
}

Finding shrink_one(const cases::Trial& trial, const Symptom& symptom, const FailureGroup& group,
                   ExecTarget& target, const RunSettings& settings) {
  const Docket docket{symptom,
                      group,
                      {},
                      [&](uint64_t) { return trial; },
                      {trial.expectation.tier},
                      /*nothing_passed=*/false};
  return triage(docket, target, settings).front();
}

void set_reproducer(Finding& finding, const std::filesystem::path& path,
                    const RunSettings& settings) {
  finding.reproducer = path.string();
  const bool is_one_op = finding.smallest.model.operators.size() <= 1;
  finding.replay = fmt::format("litecheck {} --target {}", is_one_op ? "replay" : "model",
                               shell_word(settings.target.name));
  for (const std::string& option : settings.replay_options)
    finding.replay += ' ' + shell_word(option);
  finding.replay += ' ' + shell_word(finding.reproducer.starts_with('-') ? "./" + finding.reproducer
                                                                         : finding.reproducer);
}

Status save_reproducer(Finding& finding, const RunSettings& settings) {
  const Buffer file = write_case(finding.smallest);

  const std::filesystem::path path =
      settings.reproducer_folder / fmt::format("{}-{}-{:.8}.tflite",
                                               lower_case(op_name(finding.op)),
                                               type_name(finding.type), content_name(file.bytes()));
  const Status written = write_file_atomically(path, file.bytes());
  LITECHECK_REQUIRE(written, "cannot write {}: {}; choose another --out",
                    printable_line(path.string()), written.error());
  set_reproducer(finding, path, settings);
  return {};
}

}  // namespace litecheck::harness
