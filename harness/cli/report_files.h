#pragma once

#include <span>

#include "harness/cli/command_line.h"
#include "harness/report/report.h"

namespace litecheck::harness {

// Those of --json, --junit and --html. One that cannot be written becomes an error in the report.
void save_report_files(const CommandLine& line, Report& report, bool with_streams);

// After a usage error, puts that error in each report file that the words name and that exists, so
// that CI does not pick up an earlier run's result.
void replace_old_reports(std::span<const char* const> words, const std::string& error);

}  // namespace litecheck::harness
