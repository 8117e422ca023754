#pragma once

#include <set>

#include "fuzz/tool/execute.h"

namespace litecheck::fuzz {

struct FuzzFinding {
  Diagnosis diagnosis;
  // The targets that met it.
  std::set<std::string_view> targets{};
  size_t count = 0;
  // The input as it was found, and the smallest one that was seen to fail again.
  std::string original{};
  std::string reproducer{};
  size_t reproducer_bytes = 0;
  std::vector<cases::Line> words{};
  std::string replay{};
  // Where no input shows it alone: what the fuzzer printed, and the file that keeps that.
  bool repeats = true;
  std::string printed{};
  std::string log{};
};

struct TargetRun {
  std::string_view name;
  double seconds = 0;
  uint64_t executions = 0;
  uint64_t edges = 0;
  size_t working_corpus = 0;
};

struct FuzzReport {
  std::vector<TargetRun> runs;
  std::vector<FuzzFinding> findings;
  std::vector<std::string> notes;
  std::vector<std::string> errors;
  bool interrupted = false;

  [[nodiscard]] int exit_status() const;
};

// The verdict's detail, the input in words, and the stack.
std::string failure_text(const Diagnosis& diagnosis, const std::vector<cases::Line>& words);

// The lines of a fuzzer's output that tell what went wrong, for a failure that did not repeat.
std::string printed_text(std::string_view printed);

std::string to_text(const FuzzReport& report);
std::string to_json(const FuzzReport& report);
std::string to_junit(const FuzzReport& report);

}  // namespace litecheck::fuzz
