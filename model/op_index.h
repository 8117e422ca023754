#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "model/model.h"

// For tables that have a row, with a `code`, for each op.

namespace litecheck {

template <typename Row>
std::vector<Row> sorted_by_op_name(std::vector<Row> rows) {
  std::ranges::sort(rows, {}, [](const Row& row) { return op_name(row.code); });
  return rows;
}

// The rows must outlive it.
template <typename Row>
class OpIndex {
 public:
  explicit OpIndex(std::span<const Row> rows) : by_code_(static_cast<size_t>(OpCode::MAX) + 1) {
    for (const Row& row : rows) by_code_[static_cast<size_t>(row.code)] = &row;
  }

  // Null for any number that has no row.
  [[nodiscard]] const Row* find(OpCode code) const {
    return static_cast<size_t>(code) < by_code_.size() ? by_code_[static_cast<size_t>(code)]
                                                       : nullptr;
  }

 private:
  std::vector<const Row*> by_code_;
};

}  // namespace litecheck
