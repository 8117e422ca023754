#include "oracle/channel_slices.h"

namespace litecheck::oracle {
namespace {

constexpr size_t kWeightsInASlice = 1 << 19;

struct Rows {
  size_t first;
  size_t count;
  size_t all;

  // Of a list that has as many entries for each row. One for all rows is kept.
  template <typename T>
  [[nodiscard]] std::vector<T> of(const std::vector<T>& list) const {
    if (list.size() < all) return list;
    return {std::from_range,
            std::span(list).subspan(first * (list.size() / all), count * (list.size() / all))};
  }
};

Tensor rows_of(const Tensor& whole, Shape shape, Rows rows) {
  Tensor part = whole;
  part.quantization.scales = rows.of(whole.quantization.scales);
  part.quantization.zero_points = rows.of(whole.quantization.zero_points);
  // The rows before these come in pairs, so int4 ones end with a byte.
  part.shape = {static_cast<int32_t>(rows.first), static_cast<int32_t>(whole.count() / rows.all)};
  const size_t start = part.byte_size();
  part.shape = std::move(shape);
  part.data = Buffer::copy_of(whole.data.bytes().subspan(start, part.byte_size()));
  return part;
}

Subgraph slice_of(const Node& node, Rows rows) {
  const auto count = static_cast<int32_t>(rows.count);
  Shape filter = node.input(1).shape;
  filter.front() = count;
  std::vector<Tensor> inputs{node.input(0), rows_of(node.input(1), filter, rows)};
  if (node.has_input(2)) inputs.push_back(rows_of(node.input(2), {count}, rows));
  Tensor output = node.output();
  output.shape.back() = count;
  Operator op = node.op();
  op.inputs.clear();
  op.outputs.clear();
  return single_op_graph(std::move(op), std::move(inputs), {std::move(output)});
}

void put_channels(const std::vector<double>& part, Rows rows, std::vector<double>& whole) {
  whole.resize(std::max(whole.size(), part.size() / rows.count * rows.all));
  for (size_t i = 0; i < part.size(); ++i)
    whole[i / rows.count * rows.all + rows.first + i % rows.count] = part[i];
}

}  // namespace

RealOutputs evaluate_in_slices(const Node& node, RealOutputs (*evaluate)(const Node& node)) {
  const Tensor& weights = node.input(1);
  if (weights.count() <= 2 * kWeightsInASlice) return evaluate(node);
  const auto channels = static_cast<size_t>(weights.shape[0]);
  const size_t step = 2 * (1 + kWeightsInASlice / (2 * weights.count() / channels));
  RealOutput whole;
  for (size_t first = 0; first < channels; first += step) {
    const Rows rows{first, std::min(step, channels - first), channels};
    const RealOutput part = evaluate(only_node(slice_of(node, rows))).front();
    put_channels(part.values, rows, whole.values);
    put_channels(part.errors, rows, whole.errors);
  }
  return only(std::move(whole));
}

}  // namespace litecheck::oracle
