#pragma once

#include <filesystem>
#include <functional>

#include "fuzz/target.h"
#include "fuzz/tool/signature.h"
#include "harness/targets/outcome.h"

namespace litecheck::fuzz {

namespace fs = std::filesystem;

struct Execution {
  bool succeeded;
  // Both streams. Of a long run, the end.
  std::string log;
};

enum class OnInterrupt : uint8_t { kStop, kFinish };

// Runs a program to its end, or until the deadline.
Result<Execution> execute(const std::vector<std::string>& command, harness::Seconds patience,
                          OnInterrupt on_interrupt,
                          const std::function<void(std::string_view)>& on_output = nullptr);

// The built fuzzers, with libFuzzer or with the plain driver.
struct Fuzzers {
  fs::path folder;
  // For one input.
  int timeout_seconds;

  [[nodiscard]] fs::path program(const FuzzTarget& target) const {
    return folder / fmt::format("fuzz_{}", target.name);
  }
  // The program with the options that every run of it has.
  [[nodiscard]] std::vector<std::string> command(const FuzzTarget& target) const;

  // Empty if all of the inputs pass.
  [[nodiscard]] Result<std::optional<Diagnosis>> run(const FuzzTarget& target,
                                                     std::span<const fs::path> inputs) const;
  [[nodiscard]] Result<std::optional<Diagnosis>> run_one(const FuzzTarget& target,
                                                         const fs::path& input) const {
    return run(target, {&input, 1});
  }
  // A verdict for each, from few processes where most pass.
  [[nodiscard]] Result<std::vector<std::optional<Diagnosis>>> run_each(
      const FuzzTarget& target, std::span<const fs::path> inputs) const;
};

// An input in words. Decoding is done in another process, as it may be what fails.
std::vector<cases::Line> in_words(const FuzzTarget& target, const fs::path& input);
// Writes the case that an input stands for; false if there is none.
bool write_decoded_case(const FuzzTarget& target, const fs::path& input, const fs::path& case_file);
// That other process.
Status decode_here(const FuzzTarget& target, const fs::path& input,
                   const std::optional<fs::path>& case_file);

}  // namespace litecheck::fuzz
