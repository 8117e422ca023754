#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

#include "harness/guarded_main.h"
#include "harness/interrupt.h"
#include "harness/plans.h"
#include "harness/plugin/plugin.h"
#include "harness/replay.h"
#include "harness/serve.h"
#include "harness/tools.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

Result<Report> check(const CommandLine& line, const RunSettings& settings) {
  const Result<CampaignPlan> plan = campaign_plan(line);
  LITECHECK_TRY(plan);
  Result<Report> report = run_campaign(*plan, settings, [&] {
    print(stdout,
          fmt::format("litecheck: {} cases for each op and type on {}, seed {}{}\n\n", plan->cases,
                      printable_line(settings.target.name), plan->series[0].seed,
                      plan->shard.count > 1 ? ", shard " + line.shard : ""));
  });
  if (report) report->seed = plan->series[0].seed;
  return report;
}

void save(Report& report, const std::optional<std::string>& path,
          std::string (*format)(const Report&)) {
  if (!path) return;
  const Status written = write_file_atomically(*path, as_bytes(format(report)));
  if (!written) report.errors.insert(fmt::format("cannot write {}: {}", *path, written.error()));
}

Result<Report> run_command(const CommandLine& line) {
  const Result<RunSettings> settings = run_settings(line);
  LITECHECK_TRY(settings);
  if (line.command == "model") {
    const Result<ModelPlan> plan = model_plan(line);
    LITECHECK_TRY(plan);
    return check_model(*plan, *settings);
  }
  return line.command == "check" ? check(line, *settings)
                                 : replay(line.paths, line.out.has_value(), *settings);
}

// A pass must not be read as evidence for kernels that a built-in set does not have.
void note_borrowed_kernels(Report& report) {
  const kernels::KernelSet* set = find_kernel_set(report.target);
  if (set == nullptr || set->fallback == nullptr) return;
  std::set<std::string> own;
  for (const kernels::Kernel& kernel : set->kernels) own.insert(op_name(kernel.code));
  const auto is_borrowed = [&](const CellReport& cell) { return !own.contains(op_name(cell.op)); };
  if (std::ranges::none_of(report.cells, is_borrowed)) return;
  report.remarks.insert(fmt::format("{} has kernels for {}; the other ops ran on {}", set->name,
                                    fmt::join(own, ", "), set->fallback->name));
}

void note_uncompared(Report& report) {
  std::set<std::string> names;
  for (const CellReport& cell : report.cells) {
    if (cell.tally.checked == 0 || cell.tally.compared > 0) continue;
    names.insert(cell.type == DataType::FLOAT32 ? "float32"
                                                : op_name(cell.op) + ' ' + type_name(cell.type));
  }
  if (names.empty()) return;
  if (report.total().compared > 0) {
    report.remarks.insert(
        fmt::format("held to their bounds alone, and not matched: {}", fmt::join(names, ", ")));
    return;
  }
  report.errors.insert(
      "--match compared no case: it covers integer outputs that both sides get right, and a rule "
      "covers only the ops in docs/rounding.md");
}

Result<int> run_and_report(const CommandLine& line) {
  LITECHECK_TRY(check_destinations(line));
  catch_interrupts();
  const auto start = std::chrono::steady_clock::now();
  Result<Report> result = run_command(line);
  // A run that could not start gets its report files too, or those of an earlier run would stay.
  Report report = result ? std::move(*result) : Report{};
  if (!result) report.errors.insert(result.error());
  report.command = line.command;
  report.target = line.target;
  report.match = line.match;
  if (line.match) note_uncompared(report);
  report.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  report.interrupted = is_interrupted();
  note_borrowed_kernels(report);

  save(report, line.json, to_json);
  save(report, line.junit, to_junit);
  save(report, line.html, to_html);
  print(stdout, to_text(report));
  for (const std::string& error : report.errors) print_error(error);
  return report.exit_status();
}

Result<int> serve_kernels(const CommandLine& line) {
  if (const std::optional<std::string> path = plugin_path(line.target)) {
    LITECHECK_TRY(serve_plugin(*path, line.limits));
    return 0;
  }
  const kernels::KernelSet* set = find_kernel_set(line.target);
  LITECHECK_REQUIRE(set != nullptr,
                    "serve takes a built-in target, such as reference, or plugin:PATH");
  LITECHECK_TRY(serve(kernel_runner({set, line.rounding, line.limits}), line.limits));
  return 0;
}

// Left to itself UBSan prints a report and goes on, which would be a pass. Later options win.
void make_ubsan_halt_in_targets() {
  const char* own = std::getenv("UBSAN_OPTIONS");
  const std::string options =
      fmt::format("halt_on_error=1:print_stacktrace=1:{}", own == nullptr ? "" : own);
  setenv("UBSAN_OPTIONS", options.c_str(), /*replace=*/1);
}

Result<int> run(int count, const char* const* words) {
  make_ubsan_halt_in_targets();
  const auto parsed = parse_command_line(count, words);
  LITECHECK_TRY(parsed);
  if (const auto* shown = std::get_if<TextToShow>(&*parsed)) {
    print(stdout, shown->text);
    return 0;
  }
  const auto& line = std::get<CommandLine>(*parsed);
  if (line.command == "rounding") return report_rounding(line);
  if (line.command == "show") return show_cases(line);
  if (line.command == "list") return list_kernels(line);
  if (line.command == "export") return export_cases(line);
  return line.command == "serve" ? serve_kernels(line) : run_and_report(line);
}

}  // namespace
}  // namespace litecheck::harness

int main(int count, char** words) {
  using namespace litecheck::harness;
  return guarded_main("litecheck", [&] { return run(count, words); });
}
