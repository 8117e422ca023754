#include "harness/report/report.h"

namespace litecheck::harness {

Tally Report::total() const {
  Tally sum;
  for (const CellReport& cell : cells) sum += cell.tally;
  return sum;
}

int Report::exit_status() const {
  if (!findings.empty()) return 1;
  if (!errors.empty() || total().checked == 0) return 2;
  return interrupted ? 130 : 0;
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

}  // namespace litecheck::harness
