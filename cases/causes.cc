#include "cases/causes.h"

#include <algorithm>
#include <numeric>

namespace litecheck::cases {
namespace {

// Failures that are left after this many are given to the nearest cause.
constexpr int kMaxShrinks = 24;
// Sets of values that must all pass before a knob's variant counts as passing.
constexpr int kDrawsForEachKnob = 12;
constexpr int kDrawsOfValues = 40;
constexpr int kRoamingSteps = 1000;
constexpr size_t kRoamingFailures = 60;

struct Suspect {
  Specimen smallest;
  bool is_gross;
  Evidence evidence{};
  Explanation explanation{};

  [[nodiscard]] bool is_in_rounding() const {
    return !is_gross && evidence.passing_values.size() >= 4;
  }
  [[nodiscard]] bool covers(const Spec& spec) const {
    return all_hold(explanation.conditions, spec);
  }
};

// Simpler values first, as those most often pass, which costs no restart of the target.
std::vector<double> neighbours(const Parameter& knob, double value) {
  std::vector<double> values{knob.simplest};
  switch (knob.kind) {
    case Parameter::Kind::kChoice:
      values.resize(knob.labels.size());
      std::iota(values.begin(), values.end(), 0.0);
      break;
    case Parameter::Kind::kCount:
      values.insert(values.end(), {std::max(value - 1, knob.simplest), value + 1, 2 * value + 2});
      // A fault in a tail passes only on whole vectors, and one in a path for few channels on many.
      if (knob.fills_lanes) values.push_back(64);
      break;
    case Parameter::Kind::kZeroPoint:
      values.insert(values.end(), {value + 1, value - 1, 100.0, -100.0});
      break;
    case Parameter::Kind::kReal:
      values.insert(values.end(), {value / 2, value * 2, value * 0.3});
      break;
  }
  std::vector<double> distinct;
  for (const double other : values) {
    if (other != value && std::ranges::count(distinct, other) == 0) distinct.push_back(other);
  }
  return distinct;
}

// Changes only sizes that `smallest` has turned up, as any other could bring in another fault.
Spec with_other_sizes(Spec spec, const Spec& smallest, Random& random) {
  for (const auto& [knob, value] : smallest.entries()) {
    const bool is_turned_size =
        knob->is_knob() && knob->kind == Parameter::Kind::kCount && value != knob->simplest;
    if (!is_turned_size || random.below(2) == 0) continue;
    const double change = static_cast<double>(random.below(7)) - 2;
    spec.set(*knob, std::max(spec.get(*knob) + change, knob->simplest + 1));
  }
  return spec;
}

bool is_simplest(const Spec& spec) {
  return std::ranges::none_of(spec.entries(), [](const Spec::Entry& entry) {
    return entry.parameter->is_knob() && entry.value != entry.parameter->simplest;
  });
}

class Investigator {
 public:
  explicit Investigator(const Inquiry& inquiry) : inquiry_(inquiry) {}

  std::vector<Cause> run() && {
    // Gross failures first: a subtle one may be a gross fault that happened to land close.
    std::vector<size_t> order(inquiry_.failures.size());
    std::iota(order.begin(), order.end(), size_t{0});
    std::ranges::sort(order, {},
                      [&](size_t i) { return std::pair(!inquiry_.failures[i].is_gross, i); });
    int shrinks = 0;
    for (const size_t failure : order) {
      const Spec& spec = inquiry_.failures[failure].spec;
      // One failure may take several rounds, each of which loosens a suspect's conditions.
      for (int round = 0; round < 3 && !is_covered(spec) && shrinks < kMaxShrinks; ++round) {
        ++shrinks;
        if (!investigate(failure)) break;
      }
    }

    for (int pass = 0; pass < 2; ++pass) {
      merge_suspects(/*all_are_covered=*/true);
      for (const size_t failure : order) adopt_if_uncovered(inquiry_.failures[failure].spec);
      // Latest first: those were shrunk while kept away from the earlier ones.
      for (size_t i = suspects_.size(); i-- > 0;) {
        if (!tighten(suspects_[i])) suspects_.erase(suspects_.begin() + static_cast<ptrdiff_t>(i));
      }
    }
    return conclude();
  }

 private:
  [[nodiscard]] bool is_covered(const Spec& spec) const {
    return std::ranges::any_of(suspects_, [&](const Suspect& one) { return one.covers(spec); });
  }

