#pragma once

#include <filesystem>

#include "harness/measure/bench/measurements.h"

// Times whole programs.
namespace litecheck::bench {

// For files that the benchmarks make. It is removed at exit.
const std::filesystem::path& work_folder();

struct ProgramRun {
  // Processor time, with that of the processes that it started.
  double seconds;
  std::string errors;
  std::string output;
};

// Refuses a run that does not exit with 0.
Result<ProgramRun> run_program(const std::vector<std::string>& command);

// Runs `litecheck ARGUMENTS`, start-up included, and takes the counts from its JSON report.
// Findings are allowed, as real runtimes have them.
Result<Measurement> measure_litecheck(const std::vector<std::string>& arguments);

}  // namespace litecheck::bench
