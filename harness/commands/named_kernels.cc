#include "harness/commands/named_kernels.h"

#include "harness/support/join_alike.h"

namespace litecheck::harness {
namespace {

Result<RunSettings> settings_for(const RosterEntry& entry, RunSettings settings) {
  settings.kernel = entry.name;
  std::erase_if(settings.known,
                [&](const KnownFailure& known) { return !known.is_about(entry.name); });
  if (!entry.conditions.empty())
    LITECHECK_TRY(settings.where.narrow(entry.op, entry.type, entry.conditions));
  return settings;
}

void add_to(CellReport& whole, CellReport part) {
  whole.tally += part.tally;
  whole.refusals.append_range(part.refusals);
  join_alike(
      whole.refusals, [](const Refusal& one) { return one.reason; },
      [](Refusal& first, const Refusal& later) { first.count += later.count; });
  std::ranges::stable_sort(whole.refusals, std::greater{}, &Refusal::count);
  // Those of the kernel that took the widest range of cases.
  if (part.pairs.reached > whole.pairs.reached) whole.pairs = std::move(part.pairs);
}

// An entry is stale only if no kernel fails as it says.
void join_known_lines(std::vector<KnownReport>& lines) {
  const auto entry_of = [](const KnownReport& line) {
    return std::tie(line.op, line.type, line.kind, line.line, line.included_file);
  };
  join_alike(lines, entry_of, [](KnownReport& first, const KnownReport& later) {
    first.hits += later.hits;
    first.passes += later.passes;
  });
}

}  // namespace

Result<std::vector<Subject>> subjects_of(std::span<const cases::Series> all_series,
                                         const KernelRoster& roster, const RunSettings& settings,
                                         Notes& remarks) {
  std::vector<Subject> subjects;
  const auto shared = std::make_shared<const RunSettings>(settings);
  for (const cases::Series& series : all_series) {
    if (roster.empty()) subjects.push_back({series, shared});
    for (const RosterEntry& entry : roster) {
      if (entry.op != series.op || entry.type != series.type) continue;
      if (Result<RunSettings> own = settings_for(entry, settings)) {
        subjects.push_back({series, std::make_shared<const RunSettings>(std::move(*own))});
      } else {
        remarks.add(std::format("--where leaves out {}: {}",
                                subject_name(entry.op, entry.type, entry.name), own.error()));
      }
    }
  }
  for (const std::string& name : settings.chosen_kernels) {
    const auto name_of = [](const Subject& subject) { return subject.settings->kernel; };
    LITECHECK_REQUIRE(std::ranges::contains(subjects, name, name_of),
                      "--kernel: --ops, --types or --where leave no case for {}", name);
  }
  LITECHECK_REQUIRE(!subjects.empty(),
                    "nothing to check: the target has no kernel for those ops, types and "
                    "conditions; `litecheck list` shows what it has");
  return subjects;
}

void book_kernel(Report& report, const std::string& name) {
  if (name.empty()) return;
  CellReport part = std::move(report.cells.back());
  report.cells.pop_back();
  report.kernels.push_back(part);
  report.kernels.back().kernel = name;
  const Tally& tally = part.tally;
  // To survive extreme cases shows nothing, in a kernel that refuses those with an answer.
  const bool has_survived =
      tally.tiers[static_cast<size_t>(oracle::Tier::kExtreme)] > 0 && tally.refused == 0;
  if (tally.values + tally.failed + tally.known == 0 && !has_survived) {
    report.not_checked.add(std::format(
        "{}: {}", subject_name(part.op, part.type, name),
        tally.cases == 0 ? "no case reached it" : "it refused its cases, or they had no values"));
  }
  if (report.cells.empty() || report.cells.back().op != part.op ||
      report.cells.back().type != part.type)
    report.cells.push_back({part.op, part.type, {}});
  add_to(report.cells.back(), std::move(part));
  join_known_lines(report.known);
}

}  // namespace litecheck::harness
