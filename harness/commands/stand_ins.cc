#include "harness/commands/stand_ins.h"

#include <cmath>

#include "model/node.h"

namespace litecheck::harness {
namespace {

void generate_data(Tensor& tensor, Random& random) {
  if (!is_numeric(tensor.type)) {
    tensor.data = Buffer::copy_of(std::vector<uint8_t>(tensor.byte_size()));
    return;
  }
  // Plain integers are mostly indices, counts or divisors.
  const CodeRange range = holds_codes(tensor.type) || tensor.type == DataType::BOOL
                              ? code_range(tensor.type)
                              : CodeRange{1, 100};
  std::vector<double> values(tensor.count());
  for (double& value : values) {
    value = tensor.type == DataType::FLOAT32
                ? static_cast<double>(random.below(1 << 24)) * 0x1p-23 - 1
                : range.min + static_cast<double>(random.below(
                                  static_cast<uint64_t>(int64_t{range.max} - range.min + 1)));
  }
  tensor.data = from_doubles(tensor.type, values);
}

// Exact: every float16 is a float32.
float widened(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1F;
  const int fraction = bits & 0x3FF;
  const float magnitude =
      exponent == 0x1F ? (fraction == 0 ? INFINITY : NAN)
                       : std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 0x400),
                                    std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

}  // namespace

StandIns::StandIns(const Subgraph& graph, uint64_t seed) : random_(seed) {
  for (size_t index = 0; index < graph.operators.size(); ++index) {
    const Node node(graph, index);
    const Operator& op = graph.operators[index];
    if (!node.has_input(0) || node.output_count() != 1) continue;
    const Tensor& input = node.input(0);
    const Tensor& output = node.output();
    if (op.code == OpCode::TRANSPOSE_CONV && input.type == DataType::INT32 &&
        input.shape == Shape{output.rank()})
      shapes_[op.inputs[0]] = Buffer::copy_of(output.shape);
    if (op.code == OpCode::DEQUANTIZE && input.type == DataType::FLOAT16 && input.is_constant &&
        output.type == DataType::FLOAT32 && output.count() == input.count())
      widened_constants_[op.outputs[0]] = op.inputs[0];
  }
}

bool StandIns::supply(Subgraph& graph, int32_t tensor) {
  Buffer& data = graph.tensor(tensor).data;
  if (const auto shape = shapes_.find(tensor); shape != shapes_.end()) {
    data = shape->second;
  } else if (const auto constant = widened_constants_.find(tensor);
             constant != widened_constants_.end()) {
    const auto halves = graph.tensor(constant->second).data.as<uint16_t>();
    data = Buffer::make<float>(halves.size(), [&](std::span<float> values) {
      std::ranges::transform(halves, values.begin(), widened);
    });
  } else {
    generate_data(graph.tensor(tensor), random_);
    return false;
  }
  return true;
}

}  // namespace litecheck::harness
