#include <numeric>
#include <ranges>

#include "cases/graphs/moves.h"

namespace litecheck::cases {
namespace {

size_t draw_place(Choices& choices, size_t count) {
  return choices.below(static_cast<uint32_t>(count));
}

// Of the tensor's type, and another if there is one.
int32_t draw_partner(GraphBuilder& graph, int32_t source,
                     const std::function<bool(const Shape&)>& fits) {
  std::vector<int32_t> partners;
  for (const int32_t index : graph.live()) {
    const Tensor other = graph.like(index);
    if (index != source && other.type == graph.like(source).type && fits(other.shape))
      partners.push_back(index);
  }
  return partners.empty() ? kAbsent : partners[draw_place(graph.choices(), partners.size())];
}

// One that broadcasts to `shape`, or that adds axes or extents to it.
Shape draw_operand_shape(Choices& choices, const Shape& shape) {
  const size_t rank = shape.size();
  switch (choices.between(0, 7)) {
    case 0:
      return {};
    case 1:
      return Shape(draw_place(choices, rank + 2), 1);
    case 2:
      return Shape(rank + 1, 1);
    case 3:
      return shape;
    case 4:
    case 5:
      return rank == 0 ? Shape{2} : Shape{shape.back()};
    default:
      break;
  }
  Shape other = shape;
  for (int32_t& extent : other) {
    if (choices.percent(50)) extent = extent == 1 ? 2 : 1;
  }
  return other;
}

bool can_broadcast(const Shape& a, const Shape& b) {
  return std::ranges::all_of(std::views::zip(std::views::reverse(a), std::views::reverse(b)),
                             [](const auto& pair) {
                               const auto [first, second] = pair;
                               return first == second || first == 1 || second == 1;
                             });
}

bool add_product_of(GraphBuilder& graph, int32_t source, int32_t partner) {
  Choices& choices = graph.choices();
  const Tensor input = graph.like(source);
  if (input.rank() < 2) return false;
  Operator op{.code = OpCode::BATCH_MATMUL, .inputs = {partner, source}};
  if (choices.percent(35)) std::swap(op.inputs[0], op.inputs[1]);
  const int32_t first = choices.pick({0, 0, 0, 1, 1, 2, 3});
  for (int32_t turn = first; turn < first + 4; ++turn) {
    op.options.Set(schema::BatchMatMulOptionsT{.adj_x = turn % 4 >= 2, .adj_y = turn % 2 == 1});
    if (graph.add(op, {input})) return true;
  }
  return false;
}

}  // namespace

bool add_transpose(GraphBuilder& graph, int32_t source) {
  Choices& choices = graph.choices();
  const Tensor input = graph.like(source);
  if (input.rank() < 2) return false;
  std::vector<int32_t> order(input.shape.size());
  std::ranges::iota(order, 0);
  switch (choices.between(1, 4)) {
    case 1:
      std::swap(order.back(), order.rbegin()[1]);
      break;
    // To and from channels first.
    case 2:
      std::rotate(order.begin() + 1, order.end() - 1, order.end());
      break;
    case 3:
      std::rotate(order.begin() + 1, order.begin() + 2, order.end());
      break;
    default:
      for (size_t i = order.size(); i > 1; --i)
        std::swap(order[i - 1], order[draw_place(choices, i)]);
  }
  return graph.add({.code = OpCode::TRANSPOSE, .inputs = {source, add_index_list(graph, order)}},
                   {input});
}

bool add_view(GraphBuilder& graph, int32_t source) {
  Choices& choices = graph.choices();
  if (choices.percent(20) &&
      add_drawn(graph, source, choices.pick({OpCode::SQUEEZE, OpCode::EXPAND_DIMS})))
    return true;
  const Tensor input = graph.like(source);
  Shape shape = input.shape;
  const auto at = static_cast<ptrdiff_t>(draw_place(choices, shape.size() + 1));
  const int32_t way = choices.between(0, 4);
  if (way == 0 || shape.size() < 2 || (way == 1 && shape.size() < 4)) {
    shape.insert(shape.begin() + at, 1);
  } else if (way <= 2) {
    const auto first = shape.begin() + std::min(at, std::ssize(shape) - 2);
    first[1] *= first[0];
    shape.erase(first);
  } else if (way == 3) {
    std::swap(shape.back(), shape[draw_place(choices, shape.size())]);
  } else {
    shape = {shape[0], static_cast<int32_t>(input.count()) / shape[0]};
  }
  // This lets the input be resized.
  if (choices.percent(50)) shape[0] = -1;
  return graph.add({.code = OpCode::RESHAPE, .inputs = {source, add_index_list(graph, shape)}},
                   {input});
}

bool add_pad(GraphBuilder& graph, int32_t source) {
  Choices& choices = graph.choices();
  Tensor input = graph.like(source);
  if (input.rank() == 0) return false;
  // Only zeros around the image can go into a window's own padding.
  const bool is_spatial = input.rank() == 4 && choices.percent(80);
  std::vector<int32_t> paddings(2 * input.shape.size());
  for (auto&& [side, cells] : std::views::enumerate(paddings)) {
    if (is_spatial ? side >= 2 && side < 6 : choices.percent(35))
      cells = choices.pick({0, 1, 1, 2});
  }
  Operator op{.code = OpCode::PAD,
              .inputs = {source, add_index_list(graph, paddings, {input.rank(), 2})}};
  if (choices.percent(25)) {
    op.code = OpCode::PADV2;
    Tensor fill{input.type, {1}, input.quantization};
    fill.data = graph.draw_data(fill, 2);
    op.inputs.push_back(graph.add_constant(std::move(fill)));
  }
  return graph.add(std::move(op), {std::move(input)});
}

bool add_conversion(GraphBuilder& graph, int32_t source) {
  using enum DataType;
  Choices& choices = graph.choices();
  const DataType from = graph.like(source).type;
  const DataType to = holds_codes(from) && choices.percent(60)
                          ? FLOAT32
                          : choices.pick({INT8, INT8, INT8, UINT8, INT16});
  if (!graph.allows(to)) return false;
  const Tensor output{to, {}, graph.draw_quantization(to, 1)};
  return graph.add(
      {.code = to == FLOAT32 ? OpCode::DEQUANTIZE : OpCode::QUANTIZE, .inputs = {source}},
      {output});
}

bool add_concatenation(GraphBuilder& graph, int32_t source) {
  const Tensor input = graph.like(source);
  if (input.rank() == 0) return false;
  const size_t axis = draw_place(graph.choices(), input.shape.size());
  const int32_t partner = draw_partner(graph, source, [&](Shape shape) {
    if (shape.size() == input.shape.size()) shape[axis] = input.shape[axis];
    return shape == input.shape;
  });
  Operator op{.code = OpCode::CONCATENATION,
              .inputs = {partner == kAbsent ? source : partner, source}};
  op.options.Set(schema::ConcatenationOptionsT{.axis = static_cast<int32_t>(axis)});
  return graph.add(std::move(op), {input});
}

bool add_with_constant(GraphBuilder& graph, int32_t source) {
  Choices& choices = graph.choices();
  const Tensor input = graph.like(source);
  if (!has_values(input.type)) return false;
  Tensor constant{input.type, draw_operand_shape(choices, input.shape), input.quantization};
  // The last makes a sum a mean.
  const double value = choices.pick({0.0, 0.0, 1.0, 1.0, -1.0, 2.0, 6.0, 0.5, 0.25});
  const bool is_varied = choices.percent(30);
  if (is_varied) constant.data = graph.draw_data(constant, 3);
  const int32_t other = is_varied ? graph.add_constant(std::move(constant))
                                  : add_uniform_constant(graph, std::move(constant), value);
  return add_arithmetic(graph, draw_arithmetic(choices), source, other);
}

bool add_with_itself(GraphBuilder& graph, int32_t source) {
  return add_arithmetic(graph, draw_arithmetic(graph.choices()), source, source);
}

bool add_foregone(GraphBuilder& graph, int32_t source) {
  Choices& choices = graph.choices();
  const Tensor input = graph.like(source);
  if (!is_numeric(input.type) || choices.percent(50))
    return add_arithmetic(graph, choices.pick({OpCode::SUB, OpCode::SUB, OpCode::DIV}), source,
                          source);
  return add_arithmetic(graph, OpCode::MUL, source,
                        add_uniform_constant(graph, {input.type, {}, input.quantization}, 0));
}

bool add_bound(GraphBuilder& graph, int32_t source) {
  Tensor bound = graph.like(source);
  bound.shape = draw_operand_shape(graph.choices(), bound.shape);
  const OpCode code = graph.choices().pick({OpCode::MINIMUM, OpCode::MAXIMUM});
  return add_arithmetic(graph, code, source, graph.add_input(std::move(bound)));
}

bool add_with_other(GraphBuilder& graph, int32_t source) {
  Tensor input = graph.like(source);
  int32_t partner = draw_partner(graph, source, std::bind_front(can_broadcast, input.shape));
  if (partner == kAbsent || graph.choices().percent(20)) {
    input.shape = draw_operand_shape(graph.choices(), input.shape);
    partner = graph.add_input(std::move(input));
  }
  return add_arithmetic(graph, draw_arithmetic(graph.choices()), source, partner);
}

bool add_product_with_itself(GraphBuilder& graph, int32_t source) {
  return add_product_of(graph, source, source);
}

bool add_product(GraphBuilder& graph, int32_t source) {
  const int32_t partner =
      draw_partner(graph, source, [](const Shape& shape) { return shape.size() >= 2; });
  return add_product_of(graph, source,
                        partner == kAbsent ? graph.add_input(graph.like(source)) : partner);
}

bool add_aliases(GraphBuilder& graph, int32_t source) {
  Choices& choices = graph.choices();
  std::vector aliases{source};
  for (int32_t views = choices.pick({1, 2, 2, 3}); views > 0; --views) {
    if (add_view(graph, choices.percent(70) ? aliases.back()
                                            : aliases[draw_place(choices, aliases.size())]))
      aliases.push_back(graph.live().back());
  }
  if (aliases.size() < 2) return false;
  std::swap(
      aliases.back(),
      aliases[choices.percent(70) ? aliases.size() - 1 : draw_place(choices, aliases.size())]);
  if (!choices.pick({add_with_constant, add_with_constant, add_with_other})(graph, aliases.back()))
    return true;
  // An output is never written in place, so the result needs a reader too.
  const int32_t result = graph.live().back();
  const int32_t needed = aliases[draw_place(choices, aliases.size() - 1)];
  if (!add_arithmetic(graph, choices.pick({OpCode::ADD, OpCode::SUB}), result, needed)) {
    add_with_constant(graph, result);
    add_with_constant(graph, needed);
  }
  return true;
}

bool add_with_narrow_weights(GraphBuilder& graph, int32_t source) {
  Choices& choices = graph.choices();
  const Tensor input = graph.like(source);
  if (input.type != DataType::FLOAT32 || input.rank() < 2) return false;
  const DataType type = choices.pick({DataType::FLOAT16, DataType::FLOAT16, DataType::INT8});
  Tensor weights{type, {choices.between(1, 5), input.shape.back()}};
  if (type == DataType::INT8) weights.quantization = Quantization::per_tensor(0.5F, 0);
  weights.data = graph.draw_data(weights, 2);
  if (!graph.allows(OpCode::FULLY_CONNECTED) ||
      !graph.add({.code = OpCode::DEQUANTIZE, .inputs = {graph.add_constant(std::move(weights))}},
                 {input}))
    return false;
  Operator op{.code = OpCode::FULLY_CONNECTED, .inputs = {source, graph.live().back(), kAbsent}};
  op.options.Set(schema::FullyConnectedOptionsT{.keep_num_dims = choices.percent(50)});
  // Now and then a second layer shares them.
  return graph.add(op, {input}) && (!choices.percent(25) || graph.add(op, {input}));
}

}  // namespace litecheck::cases
