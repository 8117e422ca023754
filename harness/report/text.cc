#include "model/text.h"

#include <cmath>
#include <format>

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
  for (const DataType type : grid.types) text += std::format(" {:>13}", type_name(type));
  for (const auto& [op, cells] : grid.rows) {
    text += std::format("\n{:<{}}", op_name(op), width);
    for (const Tally* tally : cells)
      text += std::format(" {:>13}", tally == nullptr ? "-" : cell_text(*tally));
  }
  if (text.contains("ok r") || text.contains("ok k") || text.contains("ok f"))
    text += std::format("\n({})", kCellLegend);
  return text + '\n';
}

std::string refusals(const Report& report) {
  std::string text;
  for (const CellReport& cell : report.cells) {
    for (size_t i = 0; i < std::min(cell.refusals.size(), kMaxRefusalLines); ++i) {
      text += std::format("refused  {}, {} cases: {}\n", cell_name(cell.op, cell.type),
                          cell.refusals[i].count, cell.refusals[i].reason);
    }
    if (cell.refusals.size() > kMaxRefusalLines) {
      text += std::format("         and for {} more reasons, which --json lists\n",
                          cell.refusals.size() - kMaxRefusalLines);
    }
  }
  return text;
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
                            cell_name(lowest->op, lowest->type), share(lowest->pairs),
                            lowest->pairs.missed[0]);
}

std::string known_line(const KnownReport& known) {
  const std::string name =
      std::format("{} {} (line {}{})", cell_name(known.op, known.type), kind_name(known.kind),
                  known.line, known.included_file.empty() ? "" : " of " + known.included_file);
  if (known.hits > 0)
    return std::format("known    {}, {} cases: {}\n", name, known.hits, known.reason);
  if (!known.is_stale())
    return std::format(
        "unused   {}: it matched no failure, but only {} cases that it describes passed\n", name,
        known.passes);
  return std::format(
      "stale    {} no longer fails, or is rare: {} cases that it describes passed. Its reason: "
      "{}\n",
      name, known.passes, known.reason);
}

std::string layer_table(const Report& report) {
  static constexpr std::string_view kRow = "{:>5}  {:<24} {:<8} {:<10} {:>6}  {}\n";
  std::string text = std::format(kRow, "layer", "op", "type", "verdict", "error", "drift");
  for (const LayerReport& layer : report.layers) {
    text +=
        std::format(kRow, &layer - report.layers.data(), layer.op, layer.type, verdict_name(layer),
                    layer.is_unchecked() ? "" : std::format("{:.2f}", layer.judgement.error),
                    layer_remark(layer));
  }
  return text + std::format("({})\nThe whole model: {}.\n", kLayerLegend, report.whole_model);
}

std::string rounding_table(const Report& report) {
  static constexpr std::string_view kRow = "{:<18} {:<6} {:>6} {:>9}  {}\n";
  std::string text = std::format(kRow, "op", "type", "cases", "left out", "rule");
  for (const CellReport& cell : report.cells) {
    text += std::format(kRow, op_name(cell.op), type_name(cell.type), cell.tally.compared,
                        cell.tally.cases - cell.tally.compared, cell.rounding->explanation);
  }
  return text + "(cases that were refused, handed to other kernels or wrong are left out)\n";
}

std::string verdict_text(const Report& report) {
  const uint64_t findings = report.findings.size() + report.more_findings;
  if (findings > 0)
    return std::format("FAILED with {} finding{}", findings, findings == 1 ? "" : "s");
  if (!report.is_fully_checked()) return "PARTLY CHECKED";
  return report.exit_status() == 0 ? "PASSED" : "INCOMPLETE";
}

}  // namespace

