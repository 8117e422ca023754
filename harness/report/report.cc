#include "harness/report/report.h"

namespace litecheck::harness {

Tally Report::total() const {
  Tally sum;
  for (const CellReport& cell : cells) sum += cell.tally;
  return sum;
}

size_t Report::unchecked_layers() const {
  return static_cast<size_t>(
      std::ranges::count(layers, LayerReport::Verdict::kUnchecked, &LayerReport::verdict));
}

Grid grid_of(const Report& report) {
  std::set<DataType> present;
  for (const CellReport& cell : report.cells) present.insert(cell.type);
  Grid grid;
  for (const DataType type : cases::kAllTypes) {
    if (present.erase(type) != 0) grid.types.push_back(type);
  }
  grid.types.insert(grid.types.end(), present.begin(), present.end());
  for (const CellReport& cell : report.cells) {
    if (grid.rows.empty() || grid.rows.back().first != cell.op)
      grid.rows.emplace_back(cell.op, grid.types.size());
    grid.rows.back().second[static_cast<size_t>(std::ranges::find(grid.types, cell.type) -
                                                grid.types.begin())] = &cell.tally;
  }
  return grid;
}

bool Report::has_checked_nothing() const {
  const Tally sum = total();
  const uint64_t answered = sum.tiers[static_cast<size_t>(oracle::Tier::kTypical)] +
                            sum.tiers[static_cast<size_t>(oracle::Tier::kEdge)];
  return sum.checked == 0 || (sum.unanswered > 0 && answered == 0);
}

int Report::exit_status() const {
  if (!findings.empty()) return 1;
  if (!errors.empty() || has_checked_nothing()) return 2;
  if (interrupted) return 130;
  return (unchecked_layers() > 0 || is_whole_model_unchecked) && !allows_unchecked ? 2 : 0;
}

void add_cell(Report& report, OpCode op, DataType type, const Ledger& ledger,
              const KnownFailures& known,
              const std::function<cases::Spec(uint64_t)>& describe_case) {
  CellReport& cell = report.cells.emplace_back(CellReport{op, type, ledger.tally});
  for (const auto& [signature, refusal] : ledger.refusals) cell.refusals.push_back(refusal);
  std::ranges::sort(cell.refusals, [](const Refusal& a, const Refusal& b) {
    return std::tie(b.count, a.reason) < std::tie(a.count, b.reason);
  });

  std::vector<cases::Spec> passes;
  for (size_t i = 0; i < known.size(); ++i) {
    if (known[i].op != op || known[i].type != type) continue;
    if (const auto hits = ledger.known_hits.find(i); hits != ledger.known_hits.end()) {
      report.known.push_back({known[i], hits->second, 0});
      continue;
    }
    if (passes.empty())
      std::ranges::transform(ledger.passes, std::back_inserter(passes), describe_case);
    const auto described = std::ranges::count_if(
        passes, [&](const cases::Spec& spec) { return known[i].describes(spec); });
    report.known.push_back({known[i], 0, static_cast<uint64_t>(described)});
  }
}

void close_run(Report& report, ExecTarget& target, const Books& books, const KnownFailures& known) {
  report.level = target.declaration().level();
  if (!target.fatal_error().empty()) report.errors.insert(target.fatal_error());
  if (const std::optional<std::string> remark = target.stop()) report.remarks.insert(*remark);
  for (const auto& [cell, ledger] : books.ledgers) {
    add_cell(report, cell.first, cell.second, ledger, known,
             [&](uint64_t index) { return books.specs[index]; });
  }
}

}  // namespace litecheck::harness
