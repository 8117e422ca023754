#include "harness/cli/report_files.h"

#include "harness/cli/plans.h"
#include "harness/support/destinations.h"
#include "model/file_io.h"

namespace litecheck::harness {
namespace {

struct ReportFormat {
  std::string_view option;
  std::optional<std::string> CommandLine::* path;
  std::string (*format)(const Report&);
};
constexpr auto kReportFormats = std::to_array<ReportFormat>({
    {"--json", &CommandLine::json, to_json},
    {"--junit", &CommandLine::junit, to_junit},
    {"--html", &CommandLine::html, to_html},
});

constexpr auto kReportingCommands =
    std::to_array<std::string_view>({"check", "graphs", "replay", "model", "rounding"});

// The words could not be parsed, so each but the report's own may name an input.
CommandLine line_for_report(const ReportFormat& report, std::span<const char* const> words) {
  CommandLine line;
  std::string_view option;
  for (std::string_view word : words) {
    if (word.starts_with("--")) {
      option = word.substr(0, word.find('='));
      if (option == word) continue;
      word.remove_prefix(option.size() + 1);
    }
    if (option == report.option && !(line.*report.path)) {
      line.*report.path = word;
    } else {
      if (option == "--known") line.known = word;
      line.paths.emplace_back(word);
      line.paths.append_range(files_of_target(std::string(word)));
    }
    option = {};
  }
  return line;
}

}  // namespace

void save_report_files(const CommandLine& line, Report& report, bool with_streams) {
  std::vector<ReportFile> files;
  for (const auto& [option, member, format] : kReportFormats) {
    const std::optional<std::string>& path = line.*member;
    if (path && (with_streams || !is_written_in_place(*path)))
      files.push_back({*path, std::bind_front(format, std::cref(report))});
  }
  save_reports(std::move(files), [&](std::string error) { report.errors.add(std::move(error)); });
}

void replace_old_reports(std::span<const char* const> words, const std::string& error) {
  if (words.size() < 2 || !std::ranges::contains(kReportingCommands, words[1])) return;
  for (const ReportFormat& format : kReportFormats) {
    const CommandLine line = line_for_report(format, words);
    std::error_code ignored;
    if (!std::filesystem::is_regular_file((line.*format.path).value_or(""), ignored) ||
        !check_destinations(line))
      continue;
    Report report;
    report.command = words[1];
    report.errors.add(error);
    save_report_files(line, report, /*with_streams=*/false);
  }
}

}  // namespace litecheck::harness
