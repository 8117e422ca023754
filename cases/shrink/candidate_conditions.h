#pragma once

#include <vector>

#include "cases/spec/condition.h"

namespace litecheck::cases {

// Every condition that an explanation may use and that all of the specs meet, in the order of their
// parameters. `failing` must not be empty.
Conditions conditions_true_of_all(const std::vector<Spec>& failing);

}  // namespace litecheck::cases
