#include "harness/report/text_tables.h"

#include <cmath>

#include "harness/report/short_text.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

constexpr size_t kShownRows = 16;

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

// In place of a table that would not fit a screen.
std::string table_in_brief(const Report& report) {
  static constexpr std::array<std::string_view, 4> kLabels{"failed", "passed", "known", "unjudged"};
  std::array<std::vector<CellName>, kLabels.size()> groups;
  for (const CellReport& cell : report.cells) {
    const Tally& tally = cell.tally;
    groups[tally.failed > 0    ? 0
           : tally.known > 0   ? 2
           : tally.checked > 0 ? 1
                               : 3]
        .emplace_back(cell.op, cell.type);
  }
  std::string text;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (groups[i].empty()) continue;
    text += std::format("{:<8} {} of {} ops and types: {}\n", kLabels[i], groups[i].size(),
                        report.cells.size(), cells_text(groups[i], i == 1 ? 1 : kShownOps));
  }
  return text + "         --verbose shows the table\n";
}

// Of a long model, a short report leaves out the layers that are right.
std::string layer_table(const Report& report, Length length) {
  static constexpr std::string_view kRow = "{:>5}  {:<28} {:<8} {:<10} {:>6}  {}\n";
  const bool shows_all = report.layers.size() <= limit(length, 2 * kShownRows);
  std::vector<std::string> rows;
  for (const LayerReport& layer : report.layers) {
    if (!shows_all && layer.judgement.verdict == Verdict::kPassed) continue;
    rows.push_back(
        std::format(kRow, &layer - report.layers.data(), layer.op, layer.type, verdict_name(layer),
                    layer.is_unchecked() ? "" : std::format("{:.2f}", layer.judgement.error),
                    layer_remark(layer)));
  }
  std::string text;
  if (shows_all || !rows.empty()) {
    text = std::format(kRow, "layer", "op", "type", "verdict", "error", "drift") +
           first_lines(rows, shows_all ? rows.size() : kShownRows, "layers") +
           std::format("({})\n", kLayerLegend);
  }
  if (!shows_all) {
    text += std::format("{} of {} layers are ok; --verbose shows their error and drift.\n",
                        report.layers.size() - rows.size(), report.layers.size());
  }
  return text + std::format("The whole model: {}.\n", report.whole_model);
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
  } else if (judgement.verdict == Verdict::kPassed && !std::isnan(judgement.drift)) {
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

std::string main_table(const Report& report, Length length) {
  if (!report.layers.empty()) return layer_table(report, length);
  if (report.cells.empty()) return "";
  if (report.cells[0].rounding) return rounding_table(report);
  return grid_of(report).rows.size() > limit(length, kShownRows) ? table_in_brief(report)
                                                                 : table(report);
}

std::string kernel_table(const Report& report, Length length) {
  const bool shows_all = report.kernels.size() <= limit(length, kShownRows);
  std::vector<std::string> rows;
  for (const CellReport& one : report.kernels) {
    if (!shows_all && one.tally.failed == 0 && one.tally.checked > 0) continue;
    rows.push_back(std::format("kernel   {:<60} {:>13}\n",
                               subject_name(one.op, one.type, one.kernel), cell_text(one.tally)));
  }
  std::string text = first_lines(rows, limit(length, kShownRows), "kernels");
  if (shows_all) return text;
  return text +
         std::format("         {} of {} named kernels have no finding; --verbose lists all\n",
                     report.kernels.size() - rows.size(), report.kernels.size());
}

}  // namespace litecheck::harness
