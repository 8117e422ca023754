#pragma once

#include "harness/commands/selection.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

// Names the rule that the target follows, for each op and type that requantizes and that it takes.
// A case that fails on the way is a finding, unshrunk.
Result<Report> name_rounding(const Selection& selection, const RunSettings& settings);

}  // namespace litecheck::harness
