#pragma once

#include <atomic>
#include <deque>
#include <thread>

#include "harness/triage/tester.h"

namespace litecheck::harness {

// A job for each tester takes the next task, until none is left or its last one returned false.
template <typename Run>
void in_parallel(std::deque<Tester>& testers, uint64_t tasks, Run run) {
  std::atomic<uint64_t> next = 0;
  std::vector<std::jthread> jobs;
  jobs.reserve(testers.size());
  for (Tester& tester : testers) {
    jobs.emplace_back([&] {
      for (uint64_t task = next++; task < tasks && run(task, tester); task = next++) {
      }
    });
  }
}

}  // namespace litecheck::harness
