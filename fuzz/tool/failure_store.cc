#include "fuzz/tool/failure_store.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <ranges>
#include <utility>

#include "fuzz/tool/inputs.h"
#include "harness/support/fuzz_failure.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::fuzz {
namespace {

// A shallow fault prints some lines every second.
constexpr size_t kMaxPrintedBytes = 1 << 18;

std::string_view kind_by_name(std::string_view name) {
  if (name.starts_with("timeout-")) return "timeout";
  if (name.starts_with("leak-")) return "leak";
  return name.starts_with("oom-") ? "out of memory" : "crash";
}

// libFuzzer also saves inputs that were only slow.
std::vector<fs::path> failing_inputs_in(const fs::path& folder) {
  std::vector<fs::path> files = files_in(folder);
  std::erase_if(files, [](const fs::path& file) {
    return file.filename().string().starts_with("slow-unit-");
  });
  return files;
}

// The word after `label`; empty if the line has no such label.
std::string_view word_after(std::string_view label, std::string_view line) {
  const size_t found = line.find(label);
  if (found == std::string_view::npos) return {};
  line.remove_prefix(found + label.size());
  return line.substr(0, line.find(' '));
}

}  // namespace

FailureStore::FailureStore(const fs::path& work, std::string_view target)
    : unreported_(work / "failures" / target),
      reported_(work / "reported" / target),
      retired_(work / "passing-now" / target),
      log_(work / "failures" / std::format("{}.log", target)) {
  fs::create_directories(unreported_);
}

std::vector<FailureStore::StoredInput> FailureStore::inputs() const {
  std::multimap<uintmax_t, StoredInput> by_size;
  for (const bool was_reported : {false, true}) {
    for (const fs::path& file : failing_inputs_in(was_reported ? reported_ : unreported_)) {
      // One that has failed again since its report is news again.
      if (was_reported && fs::exists(unreported_ / file.filename())) continue;
      by_size.emplace(fs::file_size(file),
                      StoredInput{file, kind_by_name(file.filename().string()), was_reported});
    }
  }
  return std::ranges::to<std::vector>(by_size | std::views::values);
}

// In fork mode libFuzzer passes on a failed job's error lines. A job that was killed has none, and
// shows only in the counts or, if it was the last, in the exit status.
bool FailureStore::tells_of_a_failure(std::string_view line) {
  if (const std::string_view counts = word_after("oom/timeout/crash: ", line); !counts.empty())
    return std::exchange(failure_counts_, counts) != counts;
  if (const std::string_view status = word_after("INFO: exiting: ", line); !status.empty()) {
    constexpr std::string_view kInterrupted = "72";
    return status != "0" && status != kInterrupted;
  }
  return line.contains("==ERROR: ") || line.contains("== ERROR: ") ||
         line.contains("runtime error: ") || line.contains(harness::kFailureMark);
}

Status FailureStore::record(std::string_view output) {
  unfinished_line_ += output;
  const size_t finished = unfinished_line_.rfind('\n') + 1;
  std::string kept;
  for (const std::string_view line :
       split_lines(std::string_view(unfinished_line_).substr(0, finished))) {
    if (tells_of_a_failure(line)) kept += std::format("{}\n", line);
  }
  unfinished_line_.erase(0, finished);
  if (kept.empty() || (fs::exists(log_) && fs::file_size(log_) > kMaxPrintedBytes)) return {};
  std::ofstream file(log_, std::ios::app);
  LITECHECK_REQUIRE((file << kept << std::flush).good(), "cannot write {}, which was to keep: {}",
                    log_.string(), trimmed(kept));
  return {};
}

std::string FailureStore::printed() const {
  return std::string(as_text(read_file(log_, 1 << 30).value_or(Buffer{}).bytes()));
}

void FailureStore::retire(const fs::path& file) const {
  fs::create_directories(retired_);
  fs::rename(file, retired_ / file.filename());
}

void FailureStore::mark_reported() const {
  std::error_code ignored;
  fs::create_directories(reported_, ignored);
  for (const fs::path& file : failing_inputs_in(unreported_))
    fs::rename(file, reported_ / file.filename(), ignored);
  fs::remove(log_, ignored);
}

}  // namespace litecheck::fuzz
