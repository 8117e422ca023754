#pragma once

#include <filesystem>
#include <vector>

#include "cases/spec/condition.h"
#include "harness/judge/verdict.h"
#include "oracle/trial.h"

namespace litecheck::harness {

// An entry gives one of these for each op, type and kind that it lists.
struct KnownFailure {
  OpCode op;
  DataType type;
  FailureKind kind;
  cases::Conditions conditions;
  // Of a mismatch, as an ErrorSize has it.
  std::optional<double> max_error{};
  std::string reason{};
  uint32_t line = 0;
  // Empty unless the entry is from an included file.
  std::string included_file{};
  // Clauses that are true of a shrunk graph. An entry that has any describes no single operator.
  std::vector<std::string> pattern{};
  // The named kernels that it is limited to, if any.
  std::vector<std::string> kernels{};

  [[nodiscard]] bool is_about(const std::string& kernel) const {
    return kernels.empty() || std::ranges::contains(kernels, kernel);
  }

  [[nodiscard]] bool describes(const cases::Spec& spec) const {
    return pattern.empty() && spec.op() == op && spec.type() == type &&
           cases::all_hold(conditions, spec);
  }
  // `error` is infinite for a failure that has no size.
  [[nodiscard]] bool excuses(const cases::Spec& spec, FailureKind failure, double error) const {
    return failure == kind && (!max_error || error <= *max_error) && describes(spec);
  }
};
using KnownFailures = std::vector<KnownFailure>;

// Whether some entry excuses the result, which must be a failure or a refusal.
bool is_excused(const KnownFailures& known, const oracle::Trial& trial, const TestResult& result);

// One file, without those that it includes.
struct KnownFile {
  KnownFailures entries{};
  std::vector<std::string> includes{};
};
// Errors start with the line number.
Result<KnownFile> parse_known_file(std::string_view toml);

inline constexpr uint64_t kMaxKnownFileBytes = 4 << 20;

// With all that it includes. Each file is read once, however often it is named.
Result<KnownFailures> load_known_failures(const std::filesystem::path& path);
// The files that this reads, as far as it gets.
std::vector<std::string> known_failure_files(const std::filesystem::path& path);

}  // namespace litecheck::harness
