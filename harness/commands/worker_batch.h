#pragma once

#include "cases/generate/coverage.h"
#include "cases/generate/generator.h"
#include "harness/judge/tally.h"
#include "harness/support/shared_memory.h"
#include "harness/targets/exec_target.h"
#include "harness/targets/serve.h"

// The fast path for built-in kernels and plug-ins. A worker process generates, runs and judges
// cases by itself, up to the first that is not answered rightly, and hands back that very outcome.
// It keeps its place in shared memory, so a crash or a hang is pinned on its case without running
// it again.

namespace litecheck::harness {

// Cases first, first + stride, ... of a series.
struct Batch {
  cases::Series series;
  uint64_t first;
  uint64_t stride;
  uint64_t count;

  [[nodiscard]] uint64_t index(uint64_t position) const { return first + position * stride; }
  [[nodiscard]] Batch from(uint64_t position) const {
    return {series, index(position), stride, count - position};
  }
};

struct WorkerRun {
  // How many cases got a right answer, from the first on.
  uint64_t right = 0;
  Tally tally{};
  cases::PairCoverage coverage{};
  // What came of the next, unless that was the last.
  std::optional<Outcome> next{};
};

// In the worker: answers a request with the tag kBatchTag, which may name a kernel.
using BatchRunner = std::function<Outcome(const Subgraph&, std::string_view kernel)>;
Frame answer_batch(const Frame& request, const BatchRunner& run);

// Empty if the worker cannot do it, as when it is on another machine. Then no case has been run.
std::optional<WorkerRun> run_in_worker(ExecTarget& worker, const Batch& batch, Seconds timeout);

}  // namespace litecheck::harness
