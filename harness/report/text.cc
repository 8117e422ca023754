#include "model/text.h"

#include <fmt/format.h>

#include <cmath>

#include "harness/report/report.h"

namespace litecheck::harness {
namespace {

constexpr size_t kMaxLogLines = 12;
constexpr size_t kMaxLogLineBytes = 240;
constexpr size_t kMaxRefusalLines = 3;

std::string cell_name(OpCode op, DataType type) { return op_name(op) + ' ' + type_name(type); }

// From the start of a sanitizer's report if there is one, else the end.
std::string log_excerpt(std::string_view log) {
  const std::vector<std::string_view> lines = split_lines(trimmed(log));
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

std::string table(const Report& report) {
  const Grid grid = grid_of(report);
  size_t width = 0;
  for (const auto& [op, cells] : grid.rows) width = std::max(width, op_name(op).size());
  std::string text(width, ' ');
  for (const DataType type : grid.types) text += fmt::format(" {:>13}", type_name(type));
  for (const auto& [op, cells] : grid.rows) {
    text += fmt::format("\n{:<{}}", op_name(op), width);
    for (const Tally* tally : cells)
      text += fmt::format(" {:>13}", tally == nullptr ? "-" : cell_text(*tally));
  }
  if (text.contains("ok r") || text.contains("ok k")) {
    text +=
        "\n(other cases were r: refused, k: known failures, s: skipped as bound to crash or hang)";
  }
  return text + '\n';
}

std::string refusals(const Report& report) {
  std::string text;
  for (const CellReport& cell : report.cells) {
    for (size_t i = 0; i < std::min(cell.refusals.size(), kMaxRefusalLines); ++i) {
      text += fmt::format("refused  {}, {} cases: {}\n", cell_name(cell.op, cell.type),
                          cell.refusals[i].count, cell.refusals[i].reason);
    }
    if (cell.refusals.size() > kMaxRefusalLines) {
      text += fmt::format("         and for {} more reasons, which --json lists\n",
                          cell.refusals.size() - kMaxRefusalLines);
    }
  }
  return text;
}

std::string coverage_line(const Report& report) {
  cases::CoverageSummary all;
  const CellReport* lowest = nullptr;
  const auto share = [](const cases::CoverageSummary& pairs) {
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
  std::string text = fmt::format(
      "covered  {} of {} pairs of feature values ({:.1f}%), in passing cases with unsaturated "
      "outputs\n",
      all.reached, all.reachable, share(all));
  if (lowest == nullptr) return text;
  return text + fmt::format("         least in {} ({:.1f}%), such as no {}; --json lists all\n",
                            cell_name(lowest->op, lowest->type), share(lowest->pairs),
                            lowest->pairs.missed[0]);
}

std::string known_line(const KnownReport& known) {
  const KnownFailure& entry = known.entry;
  const std::string name = fmt::format("{} {} (line {})", cell_name(entry.op, entry.type),
                                       kind_name(entry.kind), entry.line);
  if (known.hits > 0)
    return fmt::format("known    {}, {} cases: {}\n", name, known.hits, entry.reason);
  if (!known.is_stale())
    return fmt::format(
        "unused   {}: it matched no failure, but only {} cases that it describes passed\n", name,
        known.passes);
  return fmt::format(
      "stale    {} no longer fails, or is rare: {} cases that it describes passed. Its reason: "
      "{}\n",
      name, known.passes, entry.reason);
}

std::string layer_table(const Report& report) {
  constexpr std::string_view kRow = "{:>5}  {:<24} {:<8} {:<10} {:>6}  {}\n";
  std::string text = fmt::format(kRow, "layer", "op", "type", "verdict", "error", "drift");
  for (const LayerReport& layer : report.layers) {
    const bool is_unchecked = layer.verdict == LayerReport::Verdict::kUnchecked;
    text += fmt::format(kRow, &layer - report.layers.data(), layer.op, layer.type,
                        verdict_name(layer.verdict),
                        is_unchecked ? "" : fmt::format("{:.2f}", layer.error),
                        is_unchecked ? layer.reason : drift_text(layer));
  }
  return text + fmt::format("({})\nThe whole model: {}.\n", kLayerLegend, report.whole_model);
}

}  // namespace

std::string cell_text(const Tally& tally) {
  if (tally.failed > 0) return fmt::format("{} FAIL", tally.failed);
  if (tally.cases == 0) return "not run";
  if (tally.refused == tally.cases) return "refused";
  const uint64_t passed = tally.cases - std::min(tally.cases, tally.known + tally.refused);
  return fmt::format("{} ok{}{}{}", passed, tally.refused > 0 ? " r" : "",
                     tally.known > 0 ? " k" : "", tally.skipped > 0 ? " s" : "");
}

std::string_view verdict_name(LayerReport::Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames{"ok", "WRONG", "known", "unchecked"};
  return kNames[static_cast<size_t>(verdict)];
}

std::string drift_text(const LayerReport& layer) {
  if (layer.verdict != LayerReport::Verdict::kRight) return "";
  if (layer.drift == 0) return "none";
  return fmt::format("{:.3g} {}, in {:.1f}%", layer.drift,
                     layer.type == "float32" ? "of the range" : "steps", 100 * layer.drifted_share);
}

std::string notes_text(const Report& report) {
  std::string text = report.layers.empty() ? refusals(report) : "";
  for (const RuleWarning& warning : report.warnings) {
    text +=
        fmt::format("warning  layer {}, '{}': {}\n", warning.layer, warning.tensor, warning.text);
  }
  for (const KnownReport& known : report.known) text += known_line(known);
  for (const CellReport& cell : report.cells) {
    if (cell.stopped.empty()) continue;
    text += fmt::format("stopped  {} after {} cases: {}\n", cell_name(cell.op, cell.type),
                        cell.tally.cases, cell.stopped);
  }
  text += coverage_line(report);
  if (report.level == "kernel") {
    text +=
        "level    kernel: litecheck worked out the padding, multipliers and clamps, so the "
        "target's own set-up code was not tested\n";
  }
  for (const std::string& remark : report.remarks) text += fmt::format("note     {}\n", remark);
  return text;
}

std::string summary_text(const Report& report) {
  const Tally total = report.total();
  const size_t findings = report.findings.size();
  std::string verdict = "PASSED";
  if (findings > 0) {
    verdict = fmt::format("FAILED with {} finding{}", findings, findings == 1 ? "" : "s");
  } else if (report.has_checked_nothing()) {
    verdict = "NOTHING CHECKED";
  } else if (report.exit_status() != 0) {
    verdict = "INCOMPLETE";
  } else if (report.unchecked_layers() > 0 || report.is_whole_model_unchecked) {
    verdict = "PARTLY CHECKED";
  }
  if (!report.layers.empty()) {
    verdict +=
        fmt::format(", {} of {} layers unchecked", report.unchecked_layers(), report.layers.size());
    if (findings > 0 && report.findings[0].layer)
      verdict += fmt::format(", first wrong at layer {}", *report.findings[0].layer);
  }
  std::string text = fmt::format("{}{}: {} cases and {} values checked ({} saturated), {} refused",
                                 verdict, report.interrupted ? ", interrupted" : "", total.checked,
                                 total.values, total.saturated, total.refused);
  if (report.match)
    text += fmt::format(", {} compared bit for bit with {}", total.compared,
                        printable_line(*report.match));
  if (total.known > 0) text += fmt::format(", {} known failures", total.known);
  if (total.skipped > 0)
    text += fmt::format(", {} skipped as bound to crash or hang", total.skipped);
  text += fmt::format(", at {} level, in {:.1f} s", report.level, report.seconds);
  if (report.seed) text += fmt::format(", seed {}", *report.seed);
  return text + '\n';
}

std::string labelled(std::string_view label, std::string_view text) {
  return fmt::format("  {:<11} {}\n", label, text);
}

std::string to_text(const Finding& finding, uint64_t out_of) {
  std::string text =
      fmt::format("FAIL  {}   {}, {}   {}\n", cell_name(finding.op, finding.type),
                  kind_name(finding.kind), oracle::tier_name(finding.tier),
                  finding.source.empty() ? fmt::format("{} of {} cases", finding.count, out_of)
                                         : printable_line(finding.source));
  if (!finding.conditions.empty()) {
    text += labelled("only when", cases::to_text(finding.conditions));
  }
  for (const cases::Line& line : finding.words) text += labelled(line.label, line.text);
  text += labelled("wrong", finding.detail);
  if (!finding.remark.empty()) text += labelled("note", finding.remark);
  text += log_excerpt(finding.log);
  if (!finding.replay.empty()) text += labelled("replay", printable_line(finding.replay));
  return text;
}

std::string to_text(const Report& report) {
  if (report.cells.empty() && !report.errors.empty()) return "";
  std::vector<std::string> blocks;
  if (!report.layers.empty()) {
    blocks = {layer_table(report), notes_text(report)};
  } else if (!report.cells.empty()) {
    blocks = {table(report), notes_text(report)};
  }
  for (const Finding& finding : report.findings) {
    const auto cell = std::ranges::find_if(report.cells, [&](const CellReport& one) {
      return one.op == finding.op && one.type == finding.type;
    });
    blocks.push_back(
        to_text(finding, cell == report.cells.end() ? finding.count : cell->tally.cases));
  }
  blocks.push_back(summary_text(report));
  std::erase(blocks, "");
  return fmt::format("{}", fmt::join(blocks, "\n"));
}

}  // namespace litecheck::harness