  // What an earlier suspect explains says nothing about a new one, so it is not run.
  [[nodiscard]] Response probe(const Specimen& variant) const {
    return is_covered(variant.spec) ? Response::kUnknown : inquiry_.run(variant.trial);
  }

  static bool is_failure(Response response, bool must_be_gross) {
    return response == Response::kFailsGrossly ||
           (response == Response::kFailsSubtly && !must_be_gross);
  }

  // Whether a suspect other than those in `own` accounts for the failure.
  [[nodiscard]] bool is_taken(const Failure& failure,
                              std::initializer_list<const Suspect*> own) const {
    const bool is_ours =
        std::ranges::any_of(own, [&](const Suspect* one) { return one->covers(failure.spec); });
    return std::ranges::any_of(suspects_, [&](const Suspect& other) {
      // A subtle suspect does not account for a gross failure that one of ours covers.
      return std::ranges::count(own, &other) == 0 && other.covers(failure.spec) &&
             (other.is_gross || !failure.is_gross || !is_ours);
    });
  }

  [[nodiscard]] Explanation explain_with(const Evidence& evidence, bool is_gross,
                                         std::initializer_list<const Suspect*> own = {}) const {
    Background background{.failing = {}, .passing = inquiry_.passes};
    for (const Failure& failure : inquiry_.failures) {
      if ((failure.is_gross || !is_gross) && !is_taken(failure, own))
        background.failing.push_back(&failure.spec);
    }
    return explain(evidence, background);
  }

  // Binds the evidence to the failures that only these suspects cover. Returns how many they are.
  size_t add_members(Evidence& evidence, std::initializer_list<const Suspect*> own) const {
    const size_t before = evidence.failing.size();
    for (const Failure& failure : inquiry_.failures) {
      const auto covers = [&](const Suspect* one) { return one->covers(failure.spec); };
      if (std::ranges::any_of(own, covers) && !is_taken(failure, own))
        evidence.failing.push_back(failure.spec);
    }
    return evidence.failing.size() - before;
  }

  bool investigate(size_t failure) {
    Specimen seed(inquiry_.recreate(failure));
    const Response response = probe(seed);
    if (!is_failure(response, false)) return false;
    // A gross failure must stay gross, or it could slide into a rounding fault that is everywhere.
    const bool is_gross = response == Response::kFailsGrossly;
    Suspect suspect{
        shrink_knobs(std::move(seed),
                     [&](const Specimen& variant) { return is_failure(probe(variant), is_gross); }),
        is_gross};
    suspect.evidence.failing.push_back(suspect.smallest.spec);
    // A short run of failures can be chance. Then the shrinker has met a variant that passes.
    if (!inquiry_.nothing_passed || !is_simplest(suspect.smallest.spec)) {
      vary_values(suspect);
      vary_knobs(suspect);
    }
    suspect.explanation = explain_with(suspect.evidence, suspect.is_gross);
    roam(suspect);
    suspects_.push_back(std::move(suspect));
    merge_suspects(/*all_are_covered=*/false);
    return true;
  }

  void vary_values(Suspect& suspect) const {
    find_variant(suspect.smallest.spec, suspect.smallest.trial.model, kDrawsOfValues,
                 [&](const Specimen& variant) {
                   const Response response = probe(variant);
                   if (response == Response::kFailsGrossly) suspect.is_gross = true;
                   if (response == Response::kPasses) {
                     suspect.evidence.passing_values.push_back(variant.spec);
                   } else if (is_failure(response, suspect.is_gross)) {
                     suspect.evidence.failing.push_back(variant.spec);
                   }
                   // Where values have not mattered so far, more of them would only cost time.
                   return suspect.evidence.passing_values.empty() &&
                          suspect.evidence.failing.size() > 8;
                 });
  }

  void vary_knobs(Suspect& suspect) const {
    const Spec& spec = suspect.smallest.spec;
    for (const auto& [knob, value] : spec.entries()) {
      if (!knob->is_knob()) continue;
      for (const double other : neighbours(*knob, value)) {
        Spec knobs = spec;
        knobs.set(*knob, other);
        std::optional<Spec> passing;
        const std::optional<Specimen> failing = find_variant(
            knobs, suspect.smallest.trial.model, kDrawsForEachKnob, [&](const Specimen& variant) {
              if (variant.spec.get(*knob) == value) return false;  // The layout undid the change.
              const Response response = probe(variant);
              // A clamp or a scale that is added can mask a gross error without curing it.
              const bool is_addition = value == knob->simplest;
              if (is_failure(response, suspect.is_gross && !is_addition)) return true;
              if (response != Response::kUnknown) passing = variant.spec;
              return false;
            });
        if (failing) {
          suspect.evidence.failing.push_back(failing->spec);
        } else if (passing) {
          suspect.evidence.passing_knobs.push_back(*passing);
        }
      }
    }
  }

