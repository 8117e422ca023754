#include "harness/targets/exec_target.h"

#include "harness/interrupt.h"
#include "harness/plugin/device.h"
#include "harness/rounding/match.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = Outcome::Kind;

// Only the end of a longer log is kept.
constexpr size_t kMaxLogBytes = 32768;
// How often a wait looks for an interrupt, or a process that died with its pipes held open.
constexpr Seconds kGlance{0.1};
constexpr Seconds kTimeToExit{2};
constexpr uint64_t kSpareReplyBytes = 1 << 20;

std::string_view line_around(std::string_view log, size_t position) {
  const size_t start = log.rfind('\n', position) + 1;
  return trimmed(log.substr(start, log.find('\n', position) - start)).substr(0, 300);
}

std::string last_words(std::string_view log) {
  log = trimmed(log);
  if (log.empty()) return "";
  const std::string_view line = diagnosis(log);
  return ": " + printable_line(line.empty() ? line_around(log, log.size() - 1) : line);
}

}  // namespace

std::string_view diagnosis(std::string_view log) {
  for (const std::string_view mark : {"runtime error:", "SUMMARY:", "Assertion", "Check failed"}) {
    const size_t position = log.find(mark);
    if (position != std::string_view::npos) return line_around(log, position);
  }
  return {};
}

Status ExecTarget::start() {
  if (child_) return {};
  if (peer_) LITECHECK_TRY(peer_->start());
  const auto failure = [&](std::string_view cause) {
    return fail("the target '{}' did not start: {}; {}", printable_line(choice_.name), cause,
                choice_.advice);
  };
  Result<std::unique_ptr<ChildProcess>> child = ChildProcess::start(choice_.command);
  if (!child) return failure(printable_line(child.error()));
  child_ = std::move(*child);
  reader_ = {};
  const auto reply = exchange(Frame{kHelloTag}, choice_.startup_timeout, kSpareReplyBytes);
  if (!reply) return failure(reply.error().detail + last_words(reply.error().log));
  Result<Declaration> declaration = read_declaration(*reply);
  if (!declaration) {
    child_.reset();
    return failure(declaration.error());
  }
  declaration_ = std::move(*declaration);
  return {};
}

bool ExecTarget::is_running() {
  if (!fatal_error_.empty() || is_interrupted()) return false;
  const Status started = start();
  if (!started && !is_interrupted()) fatal_error_ = started.error();
  return started.has_value();
}

std::expected<Frame, Outcome> ExecTarget::call(const Frame& request, Seconds timeout,
                                               uint64_t max_reply_bytes) {
  if (!is_running()) return std::unexpected(Outcome{Kind::kNotRun});
  return exchange(request, timeout, max_reply_bytes);
}

Outcome ExecTarget::request_run(const Model& model, const std::optional<BufferLayout>& layout,
                                Seconds timeout) {
  if (declaration_.host == Declaration::Host::kDevice) {
    return run_on_device(model, *layout, declaration_, [&](const Frame& request) {
      return exchange(request, timeout, kSpareReplyBytes + declaration_.memory_bytes);
    });
  }
  Frame request = run_request(model);
  if (layout) {
    request.tag = kPlacedRunTag;
    request.blobs.push_back(to_bytes(*layout));
  }
  // Room for a wrong shape, but a length that is noise should not be waited for.
  uint64_t max_reply_bytes = kSpareReplyBytes;
  for (const int32_t index : model.outputs) max_reply_bytes += 8 * model.tensor(index).byte_size();
  std::expected<Frame, Outcome> reply = exchange(request, timeout, max_reply_bytes);
  return reply ? from_reply(std::move(*reply)) : std::move(reply.error());
}

