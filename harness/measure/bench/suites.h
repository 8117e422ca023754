#pragma once

#include "harness/measure/bench/measurements.h"

// Each suite registers its benchmarks, and later prints its tables from those that ran.
namespace litecheck::bench {

// kernel/LAYER/RUNNER
void add_kernel_benchmarks();
void print_kernel_tables(const Measurements& measurements);

// check/xSCALE/TARGET/OP
void add_check_benchmarks();
void print_check_tables(const Measurements& measurements);

// command/xSCALE/NAME
void add_command_benchmarks();
void print_command_table(const Measurements& measurements);

// fuzzer/xSCALE/NAME
void add_fuzzer_benchmarks();
void print_fuzzer_table(const Measurements& measurements);

// goal/NAME
void add_goal_benchmarks();
void print_goal_table(const Measurements& measurements);

}  // namespace litecheck::bench
