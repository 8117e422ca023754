#pragma once

#include "harness/plugin/declaration.h"
#include "harness/targets/child_process.h"
#include "harness/targets/protocol.h"
#include "harness/targets/target_choice.h"

namespace litecheck::harness {

// A target in a process of its own, which is started again after each crash, hang or garbled reply.
class ExecTarget {
 public:
  explicit ExecTarget(const TargetChoice& choice)
      : choice_(choice),
        peer_(choice.peer ? std::make_unique<ExecTarget>(*choice.peer) : nullptr) {}

  // Starts the process and greets it, unless it is running. The reason says what to do about it.
  Status start();

  // What it said of itself when it last started.
  [[nodiscard]] const Declaration& declaration() const { return declaration_; }

  // Without a layout, a target whose buffers the harness owns gets the model's own.
  Outcome run(const Model& model, const std::optional<BufferLayout>& layout = {}) {
    return run(model, layout, choice_.timeout);
  }
  Outcome run(const Model& model, std::optional<BufferLayout> layout, Seconds timeout);

  // One request. The error is an outcome that is neither done nor refused.
  std::expected<Frame, Outcome> call(const Frame& request, Seconds timeout,
                                     uint64_t max_reply_bytes);

  // Ends the input and lets the process exit. Returns a remark if it then fails, as it does when
  // a leak checker speaks up.
  std::optional<std::string> stop();

  // Why the process could not be started again, if that has happened.
  [[nodiscard]] const std::string& fatal_error() const { return fatal_error_; }

 private:
  bool is_running();
  Outcome request_run(const Model& model, const std::optional<BufferLayout>& layout,
                      Seconds timeout);
  std::expected<Frame, Outcome> exchange(const Frame& request, Seconds timeout, uint64_t max_bytes);
  bool pump(std::string_view& input, Seconds patience);
  std::optional<ChildProcess::Ending> await_ending(Seconds patience);
  std::unexpected<Outcome> give_up(Outcome::Kind kind, std::string detail);

  const TargetChoice& choice_;
  std::unique_ptr<ExecTarget> peer_;
  std::unique_ptr<ChildProcess> child_;
  Declaration declaration_;
  FrameReader reader_;
  std::string log_;
  std::string fatal_error_;
};

// The line of a log that best says what went wrong: a sanitizer's summary or a failed assertion.
std::string_view diagnosis(std::string_view log);

}  // namespace litecheck::harness
