#pragma once

#include "cases/shrink/variants.h"

namespace litecheck::cases {

// Turns each knob as far towards its simplest value as the failure allows.
DescribedTrial shrink_knobs(DescribedTrial failing, const StillFails& still_fails);

// Makes the tensors' values as plain as the failure allows.
DescribedTrial shrink_values(DescribedTrial failing, const StillFails& still_fails);

}  // namespace litecheck::cases
