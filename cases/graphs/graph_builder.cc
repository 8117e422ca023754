#include "cases/graphs/graph_builder.h"

#include <ranges>

#include "cases/graphs/prune.h"
#include "cases/ops/registry.h"

namespace litecheck::cases {
namespace {

constexpr size_t kMaxElements = 1200;
// Past this, the next product would swamp whatever is added to it.
constexpr double kMaxMagnitude = 4096;

// Whether a wrong operand could still show in it.
bool is_telling(const oracle::ExpectedOutput& output) {
  if (!holds_codes(output.type)) return oracle::largest_magnitude(output.exact) <= kMaxMagnitude;
  const auto [min, max] = code_range(output.type);
  const auto saturated = std::ranges::count_if(
      output.exact, [&](double code) { return code < min - 1 || code > max + 1; });
  return 3 * saturated <= std::ssize(output.exact);
}

}  // namespace

GraphBuilder::GraphBuilder(Choices& choices, const GraphLimits& limits)
    : choices_(choices), limits_(limits), random_(choices.below(UINT32_MAX)) {
  model_.main().tensors.reserve(32);
}

Tensor GraphBuilder::like(int32_t index) const {
  const Tensor& tensor = model_.main().tensor(index);
  return {tensor.type, tensor.shape, tensor.quantization};
}

Quantization GraphBuilder::draw_quantization(DataType type, double scale) {
  if (!holds_codes(type)) return {};
  const int32_t offset =
      type == DataType::INT16 || choices_.percent(25) ? 0 : choices_.between(-20, 20);
  return Quantization::per_tensor(static_cast<float>(scale),
                                  offset + (type == DataType::UINT8 ? 128 : 0));
}

Buffer GraphBuilder::draw_data(const Tensor& tensor, int32_t reach) {
  std::vector<double> values(tensor.byte_size() / value_size(tensor.type));
  const double lowest = tensor.type == DataType::BOOL ? 0 : oracle::origin_of(tensor) - reach;
  const auto count = static_cast<uint64_t>(tensor.type == DataType::BOOL ? 2 : 2 * reach + 1);
  for (double& value : values) value = lowest + static_cast<double>(random_.below(count));
  return from_doubles(tensor.type, values);
}

int32_t GraphBuilder::add_tensor(Tensor tensor) {
  model_.main().tensors.push_back(std::move(tensor));
  return static_cast<int32_t>(model_.main().tensors.size() - 1);
}

int32_t GraphBuilder::add_input(Tensor tensor) {
  tensor.data = draw_data(tensor);
  tensor.is_constant = false;
  const Value value = Value::of(tensor);
  const int32_t index = add_tensor(std::move(tensor));
  values_.emplace(index, value);
  model_.main().inputs.push_back(index);
  if (live_.empty()) live_.push_back(index);
  return index;
}

int32_t GraphBuilder::add_constant(Tensor tensor) {
  tensor.is_constant = true;
  return add_tensor(std::move(tensor));
}

int32_t GraphBuilder::add_subgraph(Subgraph graph) {
  model_.subgraphs.push_back(std::move(graph));
  return static_cast<int32_t>(model_.subgraphs.size() - 1);
}

Quantization GraphBuilder::lossless_quantization(const Node& node, DataType type) {
  const oracle::Rule& rule = *oracle::find_rule(node.code());
  const Tensor& data = node.input(rule.operands.data_index());
  if (rule.traits.shares_quantization || (data.type == type && choices_.percent(20)))
    return data.quantization;
  const bool multiplies =
      rule.traits.sums_products || node.code() == OpCode::MUL || node.code() == OpCode::PRELU;
  double scale = 1;
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (!node.has_input(i) || !holds_codes(node.input(i).type) || !node.input(i).is_quantized())
      continue;
    const double own = std::ranges::min(node.input(i).quantization.scales);
    scale = multiplies ? scale * own : std::min(scale, own);
  }
  return draw_quantization(type, scale);
}

