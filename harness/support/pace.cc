#include "harness/support/pace.h"

#include <algorithm>

namespace litecheck::harness {

namespace {

Seconds median_of(std::vector<Seconds> times) {
  std::ranges::sort(times);
  return times.empty() ? Seconds{0} : times[(times.size() - 1) / 2];
}

}  // namespace

void Pace::note(Seconds one_case, bool was_run) {
  constexpr size_t kTimedCases = 7;
  if (is_known_) return;
  const std::scoped_lock lock(mutex_);
  std::vector<Seconds>& times = was_run ? run_ : turned_down_;
  times.push_back(one_case);
  if (times.size() != kTimedCases || (!was_run && median_of(times) < kSlowCase)) return;
  run_ = times;
  settle();
}

void Pace::settle() {
  const std::scoped_lock lock(mutex_);
  if (is_known_) return;
  case_time_ = median_of(run_);
  if (case_time() >= kSlowCase) is_slow_ = true;
  is_known_ = true;
}

}  // namespace litecheck::harness
