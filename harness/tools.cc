#include "harness/tools.h"

#include <fmt/format.h>

#include "harness/batch.h"
#include "harness/case_loader.h"
#include "harness/export/c_test.h"
#include "harness/plans.h"
#include "harness/rounding/match.h"
#include "harness/rounding/naming.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

constexpr size_t kMaxShownIntervals = 8;
constexpr uint64_t kMaxPluginSourceBytes = 16 << 20;

// A reproducer from --match allows the one answer that it records, which must be a legal one.
Result<cases::Trial> as_held(const LoadedCase& loaded) {
  cases::Trial trial = loaded.trial;
  if (loaded.wanted.empty() || !oracle::has_one_answer(trial.expectation.tier)) return trial;
  const auto failure = assess(trial, Outcome::done(trial.model, loaded.wanted)).failure;
  LITECHECK_REQUIRE(!failure, "its litecheck/wanted entry is wrong: {}", failure->detail);
  trial.expectation = allowing_only(std::move(trial.expectation), loaded.wanted);
  return trial;
}

// Calls `visit(path, loaded, trial)` for each file, and goes on past errors. Returns whether there
// was none.
template <typename Visit>
bool for_each_case(const CommandLine& line, Visit visit) {
  bool is_clean = true;
  for (const Result<std::filesystem::path>& file : list_case_files(line.paths)) {
    Status status = fail("{}", file ? "" : file.error());
    if (file) {
      const Result<LoadedCase> loaded = load_case(*file, line.limits);
      const Result<cases::Trial> trial = loaded ? as_held(*loaded) : fail("{}", loaded.error());
      status = trial ? visit(*file, *loaded, *trial) : fail("{}", trial.error());
    }
    if (!status) print_error(file ? file->string() + ": " + status.error() : status.error());
    is_clean = is_clean && status;
  }
  return is_clean;
}

std::string allowed_text(const oracle::ExpectedOutput& output) {
  std::vector<std::string> intervals;
  for (size_t i = 0; i < std::min(output.exact.size(), kMaxShownIntervals); ++i) {
    const auto [low, high] = oracle::allowed_values(output, i);
    intervals.push_back(low == high ? fmt::format("{:.10g}", low)
                                    : fmt::format("{:.10g}..{:.10g}", low, high));
  }
  return fmt::format("{}{}", fmt::join(intervals, " "),
                     output.exact.size() > kMaxShownIntervals ? " ..." : "");
}

std::string case_in_words(const std::filesystem::path& path, const LoadedCase& loaded,
                          const cases::Trial& trial) {
  const oracle::Expectation& expectation = trial.expectation;
  const Node node(trial.model);
  std::string text =
      fmt::format("{}: {} {}, {}\n", printable_line(path.string()), op_name(node.code()),
                  type_name(cases::type_of(node)), oracle::tier_name(expectation.tier));
  if (!expectation.reason.empty()) text += labelled("because", expectation.reason);
  for (const cases::Line& line : cases::case_text(trial.model))
    text += labelled(line.label, line.text);
  if (loaded.layout) text += labelled("buffers", to_text(*loaded.layout));
  for (const std::string& deviation : loaded.deviations) text += labelled("note", deviation);
  if (!oracle::has_one_answer(expectation.tier)) return text;
  text += labelled("allowed", allowed_text(expectation.outputs[0]) +
                                  (loaded.wanted.empty() ? "" : " (bit for bit, under --match)"));
  if (loaded.recorded.empty()) return text;
  const auto failure = assess(trial, Outcome::done(trial.model, loaded.recorded)).failure;
  return text + labelled("recorded", failure ? "wrong: " + failure->detail : "right");
}

