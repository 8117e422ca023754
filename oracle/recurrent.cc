#include "oracle/recurrent.h"

#include <ranges>

#include "oracle/hybrid.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle {

Status require_sequence(const Node& node, const OperandList& operands) {
  const Subgraph& graph = node.graph();
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (!node.has_input(i)) continue;
    const Tensor& input = node.input(i);
    LITECHECK_TRY(require_elements(input));
    if (operands[i].role != Role::kState) {
      LITECHECK_REQUIRE(!input.is_variable, "{}a variable that is no state", kNotJudged);
      continue;
    }
    LITECHECK_REQUIRE(input.is_variable, "the state is not a variable");
    LITECHECK_REQUIRE(!input.is_constant, "{}a state with stored values", kNotJudged);
    LITECHECK_REQUIRE(std::ranges::count(node.op().inputs, node.op().inputs[i]) == 1,
                      "{}one variable for two states", kNotJudged);
  }
  for (const std::vector<Feed>& feeds : graph.later_feeds) {
    LITECHECK_REQUIRE(feeds.size() == graph.inputs.size(), "an invocation lacks an input");
    for (const auto& [index, feed] : std::views::zip(graph.inputs, feeds)) {
      const Tensor& input = graph.tensor(index);
      LITECHECK_REQUIRE(feed.shape == input.shape && feed.data.size() == input.byte_size(),
                        "{}an op with state whose input is resized", kNotJudged);
    }
  }
  return {};
}

Status require_plain_weights(const Tensor& weights, DataType type, const Shape& shape) {
  LITECHECK_REQUIRE(weights.type == type, "{}{} weights in place of {} ones", kNotJudged,
                    type_name(weights.type), type_name(type));
  LITECHECK_REQUIRE(weights.shape == shape, "weights have the shape {}, not {}",
                    shape_text(weights.shape), shape_text(shape));
  LITECHECK_TRY(require_activation(weights));
  LITECHECK_REQUIRE(origin_of(weights) == 0, "{}this op's weights with a zero point", kNotJudged);
  return {};
}

Status require_vector_bias(const Tensor& bias, DataType type, int32_t length) {
  LITECHECK_TRY(require_bias(bias, {type}, length));
  LITECHECK_REQUIRE(bias.rank() == 1, "{}a bias of this op that is no vector", kNotJudged);
  return {};
}

Subgraph invocation_of(const Node& node, size_t invocation) {
  const Subgraph& graph = node.graph();
  Subgraph bound{.tensors = graph.tensors, .operators = {node.op()}, .inputs = {}, .outputs = {}};
  if (invocation == 0) return bound;
  for (const auto& [index, feed] : std::views::zip(graph.inputs, graph.later_feeds[invocation - 1]))
    bound.tensor(index).data = feed.data;
  return bound;
}

std::vector<Interval> exact_values(const Tensor& tensor) {
  std::vector<Interval> values(tensor.count());
  std::ranges::transform(real_values(tensor), values.begin(), exactly);
  return values;
}

Standing rate_hybrid_sequence(const Node& node, const OperandList& operands) {
  Standing standing;
  if (type_of(node) != kHybrid) return standing;
  std::vector<double> values;
  for (size_t invocation = 0; invocation < node.graph().invocation_count(); ++invocation)
    values.append_range(real_values(only_node(invocation_of(node, invocation)).input(0)));
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i) && operands[i].role == Role::kWeights && node.input(i).is_quantized())
      rate_hybrid(values, node.input(i), standing);
  }
  return standing;
}

RealOutputs to_real_outputs(const Node& node, const SequenceResults& results) {
  const size_t count = node.output().count();
  RealOutputs outputs(node.graph().invocation_count(),
                      {std::vector(count, 0.0), std::vector(count, kInfinity)});
  for (auto&& [output, intervals] : std::views::zip(outputs, results)) {
    std::ranges::transform(intervals, output.values.begin(), centre_of);
    std::ranges::transform(intervals, output.errors.begin(), radius_of);
  }
  return outputs;
}

std::vector<double> sequence_half_errors(const Node& node, const SequenceResults& in_float32,
                                         const SequenceResults& in_float16) {
  std::vector<double> errors(node.output().count(), in_float16.empty() ? kInfinity : 0);
  for (const auto& [wide, narrow] : std::views::zip(in_float32, in_float16)) {
    for (size_t i = 0; i < errors.size(); ++i)
      errors[i] = std::max(errors[i], magnitude_of(narrow[i] - wide[i]));
  }
  return errors;
}

}  // namespace litecheck::oracle
