#include "harness/commands/export.h"

#include "harness/commands/batch.h"
#include "harness/commands/case_loader.h"
#include "harness/judge/match.h"
#include "harness/support/console.h"
#include "model/case_outputs.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

constexpr uint64_t kMaxPluginSourceBytes = 16 << 20;

Status add_file(const std::filesystem::path& path, LoadedCase loaded, const ExportPlan& plan,
                CProgram& test, Notes& left_out) {
  const auto note = [&](const std::string& what) {
    left_out.add(std::format("{}: {}", printable_line(path.string()), what));
  };

  if (const std::optional<std::string> values = unjudged_values(loaded)) note(*values);
  oracle::Expectation& expectation = loaded.trial.expectation;
  allow_only_wanted(loaded.test, expectation);
  if (expectation.tier == oracle::Tier::kExtreme && !plan.accepts_survival)
    note(std::format(
        "it has no agreed answer ({}); --tiers extreme asks only that a plug-in survive it",
        expectation.reason));
  for (const std::string& subgraph : other_subgraphs(loaded.test.model))
    note(subgraph + " is not run");

  // What was mended may be the very cause.
  return test.add(path.filename().string(), loaded.trial,
                  loaded.test.layout.value_or(layout_for(loaded.trial.graph)),
                  {.is_named = true,
                   .file = loaded.deviations.empty() && !loaded.is_graph ? Buffer{} : loaded.file});
}

bool is_known_to_fail(const Trial& trial, const KnownFailures& known) {
  if (known.empty()) return false;
  const cases::Spec spec = cases::describe(trial);
  return std::ranges::any_of(known, [&](const KnownFailure& one) { return one.describes(spec); });
}

Status add_generated(const ExportPlan& plan, const RunSettings& settings, CProgram& test,
                     Notes& left_out) {
  std::set<std::pair<OpCode, DataType>> exported;
  std::set<std::pair<OpCode, DataType>> matched;
  const Selection& selection = plan.selection;
  // What the user named of it, as a number.
  const auto group_of = [&](const cases::Series& series) -> size_t {
    if (plan.allows_unchecked) return 0;
    return (selection.ops.empty() ? 0 : 256 * (1 + static_cast<size_t>(series.op))) +
           (selection.types.empty() ? 0 : 1 + static_cast<size_t>(series.type));
  };
  std::vector<cases::Series> in_groups = selection.series;
  std::ranges::stable_sort(in_groups, {}, group_of);
  for (const cases::Series& series : in_groups) {
    for (uint64_t index = 0; index < selection.cases; ++index) {
      Result<Trial> trial = case_at(series, index, settings);
      LITECHECK_TRY(trial);
      if (!test.can_take(*trial) || is_known_to_fail(*trial, settings.known)) continue;
      exported.emplace(series.op, series.type);
      const Node node = trial->node();
      if (auto exact = settings.rule
                           ? oracle::expect_exactly(oracle::as_built(*settings.rule, node), node,
                                                    trial->expectation)
                           : std::nullopt) {
        trial->expectation = std::move(*exact);
        matched.emplace(series.op, series.type);
      }
      LITECHECK_TRY(test.add(std::format("{} {} case {} of seed {}", op_name(series.op),
                                         type_name(series.type), index, series.seed),
                             *trial, layout_for(trial->graph), {.group = group_of(series)}));
    }
  }
  note_uncovered(
      selection, [&](OpCode op, DataType type) { return exported.contains({op, type}); },
      "no case could be exported", left_out);
  if (!settings.rule) return {};
  LITECHECK_REQUIRE(!matched.empty(),
                    "--match can hold none of those cases to the rule; docs/rounding.md lists the "
                    "ops that it covers");
  note_uncovered(
      selection, [&](OpCode op, DataType type) { return matched.contains({op, type}); },
      "no case is held to the rule", left_out);
  return {};
}

}  // namespace

Result<std::string> read_plugin_source(const std::optional<std::string>& path) {
  if (!path) return "";
  LITECHECK_REQUIRE(path->ends_with(".c"),
                    "--embed takes a .c file; link any other plug-in with the exported test");
  const Result<Buffer> content = read_file(*path, kMaxPluginSourceBytes);
  LITECHECK_REQUIRE(content, "{}: {}", *path, content.error());
  return std::string(as_text(content->bytes()));
}

Result<int> export_cases(const ExportPlan& plan, const RunSettings& settings) {
  const Result<std::string> plugin = read_plugin_source(plan.plugin_source);
  LITECHECK_TRY(plugin);

  CProgram test(plan.levels);
  Notes left_out;
  const auto add = [&](const std::filesystem::path& path, LoadedCase loaded) {
    return add_file(path, std::move(loaded), plan, test, left_out);
  };
  // A test that lacks a case that was asked for would pass too easily.
  if (!for_each_case(plan.paths, settings.limits, settings.criteria, add)) return 2;
  if (plan.paths.empty()) LITECHECK_TRY(add_generated(plan, settings, test, left_out));
  LITECHECK_REQUIRE(!test.empty(),
                    "nothing to export: none of those cases has a kernel-level call");
  const Status written = write_file_atomically(plan.c_file, as_bytes(test.source(*plugin)));
  LITECHECK_REQUIRE(written, "cannot write {}: {}", plan.c_file, written.error());
  if (left_out.empty()) return 0;

  // The test itself may be going to standard output.
  std::FILE* stream = is_written_in_place(plan.c_file) ? stderr : stdout;
  for (const std::string& line : left_out.lines())
    print(stream, std::format("unchecked {}\n", line));
  print(stream, std::format("PARTLY CHECKED: {} is written, but tests less than was asked for\n",
                            printable_line(plan.c_file)));
  return plan.allows_unchecked ? 0 : 2;
}

}  // namespace litecheck::harness
