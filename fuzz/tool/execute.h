#pragma once

#include <filesystem>
#include <functional>

#include "fuzz/target.h"
#include "fuzz/tool/signature.h"
#include "harness/support/seconds.h"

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

// A failure that was seen, and that no input shows when it is run alone.
struct UnrepeatedFailure {
  Diagnosis diagnosis;
  // What the fuzzer printed when it happened.
  std::string log;
  // In the order in which they ran. None where the fuzzer left none.
  std::vector<fs::path> inputs;
  // Whether they ran in one process, so that the failure may need several of them.
  bool is_batch = false;
};

struct Verdicts {
  // For each input; empty if it passes.
  std::vector<std::optional<Diagnosis>> each;
  std::vector<UnrepeatedFailure> unrepeated;
};

// The built fuzzers, with libFuzzer or with the plain driver.
struct Fuzzers {
  fs::path folder;
  // For one input.
  int timeout_seconds;

  [[nodiscard]] fs::path program(const FuzzTarget& target) const {
    return folder / std::format("fuzz_{}", target.name);
  }
  // The program with the options that every run of it has.
  [[nodiscard]] std::vector<std::string> command(const FuzzTarget& target,
                                                 std::string_view asan_options = "") const;

  // Runs the inputs in one process.
  [[nodiscard]] Result<Execution> run(const FuzzTarget& target,
                                      std::span<const fs::path> inputs) const;
  // Empty if it passes.
  [[nodiscard]] Result<std::optional<Diagnosis>> run_one(const FuzzTarget& target,
                                                         const fs::path& input) const;
  // A verdict for each, from few processes where most pass.
  [[nodiscard]] Result<Verdicts> run_each(const FuzzTarget& target,
                                          std::span<const fs::path> inputs) const;
};

// An input in words. Decoding is done in another process, as it may be what fails.
std::vector<cases::Line> in_words(const FuzzTarget& target, const fs::path& input);
// Writes the case that an input stands for; false if there is none.
bool write_decoded_case(const FuzzTarget& target, const fs::path& input, const fs::path& case_file);
// That other process.
Status decode_here(const FuzzTarget& target, const fs::path& input,
                   const std::optional<fs::path>& case_file);

}  // namespace litecheck::fuzz
