#include "model/text.h"

#include <cmath>
#include <format>
#include <map>

#include "harness/report/short_text.h"
#include "harness/report/text_tables.h"

namespace litecheck::harness {
namespace {

constexpr size_t kMaxLogLines = 12;
constexpr size_t kMaxLogLineBytes = 240;
// What a short report shows of each.
constexpr size_t kCauseLines = 28;
constexpr size_t kListedCauses = 8;
constexpr size_t kShownRemarks = 10;
constexpr size_t kShownLines = 3;

// What is left of a reason without its numbers, and the names of its own op and type.
std::string masked_reason(const CellReport& cell, std::string_view reason) {
  std::string text = without_numbers(reason);
  const std::string type = type_name(cell.type);
  for (const auto& [name, mask] :
       {std::pair(op_name(cell.op), "<op>"), {type, "<type>"}, {upper_case(type), "<type>"}}) {
    text = std::views::split(text, name) | std::views::join_with(std::string_view(mask)) |
           std::ranges::to<std::string>();
  }
  return text;
}

std::string refusals(const Report& report, Length length) {
  struct Group {
    std::string reason;
    uint64_t count = 0;
    std::vector<CellName> cells{};
  };
  std::map<std::string, Group> by_reason;
  for (const CellReport& cell : report.cells) {
    for (const Refusal& refusal : cell.refusals) {
      const std::string masked = masked_reason(cell, refusal.reason);
      Group& group = by_reason.try_emplace(masked, Group{refusal.reason}).first->second;
      if (group.reason != refusal.reason) group.reason = masked;
      group.count += refusal.count;
      group.cells.emplace_back(cell.op, cell.type);
    }
  }
  auto groups = std::views::values(by_reason) | std::ranges::to<std::vector>();
  std::ranges::sort(groups, [](const Group& a, const Group& b) {
    return std::tie(b.count, a.reason) < std::tie(a.count, b.reason);
  });
  std::vector<std::string> lines;
  lines.reserve(groups.size());
  for (const Group& group : groups) {
    lines.push_back(std::format(
        "refused  {} cases of {}: {}\n", group.count, cells_text(group.cells, limit(length, 2)),
        printable_line(std::string_view(group.reason).substr(0, limit(length, kMaxLogLineBytes)))));
  }
  return first_lines(lines, limit(length, kShownLines), "reasons");
}

std::string graphs_line(const GraphReport& graphs) {
  const Tally& tally = graphs.tally;
  std::string text =
      std::format("graphs   {} of {} checked", tally.checked, tally.cases + tally.skipped);
  if (graphs.output_values > 0) {
    text += std::format(", with {:.1f}% of their values held closely",
                        100.0 * static_cast<double>(graphs.sharp_values) /
                            static_cast<double>(graphs.output_values));
  }
  if (tally.refused > 0)
    text += std::format("; {} refused, most for: {}", tally.refused,
                        graphs.refusals.front().reason.substr(0, kMaxLogLineBytes));
  return text + '\n';
}

std::string coverage_line(const Report& report) {
  PairReport all;
  const CellReport* lowest = nullptr;
  const auto share = [](const PairReport& pairs) {
    return std::floor(1000.0 * static_cast<double>(pairs.reached) /
                      static_cast<double>(pairs.reachable)) /
           10;
  };
  for (const CellReport& cell : report.cells) {
    all.reached += cell.pairs.reached;
    all.reachable += cell.pairs.reachable;
    if (cell.pairs.missed.empty()) continue;
    if (lowest == nullptr || share(cell.pairs) < share(lowest->pairs)) lowest = &cell;
  }
  if (all.reachable == 0) return "";
  std::string text = std::format(
      "covered  {} of {} pairs of feature values ({:.1f}%), in passing cases with unsaturated "
      "outputs\n",
      all.reached, all.reachable, share(all));
  if (lowest == nullptr) return text;
  return text + std::format("         least in {} ({:.1f}%), such as no {}; --json lists all\n",
                            subject_name(lowest->op, lowest->type, ""), share(lowest->pairs),
                            lowest->pairs.missed[0]);
}

// For the ops, types and kinds of one entry that fared alike.
std::string known_line(const std::vector<const KnownReport*>& parts, Length length) {
  std::vector<CellName> cells;
  std::set<std::string_view> kinds;
  uint64_t hits = 0;
  uint64_t passes = 0;
  for (const KnownReport* part : parts) {
    if (!std::ranges::contains(cells, CellName(part->op, part->type))) passes += part->passes;
    cells.emplace_back(part->op, part->type);
    kinds.insert(kind_name(part->kind));
    hits += part->hits;
  }
  const KnownReport& known = *parts[0];
  const std::string name = std::format(
      "{} {} (line {}{})", cells_text(cells, limit(length, kShownOps)), joined(kinds, " or "),
      known.line, known.included_file.empty() ? "" : " of " + known.included_file);
  if (hits > 0) return std::format("known    {}, {} cases: {}\n", name, hits, known.reason);
  if (!known.is_stale())
    return std::format(
        "unused   {}: it matched no failure, but only {} cases that it describes passed\n", name,
        passes);
  return std::format(
      "stale    {} no longer fails, or is rare: {} cases that it describes passed. Its reason: "
      "{}\n",
      name, passes, known.reason);
}

std::string known_lines(const Report& report, Length length) {
  const auto lines_of = [&](bool (*is_wanted)(const KnownReport&), size_t most,
                            std::string_view rest) {
    std::map<std::pair<std::string, uint32_t>, std::vector<const KnownReport*>> entries;
    for (const KnownReport& known : report.known) {
      if (is_wanted(known)) entries[{known.included_file, known.line}].push_back(&known);
    }
    std::vector<std::string> lines;
    lines.reserve(entries.size());
    for (const auto& [place, parts] : entries) lines.push_back(known_line(parts, length));
    return first_lines(lines, limit(length, most), rest);
  };
  return lines_of([](const KnownReport& one) { return one.hits > 0; }, kShownLines, "known") +
         lines_of([](const KnownReport& one) { return one.is_stale(); }, kShownLines, "stale") +
         lines_of([](const KnownReport& one) { return one.hits == 0 && !one.is_stale(); }, 2,
                  "unused");
}

std::string kinds_text(const Report& report, std::span<const size_t> findings) {
  std::map<FailureKind, uint64_t> counts;
  for (const size_t i : findings) counts[report.findings[i].kind] += report.findings[i].count;
  std::vector<std::string> kinds;
  kinds.reserve(counts.size());
  for (const auto& [kind, count] : counts)
    kinds.push_back(
        std::format("{} in {} more case{}", kind_name(kind), count, count == 1 ? "" : "s"));
  return joined(kinds, ", ");
}

// As many in full, by their examples, as fit half a screen, and then a line for each.
std::vector<std::string> cause_blocks(const Report& report, Length length) {
  const std::vector<CauseReport> causes = ranked_causes(report);
  const auto finding_text = [&](size_t index) {
    return to_text(report.findings[index], cases_of(report, report.findings[index]));
  };
  std::vector<std::string> blocks;
  std::vector<std::string> lines;
  size_t height = 0;
  for (const CauseReport& cause : causes) {
    const size_t number = blocks.size() + lines.size() + 1;
    std::string block = std::format("cause {} of {}: {}\n{}", number, causes.size(),
                                    cause_text(report, cause), finding_text(cause.example()));
    const std::vector<size_t>& beside = cause.listed.front().others;
    const std::vector<size_t> elsewhere = cause.elsewhere();
    if (length == Length::kFull) {
      for (const size_t other : beside) block += finding_text(other);
      for (const size_t other : elsewhere) block += finding_text(other);
    } else {
      if (!beside.empty()) block += labelled("also as", kinds_text(report, beside));
      if (!elsewhere.empty())
        block += labelled("also in", places_text(report, elsewhere, 2 * kShownOps));
    }
    height += split_lines(block).size() + 1;
    if (number == 1 || height <= limit(length, kCauseLines)) {
      blocks.push_back(std::move(block));
    } else {
      lines.push_back(std::format("cause {}: {}: {}\n", number,
                                  cause_places(report, cause, kShownOps),
                                  cause_text(report, cause)));
    }
  }
  if (!lines.empty()) {
    blocks.push_back(first_lines(lines, kListedCauses, "causes") +
                     "(--verbose, --html and --json have each finding in full)\n");
  }
  return blocks;
}

std::string verdict_text(const Report& report) {
  const uint64_t findings = listed_findings(report).size() + report.more_findings;
  if (findings == 1) return "FAILED with 1 finding";
  if (findings > 1) {
    const size_t causes = ranked_causes(report).size();
    return std::format("FAILED with {} findings of {} cause{}", findings, causes,
                       causes == 1 ? "" : "s");
  }
  if (!report.is_fully_checked()) return "PARTLY CHECKED";
  return report.exit_status() == 0 ? "PASSED" : "INCOMPLETE";
}

}  // namespace

std::string notes_text(const Report& report, Length length) {
  std::string text = report.layers.empty() ? refusals(report, length) : "";
  std::vector<std::string> lines;
  const auto add_lines = [&](size_t most, std::string_view rest) {
    text += first_lines(std::exchange(lines, {}), limit(length, most), rest);
  };
  for (const RuleWarning& warning : report.warnings) {
    lines.push_back(
        std::format("warning  layer {}, '{}': {}\n", warning.layer, warning.tensor, warning.text));
  }
  add_lines(kShownRemarks, "warnings");
  text += known_lines(report, length);
  for (const CellReport& cell : report.kernels.empty() ? report.cells : report.kernels) {
    if (cell.stopped.empty()) continue;
    lines.push_back(std::format("stopped  {} after {} cases: {}\n",
                                subject_name(cell.op, cell.type, cell.kernel), cell.tally.cases,
                                cell.stopped));
  }
  add_lines(kShownLines, "stopped");
  text += coverage_line(report);
  if (report.graphs) text += graphs_line(*report.graphs);
  if (report.level == "kernel") {
    text +=
        "level    kernel: litecheck worked out the padding, multipliers and clamps, so the "
        "target's own set-up code was not tested\n";
  }
  for (const std::string& remark : report.remarks.lines())
    lines.push_back(std::format("note     {}\n", remark));
  add_lines(kShownRemarks, "notes");
  for (const std::string& gap : report.not_checked.lines())
    lines.push_back(std::format("unchecked {}\n", gap));
  add_lines(kShownRemarks, "unchecked");
  return text;
}

std::string summary_text(const Report& report) {
  const Tally total = report.total();
  std::string verdict = verdict_text(report);
  if (!report.layers.empty()) {
    verdict +=
        std::format(", {} of {} layers unchecked", report.unchecked_layers(), report.layers.size());
    if (!report.findings.empty() && report.findings[0].layer)
      verdict += std::format(", first wrong at layer {}", *report.findings[0].layer);
  }
  std::string text = std::format("{}{}: {} cases and {} values checked ({} saturated), {} refused",
                                 verdict, report.interrupted ? ", interrupted" : "", total.checked,
                                 total.values, total.saturated, total.refused);
  if (total.fell_back > 0) text += std::format(", {} fell back", total.fell_back);
  if (!report.criteria.empty()) text += ", with " + report.criteria;
  if (report.match)
    text += std::format(", {} compared bit for bit with {}", total.compared,
                        printable_line(*report.match));
  if (total.known > 0) text += std::format(", {} known failures", total.known);
  if (total.skipped > 0)
    text += std::format(", {} skipped as bound to crash or hang", total.skipped);
  if (!report.adapter.empty()) text += ", on " + report.adapter;
  text += std::format(", at {} level, in {:.1f} s", report.level, report.seconds);
  if (report.seed) text += std::format(", seed {}", *report.seed);
  return text + '\n';
}

// From the start of a sanitizer's report if there is one, else the end.
std::string log_excerpt(std::string_view log) {
  std::vector<std::string_view> lines = split_lines(trimmed(log));
  // What Abseil logs for information, as the GPU delegate does for every model.
  std::erase_if(lines, [](std::string_view line) { return line.starts_with("I0000 "); });
  const auto report = std::ranges::find_if(lines, [](std::string_view line) {
    return line.contains("Sanitizer:") || line.contains("runtime error:");
  });
  const size_t first = report != lines.end() ? static_cast<size_t>(report - lines.begin())
                                             : lines.size() - std::min(lines.size(), kMaxLogLines);
  std::string text;
  for (size_t i = first; i < std::min(lines.size(), first + kMaxLogLines); ++i) {
    text += labelled(i == first ? "log" : "", printable(lines[i].substr(0, kMaxLogLineBytes)));
  }
  return text;
}

std::string cause_places(const Report& report, const CauseReport& cause, size_t most) {
  const Finding& example = report.findings[cause.example()];
  return cause.findings.size() == 1 && !example.layer ? subject_name(example.op, example.type, "")
                                                      : places_text(report, cause.findings, most);
}

std::optional<std::string> bug_report_command(const Report& report) {
  constexpr std::string_view kReplay = "litecheck replay ";
  if (lower_case(report.target) == "recorded") return std::nullopt;
  for (const CauseReport& cause : ranked_causes(report)) {
    const std::string& replay = report.findings[cause.example()].replay;
    if (replay.starts_with(kReplay)) return "litecheck bug-report " + replay.substr(kReplay.size());
  }
  return std::nullopt;
}

std::string labelled(std::string_view label, std::string_view text) {
  return std::format("  {:<11} {}\n", label, text);
}

std::string to_text(const Finding& finding, uint64_t out_of) {
  std::string text = std::format(
      "FAIL  {}   {}, {}   {}\n", subject_name(finding.op, finding.type, finding.kernel),
      kind_name(finding.kind), oracle::tier_name(finding.tier),
      finding.source.empty() ? std::format("{} of {} cases", finding.count, out_of)
                             : printable_line(finding.source));
  if (!finding.conditions.empty()) {
    text += labelled("only when", joined(finding.conditions, " and "));
  }
  for (const auto& [label, words] : finding.words) text += labelled(label, words);
  text += labelled("wrong", finding.detail);
  if (!finding.remark.empty()) text += labelled("note", finding.remark);
  text += log_excerpt(finding.log);
  if (!finding.replay.empty()) text += labelled("replay", printable_line(finding.replay));
  return text;
}

std::string to_text(const Report& report, Length length) {
  // A run that could not start has only its error to show.
  if (report.cells.empty() && !report.graphs && report.findings.empty() &&
      report.not_checked.empty() && !report.errors.empty())
    return "";
  std::vector<std::string> blocks = cause_blocks(report, length);
  if (report.more_findings > 0)
    blocks.push_back(std::format("{} more findings are not listed\n", report.more_findings));
  if (const std::optional<std::string> command = bug_report_command(report))
    blocks.push_back(std::format("To report a finding upstream: {}\n", printable_line(*command)));
  blocks.push_back(main_table(report, length));
  blocks.push_back(kernel_table(report, length));
  blocks.push_back(notes_text(report, length));
  blocks.push_back(summary_text(report));
  std::erase(blocks, "");
  return joined(blocks, "\n");
}

}  // namespace litecheck::harness
