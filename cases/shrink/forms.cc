#include "cases/shrink/forms.h"

namespace litecheck::cases {
namespace {

constexpr size_t kMaxAlternatives = 4;

// Zero points and scales only decide which values occur.
bool is_about_values(const Condition& condition) {
  const Parameter& parameter = *condition.parameter;
  return parameter.use == Use::kData || parameter.kind == Parameter::Kind::kReal ||
         parameter.kind == Parameter::Kind::kZeroPoint || parameter.name == "rescales";
}

// One layout of a tensor can be reached through any of these.
bool is_about_layout(const Condition& condition) {
  constexpr std::array<std::string_view, 5> kFamilies{"rank", "size", "rows", "axes", "broadcast"};
  return std::ranges::contains(kFamilies, condition.parameter->family);
}

Conditions beyond(Conditions own, const Conditions& other) {
  std::erase_if(own, [&](const Condition& one) { return std::ranges::contains(other, one); });
  return own;
}

double drawn_failure_rate(const TestedHypothesis& tested, const FailureSample& sample) {
  return count_meeting(tested.conditions(), tested.drawn_cases(sample)).failure_rate();
}

// Whether it needs no option, but values that the conditions name or that they fail to predict.
bool turns_on_values(const TestedHypothesis& tested, const TestedHypothesis& other,
                     const FailureSample& sample) {
  Conditions needs = tested.conditions();
  // A need that only keeps clear of the other's limits is how it was sought, and not what it is.
  std::erase_if(needs, [&](const Condition& one) {
    return std::ranges::any_of(other.conditions(), [&](const Condition& limit) {
      return limit.parameter == one.parameter && one.parameter->use == Use::kKnob &&
             !is_requirement(limit);
    });
  });
  const bool names_values = std::ranges::contains(
      needs, Use::kData, [](const Condition& one) { return one.parameter->use; });
  std::erase_if(needs,
                [](const Condition& one) { return !is_requirement(one) || is_about_layout(one); });
  return needs.size() <= 1 && std::ranges::all_of(needs, is_about_values) &&
         (names_values || drawn_failure_rate(tested, sample) < 0.5);
}

// Whether they share a need and otherwise differ in one respect.
bool differ_in_one_respect(const Conditions& first, const Conditions& second) {
  Conditions differing = beyond(first, second);
  const Conditions others = beyond(second, first);
  const auto parameter = &Condition::parameter;
  const bool share_a_size = std::ranges::any_of(differing, [&](const Condition& one) {
    return one.parameter->kind == Parameter::Kind::kCount &&
           std::ranges::contains(others, one.parameter, parameter);
  });
  if (differing.size() == first.size() && !share_a_size) return false;
  differing.append_range(others);
  // An upper limit on a size is often only where the other form takes over.
  std::erase_if(differing, [](const Condition& one) {
    return one.parameter->kind == Parameter::Kind::kCount && one.modulus == 0 &&
           !is_requirement(one);
  });
  const auto is_in_both = [&](const Condition& one) {
    return std::ranges::contains(first, one.parameter, parameter) &&
           std::ranges::contains(second, one.parameter, parameter);
  };
  return std::ranges::all_of(differing, is_in_both) ||
         std::ranges::all_of(differing, is_about_values) ||
         std::ranges::all_of(differing, is_about_layout);
}

// An infinity is one more of those.
bool needs_only_large_inputs(const Conditions& conditions) {
  return conditions.size() == 1 && conditions[0].parameter->family == "largest_input" &&
         !conditions[0].holds_for(0);
}

// The same need of the other operand, or on the other axis.
bool mirror_each_other(const Conditions& first, const Conditions& second) {
  const auto without_sides = [](const Conditions& conditions) {
    std::string text = to_text(conditions);
    for (const std::string_view side : {"left_", "right_", "_h ", "_w "}) {
      for (size_t at = text.find(side); at != std::string::npos; at = text.find(side))
        text.erase(at, side.size());
    }
    return text;
  };
  return !first.empty() && without_sides(first) == without_sides(second);
}

bool differ_in_form(const TestedHypothesis& first, const TestedHypothesis& second,
                    const FailureSample& sample) {
  const auto is_subtle = [&](const TestedHypothesis& one) {
    ErrorForms forms;
    for (const size_t member : one.members) forms.add(sample.failures[member]);
    return forms.are_subtle();
  };
  return (is_subtle(first) && second.hypothesis.is_gross) ||
         (is_subtle(second) && first.hypothesis.is_gross);
}

bool covers_most_of(const TestedHypothesis& outer, const TestedHypothesis& inner,
                    const FailureSample& sample) {
  const CampaignCases drawn = inner.drawn_cases(sample);
  return count_meeting(outer.conditions(), drawn).failing >=
         0.75 * static_cast<double>(drawn.failing.size());
}

// What the inner one needs beyond the outer is then only where the search happened to begin.
bool adds_nothing_to(const TestedHypothesis& inner, const TestedHypothesis& outer,
                     const FailureSample& sample) {
  return inner.is_thin ||
         (beyond(outer.conditions(), inner.conditions()).empty() &&
          drawn_failure_rate(outer, sample) >= 0.8 * drawn_failure_rate(inner, sample));
}

// Each fails in most cases that it describes, and asks nothing of what the other does.
bool are_independent(const TestedHypothesis& first, const TestedHypothesis& second,
                     const FailureSample& sample) {
  Conditions own = first.conditions();
  Conditions others = second.conditions();
  // The later of two parts was kept clear of the earlier.
  std::erase_if(others, [&](const Condition& one) {
    return share_a_family({one}, own) && !is_requirement(one);
  });
  const auto are_all = [&](bool (*is_about)(const Condition&)) {
    return std::ranges::all_of(own, is_about) && std::ranges::all_of(others, is_about);
  };
  return !own.empty() && !others.empty() && !share_a_family(own, others) &&
         !are_all(is_about_values) && !are_all(is_about_layout) &&
         std::min(drawn_failure_rate(first, sample), drawn_failure_rate(second, sample)) >= 0.5;
}

// A path that takes this much to reach seldom has two ways to crash alike.
bool share_two_needs(const Conditions& first, const Conditions& second) {
  return std::ranges::count_if(first, [&](const Condition& one) {
           return is_requirement(one) && std::ranges::contains(second, one);
         }) >= 2;
}

}  // namespace

bool are_forms_of_one_fault(const TestedHypothesis& first, const TestedHypothesis& second,
                            const FailureSample& sample) {
  if (sample.symptom_names_a_place || mirror_each_other(first.conditions(), second.conditions()))
    return true;

  if (needs_only_large_inputs(first.conditions()) && needs_only_large_inputs(second.conditions()))
    return true;
  if (sample.is_about_shapes && share_a_family(first.conditions(), second.conditions()))
    return true;
  if (sample.is_about_a_crash && share_two_needs(first.conditions(), second.conditions()))
    return true;
  const bool holds_first = covers_most_of(second, first, sample);
  const bool holds_second = covers_most_of(first, second, sample);
  if (holds_first && holds_second) return true;
  if (first.kin == second.kin &&
      (holds_first || holds_second ||
       (!differ_in_form(first, second, sample) && !are_independent(first, second, sample))))
    return true;
  return !differ_in_form(first, second, sample) &&
         ((holds_first && adds_nothing_to(first, second, sample)) ||
          (holds_second && adds_nothing_to(second, first, sample)) ||
          differ_in_one_respect(first.conditions(), second.conditions()) ||
          (turns_on_values(first, second, sample) && turns_on_values(second, first, sample)));
}

TestedHypothesis joined_forms(const std::vector<const TestedHypothesis*>& forms) {
  const TestedHypothesis* smallest = std::ranges::min(forms, {}, [](const TestedHypothesis* form) {
    return std::pair(input_values(form->hypothesis.smallest.trial.graph), ~form->members.size());
  });
  TestedHypothesis joint = *smallest;
  for (const TestedHypothesis* form : forms) {
    if (form == smallest) continue;
    joint.hypothesis.evidence.add(form->hypothesis.evidence);
    joint.members.append_range(form->members);
    joint.fresh_failing.append_range(form->fresh_failing);
    joint.fresh_passing.append_range(form->fresh_passing);
  }
  std::ranges::sort(joint.members);
  return joint;
}

std::vector<Conditions> alternatives_of(const std::vector<const TestedHypothesis*>& forms,
                                        const TestedHypothesis& joint,
                                        const FailureSample& sample) {
  std::vector<Conditions> alternatives;
  for (const TestedHypothesis* form : forms) {
    Conditions own = beyond(form->conditions(), joint.conditions());
    if (own.empty()) return {};
    if (!std::ranges::contains(alternatives, own)) alternatives.push_back(std::move(own));
  }
  const CampaignCases inside = joint.drawn_cases(sample).meeting(joint.conditions());
  const auto meets_none = [&](const Spec* spec) {
    return std::ranges::none_of(alternatives,
                                [&](const auto& one) { return all_hold(one, *spec); });
  };
  const Counts cut{static_cast<double>(std::ranges::count_if(inside.failing, meets_none)),
                   static_cast<double>(std::ranges::count_if(inside.passing, meets_none))};
  const Counts all = count_meeting({}, inside);
  // A stray fresh failure may lie outside them all. To cover it would hide far more.
  const bool tell_more = 50 * cut.failure_rate() <= (all - cut).failure_rate() &&
                         cut.total() >= 0.1 * all.total() &&
                         support(all - cut, cut) >= kClearSupport;
  if (!tell_more || alternatives.size() > kMaxAlternatives) return {};
  return alternatives;
}

}  // namespace litecheck::cases
