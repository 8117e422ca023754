#pragma once

#include <functional>

#include "harness/support/child_process.h"
#include "harness/targets/declaration.h"
#include "harness/targets/protocol.h"
#include "harness/targets/target_choice.h"

namespace litecheck::harness {

struct RunOptions {
  // The user's file, which a target that takes models gets as it is. If empty, one is written.
  Buffer file{};
  // Without one, a target whose buffers the harness owns gets the subgraph's own.
  std::optional<BufferLayout> layout{};
  // In place of the target's usual one.
  std::optional<Seconds> timeout{};
  // What one invocation's outputs may take, where the stored shapes do not tell.
  uint64_t output_bytes = 0;
};

// A target in a process of its own, which is started again after each crash, hang or garbled reply.
class ExecTarget {
 public:
  explicit ExecTarget(const TargetChoice& choice) : choice_(choice) {}

  // Starts the process and greets it, unless it is running. The reason says what to do about it.
  Status start();
  [[nodiscard]] bool is_up() const { return child_ != nullptr; }

  // Starts it if need be. A failure to do so is the fatal error.
  bool is_running();

  // The named kernel that calls go to from now on. Returns the one before.
  std::string choose_kernel(std::string name) { return std::exchange(kernel_, std::move(name)); }
  [[nodiscard]] const std::string& chosen_kernel() const { return kernel_; }

  // What it said of itself when it last started.
  [[nodiscard]] const Declaration& declaration() const { return declaration_; }

  // Makes each invocation of a bound subgraph. A target that refuses a later one was not tried.
  Outcome run(const Subgraph& graph, const RunOptions& options = {});

  // Runs small cases in one request, to a target that takes bundles. Returns the outcomes of some
  // at the start, or else how it went down.
  std::expected<std::vector<Outcome>, Outcome> run_bundle(std::span<const Subgraph* const> graphs);

  // Says whether the target has got further since it was last asked, which restarts its time.
  using HasProgressed = std::function<bool()>;
  // One request, whose reply `read` turns into an outcome, unless the target goes down first.
  Outcome call(const Frame& request, uint64_t max_reply_bytes, const HasProgressed& has_progressed,
               const std::function<Outcome(Frame)>& read);

  // Ends the input and waits for the process. Returns a crash if it then fails, as it does when a
  // leak checker speaks up, or a timeout if it does not end.
  std::optional<Outcome> stop();

  // Gets a fresh process at far less cost than `stop`, if the target can. Returns whether it did.
  bool renew();

  // Why the process could not be started again, if that has happened.
  [[nodiscard]] const std::string& fatal_error() const { return fatal_error_; }

 private:
  Outcome request_run(const Subgraph& graph, const RunOptions& options);
  Outcome conclude(Outcome outcome);
  std::expected<Frame, Outcome> exchange(const Frame& request, Seconds timeout, uint64_t max_bytes,
                                         const HasProgressed& has_progressed = {});
  bool pump(std::string_view& input, Seconds patience);
  std::optional<ChildProcess::Ending> await_ending(Seconds patience);
  std::unexpected<Outcome> death_reported_in(const Frame& reply);
  std::unexpected<Outcome> give_up(Outcome::Kind kind, std::string detail);

  const TargetChoice& choice_;

  std::unique_ptr<ChildProcess> child_;
  Declaration declaration_;
  std::string kernel_;
  FrameReader reader_;
  std::string log_;
  std::string fatal_error_;
  // So that such a target is waited for only once.
  bool ignores_end_of_input_ = false;
};

}  // namespace litecheck::harness
