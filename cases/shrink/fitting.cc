#include "cases/shrink/fitting.h"

#include "cases/shrink/candidate_conditions.h"
#include "cases/shrink/explanation.h"
#include "cases/shrink/firm_bounds.h"

namespace litecheck::cases {
namespace {

constexpr double kSomeSupport = 3;

double log_likelihood(Counts counts) {
  const auto term = [&](double part) {
    return part > 0 ? part * std::log(part / counts.total()) : 0;
  };
  return term(counts.failing) + term(counts.passing);
}

Conditions without(Conditions conditions, size_t index) {
  conditions.erase(conditions.begin() + static_cast<ptrdiff_t>(index));
  return conditions;
}

// What users can set reads best, and is least likely to be a mere companion of the real need.
bool is_indirect(const Condition& condition) {
  return condition.parameter->use == Use::kDerived || condition.parameter->use == Use::kData;
}

// How many of the cases a condition must shut out to be worth stating.
double least_share(const Condition& condition) {
  const bool is_secondary =
      is_indirect(condition) || condition.parameter->kind == Parameter::Kind::kReal;
  return is_secondary && !is_requirement(condition) ? 0.1 : 0.04;
}

class ConditionFitter {
 public:
  ConditionFitter(Conditions conditions, const Evidence& evidence, const CampaignCases& drawn,
                  const CampaignCases& campaign)
      : conditions_(std::move(conditions)),
        evidence_(evidence),
        drawn_(drawn),
        campaign_(campaign) {}

  FittedConditions run() && {
    set_bounds();
    drop_useless();
    while (const std::optional<Condition> extra = best_extra()) conditions_.push_back(*extra);
    drop_useless();
    const std::span<const Spec::Entry> order = evidence_.failing.front().entries();
    std::ranges::stable_sort(conditions_, {}, [&](const Condition& one) {
      return std::pair(std::ranges::find(order, one.parameter, &Spec::Entry::parameter),
                       one.modulus);
    });
    bool is_thin = count_meeting(conditions_, drawn_).failing < kFewFailures;
    for (size_t i = 0; i < conditions_.size(); ++i) {
      const auto [kept, cut] = effect_of(i);
      is_thin |=
          cut.total() > 0 && support(kept, cut) < kSomeSupport && !is_requirement(conditions_[i]);
    }
    return {std::move(conditions_), is_thin};
  }

 private:
  [[nodiscard]] std::pair<Counts, Counts> effect_of(size_t index) const {
    const Counts kept = count_meeting(conditions_, drawn_);
    return {kept, count_meeting(without(conditions_, index), drawn_) - kept};
  }

  void set_bounds() {
    for (size_t i = conditions_.size(); i-- > 0;) {
      const std::optional<End> end = end_of(conditions_[i]);
      if (!end) continue;
      const std::optional<Condition> bound =
          firm_bound(*conditions_[i].parameter, *end, evidence_.failing,
                     drawn_.meeting(without(conditions_, i)));
      if (bound) {
        conditions_[i] = *bound;
      } else {
        conditions_ = without(conditions_, i);
      }
    }
  }

  // Whether a variant that meets all others has passed without it.
  [[nodiscard]] bool is_shown_by_a_variant(size_t index) const {
    const Conditions others = without(conditions_, index);
    return std::ranges::any_of(evidence_.passing_knobs, [&](const Spec& spec) {
      return all_hold(others, spec) && !conditions_[index].holds(spec);
    });
  }

  // Such a condition would only make the list longer, and brittle. Aimed cases cannot tell.
  [[nodiscard]] bool is_seldom_broken(const Condition& condition, Conditions others) const {
    const CampaignCases& cases =
        count_meeting(others, campaign_).total() >= 30 ? campaign_ : drawn_;
    const double all = count_meeting(others, cases).total();
    others.push_back(condition.negated());
    return all >= 30 && count_meeting(others, cases).total() < least_share(condition) * all;
  }

  [[nodiscard]] bool is_useful(size_t index) const {
    const Condition& condition = conditions_[index];
    const Parameter& parameter = *condition.parameter;
    // An option stays even where another condition implies it: it is what users look for.
    if (is_requirement(condition) && parameter.kind == Parameter::Kind::kChoice &&
        parameter.use == Use::kKnob)
      return true;
    if (!is_requirement(condition) && is_seldom_broken(condition, without(conditions_, index)))
      return false;
    const auto [kept, cut] = effect_of(index);
    if (support(kept, cut) >= kClearSupport - 2 && cut.total() > 0.01 * kept.total()) return true;
    // Where values matter little, one variant tells as much as many cases.
    const bool is_untested = cut.total() < 4 && kept.failure_rate() >= 0.5 && kept.total() < 50;
    return (is_requirement(condition) || is_untested) && is_shown_by_a_variant(index);
  }

  void drop_useless() {
    for (const bool only_indirect : {true, false}) {
      for (size_t i = conditions_.size(); i-- > 0;) {
        if ((is_indirect(conditions_[i]) || !only_indirect) && !is_useful(i))
          conditions_ = without(conditions_, i);
      }
    }
  }

  [[nodiscard]] std::optional<Condition> best_extra() const {
    const CampaignCases inside = drawn_.meeting(conditions_);
    const Counts before = count_meeting({}, inside);
    Conditions candidates;
    for (const Condition& candidate : conditions_true_of_all(evidence_.failing)) {
      const std::optional<End> end = end_of(candidate);
      if (const std::optional<Condition> one =
              end ? firm_bound(*candidate.parameter, *end, evidence_.failing, inside) : candidate;
          one && !std::ranges::contains(candidates, *one))
        candidates.push_back(*one);
    }
    std::optional<Condition> best;
    double best_score = kClearSupport;
    for (const Condition& candidate : candidates) {
      const Counts kept = count_meeting({candidate}, inside);
      const Counts cut = before - kept;
      if (cut.total() < least_share(candidate) * before.total()) continue;
      const double score = support(kept, cut) * (is_indirect(candidate) ? 0.8 : 1) *
                           (candidate.modulus != 0 ? 0.9 : 1);
      if (score <= best_score || is_seldom_broken(candidate, conditions_)) continue;
      best = candidate;
      best_score = score;
    }
    return best;
  }

  Conditions conditions_;
  const Evidence& evidence_;
  const CampaignCases& drawn_;
  const CampaignCases& campaign_;
};

}  // namespace

double support(Counts kept, Counts cut) {
  if (cut.failure_rate() >= kept.failure_rate()) return 0;
  return log_likelihood(kept) + log_likelihood(cut) - log_likelihood(kept + cut);
}

FittedConditions fit_conditions(Conditions conditions, const Evidence& evidence,
                                const CampaignCases& drawn, const CampaignCases& campaign) {
  return ConditionFitter(std::move(conditions), evidence, drawn, campaign).run();
}

}  // namespace litecheck::cases
