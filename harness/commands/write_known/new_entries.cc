#include "harness/commands/write_known/new_entries.h"

#include "cases/ops/registry.h"
#include "cases/shrink/widening.h"
#include "harness/commands/write_known/draft_entries.h"
#include "harness/support/join_alike.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// Nothing is known of the cases that --where kept out.
void keep_within(const Where& where, KnownFailure& entry) {
  // A malformed case meets no condition.
  if (entry.kind == FailureKind::kAccepted) return;
  for (const cases::Condition& limit : *where.conditions_for(entry.op, entry.type)) {
    if (!std::ranges::contains(entry.conditions, limit)) entry.conditions.push_back(limit);
  }
  std::erase_if(entry.conditions,
                [&](const cases::Condition& one) { return one.always_holds(entry.type); });
}

bool adds_nothing_to(const KnownFailure& inner, const KnownFailure& outer) {
  return std::tie(inner.op, inner.type, inner.kind, inner.kernels, inner.pattern) ==
             std::tie(outer.op, outer.type, outer.kind, outer.kernels, outer.pattern) &&
         inner.max_error.value_or(HUGE_VAL) <= outer.max_error.value_or(HUGE_VAL) &&
         cases::lies_within(inner.conditions, outer.conditions);
}

std::vector<DraftEntry> widest_of(const std::vector<DraftEntry>& drafts,
                                  const KnownFailures& known) {
  std::vector<DraftEntry> kept;
  for (const DraftEntry& draft : drafts) {
    const auto takes_it_in = std::bind_front(adds_nothing_to, std::cref(draft.entry));
    if (std::ranges::any_of(known, takes_it_in) ||
        std::ranges::any_of(kept, takes_it_in, &DraftEntry::entry))
      continue;
    std::erase_if(kept,
                  [&](const DraftEntry& one) { return adds_nothing_to(one.entry, draft.entry); });
    kept.push_back(draft);
  }
  // In one order, so that the lists of joined entries are alike.
  std::ranges::stable_sort(kept, {}, [](const DraftEntry& one) {
    return std::tuple(one.cause, one.entry.op, one.entry.type, one.entry.kind);
  });
  return kept;
}

bool has_pattern_of(const Finding& finding, const KnownFailures& known) {
  return finding.graphs && std::ranges::any_of(known, [&](const KnownFailure& entry) {
           return !entry.pattern.empty() && entry.pattern == finding.graphs->pattern &&
                  entry.kind == finding.kind && entry.type == finding.type;
         });
}

// Joins the entries that differ in `list` alone.
template <typename Name>
void join_entries(std::vector<NewEntry>& entries, std::vector<Name> NewEntry::* list) {
  const auto rest = [&](NewEntry entry) {
    const bool is_share = entry.max_error && is_float(entry.types[0]);
    (entry.*list).clear();
    return std::tuple(entry.ops, entry.types, entry.kinds, entry.conditions, entry.max_error,
                      entry.cause, entry.pattern, entry.example->kernel, is_share);
  };
  join_alike(entries, rest, [&](NewEntry& first, const NewEntry& later) {
    (first.*list).append_range(later.*list);
  });
}

void add_graph_entries(const Finding& finding, size_t cause, KnownFailures& known,
                       std::vector<NewEntry>& entries) {
  // One that every shrunk graph has.
  const auto is_plain = [](OpCode op) {
    return op == OpCode::ADD || cases::find_op(op) == nullptr;
  };
  const auto telling = std::ranges::find_if_not(finding.ops, is_plain);
  const OpCode op = telling == finding.ops.end() ? OpCode::ADD : *telling;
  if (finding.graphs->pattern.empty() || has_pattern_of(finding, known)) return;
  for (const DataType type : finding.graphs->types) {
    if (!cases::find_op(op)->types().contains(type)) continue;
    known.push_back({.op = op,
                     .type = type,
                     .kind = finding.kind,
                     .conditions = {},
                     .pattern = finding.graphs->pattern});
    entries.push_back({{op},
                       {type},
                       {finding.kind},
                       "",
                       std::nullopt,
                       cause,
                       &finding,
                       joined(finding.graphs->pattern, ", ")});
  }
}

std::string finding_name(const Finding& finding) {
  return std::format("{} {}", subject_name(finding.op, finding.type, finding.kernel),
                     kind_name(finding.kind));
}

void add_case_entry(const DraftEntry& draft, std::vector<NewEntry>& entries, Report& report) {
  const auto& [entry, cause, finding] = draft;
  entries.push_back({{entry.op},
                     {entry.type},
                     {entry.kind},
                     cases::to_text(entry.conditions),
                     entry.max_error,
                     cause,
                     finding});
  if (entry.conditions.empty() && !entry.max_error && entry.kind == finding->kind &&
      2 * finding->count < cases_of(report, *finding)) {
    report.remarks.add(std::format(
        "--write-known: the entry for {} has no conditions, though most cases pass; narrow it",
        finding_name(*finding)));
  }
}

}  // namespace

std::vector<NewEntry> new_entries(KnownFailures known, const RunSettings& settings,
                                  Report& report) {
  const std::vector<CauseFindings> causes = findings_by_cause(
      report.findings, ranked_causes(report) | std::views::transform(&CauseReport::findings) |
                           std::ranges::to<std::vector>());
  std::vector<DraftEntry> drafts = draft_entries(causes, known);
  for (DraftEntry& draft : drafts) keep_within(settings.where, draft.entry);
  std::vector<NewEntry> entries;
  for (const DraftEntry& draft : widest_of(drafts, known)) {
    known.push_back(draft.entry);
    add_case_entry(draft, entries, report);
  }
  for (size_t cause = 0; cause < causes.size(); ++cause) {
    for (const Finding* finding : causes[cause]) {
      if (finding->graphs) add_graph_entries(*finding, cause, known, entries);
    }
  }
  for (const Finding& finding : report.findings) {
    if (has_pattern_of(finding, known) || is_taken_care_of(finding, known)) continue;
    report.remarks.add(std::format(
        "--write-known: no entry for {}, as its conditions are not known and one without would "
        "hide other faults",
        finding_name(finding)));
  }
  join_entries(entries, &NewEntry::kinds);
  join_entries(entries, &NewEntry::types);
  join_entries(entries, &NewEntry::ops);
  return entries;
}

}  // namespace litecheck::harness
