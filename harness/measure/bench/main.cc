#include <csignal>

#include "harness/measure/bench/suites.h"

// Takes Google Benchmark's options, such as --benchmark_filter=REGEX and --benchmark_out=FILE.
int main(int count, char** words) try {
  using namespace litecheck::bench;
  benchmark::Initialize(&count, words);
  if (benchmark::ReportUnrecognizedArguments(count, words)) return 2;
  // A timer that dies must fail its benchmark, not the run.
  std::signal(SIGPIPE, SIG_IGN);
  add_kernel_benchmarks();
  add_check_benchmarks();
  add_command_benchmarks();
  add_fuzzer_benchmarks();
  add_goal_benchmarks();

  Measurements measurements;
  const size_t matched = benchmark::RunSpecifiedBenchmarks(&measurements);
  print_kernel_tables(measurements);
  print_check_tables(measurements);
  print_command_table(measurements);
  print_fuzzer_table(measurements);
  print_goal_table(measurements);
  benchmark::Shutdown();
  return matched == 0 || measurements.has_errors() ? 2 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "litecheck-bench: %s\n", error.what());
  return 2;
}
