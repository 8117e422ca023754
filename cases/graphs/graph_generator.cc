#include "cases/graphs/graph_generator.h"

#include <ranges>

#include "cases/graphs/moves.h"
#include "cases/ops/registry.h"

namespace litecheck::cases {
namespace {

constexpr int kMaxDraws = 40;
constexpr int kTriesOfAMove = 4;

template <OpCode... kOps>
bool add_one_of(GraphBuilder& graph, int32_t source) {
  return add_drawn(graph, source, graph.choices().pick({kOps...}));
}

bool add_any(GraphBuilder& graph, int32_t source) {
  std::vector<OpCode> ops;
  const DataType type = graph.like(source).type;
  for (const oracle::Rule& rule : oracle::all_rules()) {
    if (graph.allows(rule.code) && rule.types.contains(type)) ops.push_back(rule.code);
  }
  return !ops.empty() &&
         add_drawn(graph, source, ops[graph.choices().below(static_cast<uint32_t>(ops.size()))]);
}

using enum OpCode;
constexpr Move* kWindow = add_one_of<CONV_2D, CONV_2D, DEPTHWISE_CONV_2D, DEPTHWISE_CONV_2D,
                                     AVERAGE_POOL_2D, MAX_POOL_2D>;
constexpr Move* kCompute =
    add_one_of<CONV_2D, CONV_2D, DEPTHWISE_CONV_2D, FULLY_CONNECTED, FULLY_CONNECTED, BATCH_MATMUL,
               TRANSPOSE_CONV, AVERAGE_POOL_2D, MAX_POOL_2D>;
constexpr Move* kDense = add_one_of<FULLY_CONNECTED>;
constexpr Move* kClamp = add_one_of<RELU, RELU6, RELU_N1_TO_1>;
constexpr Move* kNegate = add_one_of<NEG>;
constexpr Move* kCurve =
    add_one_of<NEG, ABS, SQUARE, SQUARE, LOGISTIC, TANH, HARD_SWISH, LEAKY_RELU, RSQRT, SQRT, EXP>;
constexpr Move* kReduce = add_one_of<MEAN, MEAN, SUM, SUM, REDUCE_MAX, SOFTMAX>;
constexpr Move* kSplit = add_one_of<SPLIT, UNPACK, STRIDED_SLICE, SLICE, BROADCAST_TO>;
// Delegates leave these to the runtime's own kernels.
constexpr Move* kDeclined =
    add_one_of<REVERSE_V2, CUMSUM, TILE, MIRROR_PAD, GATHER, RESIZE_NEAREST_NEIGHBOR>;

// Each move takes the result of the one before. A null one goes back to the first move's result.
using Aim = std::vector<Move*>;

const std::vector<Aim>& aims() {
  static const std::vector<Aim> kAims{
      // What runtimes rewrite.
      {add_pad, kWindow},
      {add_padded_window},
      {add_padded_window, kClamp},
      {add_pad, add_pad},
      {add_pad, kClamp, kWindow},
      {kCompute, kClamp},
      {kCompute, add_with_constant},
      {add_with_constant, kCompute},
      {kCompute, add_with_constant, add_with_constant, kClamp},
      {kClamp, kClamp},
      {add_with_other, kClamp},
      {add_with_constant, add_with_constant},
      {add_with_constant, kClamp},
      {kClamp, add_with_constant},
      {add_with_constant, kReduce},
      {add_with_constant, add_view},
      {add_with_constant, add_transpose},
      {add_transpose, add_product},
      {add_transpose, add_product_with_itself},
      {add_transpose, add_product_with_itself, add_any},
      {kNegate, add_with_other},
      {kNegate, add_with_constant},
      {kNegate, kNegate, add_with_other},
      {add_foregone, add_with_constant},
      {add_foregone, add_with_other},
      {add_foregone, add_bound},
      {add_bound, kClamp},
      {add_transpose, add_product, add_with_other},
      {add_transpose, add_transpose},
      {add_transpose, kCurve, add_transpose},
      {add_transpose, kCompute, add_transpose},
      {add_transpose, add_view},
      {add_transpose, kReduce},
      {add_view, add_view},
      {add_view, kDense, add_view},
      {add_view, add_with_other},
      {add_conversion, add_conversion},
      {add_with_itself, add_with_itself, add_conversion, add_conversion},
      {add_conversion, kCompute, add_conversion},
      {add_conversion, add_product},
      {add_with_narrow_weights, add_with_constant},
      {kCurve, kCurve},
      {kCurve, add_with_other},
      {kCurve, add_with_itself},
      {kCurve, kReduce, add_with_constant},
      {add_with_itself, kReduce},
      {add_with_itself, add_with_other},
      {kSplit, add_with_other},
      {kSplit, kSplit},
      {add_rejoined_parts},
      {add_spelled_out},
      {add_spelled_out, add_with_constant},
      {add_with_computed_constant},
      {kCompute, add_twin},
      {add_any, add_twin, add_with_other},
      // What they plan: views, work in place, and tensors that are needed later.
      {kCompute, add_aliases},
      {add_with_other, add_aliases},
      {add_with_constant, add_aliases},
      {add_any, add_aliases},
      {kCurve, add_view, add_with_itself, nullptr, add_with_constant},
      {add_with_constant, kCurve, nullptr, add_with_other},
      {kSplit, kCurve, add_concatenation},
      // Where a delegate's partitions meet.
      {kCompute, kDeclined, kCompute},
      {add_with_constant, kDeclined, add_with_other},
      // What real models do most.
      {kWindow, kWindow, add_with_other},
      {kWindow, add_view, kDense, kReduce},
      {kReduce, kDense, kCurve, add_with_other},
      {kCompute, add_concatenation, kCompute},
      // What lasts from one invocation to the next, or is run apart.
      {add_variable, add_any},
      {kCompute, add_variable},
      {add_branch, add_with_other},
      {add_with_constant, add_loop}};
  return kAims;
}

Shape draw_input_shape(Choices& choices) {
  Shape shape(choices.pick({4U, 4U, 4U, 4U, 4U, 3U, 3U, 2U, 2U, 1U, 5U}));
  // Equal extents let a wrong order of axes through a runtime's checks.
  const int32_t shared = choices.percent(35) ? choices.between(2, 4) : 0;
  for (int32_t& extent : shape) extent = shared > 0 ? shared : choices.pick({1, 2, 2, 3, 3, 4, 5});
  if (shape.size() > 2) shape[0] = choices.pick({1, 1, 2});
  if (shape.size() < 5 && shared == 0 && choices.percent(15))
    shape.back() = choices.pick({8, 9, 16, 17});
  return shape;
}

bool make_move(GraphBuilder& graph, Move* move, int32_t source) {
  for (int attempt = 0; attempt < kTriesOfAMove; ++attempt) {
    if (move(graph, source)) return true;
  }
  return false;
}

void follow_aim(GraphBuilder& graph, const Aim& aim, int32_t source) {
  int32_t first_result = kAbsent;
  for (Move* move : aim) {
    if (move != nullptr && !make_move(graph, move, source)) continue;
    source = move != nullptr || first_result == kAbsent ? graph.live().back() : first_result;
    if (first_result == kAbsent) first_result = source;
  }
}

void grow(GraphBuilder& graph) {
  Choices& choices = graph.choices();
  const auto wanted = choices.pick({2U, 2U, 2U, 3U, 3U, 4U, 4U, 5U, 6U, 8U, 10U});
  for (size_t turn = 0; graph.size() < wanted && turn < 3 * wanted; ++turn) {
    const std::vector<int32_t>& live = graph.live();
    const int32_t source =
        choices.percent(35) ? live[choices.below(static_cast<uint32_t>(live.size()))] : live.back();
    if (choices.percent(55)) {
      follow_aim(graph, aims()[choices.below(static_cast<uint32_t>(aims().size()))], source);
    } else {
      make_move(graph, add_any, source);
    }
  }
}

// With new values, and perhaps with another extent on one axis of each input that has the first
// one's.
void invoke_again(Case& test, GraphBuilder& graph, std::optional<size_t> resized_axis) {
  Subgraph& main = test.model.main();
  Invocation next{test.invocations.front().shapes, {}};
  const Shape first = next.shapes.front();
  const int32_t extent = graph.choices().pick({1, 2, 3, 6});
  for (auto&& [index, shape] : std::views::zip(main.inputs, next.shapes)) {
    Tensor& input = main.tensor(index);
    if (resized_axis && shape.size() == first.size() &&
        shape[*resized_axis] == first[*resized_axis]) {
      shape[*resized_axis] = extent;
      input.open_axes |= static_cast<uint8_t>(1U << *resized_axis);
    }
    next.inputs.push_back(graph.draw_data({input.type, shape, input.quantization}));
  }
  test.invocations.push_back(std::move(next));
}

Result<oracle::GraphTrial> trial_with_answer(Case test, const GraphLimits& limits) {
  LITECHECK_REQUIRE(!limits.fits || limits.fits(test), "it is too large");
  Result<oracle::GraphTrial> made = oracle::make_graph_trial(std::move(test), limits.criteria);
  LITECHECK_REQUIRE(made && oracle::has_one_answer(made->trial.expectation.tier) &&
                        made->sharpness.judged > 0 && !made->trial.expectation.given,
                    "it has no answer");
  return made;
}

Result<oracle::GraphTrial> draw_once(Choices& choices, const GraphLimits& limits, DataType type) {
  GraphBuilder graph(choices, limits);
  const double scale = choices.pick({1.0, 1.0, 0.5});
  const Quantization quantization = graph.draw_quantization(type, scale);
  graph.add_input({type, draw_input_shape(choices), quantization});
  grow(graph);
  Case test = graph.finish();
  LITECHECK_REQUIRE(test.model.main().operators.size() >= 2 && !test.model.main().inputs.empty(),
                    "it is no graph");
  const bool is_plain = test.model.subgraphs.size() == 1;
  if (!is_plain || choices.percent(20)) {
    Case sequence = test;
    std::optional<size_t> axis;
    if (const size_t rank = test.invocations[0].shapes[0].size();
        is_plain && rank > 0 && choices.percent(45))
      axis = choices.percent(60) ? 0 : choices.below(static_cast<uint32_t>(rank));
    for (int32_t more = choices.between(1, 2); more > 0; --more)
      invoke_again(sequence, graph, axis);
    if (Result<oracle::GraphTrial> made = trial_with_answer(std::move(sequence), limits))
      return made;
  }
  return trial_with_answer(std::move(test), limits);
}

}  // namespace

std::vector<DataType> first_input_types(const GraphLimits& limits) {
  using enum DataType;
  std::vector<DataType> types{FLOAT32, FLOAT32, FLOAT32, FLOAT32, FLOAT32, FLOAT32,
                              INT8,    INT8,    INT8,    UINT8,   INT16};
  if (limits.types.empty()) return types;
  types.append_range(std::array{INT32, INT64, BOOL, FLOAT16});
  std::erase_if(types, [&](DataType type) { return !limits.types.contains(type); });
  return types;
}

Result<oracle::GraphTrial> draw_graph(Choices& choices, const GraphLimits& limits) {
  const std::vector<DataType> types = first_input_types(limits);
  for (int attempt = 0; attempt < kMaxDraws && !types.empty(); ++attempt) {
    const DataType type = types[choices.below(static_cast<uint32_t>(types.size()))];
    if (Result<oracle::GraphTrial> made = draw_once(choices, limits, type)) return made;
  }
  return fail("no graph of two operators could be made of those ops and types{}",
              limits.fits ? ", within the target's memory" : "");
}

Result<oracle::GraphTrial> generate_graph(uint64_t seed, uint64_t index,
                                          const GraphLimits& limits) {
  SeededChoices choices(combine_seeds({seed, index, kGoldenRatio}));
  return draw_graph(choices, limits);
}

}  // namespace litecheck::cases
