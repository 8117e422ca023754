#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cases/generate/generator.h"
#include "cases/spec/condition.h"

namespace litecheck::cases {

// How the target took a variant.
enum class VariantResult : uint8_t {
  kPasses,
  kFailsSubtly,  // By no more than a fault in rounding could explain.
  kFailsGrossly,
  kUnknown,  // It was refused, failed in another way or could not be run.
};

constexpr bool is_failure(VariantResult result, bool must_be_gross) {
  return result == VariantResult::kFailsGrossly ||
         (result == VariantResult::kFailsSubtly && !must_be_gross);
}

struct FailingSpec {
  Spec spec;
  bool is_gross;
};

// How large the errors of some failures are.
struct ErrorForms {
  int all = 0;
  int gross = 0;

  void add(const FailingSpec& failure) {
    ++all;
    gross += failure.is_gross;
  }
  // A gross fault lands close now and then, so it takes several subtle failures to tell.
  [[nodiscard]] bool are_subtle() const { return all >= 8 && 20 * gross <= all; }
};

// A cause that is firmly known in another type of the op.
struct Precedent {
  Conditions conditions;
  std::vector<Conditions> alternatives;
  // Among the campaign's cases that meet the conditions.
  double failure_rate;
  bool is_gross;
  bool has_same_symptom = true;
};

// The cases of one op and type that failed with one symptom, and those that passed.
struct FailureSample {
  std::vector<FailingSpec> failures;
  std::span<const Spec> passes;
  std::function<Trial(size_t failure)> recreate;
  std::function<VariantResult(const Trial&)> run;
  // If the simplest case fails too, there are then no conditions to look for.
  bool nothing_passed = false;
  // Where fresh cases come from, and what --where asks of them. Without it none are drawn.
  std::optional<Series> series{};
  Conditions limits{};
  // False once `run` has spent its allowance.
  std::function<bool()> can_run = [] { return true; };
  // Whether more fresh cases are worth their time, as the conditions must hold for other seeds.
  bool is_thorough = false;
  // Whether the symptom tells where the fault lies, as a failed assertion does.
  bool symptom_names_a_place = false;
  // An op works out its shapes in one short place, which seldom has two faults.
  bool is_about_shapes = false;
  bool is_about_a_crash = false;
  std::span<const Precedent> precedents{};
};

}  // namespace litecheck::cases
