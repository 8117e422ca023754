#pragma once

#include "harness/measure/power/views.h"
#include "model/node.h"
#include "model/outcome.h"

namespace litecheck::harness::power {

using Numbers = std::vector<double>;

// One valid operator on the reference kernels. A fault alters the node, as a careless kernel would
// read it, or alters the results. The first use of a result runs the node as it then stands.
class Layer {
 public:
  explicit Layer(Subgraph bound) : graph(std::move(bound)) {}

  Operator& op() { return graph.operators.front(); }
  Tensor& in(size_t i = 0) { return graph.tensor(op().inputs[i]); }
  Tensor& out(size_t i = 0) { return graph.tensor(op().outputs[i]); }
  template <typename Options>
  Options& options() {
    if (Node(graph, 0).options<Options>() == nullptr) op().options.Set(Options{});
    return *static_cast<Options*>(op().options.value);
  }
  // The last extent of an input; 1 for a scalar.
  size_t row(size_t i = 0);

  // Stored values, as `to_doubles` gives them.
  Numbers values(size_t i = 0);
  // The same, stretched to the output's shape.
  Numbers stretched(size_t i);
  void set(size_t i, const Numbers& numbers);
  // Each value becomes `change(value, index)`.
  template <typename Change>
  void map(size_t i, const Change& change) {
    set(i, mapped(values(i), change));
  }
  // Each value is read from `source(index)`.
  template <typename Source>
  void shuffle(size_t i, const Source& source) {
    map(i, [&, all = values(i)](double, size_t index) { return element(all, source(index)); });
  }
  // Keeps the low 32 bits of each int64.
  void narrow(size_t i);

  // Outputs of the size that the case declares keep its shapes. Throws if the node is refused.
  Outcome& run();
  Buffer& result_bytes(size_t i = 0);
  Numbers results(size_t i = 0);
  template <typename Change>
  void map_results(const Change& change, size_t i = 0) {
    const Numbers numbers = mapped(results(i), change);
    result_bytes(i) = from_doubles(out(i).type, numbers);
  }
  // From that element on, the output holds what the arena did.
  void stop_at(size_t first);

  static double element(const Numbers& numbers, size_t index) {
    return at(numbers, static_cast<int64_t>(index));
  }

  Subgraph graph;

 private:
  template <typename Change>
  static Numbers mapped(Numbers numbers, const Change& change) {
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = change(numbers[i], i);
    return numbers;
  }

  std::optional<Outcome> outcome_;
};

}  // namespace litecheck::harness::power
