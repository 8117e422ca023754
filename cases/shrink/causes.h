#pragma once

#include <optional>
#include <vector>

#include "cases/shrink/failure_sample.h"
#include "cases/shrink/shrink.h"
#include "cases/spec/condition.h"

namespace litecheck::cases {

struct Cause {
  // Every member meets all of them, and cases that break one have passed.
  Conditions conditions;
  // If there are any, every member meets one of these too.
  std::vector<Conditions> alternatives;
  // Whether the conditions rest on few cases.
  bool is_thin = false;
  // Cases that were drawn to test the conditions, and failed.
  std::vector<Spec> fresh_failures;
  // Empty for the failures that were not shrunk, as when they do not happen again.
  std::optional<Trial> smallest;
  // Indices of failures. Each failure has one cause.
  std::vector<size_t> members;
  // Set if other types may go by it.
  std::optional<Precedent> precedent{};
};

// Shrinks a failure, learns from variants of the result which conditions it needs, and repeats
// with a failure that does not meet them, kept away from what is already explained. Two results
// that need the same kinds of thing are one cause. Fresh cases then test the conditions. There must
// be a failure.
std::vector<Cause> find_causes(const FailureSample& sample);

}  // namespace litecheck::cases