Result<Values> GraphBuilder::results_of_last() {
  Subgraph& graph = model_.main();
  const Place place{0, graph.operators.size() - 1};
  const Operator& op = graph.operators.back();
  std::vector<const Value*> operands;
  operands.reserve(op.inputs.size());
  for (const int32_t index : op.inputs)
    operands.push_back(values_.contains(index) ? &values_.at(index) : nullptr);
  oracle::LayerEnds ends{bound_layer(model_, place, operands), {}};
  const Result<oracle::Inferred> inferred = oracle::infer_shapes(ends.low, 0);
  LITECHECK_TRY(inferred);
  for (const auto& [index, shape] : std::views::zip(op.outputs, inferred->output_shapes)) {
    LITECHECK_REQUIRE(shape.size() <= 5 && element_count(shape) > 0 &&
                          std::cmp_less_equal(element_count(shape), kMaxElements),
                      "its size");
    graph.tensor(index).shape = shape;
  }
  ends.high = bound_layer(model_, place, operands, &Value::shadow);
  const double scale = oracle::operand_scale(ends.low);
  const double longest_sum = std::max(longest_sum_, inferred->terms);
  Result<oracle::LayerBounds> bounds =
      oracle::bound_outputs(std::move(ends), limits_.criteria, {longest_sum});
  LITECHECK_TRY(bounds);
  oracle::Sharpness sharpness;
  for (const oracle::ExpectedOutput& output : bounds->shown) sharpness.add(output, scale);
  // Nothing is sharp in half precision.
  const bool is_rough = limits_.criteria.is_half_precision || limits_.criteria.tolerance > 2 ||
                        graph.tensor(op.outputs[0]).type == DataType::FLOAT16;
  LITECHECK_REQUIRE((is_rough ? sharpness.judged : sharpness.sharp) == sharpness.values &&
                        std::ranges::all_of(bounds->shown, is_telling),
                    "its values");
  longest_sum_ = longest_sum;
  return std::move(bounds->passed_on);
}

bool GraphBuilder::add(Operator op, std::vector<Tensor> outputs) {
  const oracle::Rule* rule = oracle::find_rule(op.code);
  if (!allows(op.code) || rule == nullptr) return false;
  Subgraph& graph = model_.main();
  for (const Tensor& output : outputs)
    op.outputs.push_back(add_tensor({output.type, {}, output.quantization}));
  graph.operators.push_back(std::move(op));
  const size_t step = graph.operators.size() - 1;
  const std::vector<int32_t>& written = graph.operators.back().outputs;
  const bool is_quantized = holds_codes(outputs[0].type) && outputs[0].is_quantized();
  if (is_quantized) {
    const Quantization lossless = lossless_quantization({graph, step}, outputs[0].type);
    for (const int32_t index : written) {
      if (graph.tensor(index).type == outputs[0].type) graph.tensor(index).quantization = lossless;
    }
  }
  Result<Values> results = results_of_last();
  if (!results && is_quantized) {
    for (const auto& [index, output] : std::views::zip(written, outputs))
      graph.tensor(index).quantization = output.quantization;
    results = results_of_last();
  }
  if (!results) {
    graph.operators.pop_back();
    return false;
  }
  set_version(graph, step);
  for (auto&& [index, value] : std::views::zip(written, *results))
    values_.emplace(index, std::move(value));
  live_.append_range(written);
  ++size_;
  return true;
}

std::vector<int32_t> GraphBuilder::add_control(Operator op, std::vector<Tensor> outputs,
                                               Values values) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    op.outputs.push_back(add_tensor(std::move(outputs[i])));
    if (i >= values.size()) continue;
    values_.emplace(op.outputs.back(), std::move(values[i]));
    live_.push_back(op.outputs.back());
  }
  size_ += !values.empty();
  std::vector<Operator>& operators = model_.main().operators;
  // Converters put it first.
  return operators
      .insert(op.code == OpCode::CALL_ONCE ? operators.begin() : operators.end(), std::move(op))
      ->outputs;
}

Result<Value> GraphBuilder::apply(const Subgraph& layer, const Value& input) const {
  oracle::LayerEnds ends{layer, layer};
  ends.low.tensor(layer.inputs[0]).data = input.feed.data;
  ends.high.tensor(layer.inputs[0]).data = input.shadow.data;
  LITECHECK_TRY(oracle::check(only_node(ends.low)));
  return oracle::bound_outputs(std::move(ends), limits_.criteria, {longest_sum_})
      .transform([](const oracle::LayerBounds& bounds) { return bounds.passed_on.front(); });
}

Case GraphBuilder::finish() {
  Subgraph& graph = model_.main();
  graph.outputs = unread_results(graph);
  // Converters keep an op whole, though some of its results are never used.
  for (const Operator& op : graph.operators) {
    if (op.outputs.size() > 1 && choices_.percent(30))
      std::erase(graph.outputs,
                 op.outputs[choices_.below(static_cast<uint32_t>(op.outputs.size()))]);
  }
  // Most stay hidden, as an output is neither fused away nor overwritten.
  for (const int32_t index : live_ | std::views::drop(1)) {
    if (!std::ranges::contains(graph.outputs, index) && choices_.percent(8))
      graph.outputs.insert(choices_.percent(50) ? graph.outputs.begin() : graph.outputs.end(),
                           index);
  }
  Case test = case_of(std::move(graph));
  test.model.subgraphs.append_range(model_.subgraphs | std::views::drop(1));
  prune(test);
  return test;
}

}  // namespace litecheck::cases
