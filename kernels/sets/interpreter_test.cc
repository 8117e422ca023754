#include "kernels/interpreter.h"

#include "kernels/sets/kernel_sets.h"
#include "model/test_support.h"

#if defined(__SANITIZE_ADDRESS__)
#define LITECHECK_HAS_ASAN 1
#elif defined(__has_feature)
#define LITECHECK_HAS_ASAN __has_feature(address_sanitizer)
#endif
#if LITECHECK_HAS_ASAN
extern "C" int __sanitizer_install_malloc_and_free_hooks(  // NOLINT(*reserved-identifier,*naming)
    void (*on_malloc)(const volatile void*, size_t), void (*on_free)(const volatile void*));
#endif

namespace litecheck::kernels {
namespace {

using testing::ElementsAre;

// relu(x) is split in two, and both halves are used again: joined, and divided.
Subgraph branching_model() {
  Subgraph graph;
  graph.tensors = {
      {.shape = {4}, .data = Buffer::copy_of(std::array{-1.0F, 6.0F, 2.0F, 3.0F})},
      {.shape = {4}},
      {.type = DataType::INT32, .data = Buffer::copy_of(std::array{0}), .is_constant = true},
      {.shape = {2}},
      {.shape = {2}},
      {.shape = {2}},
      {.shape = {6}}};
  graph.operators = {{.code = OpCode::RELU, .inputs = {0}, .outputs = {1}},
                     {.code = OpCode::SPLIT, .inputs = {2, 1}, .outputs = {3, 4}},
                     {.code = OpCode::DIV, .inputs = {3, 4}, .outputs = {5}},
                     {.code = OpCode::CONCATENATION, .inputs = {4, 5, 4}, .outputs = {6}}};
  graph.operators[1].options.Set(schema::SplitOptionsT{.num_splits = 2});
  graph.inputs = {0};
  graph.outputs = {6, 3};
  return graph;
}

Subgraph chain_of_relus(int32_t length) {
  Subgraph graph{
      .tensors = {{.shape = {256}}}, .operators = {}, .inputs = {0}, .outputs = {length}};
  for (int32_t i = 0; i < length; ++i) {
    graph.tensors.push_back({.shape = {256}});
    graph.operators.push_back({.code = OpCode::RELU, .inputs = {i}, .outputs = {i + 1}});
  }
  return graph;
}

TEST(Interpreter, KeepsTensorsAliveAcrossBranches) {
  const std::vector<Buffer> outputs = run_graph(branching_model()).value();
  EXPECT_THAT(outputs[0].as<float>(), ElementsAre(2, 3, 0, 2, 2, 3));
  EXPECT_THAT(outputs[1].as<float>(), ElementsAre(0, 6));
}

TEST(Interpreter, TheArenaDoesNotGrowWithTheLengthOfAChain) {
  EXPECT_EQ(plan_arena(chain_of_relus(1000)).size, plan_arena(chain_of_relus(3)).size);
}

TEST(Interpreter, RefusesAnArenaThatIsTooSmallOrMisaligned) {
  const Subgraph graph = chain_of_relus(2);
  Interpreter interpreter = Interpreter::prepare(graph).value();
  const size_t size = interpreter.arena_size();
  std::vector<uint8_t> arena(size + 1);
  EXPECT_THAT(interpreter.invoke(std::span(arena).first(size - 1)), FailsWith("too small"));
  EXPECT_THAT(interpreter.invoke(std::span(arena).subspan(1)), FailsWith("not aligned"));
  EXPECT_TRUE(interpreter.invoke(std::span(arena).first(size)));
}

TEST(Interpreter, NamesTheOpThatItRefuses) {
  Subgraph graph = chain_of_relus(1);
  graph.tensors[1].shape = {255};
  EXPECT_THAT(Interpreter::prepare(graph), FailsWith("RELU: the output's shape is [255]"));
  graph.operators[0].code = OpCode::LSTM;
  EXPECT_THAT(Interpreter::prepare(graph), FailsWith("no kernel for LSTM"));
}

// Stands in for a recurrent op: adds its input to a variable, and shows the sum.
Result<Eval> prepare_running_sum(const Node&, Rounding) {
  return [](const Operands& operands) {
    auto* sum = operands.state<int8_t>(1);
    *sum = static_cast<int8_t>(*sum + *operands.input<int8_t>(0));
    *operands.output<int8_t>() = *sum;
    return EvalStatus{};
  };
}

TEST(Interpreter, VariablesStartAtTheZeroPointAndLastUntilAReset) {
  const std::array kernels{Kernel{OpCode::ADD, kTwoInputs, kQuantizedTypes, prepare_running_sum}};
  const KernelSet summing{"summing", kernels};
  const auto code = [](int8_t value) { return Buffer::copy_of(std::array{value}); };
  const Tensor plain{DataType::INT8, {1}, Quantization::per_tensor(1, -5)};
  Subgraph graph = single_op_graph({OpCode::ADD}, {plain, plain}, {plain});
  graph.inputs = {0};
  graph.tensors[0].data = code(1);
  graph.tensors[1].is_variable = true;
  graph.later_feeds = {{{{1}, code(10)}}};

  Interpreter interpreter = Interpreter::prepare(graph, {&summing}).value();
  EXPECT_THAT(interpreter.run().value(), ElementsAre(code(-4), code(6)));
  EXPECT_THAT(interpreter.run_once(std::array{code(20)}).value(), ElementsAre(code(26)));
  interpreter.reset();
  EXPECT_THAT(interpreter.run_once(std::array{code(20)}).value(), ElementsAre(code(15)));

  graph.later_feeds[0][0].shape = {1, 1};
  EXPECT_THAT(interpreter.run(), FailsWith("cannot be resized"));
}

#if LITECHECK_HAS_ASAN
// The vector kernel for this op uses scratch memory.
Subgraph depthwise_model() {
  Operator op{OpCode::DEPTHWISE_CONV_2D};
  op.options.Set(
      schema::DepthwiseConv2DOptionsT{.stride_w = 1, .stride_h = 1, .depth_multiplier = 1});
  const Tensor image{.shape = {1, 3, 3, 2}};
  return single_op_graph(op, {image, image}, {image});
}

TEST(Interpreter, EvalAllocatesNothing) {
  const Subgraph graph = branching_model();
  static size_t allocations = 0;
  __sanitizer_install_malloc_and_free_hooks([](const volatile void*, size_t) { ++allocations; },
                                            [](const volatile void*) {});
  for (const KernelSet& set : kernel_sets()) {
    for (const Subgraph& each : {graph, depthwise_model()}) {
      Interpreter interpreter = Interpreter::prepare(each, {&set}).value();
      std::vector<uint8_t> arena(interpreter.arena_size());
      const size_t before = allocations;
      const bool succeeded = interpreter.invoke(arena).has_value();
      EXPECT_EQ(allocations, before);
      EXPECT_TRUE(succeeded);
    }
  }
  const size_t before = allocations;
  std::ignore = run_graph(graph);
  EXPECT_GT(allocations, before);  // The hook works.
}

TEST(InterpreterDeathTest, AnOverrunInsideTheArenaIsCaught) {
  const std::array kernels{
      Kernel{OpCode::RELU, kOneInput, kFloatOnly, [](const Node&, Rounding) -> Result<Eval> {
               return [](const Operands& operands) {
                 operands.output<float>()[256] = 1;
                 return EvalStatus{};
               };
             }}};
  const KernelSet overrunning{"overrunning", kernels};
  const Subgraph graph = chain_of_relus(2);
  Interpreter interpreter = Interpreter::prepare(graph, {.kernels = &overrunning}).value();
  std::vector<uint8_t> arena(interpreter.arena_size());
  EXPECT_DEATH(std::ignore = interpreter.invoke(arena), "use-after-poison");
}
#endif

}  // namespace
}  // namespace litecheck::kernels
