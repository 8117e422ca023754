#pragma once

#include "fuzz/tool/execute.h"

namespace litecheck::fuzz {

// What one target's fuzzer found, on disk from the moment that it happens. A run that is killed
// before its report thus leaves it all to the next one.
class FailureStore {
 public:
  FailureStore(const fs::path& work, std::string_view target);

  // Where the fuzzer writes failing inputs. They stay until a report has had them.
  [[nodiscard]] const fs::path& unreported_folder() const { return unreported_; }
  [[nodiscard]] const fs::path& reported_folder() const { return reported_; }
  [[nodiscard]] const fs::path& retired_folder() const { return retired_; }

  struct StoredInput {
    fs::path file;
    // As libFuzzer named it: "crash", "timeout", "leak" or "out of memory".
    std::string_view kind;
    bool was_reported;
  };
  // Smallest first.
  [[nodiscard]] std::vector<StoredInput> inputs() const;

  // Takes the fuzzer's output in pieces, and keeps the lines that tell of a failure.
  Status record(std::string_view output);
  // Those lines since the last report.
  [[nodiscard]] std::string printed() const;

  // For a reported input that passes now.
  void retire(const fs::path& file) const;
  // Call it once the report is out. What it cannot move is reported once more.
  void mark_reported() const;

 private:
  bool tells_of_a_failure(std::string_view line);

  fs::path unreported_;
  fs::path reported_;
  fs::path retired_;
  fs::path log_;
  std::string unfinished_line_;
  std::string failure_counts_ = "0/0/0";
};

}  // namespace litecheck::fuzz
