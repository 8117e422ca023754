#include "harness/triage/common_causes.h"

#include <numeric>

#include "cases/ops/registry.h"
#include "cases/shrink/explanation.h"
#include "harness/triage/diagnosis.h"
#include "model/log_text.h"

namespace litecheck::harness {
namespace {

// Two findings of one fault have bounds that differ a little, as each was fitted to its own cases.
constexpr double kLeastOverlap = 0.75;

// Ops of different families have parameters of their own with one name and meaning.
bool holds_by_name(const cases::Condition& condition, const cases::Spec& spec, bool is_same_op) {
  for (const auto& [parameter, value] : spec.entries()) {
    if (parameter->name == condition.parameter->name &&
        std::ranges::equal(parameter->labels, condition.parameter->labels))
      return condition.holds_for(value);
  }
  // Only a form of weights has an input type apart from its own.
  if (condition.parameter->name == "input_type") return true;
  // A float has no scale to meet a bound with, but a fault that needs a zero point is not its own.
  return is_same_op && (condition.parameter->kind == cases::Parameter::Kind::kReal ||
                        condition.holds_for(condition.parameter->simplest));
}

// Whether most cases of `other` meet the conditions of `explained`.
bool accounts_for(const Finding& explained, const Finding& other) {
  const std::vector<cases::Spec>& samples = other.diagnosis->samples;
  const std::vector<cases::Conditions> forms = explained.diagnosis->forms();
  const auto meeting = std::ranges::count_if(samples, [&](const cases::Spec& spec) {
    return std::ranges::any_of(forms, [&](const cases::Conditions& form) {
      return std::ranges::all_of(form, [&](const auto& one) {
        return holds_by_name(one, spec, explained.op == other.op);
      });
    });
  });
  return static_cast<double>(meeting) >= kLeastOverlap * static_cast<double>(samples.size());
}

cases::Conditions all_conditions(const Finding& finding) {
  return {std::from_range, finding.diagnosis->forms() | std::views::join};
}

bool share_a_parameter(const Finding& a, const Finding& b) {
  // Nearly any fault needs more than one value, which does not tie two ops together.
  const auto telling = [&](const Finding& finding) {
    cases::Conditions conditions = all_conditions(finding);
    std::erase_if(conditions, [&](const cases::Condition& one) {
      return a.op != b.op && one.relation == cases::Condition::Relation::kGreater &&
             one.value <= 3 &&
             std::ranges::contains(
                 std::array<std::string_view, 3>{"elements", "rank", "merged_rank"},
                 one.parameter->name);
    });
    return conditions;
  };
  return cases::share_a_family(telling(a), telling(b));
}

bool have_one_symptom(const Finding& a, const Finding& b) {
  return a.kind == b.kind && a.diagnosis->signature == b.diagnosis->signature &&
         a.error.is_small() == b.error.is_small();
}

bool is_slight(const Finding& finding) { return finding.error.is_small(); }

bool are_of_one_cell(const Finding& a, const Finding& b) {
  return a.op == b.op && a.type == b.type && a.kernel == b.kernel;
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
  return is_firm(a) && is_firm(b) && a.source.empty() && b.source.empty() &&
         are_of_one_cell(a, b) && a.kind == b.kind &&
         a.diagnosis->signature == b.diagnosis->signature;
}

// One stray access crashes in one case and spoils a value in the next. Where the first can happen,
// the second is seen less, so the two need not have the same conditions.
bool is_other_harm_of(const Finding& outer, const Finding& inner) {
  if (outer.op != inner.op || outer.kernel != inner.kernel || outer.kind == inner.kind ||
      is_slight(outer) || is_slight(inner) || !accounts_for(outer, inner))
    return false;
  if (share_a_parameter(outer, inner)) return true;
  const bool has_conditions = !all_conditions(outer).empty();
  const bool shows_stale_memory =
      outer.kind == FailureKind::kMemoryDependent || inner.kind == FailureKind::kMemoryDependent;
  return outer.type == inner.type &&
         (has_conditions || std::ranges::none_of(all_conditions(inner), cases::is_requirement)) &&
         (shows_stale_memory || takes_target_down(outer.kind));
}

// Checking an op's operands is one piece of work, however its absence shows.
bool lack_the_same_checks(const Finding& a, const Finding& b) {
  const auto has_invalid_cases = [](const Finding& one) {
    return one.tier == oracle::Tier::kMalformed || one.diagnosis->samples[0].entries().empty();
  };
  return a.op == b.op && has_invalid_cases(a) && has_invalid_cases(b);
}

// Ops that differ only in what they ask of two values, as comparisons do, share all other code.
bool are_of_one_template(const Finding& a, const Finding& b) {
  const auto is_like_it = [](const Finding& one) {
    return one.kind == FailureKind::kMismatch && holds_codes(one.type) && one.error.is_unbounded &&
           one.diagnosis->conditions->empty();
  };
  return is_like_it(a) && is_like_it(b) && a.kernel == b.kernel &&
         cases::find_op(a.op)->lay_out == cases::find_op(b.op)->lay_out;
}

bool explain_one_fault(const Finding& a, const Finding& b) {
  if (is_other_harm_of(a, b) || is_other_harm_of(b, a)) return true;
  if (a.kind == b.kind && is_rounding_of_a_sum(a) && is_rounding_of_a_sum(b)) return true;
  if (are_of_one_template(a, b)) return true;
  const bool is_shared = share_a_parameter(a, b);
  if ((a.op != b.op || a.kernel != b.kernel) && !(is_shared && have_one_symptom(a, b)))
    return false;
  if (a.op != b.op && a.source.empty() && !(is_firm(a) && is_firm(b))) return false;
  // One layer may hide most of an error that another shows.
  const bool may_differ_in_form =
      is_shared && (!a.source.empty() || a.error.is_small() == b.error.is_small());
  // Conditions from few cases are too tight to hold for those of another finding.
  const bool fits_a = accounts_for(a, b);
  const bool fits_b = accounts_for(b, a);
  return (may_differ_in_form || have_one_symptom(a, b)) &&
         (fits_a || (a.diagnosis->is_thin && fits_b)) &&
         (fits_b || (b.diagnosis->is_thin && fits_a));
}

// Those of the op's cases that nothing explains.
bool are_alike_leftovers(const Finding& a, const Finding& b) {
  const bool are_breakdowns = takes_target_down(a.kind) && takes_target_down(b.kind) &&
                              !names_its_cause(a) && !names_its_cause(b);
  return a.op == b.op && a.kernel == b.kernel && (are_breakdowns || have_one_symptom(a, b));
}

bool takes_in_leftover(const Finding& explained, const Finding& rest) {
  // A stray write shows in some later case, which then does not fail alone.
  if (rest.diagnosis->passes_alone && rest.kind != explained.kind &&
      are_of_one_cell(explained, rest) && !is_slight(explained))
    return true;
  if (explained.op != rest.op || explained.kernel != rest.kernel || !accounts_for(explained, rest))
    return false;
  if (all_conditions(explained).empty())
    return explained.type == rest.type && have_one_symptom(explained, rest);
  return explained.kind == rest.kind || (!is_slight(explained) && !is_slight(rest));
}

// `earlier` is explained if `later` is.
bool share_a_cause(const Finding& earlier, const Finding& later) {
  if (!earlier.diagnosis || !later.diagnosis) return false;
  if (names_its_cause(later) && have_one_symptom(earlier, later)) return true;
  if (lack_the_same_checks(earlier, later)) return true;
  if (is_explained(later) && explain_one_fault(earlier, later)) return true;
  if (is_firm(later)) return false;
  if (!is_explained(earlier)) return are_alike_leftovers(earlier, later);
  return (is_firm(earlier) || !is_explained(later)) && takes_in_leftover(earlier, later);
}

}  // namespace

std::vector<std::vector<size_t>> group_by_cause(std::span<const Finding> findings) {
  std::vector<size_t> order(findings.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::stable_sort(order, {}, [&](size_t i) {
    return std::pair(!is_explained(findings[i]), !is_firm(findings[i]));
  });
  using Group = std::vector<size_t>;
  const auto for_any = [&](const Group& group, size_t next, auto test) {
    return std::ranges::any_of(group, [&](size_t i) { return test(findings[i], findings[next]); });
  };
  std::vector<Group> groups;
  for (const size_t next : order) {
    Group joint{next};
    // A firm finding may join two groups. Any other fits too many to be believed.
    for (auto group = groups.begin();
         group != groups.end() && (joint.size() == 1 || is_firm(findings[next]));) {
      const auto is_kept_apart = [&](size_t i) { return for_any(*group, i, were_told_apart); };
      if (std::ranges::any_of(joint, is_kept_apart) || !for_any(*group, next, share_a_cause)) {
        ++group;
        continue;
      }
      joint.append_range(*group);
      group = groups.erase(group);
    }
    std::ranges::sort(joint);
    groups.insert(std::ranges::lower_bound(groups, joint), std::move(joint));
  }
  return groups;
}

}  // namespace litecheck::harness
