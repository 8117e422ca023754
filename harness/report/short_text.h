#pragma once

#include <format>

#include "harness/report/report.h"

// How the terminal's text keeps its lists short.
namespace litecheck::harness {

inline constexpr size_t kShownOps = 3;

inline size_t limit(Length length, size_t when_short) {
  return length == Length::kShort ? when_short : SIZE_MAX;
}

// Each item has its line end.
inline std::string first_lines(const std::vector<std::string>& lines, size_t most,
                               std::string_view rest) {
  std::string text;
  for (size_t i = 0; i < std::min(lines.size(), most); ++i) text += lines[i];
  if (lines.size() <= most) return text;
  return text +
         std::format("         and {} more {}; --verbose lists all\n", lines.size() - most, rest);
}

}  // namespace litecheck::harness