Outcome ExecTarget::run(const Model& model, std::optional<BufferLayout> layout, Seconds timeout) {
  if (!is_running()) return {Kind::kNotRun};
  if (declaration_.host == Declaration::Host::kUnknown) {
    layout.reset();
  } else if (!layout) {
    layout = layout_for(model);
  }
  log_.clear();
  Outcome outcome = request_run(model, layout, timeout);
  if (child_ && outcome.kind == Kind::kGarbled)
    outcome = give_up(outcome.kind, outcome.detail).error();
  if (child_) outcome.log = std::move(log_);
  if (outcome.kind == Kind::kRefused && outcome.detail.empty()) {
    outcome.detail = printable_line(line_around(trimmed(outcome.log), 0));
  }
  // A fence or ASan has stopped it at the very access.
  if (const size_t mark = outcome.log.find(kOverrunMark);
      outcome.kind == Kind::kCrash && mark != std::string::npos) {
    outcome.kind = Kind::kOverrun;
    outcome.detail = printable_line(line_around(outcome.log, mark).substr(kOverrunMark.size()));
  }
  // Whatever else it overwrote must not be blamed on a later case.
  if (outcome.kind == Kind::kOverrun) child_.reset();
  outcome.layout = layout;
  if (choice_.rule) compare_with_rule(*choice_.rule, model, outcome);
  if (peer_) {
    compare_with_peer(choice_.peer->name, [&] { return peer_->run(model); }, model, outcome);
    fatal_error_ = peer_->fatal_error();
  }
  return outcome;
}

bool ExecTarget::pump(std::string_view& input, Seconds patience) {
  std::string output;
  const bool moved = child_->pump(input, output, log_, patience);
  reader_.feed(output);
  if (log_.size() > 2 * kMaxLogBytes) log_.erase(0, log_.size() - kMaxLogBytes);
  return moved;
}

std::expected<Frame, Outcome> ExecTarget::exchange(const Frame& request, Seconds timeout,
                                                   uint64_t max_bytes) {
  log_.clear();
  const std::string bytes = encode(request);
  std::string_view unsent = bytes;
  const auto deadline = Clock::now() + timeout;
  while (true) {
    const Seconds left = std::max<Seconds>(deadline - Clock::now(), Seconds{0});
    const bool moved = pump(unsent, std::min(left, kGlance));
    Result<std::optional<Frame>> reply = reader_.next(max_bytes);
    log_ += reader_.take_log();
    if (!reply) return give_up(Kind::kGarbled, reply.error());
    if (*reply) {
      const auto extra = reader_.next(max_bytes);
      if (!extra || *extra) return give_up(Kind::kGarbled, "two replies came for one request");
      if (!unsent.empty())
        return give_up(Kind::kGarbled, "a reply came before the request was read");
      return std::move(**reply);
    }
    if (is_interrupted()) return give_up(Kind::kNotRun, "the run was interrupted");
    if (!child_->is_output_open() || (!moved && child_->ending())) {
      const std::optional<ChildProcess::Ending> ending = await_ending(kTimeToExit);
      return give_up(Kind::kCrash, ending ? "it " + ending->text : "it closed its output");
    }
    if (left == Seconds{0}) {
      if (reader_.is_inside_frame()) return give_up(Kind::kGarbled, "a reply stopped half way");
      return give_up(Kind::kTimeout, fmt::format("no reply came in {:g} s", timeout.count()));
    }
  }
}

std::optional<ChildProcess::Ending> ExecTarget::await_ending(Seconds patience) {
  const auto deadline = Clock::now() + patience;
  std::string_view nothing;
  std::optional<ChildProcess::Ending> ending;
  while (Clock::now() < deadline) {
    ending = child_->ending();
    // Its last words may still be in the pipes.
    if (!pump(nothing, Seconds{ending ? 0 : 0.001}) && ending) break;
    log_ += reader_.take_rest();
  }
  return ending;
}

std::unexpected<Outcome> ExecTarget::give_up(Kind kind, std::string detail) {
  child_.reset();
  return std::unexpected(
      Outcome{.kind = kind, .detail = std::move(detail), .log = log_ + reader_.take_rest()});
}

std::optional<std::string> ExecTarget::stop() {
  if (!child_) return std::nullopt;
  log_.clear();
  child_->close_input();
  const std::optional<ChildProcess::Ending> ending = await_ending(kTimeToExit);
  child_.reset();
  if (!ending || ending->is_clean) return std::nullopt;
  return fmt::format("at the end of its input the target {}{}", ending->text, last_words(log_));
}

}  // namespace litecheck::harness