  // A fault that needs its sizes just so passes when any one of them changes, and would seem to
  // need exactly these. Changing several at once finds its other forms.
  void roam(Suspect& suspect) const {
    const auto is_size_limit = [](const Condition& one) {
      return one.parameter->kind == Parameter::Kind::kCount &&
             one.relation != Condition::Relation::kGreater;
    };
    if (std::ranges::none_of(suspect.explanation.conditions, is_size_limit)) return;
    Random random(0);
    std::vector<Spec> failing{suspect.smallest.spec};
    for (int step = 0; step < kRoamingSteps && failing.size() < kRoamingFailures; ++step) {
      const Result<Trial> trial = build(
          with_other_sizes(failing[random.below(failing.size())], suspect.smallest.spec, random),
          {.seed = random.next(), .pattern = Pattern::kSmall});
      if (!trial) continue;
      const Specimen variant(*trial);
      if (suspect.covers(variant.spec)) continue;
      if (is_failure(probe(variant), suspect.is_gross)) failing.push_back(variant.spec);
    }
    std::ranges::move(failing, std::back_inserter(suspect.evidence.failing));
    suspect.explanation = explain_with(suspect.evidence, suspect.is_gross);
  }

  // Whether `joint` takes in many passing cases, and few failing ones, that no suspect covers now.
  [[nodiscard]] bool overreaches(const Conditions& joint) const {
    Counts covered;
    Counts gained;
    const auto counts_for = [&](const Spec& spec) -> Counts& {
      return is_covered(spec) ? covered : gained;
    };
    for (const Failure& failure : inquiry_.failures) {
      if (all_hold(joint, failure.spec)) ++counts_for(failure.spec).failing;
    }
    for (const Spec& spec : inquiry_.passes) {
      if (all_hold(joint, spec)) ++counts_for(spec).passing;
    }
    return gained.total() > covered.total() / 6 && gained.total() * covered.failure_rate() >= 5 &&
           gained.failure_rate() < covered.failure_rate() / 3;
  }

