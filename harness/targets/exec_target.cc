#include "harness/targets/exec_target.h"

#include "harness/support/interrupt.h"
#include "harness/targets/device_runtime.h"
#include "harness/targets/kernel_call.h"
#include "model/log_text.h"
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

std::string last_words(std::string_view log) {
  log = trimmed(log);
  if (log.empty()) return "";
  const std::string_view line = diagnosis(log);
  return ": " + printable_line(line.empty() ? line_around(log, log.size() - 1) : line);
}

}  // namespace

Status ExecTarget::start() {
  if (child_) return {};

  const auto failure = [&](std::string_view cause) {
    return fail("the target '{}' did not start: {}; {}", printable_line(choice_.name), cause,
                advice_on_emulator(cause).value_or(choice_.advice));
  };
  Result<std::unique_ptr<ChildProcess>> child = ChildProcess::start(choice_.command);
  if (!child) return failure(printable_line(child.error()));
  child_ = std::move(*child);
  reader_ = {};
  const auto reply = exchange(Frame{kHelloTag}, choice_.startup_timeout, kSpareReplyBytes);
  if (!reply) {
    child_.reset();
    return failure(reply.error().detail + last_words(reply.error().log));
  }
  Result<Declaration> declaration = read_declaration(*reply);
  if (!declaration) {
    child_.reset();
    return failure(declaration.error());
  }
  declaration_ = std::move(*declaration);
  // It may have coverage counts to write.
  if (declaration_.host == Declaration::Host::kPluginWorker) child_->warn_before_killing();
  return {};
}

bool ExecTarget::is_running() {
  if (!fatal_error_.empty() || is_interrupted()) return false;
  const Status started = start();
  if (!started && !is_interrupted()) fatal_error_ = started.error();
  return started.has_value();
}

Outcome ExecTarget::call(const Frame& request, uint64_t max_reply_bytes,
                         const HasProgressed& has_progressed,
                         const std::function<Outcome(Frame)>& read) {
  if (!is_running()) return {Kind::kNotRun};
  std::expected<Frame, Outcome> reply =
      exchange(request, choice_.timeout, max_reply_bytes, has_progressed);
  return conclude(reply ? read(std::move(*reply)) : std::move(reply.error()));
}

Outcome ExecTarget::request_run(const Subgraph& graph, const RunOptions& options) {
  const Seconds timeout = options.timeout.value_or(choice_.timeout);
  const auto ask_device = [&](const Frame& request) {
    return exchange(request, timeout, kSpareReplyBytes + declaration_.memory_bytes);
  };
  if (declaration_.host == Declaration::Host::kDevice && !declaration_.runtime)
    return run_on_device(graph, *options.layout, declaration_, kernel_, ask_device);
  // A kernel never sees a file: it gets what litecheck has read.
  Frame request = run_request(
      graph, declaration_.is_kernel_level() ? write_with_known_shapes(graph) : options.file);
  // Room for a wrong shape, but a length that is noise should not be waited for.
  uint64_t max_reply_bytes = kSpareReplyBytes + 8 * options.output_bytes;
  for (const int32_t index : graph.outputs) max_reply_bytes += 8 * graph.tensor(index).byte_size();
  if (declaration_.runtime) {
    return run_on_device_runtime(graph, request, max_reply_bytes, *options.layout, declaration_,
                                 ask_device);
  }
  const auto ask = [&](const Frame& frame, size_t invocations) {
    std::expected<Frame, Outcome> reply =
        exchange(frame, timeout * invocations, max_reply_bytes * invocations);
    return reply ? from_reply(std::move(*reply)) : std::move(reply.error());
  };
  // A plug-in's memory is checked and moved between calls, so its state cannot wait for a request.
  if (options.layout)
    return ask(placed_request(std::move(request), graph, *options.layout, kernel_),
               graph.invocation_count());

  Outcome outcome = ask(request, 1);
  for (size_t step = 1; step < graph.invocation_count() && outcome.kind == Kind::kDone; ++step) {
    Outcome later = ask(again_request(graph.later_feeds[step - 1]), 1);
    if (later.kind == Kind::kRefused) {
      later.kind = Kind::kNotTried;
      later.detail = "it cannot be invoked again: " + later.detail;
    }
    if (later.kind != Kind::kDone) return later;
    if (later.outputs.size() * step != outcome.outputs.size())
      return {.kind = Kind::kGarbled,
              .detail = std::format("step {} has another number of outputs than the first", step)};
    outcome.fell_back |= later.fell_back;
    outcome.shapes.append_range(later.shapes);
    outcome.outputs.append_range(later.outputs);
  }
  return outcome;
}

