#pragma once

#include <string>
#include <vector>

#include "model/result.h"

// What has changed between two JSON reports.

namespace litecheck::harness {

struct Difference {
  enum class Kind : uint8_t {
    kNew,
    kLost,  // An op and type that was judged before, and has now been run without a verdict.
    kChanged,
    kFixed,
    kKnown,      // A finding is gone, but a known-failures entry of its kind has matched.
    kUnchecked,  // A finding is gone, but the later run could not have shown it.
  };

  Kind kind;
  std::string op;
  std::string type;
  // Empty for kLost.
  std::string failure;
  std::string text;
};

struct ReportDiff {
  std::vector<Difference> differences;
  size_t unchanged = 0;
  // Why the later run may have missed findings, if it may.
  std::string doubt;

  [[nodiscard]] int exit_status() const;
};

Result<ReportDiff> diff_reports(const std::string& earlier_path, const std::string& later_path);

std::string to_text(const ReportDiff& diff);
std::string to_json(const ReportDiff& diff);

}  // namespace litecheck::harness
