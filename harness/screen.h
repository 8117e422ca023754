#pragma once

#include <functional>

#include "cases/coverage.h"
#include "cases/generator.h"
#include "harness/assess.h"
#include "harness/targets/exec_target.h"

// The fast path for built-in kernels and plug-ins. A worker process generates, runs and
// judges a whole batch by itself, and names only the cases that did not simply pass. The campaign
// runs those again one by one, and all of the batch if the worker dies.
namespace litecheck::harness {

// Cases first, first + stride, ... of a series.
struct Batch {
  cases::Series series;
  uint64_t first;
  uint64_t stride;
  uint64_t count;

  [[nodiscard]] uint64_t index(uint64_t position) const { return first + position * stride; }
};

struct Screening {
  // Of the cases that passed.
  Tally tally{};
  cases::PairCoverage coverage{};
  // Rising.
  std::vector<uint64_t> suspect_indices{};
};

using Runner = std::function<Outcome(const Model&)>;

// In the worker: answers a request with the tag kScreenTag.
Frame answer_screening(const Frame& request, const Runner& run);

// In the campaign. The error is what became of the worker.
std::expected<Screening, Outcome> request_screening(ExecTarget& worker, const Batch& batch,
                                                    Seconds timeout);

}  // namespace litecheck::harness