Outcome ExecTarget::run(const Subgraph& graph, const RunOptions& options) {
  if (!is_running()) return {Kind::kNotRun};
  RunOptions placed = options;
  if (declaration_.host == Declaration::Host::kUnknown) {
    placed.layout.reset();
  } else if (!placed.layout) {
    placed.layout = layout_for(graph);
  }
  log_.clear();
  Outcome outcome = conclude(request_run(graph, placed));
  outcome.layout = placed.layout;
  return outcome;
}

std::expected<std::vector<Outcome>, Outcome> ExecTarget::run_bundle(
    std::span<const Subgraph* const> graphs) {
  if (!is_running()) return {};
  return exchange(bundle_request(graphs), choice_.timeout, 2 * kSpareReplyBytes * graphs.size())
      .transform(from_bundle_reply);
}

bool ExecTarget::renew() {
  return child_ && choice_.renews && !exchange({kRenewTag}, choice_.timeout, kSpareReplyBytes);
}

Outcome ExecTarget::conclude(Outcome outcome) {
  if (child_ && (outcome.kind == Kind::kGarbled || outcome.kind == Kind::kTimeout))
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
  outcome.kernel = kernel_;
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
                                                   uint64_t max_bytes,
                                                   const HasProgressed& has_progressed) {
  log_.clear();
  const std::string bytes = encode(request);
  std::string_view unsent = bytes;
  auto deadline = Clock::now() + timeout;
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
      if ((*reply)->tag == kDiedTag) return death_reported_in(**reply);
      return std::move(**reply);
    }
    if (is_interrupted()) return give_up(Kind::kNotRun, "the run was interrupted");
    if (!child_->is_output_open() || (!moved && child_->ending())) {
      const std::optional<ChildProcess::Ending> ending = await_ending(kTimeToExit);
      return give_up(Kind::kCrash, ending ? "it " + ending->text : "it closed its output");
    }
    if (has_progressed && has_progressed()) {
      deadline = Clock::now() + timeout;
    } else if (left == Seconds{0}) {
      if (reader_.is_inside_frame()) return give_up(Kind::kGarbled, "a reply stopped half way");
      return give_up(Kind::kTimeout, std::format("no reply came in {:g} s", timeout.count()));
    }
  }
}

std::unexpected<Outcome> ExecTarget::death_reported_in(const Frame& reply) {
  if (reply.blobs.size() != 1 || reply.blobs[0].size() != sizeof(int32_t))
    return give_up(Kind::kGarbled, "a report of a death has no status");
  const auto ending = ChildProcess::Ending::of(reply.blobs[0].as<int32_t>()[0]);
  return std::unexpected(Outcome{.kind = Kind::kCrash, .detail = "it " + ending.text, .log = log_});
}

std::optional<ChildProcess::Ending> ExecTarget::await_ending(Seconds patience) {
  const auto deadline = Clock::now() + patience;
  std::string_view nothing;
  std::optional<ChildProcess::Ending> ending;
  while (Clock::now() < deadline && !is_interrupted()) {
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

std::optional<Outcome> ExecTarget::stop() {
  if (!child_) return std::nullopt;
  log_.clear();
  child_->close_input();
  // A board has no end of input, and no status to end with.
  const bool may_stay = declaration_.host == Declaration::Host::kDevice || ignores_end_of_input_;
  const std::optional<ChildProcess::Ending> ending =
      await_ending(may_stay ? kTimeToExit : std::max(choice_.startup_timeout, kTimeToExit));
  child_.reset();
  if (ending ? ending->is_clean : may_stay || is_interrupted()) return std::nullopt;
  ignores_end_of_input_ = !ending;
  return Outcome{
      .kind = ending ? Kind::kCrash : Kind::kTimeout,
      .detail = ending
                    ? std::format("at the end of its input it {}{}", ending->text, last_words(log_))
                    : std::format("it did not exit within {:g} s of the end of its input",
                                  choice_.startup_timeout.count()),
      .log = log_};
}

}  // namespace litecheck::harness
