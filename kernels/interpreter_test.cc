#include "kernels/interpreter.h"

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
Model branching_model() {
  Model model;
  model.tensors = {
      {.shape = {4}, .data = Buffer::copy_of(std::array{-1.0F, 6.0F, 2.0F, 3.0F})},
      {.shape = {4}},
      {.type = DataType::INT32, .data = Buffer::copy_of(std::array{0}), .is_constant = true},
      {.shape = {2}},
      {.shape = {2}},
      {.shape = {2}},
      {.shape = {6}}};
  model.operators = {{.code = OpCode::RELU, .inputs = {0}, .outputs = {1}},
                     {.code = OpCode::SPLIT, .inputs = {2, 1}, .outputs = {3, 4}},
                     {.code = OpCode::DIV, .inputs = {3, 4}, .outputs = {5}},
                     {.code = OpCode::CONCATENATION, .inputs = {4, 5, 4}, .outputs = {6}}};
  model.operators[1].options.Set(schema::SplitOptionsT{.parts = 2});
  model.inputs = {0};
  model.outputs = {6, 3};
  return model;
}

Model chain_of_relus(int32_t length) {
  Model model{.tensors = {{.shape = {256}}}, .operators = {}, .inputs = {0}, .outputs = {length}};
  for (int32_t i = 0; i < length; ++i) {
    model.tensors.push_back({.shape = {256}});
    model.operators.push_back({.code = OpCode::RELU, .inputs = {i}, .outputs = {i + 1}});
  }
  return model;
}

TEST(Interpreter, KeepsTensorsAliveAcrossBranches) {
  const std::vector<Buffer> outputs = run_model(branching_model()).value();
  EXPECT_THAT(outputs[0].as<float>(), ElementsAre(2, 3, 0, 2, 2, 3));
  EXPECT_THAT(outputs[1].as<float>(), ElementsAre(0, 6));
}

TEST(Interpreter, TheArenaDoesNotGrowWithTheLengthOfAChain) {
  EXPECT_EQ(plan_arena(chain_of_relus(1000)).size, plan_arena(chain_of_relus(3)).size);
}

TEST(Interpreter, RefusesAnArenaThatIsTooSmallOrMisaligned) {
  const Model model = chain_of_relus(2);
  Interpreter interpreter = Interpreter::prepare(model).value();
  const size_t size = interpreter.arena_size();
  std::vector<uint8_t> arena(size + 1);
  EXPECT_THAT(interpreter.invoke(std::span(arena).first(size - 1)), FailsWith("too small"));
  EXPECT_THAT(interpreter.invoke(std::span(arena).subspan(1)), FailsWith("not aligned"));
  EXPECT_TRUE(interpreter.invoke(std::span(arena).first(size)));
}

TEST(Interpreter, NamesTheOpThatItRefuses) {
  Model model = chain_of_relus(1);
  model.tensors[1].shape = {255};
  EXPECT_THAT(Interpreter::prepare(model), FailsWith("RELU: the output's shape is [255]"));
  model.operators[0].code = OpCode::LSTM;
  EXPECT_THAT(Interpreter::prepare(model), FailsWith("no kernel for LSTM"));
}

#if LITECHECK_HAS_ASAN
// The vector kernel for this op uses scratch memory.
Model depthwise_model() {
  Operator op{OpCode::DEPTHWISE_CONV_2D};
  op.options.Set(schema::DepthwiseOptionsT{.stride_w = 1, .stride_h = 1});
  const Tensor image{.shape = {1, 3, 3, 2}};
  return single_op_model(op, {image, image}, {image});
}

TEST(Interpreter, EvalAllocatesNothing) {
  const Model model = branching_model();
  static size_t allocations = 0;
  __sanitizer_install_malloc_and_free_hooks([](const volatile void*, size_t) { ++allocations; },
                                            [](const volatile void*) {});
  for (const KernelSet& set : kernel_sets()) {
    for (const Model& each : {model, depthwise_model()}) {
      Interpreter interpreter = Interpreter::prepare(each, {&set}).value();
      std::vector<uint8_t> arena(interpreter.arena_size());
      const size_t before = allocations;
      const bool succeeded = interpreter.invoke(arena).has_value();
      EXPECT_EQ(allocations, before);
      EXPECT_TRUE(succeeded);
    }
  }
  const size_t before = allocations;
  std::ignore = run_model(model);
  EXPECT_GT(allocations, before);  // The hook works.
}

TEST(InterpreterDeathTest, AnOverrunInsideTheArenaIsCaught) {
  const std::array kernels{Kernel{OpCode::RELU, [](const Node&, Rounding) -> Result<Eval> {
                                    return [](const Operands& operands) {
                                      operands.output<float>()[256] = 1;
                                      return EvalStatus{};
                                    };
                                  }}};
  const KernelSet overrunning{"overrunning", kernels};
  const Model model = chain_of_relus(2);
  Interpreter interpreter = Interpreter::prepare(model, {.kernels = &overrunning}).value();
  std::vector<uint8_t> arena(interpreter.arena_size());
  EXPECT_DEATH(std::ignore = interpreter.invoke(arena), "use-after-poison");
}
#endif

}  // namespace
}  // namespace litecheck::kernels
