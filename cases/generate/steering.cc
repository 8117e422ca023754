#include "cases/generate/steering.h"

#include <algorithm>
#include <cmath>

namespace litecheck::cases {
namespace {

// These are taken as they come, so that a common condition leaves the mix of cases as it is.
constexpr uint64_t kUnsteeredDraws = 3;
// Turns in a row that may come no nearer, before the next draw.
constexpr int kMaxStalls = 24;
constexpr double kWorkOfAnyBuild = 2000;
// A turn can multiply two long axes. Such a giant ends the steering of its draw, and is charged no
// more than a part of the budget, so that a search survives a few.
constexpr double kWorkOfAGiant = 5e5;
constexpr double kLargestCharge = 5e6;
// Layouts allocate and multiply by their counts before anything checks a size.
constexpr double kLargestKnobCount = 1 << 17;

double fraction(Random& random) { return static_cast<double>(random.below(1 << 20)) * 0x1p-20; }

// From -reach to reach.
double offset_within(double reach, Random& random) {
  return std::floor(fraction(random) * (2 * reach + 1)) - reach;
}

double rescaled(double value, Random& random) {
  const double mantissa = 1 + fraction(random);
  return std::ldexp((value > 0 ? value : 1) * mantissa, static_cast<int>(random.below(8)) - 4);
}

// A value that may well meet `one`.
double guess_for(const Condition& one, const Condition& other, double current, Random& random) {
  const Parameter& parameter = *one.parameter;
  if (parameter.kind == Parameter::Kind::kChoice)
    return static_cast<double>(random.below(parameter.labels.size()));
  if (one.modulus != 0) {
    const double near = std::floor(current) + offset_within(one.modulus, random);
    return one.relation == Condition::Relation::kEqual
               ? near - std::fmod(near, one.modulus) + one.value
               : near;
  }
  const uint64_t way = random.below(4);
  const double between = one.value + (other.value - one.value) * fraction(random);
  if (parameter.kind == Parameter::Kind::kReal)
    return way == 0 ? one.value : way == 1 ? between : rescaled(one.value, random);
  if (way <= 1) return std::round(way == 0 ? one.value : between);
  const double reach = way == 2 ? 3 : std::max(std::floor(std::abs(one.value)), 8.0);
  return std::round(one.value) + offset_within(reach, random);
}

// One that meets all conditions on the parameter, of which there must be some.
std::optional<double> value_meeting(const Conditions& conditions, const Parameter& parameter,
                                    DataType type, double current, Random& random) {
  Conditions own = conditions;
  std::erase_if(own, [&](const Condition& one) { return one.parameter != &parameter; });
  const auto [least, most] = domain_of(parameter, type);
  for (int attempt = 0; attempt < 2000; ++attempt) {
    const Condition& one = own[random.below(own.size())];
    const Condition& other = own[random.below(own.size())];
    const double value = guess_for(one, other, current, random);
    if (value >= least && value <= most &&
        std::ranges::all_of(own, [&](const Condition& each) { return each.holds_for(value); }))
      return value;
    // Remainders are sought near this, and other conditions may lie far from where it began.
    if (value >= least && value <= most) current = value;
  }
  return std::nullopt;
}

double turned_at_random(const Parameter& knob, double value, Random& random) {
  if (random.below(4) == 0) return knob.simplest;
  switch (knob.kind) {
    case Parameter::Kind::kChoice:
      return static_cast<double>(random.below(knob.labels.size()));
    case Parameter::Kind::kCount:
      if (random.below(2) == 0) return knob.simplest + static_cast<double>(random.below(8));
      return std::max(value + offset_within(random.below(2) == 0 ? 2 : value + 2, random),
                      knob.simplest);
    case Parameter::Kind::kZeroPoint:
      return value + offset_within(16, random);
    case Parameter::Kind::kReal:
      break;
  }
  return rescaled(value, random);
}

// 0 where it holds; else from 1 to 2, and less as a bound comes nearer.
double distance_from(const Condition& condition, const Spec& spec) {
  if (condition.holds(spec)) return 0;
  const double value = spec.get(*condition.parameter);
  if (condition.modulus != 0 || condition.parameter->kind == Parameter::Kind::kChoice ||
      value == condition.value)
    return 1;
  return 1 + std::abs(value - condition.value) / (std::abs(value) + std::abs(condition.value));
}

// Builds what was drawn, and then variants of it for as long as they come nearer to the conditions.
class Steering {
 public:
  Steering(const Series& series, uint64_t index, const Conditions& conditions, SearchBudget& budget)
      : series_(series),
        budget_(budget),
        conditions_(conditions),
        random_(combine_seeds({~series.seed, index})) {}

