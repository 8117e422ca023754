#include "harness/commands/worker_batch.h"

#include <atomic>

#include "model/file_io.h"

namespace litecheck::harness {
namespace {

using Clock = std::chrono::steady_clock;

// Both ends are the same program, so plain structs travel as they are.
struct BatchRequest {
  Batch batch;
  Seconds timeout;
};
static_assert(std::is_trivially_copyable_v<BatchRequest> && std::is_trivially_copyable_v<Tally>);

struct WorkerState {
  std::atomic<bool> has_started;
  // Whether the time that passes is the target's, and not that of generating and judging.
  std::atomic<bool> is_in_call;
  std::atomic<uint64_t> right;
  Tally tally;
};

// A worker that is stuck outside a call has had its memory ruined by one.
constexpr Seconds kLongestGeneration{60};
constexpr uint64_t kMaxBatchReplyBytes = 256 << 20;

}  // namespace

Frame answer_batch(const Frame& request, const BatchRunner& run) {
  if (request.blobs.size() != 3 || request.blobs[0].size() != sizeof(BatchRequest))
    return refusal("this tag is for litecheck's own use");
  const auto [batch, timeout] = request.blobs[0].as<BatchRequest>()[0];
  const std::unique_ptr<SharedMemory> memory =
      SharedMemory::open(std::string(as_text(request.blobs[1].bytes())), sizeof(WorkerState));
  if (!memory) return refusal("it shares no memory with litecheck");
  WorkerState& state = *static_cast<WorkerState*>(memory->data());
  state.has_started = true;

  cases::PairCoverage coverage;
  Frame reply{kDoneTag};
  for (uint64_t position = 0; position < batch.count; ++position) {
    const Result<Trial> trial = cases::generate(batch.series, batch.index(position));
    if (!trial) {
      reply = refusal(trial.error());  // litecheck will meet the same error.
      break;
    }
    const Clock::time_point start = Clock::now();
    state.is_in_call.store(true, std::memory_order_release);
    TestResult result{run(trial->graph, as_text(request.blobs[2].bytes())), {}};
    state.is_in_call.store(false, std::memory_order_release);
    if (const Seconds taken = Clock::now() - start; taken > timeout) {
      result.outcome = {.kind = Outcome::Kind::kTimeout,
                        .detail = std::format("no reply came in {:g} s", timeout.count())};
    }
    result.judgement = judge(*trial, result.outcome);
    if (!result.judgement.is_right()) {
      reply = to_reply(result.outcome);
      break;
    }
    state.tally.add(*trial, result);
    if (result.judgement.verdict == Verdict::kPassed) coverage.add(*trial, batch.series.type);
    state.right.store(position + 1, std::memory_order_release);
  }
  reply.blobs.push_back(Buffer::copy_of(coverage.words()));
  return reply;
}

std::optional<WorkerRun> run_in_worker(ExecTarget& worker, const Batch& batch, Seconds timeout) {
  const std::unique_ptr<SharedMemory> memory = SharedMemory::create(sizeof(WorkerState));
  if (!memory) return std::nullopt;
  const WorkerState& state = *new (memory->data()) WorkerState{};

  uint64_t last_seen = 0;
  Clock::time_point last_step = Clock::now();
  const auto has_progressed = [&] {
    const uint64_t right = state.right;
    if (std::exchange(last_seen, right) == right)
      return !state.is_in_call && Clock::now() - last_step < kLongestGeneration;
    last_step = Clock::now();
    return true;
  };
  WorkerRun run;
  bool has_coverage = false;
  const auto read = [&](Frame reply) {
    has_coverage = state.has_started && !reply.blobs.empty();
    if (has_coverage) {
      run.coverage = cases::PairCoverage(reply.blobs.back().as<uint64_t>());
      reply.blobs.pop_back();
    }
    return from_reply(std::move(reply));
  };
  Outcome outcome = worker.call({kBatchTag,
                                 {Buffer::copy_of(std::array{BatchRequest{batch, timeout}}),
                                  Buffer::copy_of(memory->address()),
                                  Buffer::copy_of(std::string_view(worker.chosen_kernel()))}},
                                kMaxBatchReplyBytes, has_progressed, read);
  if (!state.has_started && outcome.kind == Outcome::Kind::kRefused) return std::nullopt;

  // Whatever went wrong after the last case is that case's.
  const bool is_finished = state.right == batch.count && outcome.kind == Outcome::Kind::kDone;
  run.right = std::min<uint64_t>(state.right, is_finished ? batch.count : batch.count - 1);
  run.tally = state.tally;
  if (!is_finished) run.next = std::move(outcome);
  for (uint64_t position = 0; !has_coverage && position < run.right; ++position)
    run.coverage.add(cases::generate(batch.series, batch.index(position)).value(),
                     batch.series.type);
  return run;
}

}  // namespace litecheck::harness
