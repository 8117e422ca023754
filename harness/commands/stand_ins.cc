#include "harness/commands/stand_ins.h"

#include "model/node.h"

namespace litecheck::harness {
namespace {

void generate_data(Tensor& tensor, Random& random) {
  if (!has_values(tensor.type)) {
    tensor.data = Buffer::copy_of(std::vector<uint8_t>(tensor.byte_size()));
    return;
  }
  // Plain integers are mostly indices, counts or divisors.
  const CodeRange range = holds_codes(tensor.type) || tensor.type == DataType::BOOL
                              ? code_range(tensor.type)
                              : CodeRange{1, 100};
  std::vector<double> values(tensor.byte_size() / value_size(tensor.type));
  for (double& value : values) {
    value = is_float(tensor.type)
                ? static_cast<double>(random.below(1 << 24)) * 0x1p-23 - 1
                : range.min + static_cast<double>(random.below(
                                  static_cast<uint64_t>(int64_t{range.max} - range.min + 1)));
  }
  tensor.data = from_doubles(tensor.type, values);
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
  }
}

bool StandIns::supply(Subgraph& graph, int32_t tensor) {
  if (const auto shape = shapes_.find(tensor); shape != shapes_.end()) {
    graph.tensor(tensor).data = shape->second;
    return true;
  }
  generate_data(graph.tensor(tensor), random_);
  return false;
}

}  // namespace litecheck::harness
