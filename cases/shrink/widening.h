#pragma once

#include <span>

#include "cases/spec/condition.h"

// Conditions that take in more than others do.
namespace litecheck::cases {

// The types of one op differ in their parameters.
bool has_parameters_of(const Conditions& conditions, const Spec& spec);

// Whether every case that meets `inner` meets `outer`, as far as plain bounds tell.
bool lies_within(const Conditions& inner, const Conditions& outer);

// Without the conditions that the case breaks. A bound instead moves past the case by `margin`, a
// factor, unless that is infinite.
Conditions widened_for(const Spec& spec, const Conditions& conditions, double margin);

// Those of either that all of the cases meet. Of two bounds on one end, the looser.
Conditions shared_conditions(const Conditions& first, const Conditions& second,
                             std::span<const Spec* const> cases);

}  // namespace litecheck::cases