std::string cell_text(const Tally& tally) {
  if (tally.failed > 0) return std::format("{} FAIL", tally.failed);
  if (tally.cases == 0) return "not run";
  if (tally.refused == tally.cases) return "refused";
  if (tally.fell_back == tally.cases) return "fell back";
  // A known failure may be one that fell back, too.
  const uint64_t passed =
      std::min(tally.checked, tally.cases - std::min(tally.cases, tally.known + tally.refused));
  return std::format("{} ok{}{}{}{}", passed, tally.refused > 0 ? " r" : "",
                     tally.fell_back > 0 ? " f" : "", tally.known > 0 ? " k" : "",
                     tally.skipped > 0 ? " s" : "");
}

std::string_view verdict_name(const LayerReport& layer) {
  if (layer.is_unchecked()) return "unchecked";
  return layer.is_wrong() ? "WRONG" : layer.is_known ? "known" : "ok";
}

std::string layer_remark(const LayerReport& layer) {
  const LayerJudgement& judgement = layer.judgement;
  std::vector<std::string> parts;
  if (layer.is_unchecked()) {
    parts.push_back(judgement.reason);
  } else if (judgement.verdict == Verdict::kPassed) {
    parts.push_back(judgement.drift == 0
                        ? "none"
                        : std::format("{:.3g} {}, in {:.1f}%", judgement.drift,
                                      layer.type == "float32" ? "of the range" : "steps",
                                      100 * judgement.drifted_share));
  }
  if (judgement.has_generated_operands && !layer.is_unchecked())
    parts.emplace_back("on generated operands");
  if (layer.subgraph > 0) parts.push_back(std::format("in subgraph {}", layer.subgraph));
  return joined(parts, "; ");
}

std::string notes_text(const Report& report) {
  std::string text = report.layers.empty() ? refusals(report) : "";
  for (const RuleWarning& warning : report.warnings) {
    text +=
        std::format("warning  layer {}, '{}': {}\n", warning.layer, warning.tensor, warning.text);
  }
  for (const KnownReport& known : report.known) text += known_line(known);
  for (const CellReport& cell : report.cells) {
    if (cell.stopped.empty()) continue;
    text += std::format("stopped  {} after {} cases: {}\n", cell_name(cell.op, cell.type),
                        cell.tally.cases, cell.stopped);
  }
  text += coverage_line(report);
  if (report.level == "kernel") {
    text +=
        "level    kernel: litecheck worked out the padding, multipliers and clamps, so the "
        "target's own set-up code was not tested\n";
  }
  for (const std::string& remark : report.remarks.lines())
    text += std::format("note     {}\n", remark);
  for (const std::string& gap : report.not_checked.lines())
    text += std::format("unchecked {}\n", gap);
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
  text += std::format(", at {} level, in {:.1f} s", report.level, report.seconds);
  if (report.seed) text += std::format(", seed {}", *report.seed);
  return text + '\n';
}

std::string labelled(std::string_view label, std::string_view text) {
  return std::format("  {:<11} {}\n", label, text);
}

std::string to_text(const Finding& finding, uint64_t out_of) {
  std::string text =
      std::format("FAIL  {}   {}, {}   {}\n", cell_name(finding.op, finding.type),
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

std::string to_text(const Report& report) {
  // A run that could not start has only its error to show.
  if (report.cells.empty() && report.findings.empty() && report.not_checked.empty() &&
      !report.errors.empty())
    return "";
  std::vector<std::string> blocks;
  if (!report.layers.empty()) {
    blocks.push_back(layer_table(report));
  } else if (!report.cells.empty()) {
    blocks.push_back(report.cells[0].rounding ? rounding_table(report) : table(report));
  }
  blocks.push_back(notes_text(report));
  for (const Finding& finding : report.findings) {
    const auto cell = std::ranges::find_if(report.cells, [&](const CellReport& one) {
      return one.op == finding.op && one.type == finding.type;
    });
    blocks.push_back(
        to_text(finding, cell == report.cells.end() ? finding.count : cell->tally.cases));
  }
  if (report.more_findings > 0)
    blocks.push_back(std::format("{} more findings are not listed\n", report.more_findings));
  blocks.push_back(summary_text(report));
  std::erase(blocks, "");
  return joined(blocks, "\n");
}

}  // namespace litecheck::harness
