#include <algorithm>
#include <cmath>
#include <ranges>

#include "cases/shrink/digits.h"
#include "cases/shrink/shrink.h"

namespace litecheck::cases {
namespace {

// A failure may need values that do not survive a change of knobs, so those are drawn again.
constexpr int kFreshDraws = 8;

double power_of_two_below(double value) { return std::ldexp(1, std::ilogb(value)); }

bool is_positive_and_finite(double value) { return value > 0 && std::isfinite(value); }

// 0 at the simplest value. Of reals, powers of two are plainest, then those with few digits.
double cost(const Parameter& knob, double value) {
  if (knob.kind != Parameter::Kind::kReal) return std::abs(value - knob.simplest);
  if (!is_positive_and_finite(value)) return 2;  // More than any other real.
  int digits = value == power_of_two_below(value) ? 0 : 1;
  while (digits > 0 && digits < 7 && std::abs(to_digits(value, digits) - value) > 2e-7 * value) {
    ++digits;
  }
  return (digits + std::abs(std::log2(value)) / 256) / 8;
}

double cost(const Spec& spec) {
  double total = 0;
  for (const auto& [parameter, value] : spec.entries()) {
    if (parameter->is_knob()) total += cost(*parameter, value);
  }
  return total;
}

// Distances from the simplest value, below `distance`: small ones, vector widths, then bisection.
std::vector<double> shorter_distances(double distance) {
  std::vector<double> distances{0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32};
  for (int halvings = 1; std::ldexp(distance, -halvings) >= 0.5; ++halvings) {
    distances.push_back(distance - std::ceil(std::ldexp(distance, -halvings)));
  }
  distances.push_back(std::floor((distance - 1) / 2));
  std::erase_if(distances, [&](double other) { return other < 0 || other >= distance; });
  std::ranges::sort(distances);
  distances.erase(std::ranges::unique(distances).begin(), distances.end());
  return distances;
}

// Simplest first.
std::vector<double> simpler_values(const Parameter& knob, double value) {
  std::vector<double> values;
  if (knob.kind == Parameter::Kind::kReal) {
    if (!is_positive_and_finite(value)) return {1};
    const double power = power_of_two_below(value);
    values = {1,
              0.5,
              2,
              std::ldexp(1, std::ilogb(value) / 2),
              power / 2,
              power,
              power * 2,
              to_digits(value, 1),
              to_digits(value, 2),
              to_digits(value, 4)};
    std::erase_if(values, [&](double other) { return cost(knob, other) >= cost(knob, value); });
    return values;
  }
  for (const double distance : shorter_distances(std::abs(value - knob.simplest))) {
    values.push_back(knob.simplest + std::copysign(distance, value - knob.simplest));
  }
  return values;
}

class KnobShrinker {
 public:
  KnobShrinker(DescribedTrial failing, const StillFails& still_fails)
      : best_(std::move(failing)), still_fails_(still_fails) {}

  DescribedTrial run() && {
    attempt(Spec(best_.spec.op(), best_.spec.type(), best_.spec.criteria()));
    leap();
    // Cheap rounds first: most of the way can be gone with the values that failed.
    while (turn_each_knob()) {
    }
    fresh_draws_ = kFreshDraws;
    while (turn_each_knob() || turn_pairs()) {
    }
    return std::move(best_);
  }

 private:
  bool attempt(const Spec& knobs) {
    const double to_beat = cost(best_.spec);
    std::optional<DescribedTrial> simpler =
        find_variant(knobs, best_.trial.graph, fresh_draws_, [&](const DescribedTrial& variant) {
          return cost(variant.spec) < to_beat && still_fails_(variant);
        });
    if (simpler) best_ = std::move(*simpler);
    return simpler.has_value();
  }

  [[nodiscard]] std::vector<const Parameter*> turned_knobs() const {
    std::vector<const Parameter*> knobs;
    for (const auto& [parameter, value] : best_.spec.entries()) {
      if (parameter->is_knob() && value != parameter->simplest) knobs.push_back(parameter);
    }
    return knobs;
  }

  // Longest steps first, in case the runs are cut short: each knob all the way, or nearly.
  void leap() {
    std::vector<const Parameter*> knobs = turned_knobs();
    std::ranges::stable_sort(knobs, std::greater{}, [&](const Parameter* knob) {
      return knob->kind == Parameter::Kind::kCount ? cost(*knob, best_.spec.get(*knob)) : 0;
    });
    for (const Parameter* knob : knobs) turn(*knob, /*most_values=*/2);
  }

  bool turn(const Parameter& knob, ptrdiff_t most_values = PTRDIFF_MAX) {
    Spec knobs = best_.spec;
    return std::ranges::any_of(
        simpler_values(knob, knobs.get(knob)) | std::views::take(most_values), [&](double value) {
          knobs.set(knob, value);
          return attempt(knobs);
        });
  }

  bool turn_each_knob() {
    bool progress = false;
    for (const Parameter* knob : turned_knobs()) {
      while (turn(*knob)) progress = true;
    }
    return progress;
  }

  // Some knobs only move together, as a filter and the input that it must fit.
  bool turn_pairs() {
    const std::vector<const Parameter*> knobs = turned_knobs();
    for (size_t i = 0; i < knobs.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const std::vector<double> first = simpler_values(*knobs[i], best_.spec.get(*knobs[i]));
        const std::vector<double> second = simpler_values(*knobs[j], best_.spec.get(*knobs[j]));
        if (first.empty() || second.empty()) continue;
        const auto attempt_both = [&](double a, double b) {
          Spec both = best_.spec;
          both.set(*knobs[i], a);
          both.set(*knobs[j], b);
          return attempt(both);
        };
        if (attempt_both(first.front(), second.front())) return true;
        if (first.size() + second.size() > 2 && attempt_both(first.back(), second.back())) {
          return true;
        }
      }
    }
    return false;
  }

  DescribedTrial best_;
  const StillFails& still_fails_;
  int fresh_draws_ = 0;
};

}  // namespace

DescribedTrial shrink_knobs(DescribedTrial failing, const StillFails& still_fails) {
  return KnobShrinker(std::move(failing), still_fails).run();
}

}  // namespace litecheck::cases
