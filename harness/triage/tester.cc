#include "harness/triage/tester.h"

#include <ranges>

#include "harness/judge/match.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// Each costs a whole timeout, and the run is already only partly checked.
constexpr int kMaxPeerTimeouts = 5;

}  // namespace

Tester::Tester(const RunSettings& settings) : settings_(settings), target_(settings.target) {
  if (settings.peer) peer_.emplace(*settings.peer);
}

Status Tester::start() {
  if (peer_) LITECHECK_TRY(peer_->start());
  LITECHECK_TRY(target_.start());
  return read_roster();
}

Status Tester::read_roster() {
  if (!std::exchange(has_read_roster_, true)) {
    Result<KernelRoster> roster = roster_of(declaration(), settings_.chosen_kernels);
    roster_error_ = roster.error_or("");
    if (roster) roster_ = std::move(*roster);
  }
  LITECHECK_REQUIRE(roster_error_.empty(), "{}", roster_error_);
  return {};
}

const std::string& Tester::fatal_error() const {
  if (!roster_error_.empty()) return roster_error_;
  return peer_ && target_.fatal_error().empty() ? peer_->fatal_error() : target_.fatal_error();
}

void Tester::note_case(const Trial& trial) {
  if (!failed_exit_ && trial.graph.operators.size() == 1)
    first_cases_.try_emplace({trial.node().code(), oracle::type_of(trial.node())}, trial);
}

// A new failure must not hide behind a known one, nor a pass behind a refusal that is no failure.
int Tester::gravity(const Trial& trial, const TestResult& result) const {
  const Verdict verdict = result.judgement.verdict;
  if (result.outcome.kind == Outcome::Kind::kNotTried) return 0;
  if (verdict == Verdict::kFailed || (verdict == Verdict::kRefused && settings_.refusals_fail))
    return is_excused(settings_.known, trial, result) ? 3 : 5;
  return verdict == Verdict::kNotJudged ? 4 : verdict == Verdict::kRefused ? 1 : 2;
}

TestResult Tester::on_each_kernel(const Trial& trial, const std::function<TestResult()>& test) {
  const auto without_a_call = [&](Outcome outcome) {
    Judgement judgement = judge(trial, outcome);
    return TestResult{std::move(outcome), std::move(judgement)};
  };
  if (!has_read_roster_ && !target_.is_running()) return without_a_call({Outcome::Kind::kNotRun});
  if (!read_roster()) return without_a_call({Outcome::Kind::kNotRun});
  if (!declaration().has_names()) return test();
  const std::string pinned = target_.chosen_kernel();
  std::optional<TestResult> worst;
  for (const RosterEntry& entry : roster_) {
    if ((!pinned.empty() && entry.name != pinned) || !entry.is_for(trial) || !entry.admits(trial))
      continue;
    const KernelPin pin(target_, entry.name);
    TestResult result = test();
    if (!worst || gravity(trial, result) > gravity(trial, *worst)) worst = std::move(result);
  }
  if (worst) return std::move(*worst);
  return without_a_call(
      {.kind = Outcome::Kind::kNotTried,
       .detail = "no kernel has this op and type, and preconditions that it meets"});
}

TestResult Tester::test(const Trial& trial, const RunOptions& options) {
  return on_each_kernel(trial, [&] { return test_once(trial, options); });
}

TestResult Tester::test_once(const Trial& trial, const RunOptions& options) {
  note_case(trial);
  RunOptions sized = options;
  for (const oracle::ExpectedOutput& output : trial.expectation.outputs)
    sized.output_bytes += output.exact.size() * value_size(output.type);
  const bool was_up = target_.is_up();
  const auto start = std::chrono::steady_clock::now();
  Outcome outcome = target_.run(trial.graph, sized);
  const bool is_done = outcome.kind == Outcome::Kind::kDone;
  // A case that waited for its process says nothing of the pace.
  if (was_up && (is_done || outcome.kind == Outcome::Kind::kRefused))
    settings_.pace->note(std::chrono::steady_clock::now() - start,
                         /*was_run=*/is_done && !outcome.fell_back);
  Judgement judgement = judge(trial, outcome);
  TestResult result{std::move(outcome), std::move(judgement)};
  if (settings_.rule) match_rule(*settings_.rule, trial, result);
  if (peer_) match_peer(trial, sized, result);
  return result;
}

// A case that the peer itself does not run, or gets wrong, is left to its bounds.
void Tester::match_peer(const Trial& trial, const RunOptions& options, TestResult& result) {
  if (!can_be_matched(trial, result.judgement) || peer_timeouts_ == kMaxPeerTimeouts) return;
  const Outcome theirs =
      peer_->run(trial.graph, {.file = options.file, .output_bytes = options.output_bytes});
  const Judgement judgement = judge(trial, theirs);
  if (judgement.verdict == Verdict::kPassed) {
    match_answer(printable_line(settings_.peer->name), theirs.outputs, trial, result);
  } else if (judgement.verdict == Verdict::kFailed && takes_target_down(judgement.symptom.kind)) {
    peer_timeouts_ += judgement.symptom.kind == FailureKind::kTimeout;
    const Node last(trial.graph, trial.graph.operators.size() - 1);
    peer_breakdowns_.try_emplace(
        std::format("{} on {} {}", kind_name(judgement.symptom.kind), op_name(last.code()),
                    type_name(oracle::type_of(last))),
        judgement.detail);
  }
}

void Tester::renew() {
  if (peer_ || !target_.renew()) stop();
}

std::optional<Outcome> Tester::stop() {
  if (const std::optional<Outcome> ending = peer_ ? peer_->stop() : std::nullopt)
    peer_breakdowns_.try_emplace("as it ended", ending->detail);
  std::optional<Outcome> ending = target_.stop();
  if (ending && !failed_exit_)
    failed_exit_ = {*ending, std::views::values(first_cases_) | std::ranges::to<std::vector>()};
  first_cases_.clear();
  return ending;
}

}  // namespace litecheck::harness
