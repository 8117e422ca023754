#pragma once

#include "harness/commands/bug_report/reproducer.h"

namespace litecheck::harness {

// All that comes from a file, a target or the user stands in code blocks, where it stays text.
std::string bug_report_markdown(const Observation& seen, const Reproducer& reproducer,
                                const RunSettings& settings);

}  // namespace litecheck::harness
