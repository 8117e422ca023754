#include <ranges>

#include "cases/graphs/moves.h"

namespace litecheck::cases {
namespace {

// Adds operators in a row, each on the result of the one before, until one cannot be added.
class OperatorRun {
 public:
  OperatorRun(GraphBuilder& graph, int32_t source) : graph_(graph), result_(source) {}

  [[nodiscard]] int32_t result() const { return result_; }

  OperatorRun& then(OpCode code) {
    return step([&] { return add_drawn(graph_, result_, code); });
  }
  OperatorRun& with_left(OpCode code, int32_t left) {
    return step([&] { return add_binary(graph_, code, left, result_); });
  }
  OperatorRun& reduce(OpCode code, const std::vector<int32_t>& axes) {
    return step([&] {
      Operator op{.code = code, .inputs = {result_, add_index_list(graph_, axes)}};
      op.options.Set(schema::ReducerOptionsT{.keep_dims = true});
      return graph_.add(std::move(op), {graph_.like(result_)});
    });
  }

 private:
  OperatorRun& step(const std::function<bool()>& add) {
    is_broken_ = is_broken_ || !add();
    if (!is_broken_) result_ = graph_.live().back();
    return *this;
  }

  GraphBuilder& graph_;
  int32_t result_;
  bool is_broken_ = false;
};

// Fused ops work along the last axis alone, so any other list is a near miss.
std::vector<int32_t> draw_row_axes(Choices& choices, int32_t rank) {
  if (rank == 1 || choices.percent(45)) return {choices.percent(50) ? -1 : rank - 1};
  const int32_t other = choices.between(0, rank - 2);
  return choices.percent(60) ? std::vector{other, rank - 1} : std::vector{other};
}

}  // namespace

bool add_padded_window(GraphBuilder& graph, int32_t source) {
  using enum OpCode;
  Choices& choices = graph.choices();
  const Tensor input = graph.like(source);
  if (input.rank() != 4) return false;
  const int32_t filter = choices.pick({2, 3, 3});
  const int32_t stride = choices.pick({1, 1, 2});
  std::vector<int32_t> paddings(8);
  for (const size_t axis : {1UZ, 2UZ}) {
    const int32_t extent = input.shape[axis];
    const int32_t total = (extent - 1) / stride * stride + filter - extent;
    // SAME puts the odd cell at the end.
    paddings[2 * axis] = (total + (choices.percent(15) ? 1 : 0)) / 2;
    paddings[2 * axis + 1] = total - paddings[2 * axis];
  }
  if (!graph.add({.code = PAD, .inputs = {source, add_index_list(graph, paddings, {4, 2})}},
                 {input}))
    return false;
  add_drawn(graph, graph.live().back(),
            choices.pick({CONV_2D, DEPTHWISE_CONV_2D, MAX_POOL_2D, AVERAGE_POOL_2D}),
            {{"padding", 0},
             {"filter_h", filter},
             {"filter_w", filter},
             {"stride_h", stride},
             {"stride_w", stride},
             {"dilation_h", 1},
             {"dilation_w", 1}});
  return true;
}

bool add_rejoined_parts(GraphBuilder& graph, int32_t source) {
  using enum OpCode;
  Choices& choices = graph.choices();
  if (!add_drawn(graph, source, choices.pick({UNPACK, UNPACK, SPLIT, SPLIT_V}))) return false;
  Operator op{.code = choices.pick({CONCATENATION, CONCATENATION, PACK}),
              .inputs = graph.last_op().outputs};
  if (choices.percent(25)) std::ranges::reverse(op.inputs);
  const Tensor part = graph.like(op.inputs.front());
  if (op.code == PACK) {
    op.options.Set(schema::PackOptionsT{.values_count = static_cast<int32_t>(op.inputs.size()),
                                        .axis = choices.between(0, part.rank())});
  } else {
    op.options.Set(
        schema::ConcatenationOptionsT{.axis = choices.between(0, std::max(part.rank() - 1, 0))});
  }
  graph.add(std::move(op), {part});
  return true;
}

bool add_spelled_out(GraphBuilder& graph, int32_t source) {
  using enum OpCode;
  Choices& choices = graph.choices();
  const Tensor input = graph.like(source);
  if (input.type != DataType::FLOAT32 || input.rank() == 0) return false;
  const std::vector<int32_t> axes = draw_row_axes(choices, input.rank());
  OperatorRun run(graph, source);
  const auto normalize = [&] {
    const int32_t data = run.result();
    run.then(SQUARE).reduce(choices.pick({SUM, SUM, MEAN}), axes);
    if (choices.percent(35)) run.with_left(ADD, add_uniform_constant(graph, {input.type}, 0.25));
    choices.percent(70) ? run.then(RSQRT).with_left(MUL, data)
                        : run.then(SQRT).with_left(DIV, data);
  };
  switch (choices.between(0, 4)) {
    case 0:
      run.then(LOGISTIC).with_left(MUL, source);
      break;
    case 1: {
      const int32_t powers = run.reduce(REDUCE_MAX, axes).with_left(SUB, source).then(EXP).result();
      run.reduce(SUM, axes).with_left(DIV, powers);
      break;
    }
    case 2:
      run.reduce(MEAN, axes).with_left(SUB, source);
      normalize();
      break;
    default:
      normalize();
  }
  return run.result() != source;
}

bool add_with_computed_constant(GraphBuilder& graph, int32_t source) {
  using enum OpCode;
  Choices& choices = graph.choices();
  Tensor constant = graph.like(source);
  if (constant.type != DataType::FLOAT32) return false;
  if (choices.percent(60)) constant.shape = {1};
  const double value = choices.pick({0.0, 0.0, 1.0, 1.0, 4.0});
  const OpCode function = choices.pick({EXP, COS, NEG, RSQRT, SQRT, SQUARE, LOGISTIC, LOG});
  if (!add_drawn(graph, add_uniform_constant(graph, std::move(constant), value), function))
    return false;
  add_arithmetic(graph, draw_arithmetic(choices), source, graph.live().back());
  return true;
}

bool add_twin(GraphBuilder& graph, int32_t source) {
  if (graph.size() == 0 || graph.last_op().outputs != std::vector{source}) return false;
  Operator op = graph.last_op();
  const oracle::Rule* rule = oracle::find_rule(op.code);
  if (rule == nullptr) return false;
  op.outputs.clear();
  for (size_t i = op.inputs.size(); i-- > 0;) {
    int32_t& index = op.inputs[i];
    if (index == kAbsent || !graph.is_constant(index) || rule->operands[i].role == Role::kIndices)
      continue;
    Tensor changed = graph.like(index);
    if (!is_numeric(changed.type)) return false;
    changed.data = graph.draw_data(changed, 3);
    index = graph.add_constant(std::move(changed));
    break;
  }
  return graph.add(std::move(op), {graph.like(source)});
}

}  // namespace litecheck::cases
