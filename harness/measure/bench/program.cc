#include "harness/measure/bench/program.h"

#include <sys/resource.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "harness/support/child_process.h"

namespace litecheck::bench {
namespace {

namespace fs = std::filesystem;

struct WorkFolder {
  fs::path path;

  WorkFolder() {
    std::string pattern = fs::temp_directory_path() / "litecheck-bench-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), pattern);
    path = pattern;
  }
  WorkFolder(const WorkFolder&) = delete;
  ~WorkFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
};

double seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

struct Ended {
  ProgramRun run;
  harness::ChildProcess::Ending ending;
};

Result<Ended> run_to_end(const std::vector<std::string>& command) {
  const double before = seconds_of_children();
  auto child = harness::ChildProcess::start(command);
  LITECHECK_TRY(child);
  (*child)->close_input();
  std::string_view input;
  std::string output;
  std::string errors;
  while ((*child)->pump(input, output, errors, harness::Seconds(0.02)) || !(*child)->ending()) {
  }
  const harness::ChildProcess::Ending ending = *(*child)->ending();
  child->reset();  // Its time counts only once it has been waited for.
  return Ended{{seconds_of_children() - before, std::move(errors), std::move(output)}, ending};
}

}  // namespace

const fs::path& work_folder() {
  static const WorkFolder kFolder;
  return kFolder.path;
}

Result<ProgramRun> run_program(const std::vector<std::string>& command) {
  Result<Ended> ended = run_to_end(command);
  LITECHECK_TRY(ended);
  LITECHECK_REQUIRE(ended->ending.is_clean, "{} {}\n{}", command[0], ended->ending.text,
                    ended->run.errors);
  return std::move(ended->run);
}

Result<Measurement> measure_litecheck(const std::vector<std::string>& arguments) {
  const fs::path report_path = work_folder() / "report.json";
  fs::remove(report_path);
  std::vector<std::string> command{LITECHECK_PROGRAM};
  command.insert(command.end(), arguments.begin(), arguments.end());
  command.insert(command.end(), {"--json", report_path, "--out", work_folder() / "findings"});
  const Result<Ended> ended = run_to_end(command);
  LITECHECK_TRY(ended);
  const auto report = nlohmann::json::parse(std::ifstream(report_path), nullptr, false);
  LITECHECK_REQUIRE(report.is_object() && report.at("checked") > 0, "nothing was checked\n{}",
                    ended->run.errors);
  return Measurement{ended->run.seconds, report.at("checked"), report.at("values")};
}

}  // namespace litecheck::bench
