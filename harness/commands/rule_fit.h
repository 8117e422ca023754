#pragma once

#include <vector>

#include "harness/judge/judge.h"
#include "harness/report/report.h"

namespace litecheck::harness {

// Which rounding rules give a target's answers for one op and type.
class RuleFit {
 public:
  // For a case that requantizes. Returns whether its answer counts towards a name.
  bool add(const Trial& trial, const TestResult& result);
  [[nodiscard]] RoundingReport conclude() const;

 private:
  // By the order of the rules.
  using Fits = std::vector<bool>;

  // Of the answers that are right, and of those that are a step out, as one rule's may be.
  std::vector<Fits> right_;
  std::vector<Fits> near_;
  uint64_t wrong_ = 0;
};

}  // namespace litecheck::harness
