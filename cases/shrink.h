#pragma once

#include <functional>

#include "cases/build.h"

namespace litecheck::cases {

// A valid trial with its description.
struct Specimen {
  Trial trial;
  Spec spec;

  explicit Specimen(Trial made) : trial(std::move(made)), spec(describe(trial)) {}
};

using StillFails = std::function<bool(const Specimen&)>;

// Offers `accept` cases with the given knobs until it takes one: first with the donor's values,
// then with `fresh_draws` sets of new ones. Returns the one that it took.
std::optional<Specimen> find_variant(const Spec& knobs, const Model& donor, int fresh_draws,
                                     const StillFails& accept);

// Turns each knob as far towards its simplest value as the failure allows.
Specimen shrink_knobs(Specimen failing, const StillFails& still_fails);

// Makes the tensors' values as plain as the failure allows.
Specimen shrink_values(Specimen failing, const StillFails& still_fails);

}  // namespace litecheck::cases
