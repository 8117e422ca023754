#pragma once

#include <filesystem>
#include <ranges>

#include "cases/generate/generator.h"
#include "cases/spec/condition.h"
#include "harness/judge/verdict.h"
#include "harness/measure/power/fault.h"

// What a whole campaign says about a planted fault, and whether that is true.
namespace litecheck::harness::power {

struct Diagnosis {
  // As a report counts them.
  size_t findings = 0;
  size_t causes = 0;
  // For each way to fail.
  std::vector<size_t> input_values{};
  std::vector<std::vector<cases::Conditions>> forms{};
  std::vector<FailureKind> kinds{};

  [[nodiscard]] std::vector<cases::Conditions> all_forms() const {
    return {std::from_range, forms | std::views::join};
  }
};

// Runs `check` on the series, against `program serve ID...` through the exec: protocol. There are
// one or two faults.
Result<Diagnosis> diagnose(const std::vector<const Fault*>& faults, const cases::Series& series,
                           uint64_t cases, const std::string& program);

// On the cases of another seed, the conditions must take in 95% of the failures, and 95% of what
// they take in must have what the fault needs.
bool are_true(const std::vector<cases::Conditions>& reported, const Fault& fault,
              cases::Series series, uint64_t cases);

// As `run_planted`, for a graph from a file, which stores 1 for an open extent.
Outcome run_stored(const Fault& fault, Subgraph graph);

// Speaks the exec: protocol. A trap ends the process.
Status serve_planted(const std::vector<const Fault*>& faults);

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace litecheck::harness::power
