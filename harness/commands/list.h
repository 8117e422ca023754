#pragma once

#include "harness/commands/selection.h"
#include "harness/targets/target_choice.h"

namespace litecheck::harness {

// Prints a line for each op and type that `check` would run on the target.
Status list_kernels(const Selection& selection, const RunSettings& settings);

}  // namespace litecheck::harness
