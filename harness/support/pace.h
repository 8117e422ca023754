#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "harness/support/seconds.h"

namespace litecheck::harness {

// What is known of a target before it has run a case.
enum class Speed : uint8_t { kFast, kSlow, kUnknown };

// Whether a target is slow, from the first few cases that it runs. Any thread may call it.
class Pace {
 public:
  // No load on the machine makes a target on its own processor take this long over most cases.
  static constexpr Seconds kSlowCase{0.01};

  explicit Pace(Speed speed) : is_slow_(speed == Speed::kSlow), is_known_(speed == Speed::kFast) {}

  // To turn a case down can be quick on any target, so that can only show it to be slow.
  void note(Seconds one_case, bool was_run = true);
  // Goes by the cases so far, however few.
  void settle();

  [[nodiscard]] bool is_known() const { return is_known_; }
  [[nodiscard]] bool is_slow() const { return is_slow_; }
  // The median, or 0 if no case was timed.
  [[nodiscard]] Seconds case_time() const { return case_time_; }

 private:
  std::recursive_mutex mutex_;
  std::vector<Seconds> run_;
  std::vector<Seconds> turned_down_;
  std::atomic<Seconds> case_time_{Seconds{0}};
  std::atomic<bool> is_slow_;
  std::atomic<bool> is_known_;
};

}  // namespace litecheck::harness
