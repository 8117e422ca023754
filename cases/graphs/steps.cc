#include "cases/graphs/moves.h"

// The small steps that moves share.
namespace litecheck::cases {

int32_t add_index_list(GraphBuilder& graph, const std::vector<int32_t>& values, Shape shape) {
  if (shape.empty()) shape = {static_cast<int32_t>(values.size())};
  return graph.add_constant({DataType::INT32, std::move(shape), {}, Buffer::copy_of(values)});
}

int32_t add_uniform_constant(GraphBuilder& graph, Tensor constant, double value) {
  constant.data = from_doubles(
      constant.type,
      std::vector<double>(constant.byte_size() / value_size(constant.type),
                          value / oracle::step_of(constant) + oracle::origin_of(constant)));
  return graph.add_constant(std::move(constant));
}

bool add_binary(GraphBuilder& graph, OpCode code, int32_t left, int32_t right,
                Activation activation) {
  Operator op{.code = code, .inputs = {left, right}};
  if (code == OpCode::ADD)
    op.options.Set(
        schema::AddOptionsT{.fused_activation_function = activation, .pot_scale_int16 = false});
  if (code == OpCode::SUB)
    op.options.Set(
        schema::SubOptionsT{.fused_activation_function = activation, .pot_scale_int16 = false});
  if (code == OpCode::MUL)
    op.options.Set(schema::MulOptionsT{.fused_activation_function = activation});
  if (code == OpCode::DIV)
    op.options.Set(schema::DivOptionsT{.fused_activation_function = activation});
  return graph.add(std::move(op), {graph.like(left)});
}

bool add_arithmetic(GraphBuilder& graph, OpCode code, int32_t source, int32_t other) {
  Choices& choices = graph.choices();
  if (choices.percent(35)) std::swap(source, other);
  // A rewrite that replaces the op can lose it.
  const Activation activation =
      choices.percent(30)
          ? choices.pick({Activation::RELU, Activation::RELU6, Activation::RELU_N1_TO_1})
          : Activation::NONE;
  return add_binary(graph, code, source, other, activation);
}

OpCode draw_arithmetic(Choices& choices) {
  using enum OpCode;
  return choices.pick({ADD, ADD, ADD, MUL, MUL, MUL, SUB, SUB, DIV, MAXIMUM, MINIMUM});
}

}  // namespace litecheck::cases
