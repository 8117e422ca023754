#pragma once

#include <span>
#include <utility>
#include <vector>

#include "cases/spec/op_cases.h"

namespace litecheck::cases {

// Data is drawn for float32 alone. This makes a subgraph's other floats look like that meanwhile:
// float16 is widened, and complex64 gets a last axis for its two parts.
class FloatView {
 public:
  explicit FloatView(Subgraph& graph);

  // Whether the subgraph has no other floats.
  [[nodiscard]] bool empty() const { return changed_.empty(); }

  // Drawn floats span a few octaves. This now and then mixes in values from all over float16,
  // denormals too, which is where a conversion goes wrong; and ties, for one that rounds to it.
  void put_any_halves(std::span<const Content> contents, Random& random) const;

  // Gives the tensors their own types back, and rounds their data to those.
  void restore() const;

 private:
  Subgraph* graph_;
  std::vector<std::pair<size_t, DataType>> changed_;
};

}  // namespace litecheck::cases