  Result<Trial> operator()(const Spec& drawn, const DataPlan& plan) {
    // A search that has gone on for a while is cheaper from a small case, and tries other ways.
    const bool starts_small = draws_ > kUnsteeredDraws && draws_ % 2 == 0;
    Result<Attempt> best = attempt(starts_small ? with_small_counts(drawn) : drawn, plan);
    LITECHECK_TRY(best);
    const bool steers = ++draws_ > kUnsteeredDraws;
    for (int stalls = 0; steers && stalls < kMaxStalls && !is_spent() && can_gain(*best);) {
      Spec knobs = best->knobs;
      if (stalls > 0) {
        const std::string_view family = turn_any_knob(best->described, {}, knobs);
        // Some only come right together, as the two sides of a filter with so many taps.
        if (stalls % 3 != 1)
          turn_any_knob(best->described, stalls % 3 == 0 ? family : std::string_view(), knobs);
      }
      if (stalls % 2 == 0) set_named_knobs(best->described, knobs);
      Result<Attempt> next = attempt(knobs, plan);
      if (next && next->is_giant && next->distance > 0) break;
      const bool is_nearer = next && next->distance < best->distance;
      stalls = is_nearer ? 0 : stalls + 1;
      if (is_nearer) best = std::move(next);
    }
    has_just_met_ = best->distance == 0;
    return std::move(best->trial);
  }

  [[nodiscard]] bool is_spent() const { return budget_.work <= 0; }
  [[nodiscard]] bool has_just_met() const { return has_just_met_; }

 private:
  struct Attempt {
    Spec knobs;
    Trial trial;
    Spec described;
    double distance;
    bool is_giant;
  };

  Result<Attempt> attempt(const Spec& knobs, const DataPlan& plan) {
    budget_.work -= kWorkOfAnyBuild;
    Result<Trial> trial = build(knobs, plan);
    LITECHECK_TRY(trial);
    const Node node = trial->node();
    const Result<oracle::Inferred> inferred = oracle::check(node);
    const double work =
        static_cast<double>(input_values(trial->graph)) +
        static_cast<double>(node.output().count()) * (inferred ? 1 + inferred->terms / 8 : 1);
    // A large case that was drawn so is no part of the search.
    if (draws_ >= kUnsteeredDraws) budget_.work -= std::min(work, kLargestCharge);
    Spec described = describe(*trial);
    const bool is_unwanted = !fits(trial->graph, series_.max_bytes) ||
                             (!oracle::has_one_answer(trial->expectation.tier) &&
                              !series_.tiers.contains(trial->expectation.tier));
    double distance = is_unwanted ? 2.0 * static_cast<double>(conditions_.size()) : 0;
    for (const Condition& condition : conditions_) distance += distance_from(condition, described);
    return Attempt{knobs, std::move(*trial), std::move(described), distance, work > kWorkOfAGiant};
  }

  Spec with_small_counts(const Spec& drawn) {
    Spec small = drawn;
    for (const auto& [knob, value] : drawn.entries()) {
      if (knob->kind == Parameter::Kind::kCount)
        small.set(*knob, std::min(value, knob->simplest + static_cast<double>(random_.below(4))));
    }
    return small;
  }

