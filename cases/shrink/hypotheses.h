#pragma once

#include <initializer_list>
#include <vector>

#include "cases/shrink/explanation.h"
#include "cases/shrink/failure_sample.h"
#include "cases/shrink/variants.h"

namespace litecheck::cases {

// A cause in the making: a shrunk failure, and what its variants say that it needs.
struct Hypothesis {
  DescribedTrial smallest;
  bool is_gross;
  Evidence evidence{};
  Explanation explanation{};

  [[nodiscard]] bool is_rounding_fault() const {
    return !is_gross && evidence.passing_values.size() >= 4;
  }
  [[nodiscard]] bool covers(const Spec& spec) const {
    return all_hold(explanation.conditions, spec);
  }
};

// The hypotheses about one sample, and how they divide its failures between them.
struct Hypotheses {
  // Members of `all` that are being explained. The others keep the failures that they cover.
  using Subjects = std::initializer_list<const Hypothesis*>;

  const FailureSample& sample;
  std::vector<Hypothesis> all{};

  [[nodiscard]] bool covers(const Spec& spec) const;
  // What an earlier hypothesis explains says nothing about a new one, so it is not run.
  [[nodiscard]] VariantResult run_if_unexplained(const DescribedTrial& variant) const;

  // Ranks conditions on the sample, less the failures that belong to other hypotheses.
  [[nodiscard]] Explanation explain(const Evidence& evidence, bool is_gross,
                                    Subjects subjects = {}) const;
  // Adds the failures that only the subjects cover. Returns how many they are.
  size_t add_members(Evidence& evidence, Subjects subjects) const;
  // Explains the hypothesis again, so that it holds for all of its members. Returns whether it has
  // any.
  bool refit(Hypothesis& hypothesis) const;
};

}  // namespace litecheck::cases
