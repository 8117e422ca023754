#include "harness/triage/triage.h"

#include "harness/support/interrupt.h"
#include "harness/triage/diagnosis.h"
#include "harness/triage/error_size.h"
#include "harness/triage/findings.h"
#include "harness/triage/prober.h"
#include "model/log_text.h"

namespace litecheck::harness {
namespace {

constexpr const char* kPassesAlone =
    "did not fail again in a fresh process: it may depend on earlier cases, on memory or on timing";

// Puts back each buffer that the failure does not need moved.
TestResult simplify_layout(const Trial& trial, const Symptom& symptom, TestResult result,
                           Tester& tester) {
  const std::optional<BufferLayout>& layout = result.outcome.layout;
  if (!layout || symptom.kind == FailureKind::kTimeout) return result;
  const auto offer = [&](const BufferLayout& simpler) {
    if (simpler == layout) return;
    TestResult other = tester.test(trial, {.layout = simpler});
    if (other.judgement.shows(symptom)) result = std::move(other);
  };
  offer({.fill = layout->fill});
  offer({.fill = layout->fill, .places = layout->places});
  for (size_t slot = 0; slot < layout->places.size(); ++slot) {
    BufferLayout simpler = *layout;
    simpler.places[slot] = 0;
    offer(simpler);
    // Also drops the bits that alignment has rounded away.
    for (unsigned bit = 1; bit < BufferLayout::kAtEnd; bit *= 2) {
      simpler = *layout;
      simpler.places[slot] &= static_cast<uint8_t>(~bit);
      offer(simpler);
    }
  }
  return result;
}

// Whether they are crashes whose message has a source file, as that of an assertion does.
bool names_a_place(const FailureSet& failures) {
  const std::string_view line = diagnosis(failures.group.first.outcome.log);
  return failures.symptom.kind == FailureKind::kCrash &&
         failures.symptom.signature != Symptom::kAnyOther &&
         std::ranges::any_of(std::array{".c:", ".cc:", ".cpp:", ".h:"},
                             [&](const char* ending) { return line.contains(ending); });
}

// Values are shrunk last, which a budget that has run out does not get to.
void shrink_values_late(cases::Cause& cause, Prober& prober) {
  if (!cause.smallest) return;
  const bool is_gross = prober(*cause.smallest) == cases::VariantResult::kFailsGrossly;
  const auto still_fails = [&](const cases::DescribedTrial& variant) {
    return cases::all_hold(cause.conditions, variant.spec) &&
           cases::is_failure(prober(variant.trial), is_gross);
  };
  cause.smallest = cases::shrink_values(cases::DescribedTrial(*cause.smallest), still_fails).trial;
}

// Invalid cases have no parameters to shrink, so they come back as one cause without a case.
std::vector<cases::Cause> causes_of(const FailureSet& failures, Prober& prober,
                                    const RunSettings& settings) {
  const std::vector<FailedCase>& failed = failures.group.cases;
  if (!settings.shrinks || settings.is_out_of_time()) {
    cases::Cause all;
    all.members.assign_range(std::views::iota(size_t{0}, failed.size()));
    return {std::move(all)};
  }
  std::vector<size_t> valid;
  cases::Cause invalid;
  cases::FailureSample sample{
      .failures = {},
      .passes = {},
      .recreate = [&](size_t i) { return failures.recreate(failed[valid[i]].index); },
      .run = std::ref(prober),
      .nothing_passed = failures.nothing_passed,
      .series = failures.series,
      .can_run = [&] { return !prober.is_spent(); },
      .is_thorough = settings.writes_known,
      .symptom_names_a_place = names_a_place(failures),
      .is_about_shapes = failures.symptom.kind == FailureKind::kShape,
      .is_about_a_crash = takes_target_down(failures.symptom.kind),
      .precedents = failures.precedents};
  if (failures.series)
    sample.limits = *settings.where.conditions_for(failures.series->op, failures.series->type);
  auto order = std::views::iota(size_t{0}, failed.size()) | std::ranges::to<std::vector>();
  // To start from the smallest is a long step that takes no run.
  if (settings.shrink_limit())
    std::ranges::stable_sort(order, {}, [&](size_t i) { return failed[i].input_values; });
  for (const size_t i : order) {
    const Trial trial = failures.recreate(failed[i].index);
    if (trial.expectation.is_valid()) {
      valid.push_back(i);
      sample.failures.push_back(
          {cases::describe(trial), prober.is_gross(failed[i].is_gross, failed[i].error)});
    } else {
      invalid.members.push_back(i);
    }
  }
  std::vector<cases::Spec> passes;
  for (const uint64_t index : failures.passes) {
    const Trial trial = failures.recreate(index);
    if (oracle::has_one_answer(trial.expectation.tier)) passes.push_back(cases::describe(trial));
  }
  sample.passes = passes;

  std::vector<cases::Cause> causes;
  if (!valid.empty()) causes = cases::find_causes(sample);
  prober.budget().open_reserve();
  for (cases::Cause& cause : causes) {
    if (prober.budget().has_run_out()) shrink_values_late(cause, prober);
    for (size_t& member : cause.members) member = valid[member];
  }
  if (!invalid.members.empty()) causes.push_back(std::move(invalid));
  return causes;
}

// The finding, if the case fails in the same way in a process that has seen no other.
std::optional<Finding> confirm(const Trial& trial, const FailureSet& failures, Tester& tester,
                               Seconds timeout) {
  tester.renew();
  TestResult result = test_variant(trial, failures, tester, timeout);
  if (!result.judgement.shows(failures.symptom) || result.outcome.kind == Outcome::Kind::kNotTried)
    return std::nullopt;
  return finding_of(trial, simplify_layout(trial, failures.symptom, std::move(result), tester));
}

Trial smallest_member(const FailureSet& failures, const std::vector<size_t>& members) {
  const auto recreate = [&](size_t member) {
    return failures.recreate(failures.group.cases[member].index);
  };
  return recreate(std::ranges::min(
      members, {}, [&](size_t member) { return cases::input_values(recreate(member).graph); }));
}

// Makes the finding stand for all of its members, and not for its reproducer alone.
void count_members(TriagedFinding& triaged, const FailureSet& failures,
                   const std::vector<size_t>& members, const cases::Cause* explained = nullptr) {
  Finding& finding = triaged.finding;
  constexpr size_t kMaxSamples = 64;
  const std::vector<FailedCase>& failed = failures.group.cases;
  finding.count = members.size();
  finding.tier = oracle::Tier::kMalformed;
  for (const size_t member : members) {
    finding.tier = std::min(finding.tier, failed[member].tier);
    finding.error |= failed[member].error;
  }
  Diagnosis diagnosis{.signature = failures.symptom.signature,
                      .samples = {},
                      .passes_alone = finding.remark == kPassesAlone};
  if (explained != nullptr) {
    diagnosis.conditions = explained->conditions;
    diagnosis.alternatives = explained->alternatives;
    diagnosis.is_thin = explained->is_thin;
  }
  for (size_t i = 0; i < members.size(); i += 1 + members.size() / kMaxSamples)
    diagnosis.samples.push_back(cases::describe(failures.recreate(failed[members[i]].index)));
  finding.diagnosis = std::make_shared<Diagnosis>(std::move(diagnosis));
}

void state_conditions(const cases::Cause& cause, Finding& finding) {
  const auto texts = [](const cases::Conditions& conditions) {
    return conditions | std::views::transform([](const auto& one) { return cases::to_text(one); }) |
           std::ranges::to<std::vector>();
  };
  finding.conditions = texts(cause.conditions);
  for (const auto& [place, alternative] : std::views::enumerate(cause.alternatives)) {
    finding.alternatives.push_back(texts(alternative));
    finding.words.emplace(finding.words.begin() + place, place == 0 ? "either" : "or",
                          cases::to_text(alternative));
  }
  if (cause.is_thin)
    finding.remark = "few cases have failed, so it may need more or less than this";
}

std::string why_not_shrunk(const RunSettings& settings) {
  if (!settings.shrinks) return "not shrunk, because of --no-shrink";
  if (settings.is_out_of_time()) return "not shrunk, as --time ran out; `replay --out` shrinks it";
  return "not shrunk: no smaller case failed again, or the allowance for shrinking was spent";
}

// For the failures that no shrunk case stands for.
TriagedFinding triage_rest(const FailureSet& failures, const std::vector<size_t>& members,
                           Tester& tester, const RunSettings& settings) {
  const Trial smallest = smallest_member(failures, members);
  // A fresh process for each of many findings could take far longer than was allowed.
  const bool may_confirm = !settings.is_out_of_time();
  if (std::optional<Finding> finding =
          may_confirm ? confirm(smallest, failures, tester, settings.target.timeout)
                      : std::nullopt) {
    if (smallest.expectation.is_valid()) finding->remark = why_not_shrunk(settings);
    return {std::move(*finding)};
  }
  // Only the first outcome of the group is kept, and that may be another cause's.
  Finding finding =
      finding_of(failures.recreate(failures.group.cases.front().index), failures.group.first);
  finding.remark = !may_confirm ? why_not_shrunk(settings)
                   : is_interrupted() || !tester.fatal_error().empty()
                       ? "not shrunk, as the run was cut short"
                       : kPassesAlone;
  return {.finding = std::move(finding), .is_confirmed = false};
}

}  // namespace

std::vector<TriagedFinding> triage(const FailureSet& failures, Tester& tester,
                                   const RunSettings& settings) {
  const KernelPin pin(tester.target(), failures.group.first.outcome.kernel);
  std::vector<TriagedFinding> findings;
  std::vector<size_t> unconfirmed;
  Prober prober(failures, tester, settings);
  for (const cases::Cause& cause : causes_of(failures, prober, settings)) {
    std::optional<Finding> finding;
    if (cause.smallest)
      finding = confirm(*cause.smallest, failures, tester, settings.target.timeout);
    if (!finding && (cause.conditions.empty() || cause.is_thin)) {
      unconfirmed.append_range(cause.members);
      continue;
    }
    // Its conditions stand without a shrunk case, as many cases on both sides bear them out.
    const bool is_shrunk = finding.has_value();
    bool is_confirmed = true;
    if (!finding) {
      TriagedFinding unshrunk = triage_rest(failures, cause.members, tester, settings);
      finding = std::move(unshrunk.finding);
      is_confirmed = unshrunk.is_confirmed;
    }
    state_conditions(cause, *finding);
    for (const cases::Spec& spec : cause.fresh_failures) finding->error |= prober.error_of(spec);
    const bool is_whole = !prober.budget().has_run_out();
    if (!is_whole) finding->remark = prober.budget().remark();

    // The pattern of a fault shows better before shrinking.
    if (failures.symptom.kind == FailureKind::kMismatch &&
        std::ranges::contains(cause.members, size_t{0})) {
      finding->maps.push_back(map_of("as first seen",
                                     failures.recreate(failures.group.cases[0].index),
                                     failures.group.first.outcome));
    }
    findings.push_back({std::move(*finding),
                        Diagnosis{{}, {}, cause.conditions, cause.alternatives}.forms(),
                        is_confirmed});
    findings.back().is_shrunk = is_shrunk;
    if (is_shrunk && is_whole) findings.back().precedent = cause.precedent;
    count_members(findings.back(), failures, cause.members, is_whole ? &cause : nullptr);
  }
  if (unconfirmed.empty()) return findings;
  findings.push_back(triage_rest(failures, unconfirmed, tester, settings));
  count_members(findings.back(), failures, unconfirmed);
  return findings;
}

TriagedFinding shrink_one(const Trial& trial, const TestResult& result, Tester& tester,
                          const RunSettings& settings) {
  const FailureGroup group{
      {{0, trial.expectation.tier, result.judgement.is_gross, error_size(trial, result)}}, result};
  const FailureSet failures{result.judgement.symptom, group, {}, [&](uint64_t) { return trial; },
                            {trial.expectation.tier},
                            /*nothing_passed=*/false};
  return triage(failures, tester, settings).front();
}

Finding triage_exit(const FailedExit& exit, Tester& tester) {
  const auto ending_after = [&](std::span<const Trial> trials) {
    for (const Trial& trial : trials) tester.test(trial);
    return tester.stop();
  };
  std::span<const Trial> suspects = exit.cases;
  while (suspects.size() > 1) {
    const std::span<const Trial> half = suspects.first(suspects.size() / 2);
    suspects = ending_after(half) ? half : suspects.subspan(half.size());
  }
  const std::optional<Outcome> again = ending_after(suspects);
  const Outcome& outcome = again ? *again : exit.outcome;
  Finding finding = finding_of(suspects.front(), {outcome, judge_breakdown(outcome)});
  finding.source = kAtExit;
  if (!again)
    finding.remark =
        "it ended cleanly after this case alone, so some other case or many are needed";
  return finding;
}

}  // namespace litecheck::harness
