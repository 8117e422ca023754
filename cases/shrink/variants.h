#pragma once

#include <functional>
#include <optional>

#include "cases/generate/build.h"

namespace litecheck::cases {

// A valid trial with its description.
struct DescribedTrial {
  Trial trial;
  Spec spec;

  explicit DescribedTrial(Trial made) : trial(std::move(made)), spec(describe(trial)) {}
};

using StillFails = std::function<bool(const DescribedTrial&)>;

// Offers `accept` cases with the given knobs until it takes one: first with the donor's values,
// then with `fresh_draws` sets of new ones. Returns the one that it took.
std::optional<DescribedTrial> find_variant(const Spec& knobs, const Subgraph& donor,
                                           int fresh_draws, const StillFails& accept);

}  // namespace litecheck::cases
