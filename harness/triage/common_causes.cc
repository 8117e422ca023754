#include "harness/triage/common_causes.h"

#include <numeric>

#include "harness/triage/diagnosis.h"
#include "model/log_text.h"

namespace litecheck::harness {
namespace {

// Two findings of one fault have bounds that differ a little, as each was fitted to its own cases.
constexpr double kLeastOverlap = 0.75;

// Ops of different families have parameters of their own with one name and meaning.
bool holds_by_name(const cases::Condition& condition, const cases::Spec& spec) {
  for (const auto& [parameter, value] : spec.entries()) {
    if (parameter->name == condition.parameter->name &&
        std::ranges::equal(parameter->labels, condition.parameter->labels))
      return condition.holds_for(value);
  }
  // A float has no scale to meet a bound with, but a fault that needs a zero point is not its own.
  return condition.parameter->kind == cases::Parameter::Kind::kReal ||
         condition.holds_for(condition.parameter->simplest);
}

// Whether most cases of `other` meet the conditions of `explained`.
bool accounts_for(const Finding& explained, const Finding& other) {
  const std::vector<cases::Spec>& samples = other.diagnosis->samples;
  const std::vector<cases::Conditions> forms = explained.diagnosis->forms();
  const auto meeting = std::ranges::count_if(samples, [&](const cases::Spec& spec) {
    return std::ranges::any_of(forms, [&](const cases::Conditions& form) {
      return std::ranges::all_of(form, [&](const auto& one) { return holds_by_name(one, spec); });
    });
  });
  return static_cast<double>(meeting) >= kLeastOverlap * static_cast<double>(samples.size());
}

bool share_a_parameter(const Finding& a, const Finding& b) {
  const auto family = [](const cases::Condition& one) { return one.parameter->family; };
  const cases::Conditions& own = *a.diagnosis->conditions;
  return std::ranges::find_first_of(own, *b.diagnosis->conditions, {}, family, family) != own.end();
}

bool have_one_symptom(const Finding& a, const Finding& b) {
  return a.kind == b.kind && a.diagnosis->signature == b.diagnosis->signature &&
         a.error.is_small() == b.error.is_small();
}

bool are_of_one_cell(const Finding& a, const Finding& b) {
  return a.op == b.op && a.type == b.type;
}

// A failed assertion or a reason for refusing names its cause. A bare signal does not.
bool names_its_cause(const Finding& finding) {
  return finding.kind == FailureKind::kRefused || finding.kind == FailureKind::kAccepted ||
         (finding.kind == FailureKind::kCrash && !diagnosis(finding.log).empty());
}

// Ops with weights share the code that requantizes their sums, and a fault in its rounding needs no
// shape or option.
bool is_rounding_of_a_sum(const Finding& finding) {
  if (!holds_codes(finding.type) || !finding.error.is_small()) return false;
  const auto is_of_values = [](const cases::Condition& one) {
    return one.parameter->kind == cases::Parameter::Kind::kReal;
  };
  return std::ranges::any_of(finding.diagnosis->samples[0].entries(),
                             [](const cases::Spec::Entry& entry) {
                               return entry.parameter->name == "filter_scale";
                             }) &&
         std::ranges::all_of(*finding.diagnosis->conditions, is_of_values);
}

// Triage has had all of their cases side by side, and found two causes.
bool were_told_apart(const Finding& a, const Finding& b) {
  return is_explained(a) && is_explained(b) && a.source.empty() && b.source.empty() &&
         are_of_one_cell(a, b) && a.kind == b.kind &&
         a.diagnosis->signature == b.diagnosis->signature;
}

// One stray access crashes in one case and spoils a value in the next. Where the first can happen,
// the second is seen less, so the two need not have the same conditions.
bool is_other_harm_of(const Finding& outer, const Finding& inner) {
  if (!are_of_one_cell(outer, inner) || outer.kind == inner.kind || outer.error.is_small() ||
      inner.error.is_small())
    return false;
  const bool shows_stale_memory =
      outer.kind == FailureKind::kMemoryDependent || inner.kind == FailureKind::kMemoryDependent;
  const bool would_hide_it = takes_target_down(outer.kind) && !outer.diagnosis->conditions->empty();
  return (shows_stale_memory || would_hide_it || share_a_parameter(outer, inner)) &&
         accounts_for(outer, inner);
}

// Checking an op's operands is one piece of work, however its absence shows.
bool lack_the_same_checks(const Finding& a, const Finding& b) {
  const auto has_invalid_cases = [](const Finding& one) {
    return one.tier == oracle::Tier::kMalformed || one.diagnosis->samples[0].entries().empty();
  };
  return a.op == b.op && has_invalid_cases(a) && has_invalid_cases(b);
}

bool explain_one_fault(const Finding& a, const Finding& b) {
  if (is_other_harm_of(a, b) || is_other_harm_of(b, a)) return true;
  if (a.kind == b.kind && is_rounding_of_a_sum(a) && is_rounding_of_a_sum(b)) return true;
  const bool is_shared = share_a_parameter(a, b);
  if (a.op != b.op && !(is_shared && have_one_symptom(a, b))) return false;
  // One layer may hide most of an error that another shows.
  const bool may_differ_in_form =
      is_shared && (!a.source.empty() || a.error.is_small() == b.error.is_small());
  return (may_differ_in_form || have_one_symptom(a, b)) && accounts_for(a, b) && accounts_for(b, a);
}

// `earlier` is explained if `later` is.
bool share_a_cause(const Finding& earlier, const Finding& later) {
  if (!earlier.diagnosis || !later.diagnosis) return false;
  if (names_its_cause(later) && have_one_symptom(earlier, later)) return true;
  if (lack_the_same_checks(earlier, later)) return true;
  if (is_explained(later)) return explain_one_fault(earlier, later);
  if (!is_explained(earlier)) return earlier.op == later.op && have_one_symptom(earlier, later);
  const bool is_alike = earlier.diagnosis->conditions->empty() ? have_one_symptom(earlier, later)
                                                               : earlier.kind == later.kind;
  return are_of_one_cell(earlier, later) && is_alike && accounts_for(earlier, later);
}

}  // namespace

std::vector<std::vector<size_t>> group_by_cause(std::span<const Finding> findings) {
  std::vector<size_t> order(findings.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::stable_partition(order, [&](size_t i) { return is_explained(findings[i]); });
  std::vector<std::vector<size_t>> groups;
  for (const size_t next : order) {
    const auto takes_it = [&](const std::vector<size_t>& group) {
      const auto for_any = [&](bool (*test)(const Finding&, const Finding&)) {
        return std::ranges::any_of(group,
                                   [&](size_t i) { return test(findings[i], findings[next]); });
      };
      return !for_any(were_told_apart) && for_any(share_a_cause);
    };
    const auto group = std::ranges::find_if(groups, takes_it);
    (group == groups.end() ? groups.emplace_back() : *group).push_back(next);
  }
  for (std::vector<size_t>& group : groups) std::ranges::sort(group);
  return groups;
}

}  // namespace litecheck::harness
