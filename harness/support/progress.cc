#include "harness/support/progress.h"

#include <unistd.h>

#include <cstdio>
#include <format>

#include "harness/support/console.h"

namespace litecheck::harness {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (has_drawn_) std::fputs(kClearLine, stderr);
  if (has_printed_) print(stdout, "\n");
}

void Progress::print_line(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (has_drawn_) std::fputs(kClearLine, stderr);
  has_printed_ = true;
  print(stdout, std::format("{}\n", text));
}

void Progress::show(std::string_view text) {
  using namespace std::chrono_literals;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now - last_shown_ < (is_terminal_ ? 100ms : 15s)) return;
  last_shown_ = now;
  has_drawn_ = is_terminal_;
  const std::string line =
      is_terminal_ ? std::format("{}{}", kClearLine, text) : std::format("{}\n", text);
  std::fputs(line.c_str(), stderr);
}

}  // namespace litecheck::harness
