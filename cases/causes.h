#pragma once

#include <functional>

#include "cases/evidence.h"
#include "cases/shrink.h"

namespace litecheck::cases {

// How the target took a variant.
enum class Response : uint8_t {
  kPasses,
  kFailsSubtly,  // By no more than a fault in rounding could explain.
  kFailsGrossly,
  kUnknown,  // It was refused, failed in another way or could not be run.
};

struct Failure {
  Spec spec;
  bool is_gross;
};

// The cases of one op and type that failed with one symptom, and those that passed.
struct Inquiry {
  std::vector<Failure> failures;
  std::span<const Spec> passes;
  std::function<Trial(size_t failure)> recreate;
  std::function<Response(const Trial&)> run;
  // If the simplest case fails too, there are then no conditions to look for.
  bool nothing_passed = false;
};

struct Cause {
  // Each was confirmed by a variant that passes without it, and every member meets all of them.
  Conditions conditions;
  // Empty for the failures that are left unexplained, as when they do not happen again.
  std::optional<Trial> smallest;
  // Indices of failures. Each failure has one cause.
  std::vector<size_t> members;
};

// Shrinks a failure, learns from variants of the result which conditions it needs, and repeats
// with a failure that does not meet them, kept away from what is already explained. Two results
// that need the same kinds of thing are one cause. There must be a failure.
std::vector<Cause> find_causes(const Inquiry& inquiry);

}  // namespace litecheck::cases
