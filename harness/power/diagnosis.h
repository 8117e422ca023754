#pragma once

#include <filesystem>

#include "cases/condition.h"
#include "cases/generator.h"
#include "harness/power/fault.h"

// What a whole campaign says about a planted fault, and whether that is true.
namespace litecheck::harness::power {

struct Diagnosis {
  // For each finding.
  std::vector<size_t> input_values;
  std::vector<cases::Conditions> conditions;
  // Empty where the failing cases are invalid, and so have no parameters.
  std::optional<bool> are_conditions_true;
};

// Runs `check` on the series, against `program serve ID` through the exec: protocol.
Result<Diagnosis> diagnose(const Fault& fault, const cases::Series& series, uint64_t cases,
                           const std::string& program);

// Speaks the exec: protocol. A trap ends the process.
Status serve_planted(const Fault& fault);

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