  // A flag of the data is sooner met by a new draw.
  [[nodiscard]] bool can_gain(const Attempt& best) const {
    return best.distance > 0 && std::ranges::none_of(conditions_, [&](const Condition& one) {
             return one.parameter->use == Use::kData &&
                    one.parameter->kind == Parameter::Kind::kChoice && !one.holds(best.described);
           });
  }

  void set_knob(const Parameter& knob, double value, Spec& knobs) const {
    const auto [least, most] = domain_of(knob, series_.type);
    const bool is_count = knob.kind == Parameter::Kind::kCount;
    knobs.set(knob, std::min({std::max(value, least), most, is_count ? kLargestKnobCount : most}));
  }

  static std::vector<const Parameter*> knobs_of(const Spec& spec, std::string_view family = {}) {
    std::vector<const Parameter*> knobs;
    for (const auto& [parameter, value] : spec.entries()) {
      if (parameter->is_knob() && (family.empty() || parameter->family == family))
        knobs.push_back(parameter);
    }
    return knobs;
  }

  // Within the family, if one is given. Returns that of the knob.
  std::string_view turn_any_knob(const Spec& described, std::string_view family, Spec& knobs) {
    const std::vector<const Parameter*> all = knobs_of(described, family);
    if (all.empty()) return {};
    const Parameter& knob = *all[random_.below(all.size())];
    set_knob(knob, turned_at_random(knob, described.get(knob), random_), knobs);
    return knob.family;
  }

  void set_named_knobs(const Spec& described, Spec& knobs) {
    for (const Condition& condition : conditions_) {
      const Parameter& parameter = *condition.parameter;
      if (condition.holds(described) || (!parameter.is_knob() && parameter.use != Use::kSummary))
        continue;
      const std::optional<double> value =
          value_meeting(conditions_, parameter, series_.type, described.get(parameter), random_);
      if (!value) continue;
      const std::vector<const Parameter*> family =
          parameter.is_knob() ? std::vector{&parameter} : knobs_of(described, parameter.family);
      // A summary is the largest of its family.
      for (const Parameter* knob : family) {
        if (described.get(*knob) > *value) set_knob(*knob, *value, knobs);
      }
      if (!family.empty()) set_knob(*family[random_.below(family.size())], *value, knobs);
    }
  }

  const Series& series_;
  SearchBudget& budget_;
  const Conditions& conditions_;
  Random random_;
  uint64_t draws_ = 0;
  bool has_just_met_ = false;
};

}  // namespace

Status check_attainable(const Conditions& conditions, DataType type) {
  Random random(0);
  for (const Condition& condition : conditions) {
    const Parameter& parameter = *condition.parameter;
    LITECHECK_REQUIRE(value_meeting(conditions, parameter, type, parameter.simplest, random),
                      "no value of {} meets '{}'", parameter.name, to_text(conditions));
  }
  return {};
}

Result<Trial> generate_meeting(const Series& series, uint64_t index, const Conditions& conditions) {
  SearchBudget budget;
  return generate_meeting(series, index, conditions, budget);
}

Result<Trial> generate_meeting(const Series& series, uint64_t index, const Conditions& conditions,
                               SearchBudget& budget) {
  if (conditions.empty()) return generate(series, index);
  Steering steering(series, index, conditions, budget);
  Series draws = series;
  for (uint64_t draw = 0; !steering.is_spent(); ++draw) {
    // An even index is never that of a huge case, which would be slow to steer.
    Result<Trial> trial =
        generate(draws, draw < kUnsteeredDraws ? index : 2 * (index + draw), std::ref(steering));
    LITECHECK_TRY(trial);
    if (trial->expectation.is_valid() ? all_hold(conditions, describe(*trial))
                                      : steering.has_just_met())
      return trial;
    draws.seed = combine_seeds({series.seed, index, draw});
  }
  return fail("no {} {} case was found that meets '{}'", op_name(series.op), type_name(series.type),
              to_text(conditions));
}

}  // namespace litecheck::cases