  // Turns one knob at a time away from what the two smallest cases share, and looks for a variant
  // that meets `joint` in a third way and never fails.
  [[nodiscard]] bool has_counterexample(const Conditions& joint, const Suspect& first,
                                        const Suspect& second) const {
    Spec shared = first.smallest.spec;
    for (const auto& [knob, value] : second.smallest.spec.entries()) {
      if (shared.get(*knob) != value) shared.set(*knob, knob->simplest);
    }
    for (const auto& [knob, value] : shared.entries()) {
      if (!knob->is_knob()) continue;
      for (const double other : neighbours(*knob, value)) {
        Spec knobs = shared;
        knobs.set(*knob, other);
        bool has_passed = false;
        const auto fails = [&](const Specimen& variant) {
          const Response response =
              all_hold(joint, variant.spec) ? probe(variant) : Response::kUnknown;
          has_passed |= response == Response::kPasses;
          return is_failure(response, false);
        };
        if (!find_variant(knobs, first.smallest.trial.model, kDrawsForEachKnob, fails) &&
            has_passed)
          return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool are_one_cause(const Suspect& first, const Suspect& second,
                                   const Explanation& joint, bool all_are_covered) const {
    const Explanation& a = first.explanation;
    const Explanation& b = second.explanation;
    // Rounding goes wrong wherever the values happen to ask for it.
    if (first.is_in_rounding() && second.is_in_rounding()) return true;
    if (a.needs == b.needs) return !a.needs.empty() || !overreaches(joint.conditions);
    // One needs less than the other, and their failures lie together, which is only clear once all
    // are covered. A subtle fault that needs less than a gross one is no form of it.
    const auto lies_within = [](const Suspect& inner, const Suspect& outer) {
      return std::ranges::includes(inner.explanation.needs, outer.explanation.needs) &&
             (outer.is_gross || !inner.is_gross);
    };
    if (all_are_covered && (lies_within(first, second) || lies_within(second, first)) &&
        !overreaches(joint.conditions)) {
      return true;
    }
    // One set of conditions tells their failing variants from their passing ones as well as two
    // did.
    return first.is_gross == second.is_gross && !joint.needs.empty() &&
           joint.unexplained <= a.unexplained + b.unexplained &&
           !has_counterexample(joint.conditions, first, second);
  }

  bool try_merge(Suspect& first, Suspect& second, bool all_are_covered) const {
    Evidence evidence = first.evidence;
    evidence.add(second.evidence);
    const size_t variants = evidence.failing.size();
    add_members(evidence, {&first, &second});
    const bool is_gross = first.is_gross || second.is_gross;
    Explanation joint = explain_with(evidence, is_gross, {&first, &second});
    if (!are_one_cause(first, second, joint, all_are_covered)) return false;

    evidence.failing.erase(evidence.failing.begin() + static_cast<ptrdiff_t>(variants),
                           evidence.failing.end());
    if (input_values(second.smallest.trial.model) < input_values(first.smallest.trial.model)) {
      first.smallest = std::move(second.smallest);
    }
    first.is_gross = is_gross;
    first.evidence = std::move(evidence);
    first.explanation = std::move(joint);
    return true;
  }

  void merge_suspects(bool all_are_covered) {
    for (size_t later = 1; later < suspects_.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        if (!try_merge(suspects_[earlier], suspects_[later], all_are_covered)) continue;
        suspects_.erase(suspects_.begin() + static_cast<ptrdiff_t>(later));
        return merge_suspects(all_are_covered);
      }
    }
  }

  // Loosens the suspect that comes nearest, unless the failure lacks something that each one needs.
  void adopt_if_uncovered(const Spec& spec) {
    if (suspects_.empty() || is_covered(spec)) return;
    const auto distance = [&](const Suspect& suspect) {
      const Conditions& conditions = suspect.explanation.conditions;
      const auto is_lacking = [&](const Condition& one) {
        return is_need(one) && spec.get(*one.parameter) == one.parameter->simplest;
      };
      return std::pair(std::ranges::any_of(conditions, is_lacking),
                       std::ranges::count_if(
                           conditions, [&](const Condition& one) { return !one.holds(spec); }));
    };
    Suspect& nearest = *std::ranges::min_element(suspects_, {}, distance);
    if (distance(nearest).first) return;
    nearest.evidence.failing.push_back(spec);
    tighten(nearest);
  }

  // Explains the suspect again, now bound by its members. Returns whether it has any.
  bool tighten(Suspect& suspect) const {
    Evidence evidence = suspect.evidence;
    const size_t members = add_members(evidence, {&suspect});
    suspect.explanation = explain_with(evidence, suspect.is_gross, {&suspect});
    return members > 0;
  }

  std::vector<Cause> conclude() {
    // The last is for failures that no suspect covers.
    std::vector<Cause> causes(suspects_.size() + 1);
    for (size_t i = 0; i < inquiry_.failures.size(); ++i) {
      const Failure& failure = inquiry_.failures[i];
      const auto best = std::ranges::max_element(suspects_, {}, [&](const Suspect& suspect) {
        return std::tuple(suspect.covers(failure.spec), suspect.is_gross == failure.is_gross,
                          suspect.explanation.conditions.size());
      });
      const bool is_covered = best != suspects_.end() && best->covers(failure.spec);
      causes[is_covered ? static_cast<size_t>(best - suspects_.begin()) : suspects_.size()]
          .members.push_back(i);
    }
    for (size_t i = 0; i < suspects_.size(); ++i) {
      if (causes[i].members.empty()) continue;
      Suspect& suspect = suspects_[i];
      const auto still_fails = [&](const Specimen& variant) {
        return suspect.covers(variant.spec) &&
               is_failure(inquiry_.run(variant.trial), suspect.is_gross);
      };
      causes[i].smallest = shrink_values(std::move(suspect.smallest), still_fails).trial;
      causes[i].conditions = suspect.explanation.conditions;
    }
    std::erase_if(causes, [](const Cause& cause) { return cause.members.empty(); });
    return causes;
  }

  const Inquiry& inquiry_;
  std::vector<Suspect> suspects_;
};

}  // namespace

std::vector<Cause> find_causes(const Inquiry& inquiry) { return Investigator(inquiry).run(); }

}  // namespace litecheck::cases
