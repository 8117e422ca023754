#pragma once

#include <map>
#include <set>

#include "harness/judge/judge.h"
#include "harness/targets/exec_target.h"
#include "harness/triage/kernel_roster.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

// A process that went wrong as it ended.
struct FailedExit {
  Outcome outcome;
  // The first case of each op and type that it had run.
  std::vector<Trial> cases;
};

// While it lasts, a target's calls go to one named kernel. An empty name changes nothing.
class KernelPin {
 public:
  KernelPin(ExecTarget& target, const std::string& name)
      : target_(target),
        before_(name.empty() ? target.chosen_kernel() : target.choose_kernel(name)) {}
  KernelPin(const KernelPin&) = delete;
  KernelPin& operator=(const KernelPin&) = delete;
  ~KernelPin() { target_.choose_kernel(std::move(before_)); }

 private:
  ExecTarget& target_;
  std::string before_;
};

// A target, and what it is held to. It forgets nothing that went wrong between cases.
class Tester {
 public:
  explicit Tester(const RunSettings& settings);

  Status start();
  [[nodiscard]] const Declaration& declaration() const { return target_.declaration(); }
  // For what is no single case: a whole model, or a batch.
  ExecTarget& target() { return target_; }

  // Once it has started. Empty for a whole runtime.
  [[nodiscard]] const KernelRoster& roster() const { return roster_; }

  // On the pinned kernel, or on each named one that takes the case: then the worst result.
  TestResult test(const Trial& trial, const RunOptions& options = {});
  // The same, for a test that does more than `test`.
  TestResult on_each_kernel(const Trial& trial, const std::function<TestResult()>& test);
  // For a case that went to `target()`.
  void note_case(const Trial& trial);

  // The next case gets a fresh process.
  void renew();
  // The same, by the end of its input. Returns what went wrong as this one ended, if anything did.
  std::optional<Outcome> stop();

  // Why a process could not be started again, if that has happened.
  [[nodiscard]] const std::string& fatal_error() const;
  // The first there was.
  [[nodiscard]] const std::optional<FailedExit>& failed_exit() const { return failed_exit_; }
  // How the --match peer went down, once for each op, type and kind.
  [[nodiscard]] const std::map<std::string, std::string>& peer_breakdowns() const {
    return peer_breakdowns_;
  }

 private:
  Status read_roster();
  TestResult test_once(const Trial& trial, const RunOptions& options);
  [[nodiscard]] int gravity(const Trial& trial, const TestResult& result) const;
  void match_peer(const Trial& trial, const RunOptions& options, TestResult& result);

  const RunSettings& settings_;
  ExecTarget target_;
  std::optional<ExecTarget> peer_;
  KernelRoster roster_;
  bool has_read_roster_ = false;
  std::string roster_error_;
  std::map<std::pair<OpCode, DataType>, Trial> first_cases_;
  std::optional<FailedExit> failed_exit_;
  std::map<std::string, std::string> peer_breakdowns_;
  int peer_timeouts_ = 0;
};

}  // namespace litecheck::harness
