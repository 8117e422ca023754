#include "cases/shrink/splitting.h"

#include <bit>
#include <set>

#include "cases/shrink/candidate_conditions.h"
#include "cases/shrink/shrink.h"

namespace litecheck::cases {
namespace {

// Each side must stand out from what both leave out. Far more pairs are tried than single ones.
constexpr double kSupportOfASide = 2 * kClearSupport;
constexpr double kLeastFailuresOfASide = 3;
constexpr size_t kSampledFailures = 48;

// A bit for each case.
using CaseSet = std::vector<uint64_t>;

CaseSet set_meeting(const Condition& condition, const std::vector<double>& values) {
  CaseSet set((values.size() + 63) / 64);
  for (size_t i = 0; i < values.size(); ++i)
    set[i / 64] |= uint64_t{condition.holds_for(values[i])} << (i % 64);
  return set;
}

double size_of_both(const CaseSet& a, const CaseSet& b) {
  int size = 0;
  for (size_t i = 0; i < a.size(); ++i) size += std::popcount(a[i] & b[i]);
  return size;
}

struct Candidate {
  Condition condition;
  CaseSet failing;
  CaseSet passing;
  Counts counts{size_of_both(failing, failing), size_of_both(passing, passing)};
};

std::vector<double> values_in(const std::vector<const Spec*>& specs, const Parameter& parameter) {
  return {std::from_range,
          specs | std::views::transform([&](const Spec* spec) { return spec->get(parameter); })};
}

// Whether it says no more than that a case is like one particular other.
bool is_arbitrary(const Condition& condition) {
  const Parameter& parameter = *condition.parameter;
  if (parameter.kind == Parameter::Kind::kZeroPoint) return condition.value != 0;
  return parameter.kind == Parameter::Kind::kCount && condition.modulus == 0 &&
         condition.relation == Condition::Relation::kEqual && condition.value > 1;
}

// What some failure meets, and not nearly all passes.
std::vector<Candidate> candidates_for(const CampaignCases& inside) {
  Conditions conditions;
  std::set<std::tuple<const Parameter*, Condition::Relation, double, int32_t>> seen;
  for (size_t i = 0; i < inside.failing.size(); i += 1 + inside.failing.size() / kSampledFailures) {
    for (const Condition& one : conditions_true_of_all({*inside.failing[i]})) {
      if (!is_arbitrary(one) &&
          seen.emplace(one.parameter, one.relation, one.value, one.modulus).second)
        conditions.push_back(one);
    }
  }
  std::vector<Candidate> candidates;
  for (const auto& [parameter, ignored] : inside.failing.front()->entries()) {
    const std::vector<double> failing = values_in(inside.failing, *parameter);
    const std::vector<double> passing = values_in(inside.passing, *parameter);
    for (const Condition& one : conditions) {
      if (one.parameter != parameter) continue;
      Candidate candidate{one, set_meeting(one, failing), set_meeting(one, passing)};
      if (candidate.counts.failing >= kLeastFailuresOfASide &&
          candidate.counts.passing <= 0.75 * static_cast<double>(passing.size()))
        candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

// One fault is often met at both ends of a size, or where one of two limits is kept.
bool are_two_needs(const Condition& a, const Condition& b) {
  const auto is_need = [](const Condition& one) {
    return is_requirement(one) || (one.parameter->kind == Parameter::Kind::kReal &&
                                   one.parameter->use == Use::kData && !one.holds_for(1));
  };
  return a.parameter->family != b.parameter->family && is_need(a) && is_need(b);
}

// The part of `whole` that meets `own`. With `yields` it leaves out what meets `other` too.
std::optional<TestedHypothesis> part_of(const TestedHypothesis& whole, const Condition& own,
                                        const Condition& other, bool yields,
                                        const FailureSample& sample) {
  const auto is_foreign = [&](const Spec& spec) {
    return !own.holds(spec) || (yields && other.holds(spec));
  };
  TestedHypothesis part = whole;
  Hypothesis& hypothesis = part.hypothesis;
  hypothesis.explanation.conditions.push_back(own);
  std::erase_if(part.members, [&](size_t i) { return is_foreign(sample.failures[i].spec); });
  std::erase_if(part.fresh_failing, is_foreign);
  std::erase_if(hypothesis.evidence.failing, is_foreign);
  const auto is_ours_alone = [&](const Spec& spec) {
    return hypothesis.covers(spec) && !other.holds(spec);
  };
  const auto member = std::ranges::find_if(
      part.members, [&](size_t i) { return is_ours_alone(sample.failures[i].spec); });
  if (member == part.members.end()) return std::nullopt;
  if (is_ours_alone(hypothesis.smallest.spec)) return part;

  hypothesis.is_gross = sample.failures[*member].is_gross;
  const auto still_fails = [&](const DescribedTrial& variant) {
    return is_ours_alone(variant.spec) &&
           is_failure(sample.run(variant.trial), hypothesis.is_gross);
  };
  DescribedTrial start(sample.recreate(*member));
  if (!still_fails(start)) return std::nullopt;
  hypothesis.smallest = shrink_knobs(std::move(start), still_fails);
  hypothesis.evidence = {
      .failing = {hypothesis.smallest.spec}, .passing_knobs = {}, .passing_values = {}};
  return part;
}

// A need under which most cases fail, where few others do.
std::optional<Condition> find_hot_spot(const CampaignCases& inside) {
  const Counts all = count_meeting({}, inside);
  std::optional<Condition> best;
  double best_score = kSupportOfASide;
  for (const Candidate& candidate : candidates_for(inside)) {
    const Counts hot = candidate.counts;
    const Counts rest = all - hot;
    const double score = support(hot, rest);
    if (score <= best_score || !is_requirement(candidate.condition) ||
        candidate.condition.parameter->use == Use::kData || hot.failure_rate() < 0.4 ||
        rest.failing < kLeastFailuresOfASide || 6 * rest.failure_rate() > hot.failure_rate())
      continue;
    best = candidate.condition;
    best_score = score;
  }
  return best;
}

// A fault that the need only brings out more often is shrunk out of it.
bool is_needed(const Condition& need, const TestedHypothesis& whole, const FailureSample& sample) {
  constexpr int kTries = 3;
  const auto meets_it = [&](size_t i) { return need.holds(sample.failures[i].spec); };
  int kept = 0;
  for (const size_t member :
       whole.members | std::views::filter(meets_it) | std::views::take(kTries)) {
    const auto still_fails = [&](const DescribedTrial& variant) {
      return is_failure(sample.run(variant.trial), sample.failures[member].is_gross);
    };
    kept += need.holds(shrink_knobs(DescribedTrial(sample.recreate(member)), still_fails).spec);
  }
  return 2 * kept > kTries && sample.can_run();
}

// A fault that no condition pins down covers every case, and so those of any other.
std::optional<std::array<TestedHypothesis, 2>> carve_out_hot_spot(const TestedHypothesis& whole,
                                                                  const FailureSample& sample) {
  if (std::ranges::any_of(whole.conditions(), is_requirement)) return std::nullopt;
  const std::optional<Condition> need =
      find_hot_spot(whole.campaign_cases(sample).meeting(whole.conditions()));
  if (!need || !is_needed(*need, whole, sample)) return std::nullopt;
  std::optional hot = part_of(whole, *need, need->negated(), /*yields=*/false, sample);
  std::optional rest =
      hot ? part_of(whole, need->negated(), *need, /*yields=*/true, sample) : std::nullopt;
  if (!hot || !rest) return std::nullopt;
  // It fails in the hot spot too, unseen.
  rest->hypothesis.explanation = whole.hypothesis.explanation;
  hot->kin = hot->members.front();
  rest->kin = rest->members.front();
  return std::array{std::move(*hot), std::move(*rest)};
}

}  // namespace

std::optional<std::array<Condition, 2>> find_split(const CampaignCases& inside) {
  const Counts all = count_meeting({}, inside);
  if (all.failing < 2 * kLeastFailuresOfASide || all.passing < 0.15 * all.total())
    return std::nullopt;
  const std::vector<Candidate> candidates = candidates_for(inside);
  std::optional<std::array<Condition, 2>> best;
  double best_score = 0;
  for (size_t i = 0; i < candidates.size(); ++i) {
    for (const Candidate& first : std::span(candidates).first(i)) {
      const Candidate& second = candidates[i];
      const Counts sum = first.counts + second.counts;
      if (sum.failing < all.failing) continue;
      Counts both{size_of_both(first.failing, second.failing)};
      if (sum.failing - both.failing < all.failing) continue;
      both.passing = size_of_both(first.passing, second.passing);
      const Counts cut = all - (sum - both);
      const auto stands_out = [&](const Candidate& side) {
        const Counts alone = side.counts - both;
        return alone.failing >= kLeastFailuresOfASide && support(alone, cut) >= kSupportOfASide;
      };
      if (cut.passing < 0.5 * all.passing || !stands_out(first) || !stands_out(second)) continue;
      const double score = support(all - cut, cut);
      if (score <= best_score) continue;
      best_score = score;
      const bool is_surer = first.counts.failure_rate() >= second.counts.failure_rate();
      best = {(is_surer ? first : second).condition, (is_surer ? second : first).condition};
    }
  }
  return best;
}

std::optional<std::array<TestedHypothesis, 2>> split(const TestedHypothesis& whole,
                                                     const FailureSample& sample) {
  if (!sample.can_run()) return std::nullopt;
  const std::optional sides = find_split(whole.drawn_cases(sample).meeting(whole.conditions()));
  if (!sides) return carve_out_hot_spot(whole, sample);
  const auto& [surer, other] = *sides;
  std::optional first = part_of(whole, surer, other, /*yields=*/false, sample);
  std::optional second =
      first ? part_of(whole, other, surer, /*yields=*/true, sample) : std::nullopt;
  if (!first || !second) return std::nullopt;
  if (are_two_needs(surer, other)) {
    first->kin = first->members.front();
    second->kin = second->members.front();
  }
  return std::array{std::move(*first), std::move(*second)};
}

}  // namespace litecheck::cases
