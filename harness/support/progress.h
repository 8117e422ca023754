#pragma once

#include <chrono>
#include <mutex>
#include <string_view>

namespace litecheck::harness {

// On standard error: one line that is redrawn on a terminal, and elsewhere a plain line now and
// then. Any thread may call it.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::string_view text);
  // On standard output, where it stays.
  void print_line(std::string_view text);

 private:
  std::mutex mutex_;
  bool is_terminal_;
  bool has_drawn_ = false;
  bool has_printed_ = false;
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
};

}  // namespace litecheck::harness
