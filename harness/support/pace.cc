#include "harness/support/pace.h"

#include <algorithm>

namespace litecheck::harness {

void Pace::note(Seconds one_case) {
  constexpr size_t kTimedCases = 7;
  if (is_known_) return;
  const std::scoped_lock lock(mutex_);
  times_.push_back(one_case);
  if (times_.size() == kTimedCases) settle();
}

void Pace::settle() {
  const std::scoped_lock lock(mutex_);
  if (is_known_) return;
  std::ranges::sort(times_);
  if (!times_.empty()) case_time_ = times_[(times_.size() - 1) / 2];
  if (case_time() >= kSlowCase) is_slow_ = true;
  is_known_ = true;
}

}  // namespace litecheck::harness
