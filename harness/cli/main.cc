#include <malloc.h>

#include <cstdlib>

#include "harness/cli/plans.h"
#include "harness/cli/report_files.h"
#include "harness/commands/bug_report.h"
#include "harness/commands/list.h"
#include "harness/commands/rounding.h"
#include "harness/commands/serve.h"
#include "harness/commands/show.h"
#include "harness/commands/summary.h"
#include "harness/commands/write_known.h"
#include "harness/report/diff.h"
#include "harness/support/console.h"
#include "harness/support/destinations.h"
#include "harness/support/guarded_main.h"
#include "harness/support/interrupt.h"
#include "harness/triage/common_causes.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

void note_selection(const Selection& selection, Report& report) {
  report.seed = selection.series[0].seed;
  if (selection.left_out.empty()) return;
  report.remarks.add(
      std::format("{} ops and types have no case that meets --where, and were left out: {}",
                  selection.left_out.size(), cells_text(selection.left_out, 4)));
}

Result<Report> run_check(const CommandLine& line, const RunSettings& settings) {
  const Result<CheckPlan> plan = check_plan(line, settings);
  LITECHECK_TRY(plan);
  const uint64_t seed = plan->selection.series[0].seed;
  const Result<GraphPlan> graphs = graph_plan(line, settings, seed);
  LITECHECK_TRY(graphs);
  // The last part of the time is the graphs'.
  RunSettings for_cases = settings;
  RunSettings for_graphs = settings;
  if (line.graphs) for_graphs.time_if_slow.reset();
  if (graphs->count > 0 && (for_graphs.time || for_graphs.time_if_slow))
    for_cases.share_of_time = settings.time ? 0.75 : 0.85;
  Result<Report> report = check(*plan, for_cases, [&] {
    const std::string amount =
        line.time && !line.cases
            ? std::format("{:g} s of cases", *line.time)
            : std::format("{}{} cases for each op and type", settings.is_fitted() ? "up to " : "",
                          plan->selection.cases);
    print(stdout, std::format("litecheck: {} on {}, seed {}{}\n\n", amount,
                              printable_line(settings.target.name), seed,
                              plan->shard.count > 1 ? ", shard " + line.shard : ""));
  });
  LITECHECK_TRY(report);
  note_selection(plan->selection, *report);
  if (graphs->count == 0 || is_interrupted() || !report->errors.empty()) return report;
  if (const Status ran = check_graphs(*graphs, for_graphs, *report); !ran)
    report->errors.add(ran.error());
  return report;
}

Result<Report> run_graphs(const CommandLine& line, const RunSettings& settings) {
  const Result<GraphPlan> plan = graph_plan(line, settings);
  LITECHECK_TRY(plan);
  Report report;
  report.seed = plan->seed;
  LITECHECK_TRY(check_graphs(*plan, settings, report));
  note_what_was_judged(report, /*expects_values=*/true, settings);
  return report;
}

Result<Report> run_rounding(const CommandLine& line, const RunSettings& settings) {
  const Result<Selection> selection = selection_of(line, settings);
  LITECHECK_TRY(selection);
  Result<Report> report = name_rounding(*selection, settings);
  if (report) note_selection(*selection, *report);
  return report;
}

Result<Report> run_command(const CommandLine& line, const RunSettings& settings) {
  if (line.command == "check") return run_check(line, settings);
  if (line.command == "graphs") return run_graphs(line, settings);
  if (line.command == "rounding") return run_rounding(line, settings);
  if (line.command == "model")
    return model_plan(line).and_then(
        [&](const ModelPlan& plan) { return check_model(plan, settings); });
  return replay_plan(line).and_then([&](const ReplayPlan& plan) { return replay(plan, settings); });
}

Result<int> run_and_report(const CommandLine& line) {
  LITECHECK_TRY(check_destinations(line));
  catch_interrupts();
  const auto start = std::chrono::steady_clock::now();
  const Result<RunSettings> settings = run_settings(line);
  Result<Report> result = settings.and_then(std::bind_front(run_command, std::cref(line)));
  // A run that could not start gets its report files too, or those of an earlier run would stay.
  Report report = result ? std::move(*result) : Report{};
  if (!result) report.errors.add(result.error());
  report.command = line.command;
  report.target = line.target;
  report.model = line.model;
  report.match = line.match;
  if (settings) report.criteria = joined(options_for(settings->criteria), " ");
  report.allows_unchecked = line.allows_unchecked;
  report.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  report.interrupted = is_interrupted();
  report.cause_groups = group_by_cause(report.findings);
  if (result && line.write_known) {
    if (const Status written = write_known(*line.write_known, line.known, *settings, report);
        !written)
      report.errors.add(written.error());
  }

  save_report_files(line, report, /*with_streams=*/true);
  print(stdout, to_text(report, line.is_verbose ? Length::kFull : Length::kShort));
  if (const Status shown = check_standard_output(); !shown) {
    report.errors.add(shown.error());
    save_report_files(line, report, /*with_streams=*/false);
  }
  for (const std::string& error : report.errors.lines()) print_error(error);
  return report.exit_status();
}

