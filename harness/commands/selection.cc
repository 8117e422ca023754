#include "harness/commands/selection.h"

namespace litecheck::harness {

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
