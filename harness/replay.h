#pragma once

#include <span>
#include <string>

#include "harness/report/report.h"
#include "harness/settings.h"

namespace litecheck::harness {

// Judges each case file. One that fails is a finding of its own, and is its own reproducer unless
// `shrinks`. One that cannot be read is an error in the report, and the rest still run.
Result<Report> replay(std::span<const std::string> paths, bool shrinks,
                      const RunSettings& settings);

}  // namespace litecheck::harness
