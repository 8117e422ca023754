#include "model/log_text.h"

#include "model/text.h"

namespace litecheck {
namespace {

// Abseil starts a fatal line with the time and the thread, as in "F0108 12:00:00.1   704 a.cc:7] ".
std::string_view without_stamp(std::string_view line) {
  const size_t end = line.find("] Check failed");
  return end == std::string_view::npos ? line : line.substr(line.rfind(' ', end) + 1);
}

}  // namespace

std::string_view line_around(std::string_view log, size_t position) {
  const size_t start = log.rfind('\n', position) + 1;
  return trimmed(log.substr(start, log.find('\n', position) - start)).substr(0, 300);
}

std::string_view diagnosis(std::string_view log) {
  for (const std::string_view mark : {"runtime error:", "SUMMARY:", "Assertion", "Check failed"}) {
    const size_t position = log.find(mark);
    if (position != std::string_view::npos) return without_stamp(line_around(log, position));
  }
  log = trimmed(log);
  return log.contains("Traceback (most recent call last)") ? line_around(log, log.size() - 1) : "";
}

}  // namespace litecheck
