#include "harness/report/report.h"

namespace litecheck::harness {

void Notes::add(std::string line) {
  constexpr size_t kMaxLines = 200;
  if (std::ranges::contains(kept_, line)) return;
  if (kept_.size() == kMaxLines) {
    ++others_;
  } else {
    kept_.push_back(std::move(line));
  }
}

std::vector<std::string> Notes::lines() const {
  std::vector<std::string> all = kept_;
  // Jobs add theirs in any order.
  std::ranges::sort(all);
  if (others_ > 0) all.push_back(std::format("and {} more", others_));
  return all;
}

Tally Report::total() const {
  Tally sum = graphs ? graphs->tally : Tally{};
  for (const CellReport& cell : cells) sum += cell.tally;
  return sum;
}

size_t Report::unchecked_layers() const {
  return static_cast<size_t>(std::ranges::count_if(layers, &LayerReport::is_unchecked));
}

Grid grid_of(const Report& report) {
  std::set<DataType> present;
  for (const CellReport& cell : report.cells) present.insert(cell.type);
  Grid grid;
  for (const DataType type : kNumericTypes.list()) {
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

bool Report::is_fully_checked() const {
  return not_checked.empty() && !has_checked_nothing && unchecked_layers() == 0;
}

int Report::exit_status() const {
  if (!findings.empty()) return 1;
  if (!errors.empty()) return 2;
  if (interrupted) return 130;
  return has_checked_nothing || (!is_fully_checked() && !allows_unchecked) ? 2 : 0;
}

}  // namespace litecheck::harness