Status add_generated(const CommandLine& line, CTest& test) {
  const Result<CampaignPlan> plan = campaign_plan(line);
  LITECHECK_TRY(plan);
  const TargetChoice held{.name = "",
                          .rule = line.match ? oracle::parse_rule(*line.match) : std::nullopt};
  LITECHECK_REQUIRE(!line.match || held.rule,
                    "here --match takes a rule from docs/rounding.md, not '{}'", *line.match);
  for (cases::Series series : plan->series) {
    series.max_bytes = line.max_case_bytes;
    for (uint64_t index = 0; index < plan->cases; ++index) {
      Result<cases::Trial> trial = case_at(series, index, held);
      LITECHECK_TRY(trial);
      if (!test.can_take(*trial)) continue;
      if (held.rule && oracle::has_one_answer(trial->expectation.tier)) {
        const Node node(trial->model);
        trial->expectation =
            oracle::expect_exactly(oracle::as_built(*held.rule, node), node, trial->expectation)
                .value_or(trial->expectation);
      }
      LITECHECK_TRY(test.add(fmt::format("{} {} case {} of seed {}", op_name(series.op),
                                         type_name(series.type), index, series.seed),
                             *trial, layout_for(trial->model)));
    }
  }
  return {};
}

}  // namespace

void print(std::FILE* stream, const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void print_error(const std::string& error) {
  print(stderr, fmt::format("litecheck: {}\n", printable_line(error)));
}

Result<int> show_cases(const CommandLine& line) {
  std::string gap;
  const auto show = [&](const std::filesystem::path& path, const LoadedCase& loaded,
                        const cases::Trial& trial) {
    print(stdout, std::exchange(gap, "\n") + case_in_words(path, loaded, trial));
    return Status{};
  };
  return for_each_case(line, show) ? 0 : 2;
}

Result<int> list_kernels(const CommandLine& line) {
  const Result<RunSettings> settings = run_settings(line);
  LITECHECK_TRY(settings);
  LITECHECK_REQUIRE(settings->target.origin != TargetChoice::Origin::kRecorded,
                    "'recorded' has no kernels; name another target");
  const Result<CampaignPlan> plan = campaign_plan(line);
  LITECHECK_TRY(plan);
  ExecTarget target(settings->target);
  LITECHECK_TRY(target.start());
  for (const cases::Series& series : plan->series) {
    if (!target.declaration().covers(series.op, series.type)) continue;
    print(stdout, fmt::format("{} {} {}\n", op_name(series.op), type_name(series.type),
                              target.declaration().level()));
  }
  return 0;
}

Result<int> report_rounding(const CommandLine& line) {
  LITECHECK_TRY(check_destinations(line));
  const Result<RunSettings> settings = run_settings(line);
  LITECHECK_TRY(settings);
  const Result<CampaignPlan> plan = campaign_plan(line);
  LITECHECK_TRY(plan);
  const Result<std::vector<NamedRounding>> cells = name_rounding(*plan, settings->target);
  LITECHECK_TRY(cells);
  print(stdout, to_text(*cells));
  if (line.json) {
    const Status written = write_file_atomically(
        *line.json, as_bytes(to_json(*cells, line.target, plan->series[0].seed)));
    LITECHECK_REQUIRE(written, "cannot write {}: {}", *line.json, written.error());
  }
  return std::ranges::any_of(*cells, [](const NamedRounding& cell) { return cell.compared > 0; })
             ? 0
             : 2;
}

Result<int> export_cases(const CommandLine& line) {
  LITECHECK_TRY(check_destinations(line));
  LITECHECK_REQUIRE(!line.embed || line.embed->ends_with(".c"),
                    "--embed takes a .c file; link any other plug-in with the exported test");
  const Result<Buffer> plugin =
      line.embed ? read_file(*line.embed, kMaxPluginSourceBytes) : Buffer{};
  LITECHECK_REQUIRE(plugin, "{}: {}", *line.embed, plugin.error());
  CTest test({.kernel = line.level != "model", .model = line.level != "kernel"});
  const auto add = [&](const std::filesystem::path& path, const LoadedCase& loaded,
                       const cases::Trial& trial) {
    return test.add(path.filename().string(), trial,
                    loaded.layout.value_or(layout_for(trial.model)));
  };
  // A test that lacks a case that was asked for would pass too easily.
  if (!for_each_case(line, add)) return 2;
  if (line.paths.empty()) LITECHECK_TRY(add_generated(line, test));
  LITECHECK_REQUIRE(!test.empty(),
                    "nothing to export: none of those cases has a kernel-level call");

  const Status written =
      write_file_atomically(*line.c_file, as_bytes(test.source(as_text(plugin->bytes()))));
  LITECHECK_REQUIRE(written, "cannot write {}: {}", *line.c_file, written.error());
  return 0;
}

}  // namespace litecheck::harness
