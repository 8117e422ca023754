#pragma once

#include "harness/report/report.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

// An entry to be. It covers each of its ops in each of its types and kinds.
struct NewEntry {
  std::vector<OpCode> ops;
  std::vector<DataType> types;
  std::vector<FailureKind> kinds;
  std::string conditions;
  std::optional<double> max_error;
  size_t cause;
  const Finding* example;
  std::string pattern{};
};

// For the findings that `known` does not excuse. The report gets a remark on each that has none.
std::vector<NewEntry> new_entries(KnownFailures known, const RunSettings& settings, Report& report);

}  // namespace litecheck::harness
