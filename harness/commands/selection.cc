#include "harness/commands/selection.h"

#include "harness/commands/batch.h"
#include "harness/support/interrupt.h"

namespace litecheck::harness {
namespace {

Status find_a_case(const cases::Series& series, const RunSettings& settings) {
  if (!settings.where.limits(series.op, series.type) || is_interrupted()) return {};
  const Result<Trial> first = case_at(series, 0, settings);
  LITECHECK_REQUIRE(first || case_at(series, 1, settings), "{}", first.error());
  return {};
}

}  // namespace

Status narrow_to_where(Selection& selection, const RunSettings& settings) {
  std::vector<cases::Series> kept;
  std::vector<std::pair<CellName, std::string>> unmet;
  for (const cases::Series& series : selection.series) {
    if (const Status found = find_a_case(series, settings)) {
      kept.push_back(series);
    } else {
      selection.left_out.emplace_back(series.op, series.type);
      unmet.emplace_back(selection.left_out.back(), found.error());
    }
  }
  // That one op lacks a parameter says less than why another, which has it, has no case.
  std::ranges::stable_partition(
      unmet, [](const auto& one) { return !one.second.contains("has no parameter"); });
  for (const auto& [cell, why] : unmet) {
    const auto [op, type] = cell;
    const bool is_op_named = selection.ops.contains(op) || settings.where.named_ops().contains(op);
    const bool is_needed = kept.empty() ||
                           (selection.ops.contains(op) && selection.types.contains(type)) ||
                           (is_op_named && !std::ranges::contains(kept, op, &cases::Series::op)) ||
                           (selection.types.contains(type) &&
                            !std::ranges::contains(kept, type, &cases::Series::type));
    LITECHECK_REQUIRE(!is_needed, "--where: {}", why);
  }
  selection.series = std::move(kept);
  return {};
}

void note_uncovered(const Selection& selection,
                    const std::function<bool(OpCode, DataType)>& is_covered, std::string_view why,
                    Notes& notes) {
  std::set<OpCode> ops = selection.ops;
  std::set<DataType> types = selection.types;
  const bool are_pairs_named = !ops.empty() && !types.empty();
  for (const cases::Series& series : selection.series) {
    if (!is_covered(series.op, series.type)) {
      if (!are_pairs_named) continue;
      notes.add(std::format("{} {}: {}", op_name(series.op), type_name(series.type), why));
    }
    ops.erase(series.op);
    types.erase(series.type);
  }
  for (const OpCode op : ops) notes.add(std::format("{}: {}", op_name(op), why));
  for (const DataType type : types) notes.add(std::format("{}: {}", type_name(type), why));
}

void note_uncovered(const Selection& selection, bool (*is_covered)(const Tally&),
                    std::string_view why, Report& report) {
  const auto has_covered_cell = [&](OpCode op, DataType type) {
    return std::ranges::any_of(report.cells, [&](const CellReport& cell) {
      return cell.op == op && cell.type == type && is_covered(cell.tally);
    });
  };
  note_uncovered(selection, has_covered_cell, why, report.not_checked);
}

}  // namespace litecheck::harness
