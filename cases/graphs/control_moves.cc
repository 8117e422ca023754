#include "cases/graphs/moves.h"
#include "cases/ops/registry.h"

namespace litecheck::cases {
namespace {

constexpr int32_t kLoopEnd = 2;

// ADD or SUB of a constant, with a result that can take its input's place.
Subgraph shifting_layer(GraphBuilder& graph, const Tensor& like, OpCode code) {
  Tensor constant{like.type, like.shape, like.quantization, graph.draw_data(like, 3), true};
  Operator op{.code = code};
  if (code == OpCode::ADD) op.options.Set(schema::AddOptionsT{.pot_scale_int16 = false});
  if (code == OpCode::SUB) op.options.Set(schema::SubOptionsT{.pot_scale_int16 = false});
  Subgraph layer = single_op_graph(std::move(op), {like, std::move(constant)}, {like});
  set_version(layer);
  return layer;
}

Tensor counter(std::optional<int32_t> constant = std::nullopt) {
  return {DataType::INT32,
          {1},
          {},
          constant ? Buffer::copy_of(std::array{*constant}) : Buffer{},
          constant.has_value()};
}

Operator handle_op(std::string name) {
  Operator op{.code = OpCode::VAR_HANDLE};
  op.options.Set(schema::VarHandleOptionsT{.shared_name = std::move(name)});
  return op;
}

bool can_carry(GraphBuilder& graph, int32_t source, OpCode op) {
  const Tensor like = graph.like(source);
  return graph.allows(op) && like.rank() > 0 &&
         (like.type == DataType::FLOAT32 || (holds_codes(like.type) && like.is_quantized()));
}

// Makes `once` give a variable a constant, or one that it computes. Returns that value.
Value initialize(GraphBuilder& graph, const Tensor& like, const std::string& name, Subgraph& once) {
  const auto add = [&](Tensor tensor) {
    once.tensors.push_back(std::move(tensor));
    return static_cast<int32_t>(once.tensors.size() - 1);
  };
  const Tensor constant{like.type, like.shape, like.quantization, graph.draw_data(like), true};
  Value start = Value::of({constant.shape, constant.data}, constant.type);
  int32_t assigned = add(constant);
  if (graph.choices().percent(30)) {
    Subgraph layer = shifting_layer(graph, like, OpCode::ADD);
    if (const Result<Value> sum = graph.apply(layer, start)) {
      start = *sum;
      Operator& op = layer.operators[0];
      op.inputs = {assigned, add(layer.tensor(op.inputs[1]))};
      op.outputs = {assigned = add(like)};
      once.operators.push_back(std::move(op));
    }
  }
  const int32_t handle = add({DataType::RESOURCE});
  once.operators.emplace_back(handle_op(name)).outputs = {handle};
  once.operators.push_back({.code = OpCode::ASSIGN_VARIABLE, .inputs = {handle, assigned}});
  return start;
}

// Adds the tensor to what the variable holds.
void accumulate(GraphBuilder& graph, int32_t source, const std::string& name, const Value& start) {
  const Tensor like = graph.like(source);
  const int32_t variable = graph.add_control(handle_op(name), {{DataType::RESOURCE}}, {})[0];
  const int32_t old =
      graph.add_control({.code = OpCode::READ_VARIABLE, .inputs = {variable}}, {like}, {start})[0];
  const auto assign = [&](int32_t value) {
    graph.add_control({.code = OpCode::ASSIGN_VARIABLE, .inputs = {variable, value}}, {}, {});
  };
  // What was read must stay as it was, although the variable is written before it is used.
  const bool assigns_first = graph.choices().percent(35);
  if (assigns_first) assign(source);
  const bool has_sum = add_binary(graph, OpCode::ADD, old, source);
  if (!assigns_first)
    assign(has_sum && graph.like(graph.live().back()) == like ? graph.live().back() : source);
}

}  // namespace

bool add_variable(GraphBuilder& graph, int32_t source) {
  // Converters give a model one subgraph for all that is done once.
  if (!can_carry(graph, source, OpCode::READ_VARIABLE) || graph.has(OpCode::CALL_ONCE))
    return false;
  const Tensor like = graph.like(source);
  std::map<std::string, Value> starts;
  Subgraph once;
  for (int32_t count = graph.choices().pick({1, 1, 2}); count > 0; --count) {
    const std::string name = std::format("state{}", count);
    starts[name] = initialize(graph, like, name, once);
  }
  Operator call{.code = OpCode::CALL_ONCE};
  call.options.Set(
      schema::CallOnceOptionsT{.init_subgraph_index = graph.add_subgraph(std::move(once))});
  graph.add_control(std::move(call), {}, {});
  for (const auto& [name, start] : starts) accumulate(graph, source, name, start);
  return true;
}

bool add_branch(GraphBuilder& graph, int32_t source) {
  if (!can_carry(graph, source, OpCode::IF)) return false;
  const Tensor like = graph.like(source);
  const int32_t condition = graph.add_input({DataType::BOOL, {1}});
  const std::array branches{shifting_layer(graph, like, OpCode::ADD),
                            shifting_layer(graph, like, OpCode::SUB)};
  const Result<Value> result =
      graph.apply(branches[Walker::is_true(graph.value(condition)) ? 0 : 1], graph.value(source));
  if (!result) return false;
  Operator op{.code = OpCode::IF, .inputs = {condition, source}};
  op.options.Set(schema::IfOptionsT{.then_subgraph_index = graph.add_subgraph(branches[0]),
                                    .else_subgraph_index = graph.add_subgraph(branches[1])});
  graph.add_control(std::move(op), {like}, {*result});
  return true;
}

bool add_loop(GraphBuilder& graph, int32_t source) {
  if (!can_carry(graph, source, OpCode::WHILE)) return false;
  const Tensor like = graph.like(source);
  const int32_t constant_start = graph.choices().between(-1, kLoopEnd);
  const bool is_constant = graph.choices().percent(40);
  const int32_t start =
      is_constant ? graph.add_constant(counter(constant_start)) : graph.add_input(counter());
  const Subgraph layer = shifting_layer(graph, like, OpCode::ADD);
  Result<Value> result = graph.value(source);
  for (int32_t pass = is_constant ? constant_start : graph.value(start).feed.data.as<int32_t>()[0];
       pass < kLoopEnd && result; ++pass)
    result = graph.apply(layer, *result);
  if (!result) return false;

  // Both take the value, and then the counter.
  Subgraph condition{.tensors = {like, counter(), counter(kLoopEnd), {DataType::BOOL, {1}}},
                     .operators = {{.code = OpCode::LESS, .inputs = {1, 2}, .outputs = {3}}},
                     .inputs = {0, 1},
                     .outputs = {3}};
  Subgraph body = layer;
  body.tensors.append_range(std::array{counter(), counter(1), counter()});
  body.operators.push_back({.code = OpCode::ADD,
                            .inputs = {3, 4},
                            .outputs = {5},
                            .options = layer.operators[0].options});
  body.inputs.push_back(3);
  body.outputs.push_back(5);
  Operator op{.code = OpCode::WHILE, .inputs = {source, start}};
  op.options.Set(
      schema::WhileOptionsT{.cond_subgraph_index = graph.add_subgraph(std::move(condition)),
                            .body_subgraph_index = graph.add_subgraph(std::move(body))});
  graph.add_control(std::move(op), {like, counter()}, {*result});
  return true;
}

}  // namespace litecheck::cases