Result<int> run_export(const CommandLine& line) {
  LITECHECK_TRY(check_destinations(line));
  ignore_write_signals();
  const Result<RunSettings> settings = run_settings(line);
  LITECHECK_TRY(settings);
  const Result<ExportPlan> plan = export_plan(line, *settings);
  LITECHECK_TRY(plan);
  return export_cases(*plan, *settings);
}

Status run_bug_report(const CommandLine& line) {
  LITECHECK_TRY(check_destinations(line));
  catch_interrupts();
  const Result<RunSettings> settings = run_settings(line);
  LITECHECK_TRY(settings);
  return write_bug_report({line.paths[0], line.embed, line.out}, *settings);
}

Status run_list(const CommandLine& line) {
  ignore_write_signals();
  const Result<RunSettings> settings = run_settings(line);
  LITECHECK_TRY(settings);
  const Result<Selection> selection = selection_of(line, *settings);
  LITECHECK_TRY(selection);
  return list_kernels(*selection, *settings);
}

Result<int> run_diff(const CommandLine& line) {
  LITECHECK_TRY(check_destinations(line));
  ignore_write_signals();
  const Result<ReportDiff> diff = diff_reports(line.paths[0], line.paths[1]);
  LITECHECK_TRY(diff);
  print(stdout, to_text(*diff));
  const Status written =
      line.json ? write_file_atomically(*line.json, as_bytes(to_json(*diff))) : Status{};
  LITECHECK_REQUIRE(written, "cannot write {}: {}", *line.json, written.error());
  return diff->exit_status();
}

Status run_serve(const CommandLine& line) {
  if (const std::optional<std::string> path = plugin_path(line.target))
    return serve_plugin(*path, line.limits);
  const kernels::KernelSet* set = find_kernel_set(line.target);
  LITECHECK_REQUIRE(set != nullptr,
                    "serve takes a built-in target, such as reference, or plugin:PATH");
  return serve_kernels({set, line.rounding, line.limits});
}

// Left to itself UBSan prints a report and goes on, which would be a pass. Later options win.
void make_ubsan_halt_in_targets() {
  const char* own = std::getenv("UBSAN_OPTIONS");
  const std::string options =
      std::format("halt_on_error=1:print_stacktrace=1:{}", own == nullptr ? "" : own);
  setenv("UBSAN_OPTIONS", options.c_str(), /*replace=*/1);
}

// Otherwise each large case's memory goes back to the system, and is faulted in again for the next.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

Result<int> run(int count, const char* const* words) {
  keep_freed_memory();
  make_ubsan_halt_in_targets();
  const auto parsed = parse_command_line(count, words);
  LITECHECK_TRY(parsed);
  if (const auto* shown = std::get_if<TextToShow>(&*parsed)) {
    print(stdout, shown->text);
    return 0;
  }
  const auto& line = std::get<CommandLine>(*parsed);
  if (line.command == "show") return show_cases(line.paths, line.limits, line.criteria);
  if (line.command == "diff") return run_diff(line);
  if (line.command == "export") return run_export(line);
  if (line.command == "bug-report") return run_bug_report(line).transform([] { return 0; });
  if (line.command != "list" && line.command != "serve") return run_and_report(line);
  LITECHECK_TRY(line.command == "list" ? run_list(line) : run_serve(line));
  return 0;
}

}  // namespace
}  // namespace litecheck::harness

int main(int count, char** words) {
  using namespace litecheck::harness;
  return guarded_main("litecheck", [&]() -> litecheck::Result<int> {
    const litecheck::Result<int> status = run(count, words);
    if (!status) replace_old_reports({words, static_cast<size_t>(count)}, status.error());
    if (status == 0) LITECHECK_TRY(check_standard_output());
    return status;
  });
}
