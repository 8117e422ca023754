#include "harness/measure/power/rewrite.h"

#include <algorithm>

#include "kernels/runtime.h"
#include "oracle/values.h"
#include "oracle/workload.h"

namespace litecheck::harness::power {

bool Link::joins(std::initializer_list<OpCode> firsts,
                 std::initializer_list<OpCode> seconds) const {
  return is_among(first().code, firsts) && is_among(second().code, seconds);
}

bool Link::is_private() const {
  return read_count(graph, middle()) == 1 && !std::ranges::contains(graph.outputs, middle());
}

bool apply_to_links(Model& model, LinkRule* rule) {
  bool has_changed = false;
  for (Subgraph& graph : model.subgraphs) {
    // Counted from the end, which a rule leaves as it is.
    for (size_t left = graph.operators.size(); left > 0; --left) {
      const size_t to = graph.operators.size() - left;
      for (size_t operand = 0; operand < graph.operators[to].inputs.size(); ++operand) {
        const Operator* first = producer_of(graph, graph.operators[to].inputs[operand]);
        if (first == nullptr ||
            !rule({graph, static_cast<size_t>(first - graph.operators.data()), to, operand}))
          continue;
        has_changed = true;
        break;
      }
    }
  }
  return has_changed;
}

bool is_among(OpCode code, std::initializer_list<OpCode> codes) {
  return std::ranges::contains(codes, code);
}

bool are_alike(const Tensor& a, const Tensor& b) {
  return a.type == b.type && a.quantization == b.quantization;
}

size_t read_count(const Subgraph& graph, int32_t tensor) {
  size_t count = 0;
  for (const Operator& op : graph.operators)
    count += static_cast<size_t>(std::ranges::count(op.inputs, tensor));
  return count;
}

const Operator* producer_of(const Subgraph& graph, int32_t tensor) {
  for (const Operator& op : graph.operators) {
    if (std::ranges::contains(op.outputs, tensor)) return &op;
  }
  return nullptr;
}

Activation* activation_field(Operator& op) {
  Activation* field = nullptr;
  const auto look_in = [&](auto*... tables) {
    ((field = tables != nullptr ? &tables->fused_activation_function : field), ...);
  };
  schema::BuiltinOptionsUnion& all = op.options;
  look_in(all.AsConv2DOptions(), all.AsDepthwiseConv2DOptions(), all.AsTransposeConvOptions(),
          all.AsFullyConnectedOptions(), all.AsPool2DOptions(), all.AsAddOptions(),
          all.AsSubOptions(), all.AsMulOptions(), all.AsDivOptions());
  return field;
}

Activation activation_of(Operator& op) {
  const Activation* field = activation_field(op);
  return field != nullptr ? *field : Activation::NONE;
}

Activation clamp_of(OpCode code) {
  return is_among(code, {OpCode::RELU, OpCode::RELU6, OpCode::RELU_N1_TO_1})
             ? oracle::relu_clamp(code)
             : Activation::NONE;
}

Operator arithmetic_op(OpCode code, std::vector<int32_t> inputs, int32_t output,
                       Activation activation) {
  Operator op{.code = code, .inputs = std::move(inputs), .outputs = {output}};
  if (code == OpCode::MUL) {
    op.options.Set(schema::MulOptionsT{});
  } else {
    op.options.Set(schema::AddOptionsT{});
  }
  if (Activation* field = activation_field(op)) *field = activation;
  return op;
}

Operator copying_op(int32_t input, int32_t output) {
  return {.code = OpCode::MAXIMUM, .inputs = {input, input}, .outputs = {output}};
}

int32_t add_tensor(Subgraph& graph, Tensor tensor) {
  graph.tensors.push_back(std::move(tensor));
  return static_cast<int32_t>(graph.tensors.size() - 1);
}

int32_t add_constant(Subgraph& graph, Tensor like, std::span<const double> values) {
  like.data = from_doubles(like.type, values);
  like.is_constant = true;
  like.open_axes = 0;
  return add_tensor(graph, std::move(like));
}

int32_t add_indices(Subgraph& graph, const Shape& values) {
  return add_constant(graph, {DataType::INT32, {static_cast<int32_t>(values.size())}},
                      std::vector<double>(values.begin(), values.end()));
}

void insert_op(Subgraph& graph, size_t position, Operator op) {
  graph.operators.insert(graph.operators.begin() + static_cast<ptrdiff_t>(position), std::move(op));
}

void erase_op(Subgraph& graph, size_t position) {
  graph.operators.erase(graph.operators.begin() + static_cast<ptrdiff_t>(position));
}

Outcome run_model(Model model, const Subgraph& bound) {
  return kernels::Runtime(std::move(model), {}, oracle::shape_outputs).invoke_all(bound);
}

}  // namespace litecheck::harness::power
