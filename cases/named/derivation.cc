#include "cases/named/derivation.h"

#include <cmath>
#include <map>

#include "oracle/coordinates.h"

namespace litecheck::cases {
namespace {

std::map<OpCode, Derivation::Bounds>& stated_bounds() {
  static std::map<OpCode, Derivation::Bounds> bounds;
  return bounds;
}

}  // namespace

Derivation::Derivation(std::initializer_list<OpCode> ops, Bounds bounds) noexcept {
  for (const OpCode op : ops) stated_bounds()[op] = bounds;
}

Derivation::Bounds Derivation::find(OpCode op) {
  return stated_bounds().contains(op) ? stated_bounds().at(op) : nullptr;
}

double double_rounding(double multiplier) {
  const auto of_shift = [](double exact) {
    int exponent = 0;
    std::frexp(exact, &exponent);
    return exponent <= -1 && exact > 0 ? std::ldexp(1.0, exponent - 1) : 0;
  };
  return std::max(of_shift(multiplier * (1 - 4 * kU)), of_shift(multiplier * (1 + 4 * kU)));
}

double requantizing(double multiplier, double y) {
  return 0.5 + double_rounding(multiplier) + 4 * kU * std::abs(y);
}

double step(const Tensor& tensor) { return tensor.is_quantized() ? tensor.scale() : 1; }

std::vector<double> operand_values(const Node& node, size_t input) {
  const Tensor& operand = node.input(input);
  if (node.output().count() == 0) return {};
  return oracle::stretched(oracle::real_values(operand), operand.shape, node.output().shape);
}

std::vector<double> results_on(const Node& node, double (*change)(double value)) {
  Subgraph graph = node.graph();
  for (Tensor& tensor : graph.tensors) {
    if (tensor.type != DataType::FLOAT32) continue;
    std::vector<double> values = to_doubles(tensor.type, tensor.data);
    std::ranges::transform(values, values.begin(), change);
    tensor.data = from_doubles(tensor.type, values);
  }
  return oracle::find_rule(node.code())->evaluate(only_node(graph))[0].values;
}

bool is_denormal(double value) { return value != 0 && std::abs(value) < 0x1p-126; }

}  // namespace litecheck::cases
