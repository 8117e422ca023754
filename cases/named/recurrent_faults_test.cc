
#include "cases/generate/generator.h"
#include "cases/generate/stacked_feeds.h"
#include "cases/named/named_case.h"
#include "model/reader.h"
#include "model/recurrent_operands.h"
#include "model/test_support.h"
#include "model/weight_form.h"
#include "oracle/compare.h"

// An interval that is carried through many steps could grow until it allows anything. These tests
// hold it to faults in one part of a kernel, which they make by running another model.
namespace litecheck::cases {
namespace {

constexpr OpCode kLstmOp = OpCode::UNIDIRECTIONAL_SEQUENCE_LSTM;

Tensor& operand_at(Subgraph& graph, size_t place) {
  return graph.tensor(graph.operators[0].inputs[place]);
}

// Each gives a faulty kernel's outputs, or nothing for a case in which the fault has no part.
using FaultyOutputs = std::optional<std::vector<Buffer>>;

FaultyOutputs swap_two_gates(Subgraph graph) {
  std::vector<int32_t>& inputs = graph.operators[0].inputs;
  if (inputs.size() < lstm::kShortList) return std::nullopt;
  for (const auto place : {lstm::input_weights, lstm::recurrent_weights, lstm::bias})
    std::swap(inputs[place(lstm::kForgetGate)], inputs[place(lstm::kOutputGate)]);
  return kernels::run_graph(graph).value();
}

// The forget gate's has no part in the first step, and reaches the output only through the cell.
FaultyOutputs drop_a_bias(Subgraph graph) {
  const Node node = only_node(graph);
  const bool is_lstm = node.code() == kLstmOp;
  const size_t place = is_lstm ? lstm::bias(lstm::kForgetGate) : svdf::kBias;
  if (!node.has_input(place) || (is_lstm && graph.later_feeds.empty())) return std::nullopt;
  Tensor& bias = operand_at(graph, place);
  bias.data = from_doubles(bias.type, Values(bias.count()));
  return kernels::run_graph(graph).value();
}

FaultyOutputs move_the_input_zero_point(Subgraph graph) {
  Tensor& input = operand_at(graph, 0);
  if (input.type != INT8) return std::nullopt;
  input.quantization.zero_points[0] += input.zero_point() < 0 ? 4 : -4;
  return kernels::run_graph(graph).value();
}

FaultyOutputs forget_between_invocations(Subgraph graph) {
  if (graph.later_feeds.empty()) return std::nullopt;
  const Node node = only_node(graph);
  if (node.code() == OpCode::SVDF && node.input(svdf::kTimeWeights).shape[1] == 1)
    return std::nullopt;
  kernels::Interpreter interpreter = kernels::Interpreter::prepare(graph).value();
  std::vector<Buffer> outputs = interpreter.run().value();
  for (size_t i = 1; i < outputs.size(); ++i) {
    interpreter.reset();
    outputs[i] = interpreter.run_once(std::array{graph.later_feeds[i - 1][0].data}).value()[0];
  }
  return outputs;
}

struct RecurrentFault {
  std::string_view name;
  FaultyOutputs (*run)(Subgraph graph);
};
constexpr std::array<RecurrentFault, 4> kRecurrentFaults{{
    {"swapped gates", swap_two_gates},
    {"a dropped bias", drop_a_bias},
    {"a wrong zero point", move_the_input_zero_point},
    {"state not kept", forget_between_invocations},
}};

// Of the cases whose outputs the fault changes at all, most must fail.
TEST(RecurrentFaults, AreCaughtInGeneratedCases) {
  for (const OpCode op : {kLstmOp, OpCode::SVDF}) {
    for (const DataType type : find_op(op)->types().list()) {
      std::array<int, kRecurrentFaults.size()> tried{};
      std::array<int, kRecurrentFaults.size()> caught{};
      for (uint64_t index = 0; index < 60; ++index) {
        const Trial trial = generate({5, op, type}, index).value();
        const std::vector<Buffer> right = kernels::run_graph(trial.graph).value();
        for (size_t i = 0; i < tried.size(); ++i) {
          const FaultyOutputs outputs = kRecurrentFaults[i].run(trial.graph);
          if (!outputs || *outputs == right) continue;
          ++tried[i];
          caught[i] += oracle::compare(trial.expectation, *outputs).wrong > 0;
        }
      }
      SCOPED_TRACE(std::format("{} {}", op_name(op), type_name(type)));
      EXPECT_GT(tried.back(), 20);
      for (size_t i = 0; i < tried.size(); ++i) {
        EXPECT_GE(4 * caught[i], 3 * tried[i]) << kRecurrentFaults[i].name;
      }
    }
  }
}

TEST(RecurrentFaults, AreCaughtInRealLstmLayers) {
  const std::filesystem::path zoo = data_folder("zoo");
  if (zoo.empty()) GTEST_SKIP() << kNoData;
  for (const std::string name : {"micro_speech_lstm", "tflm_dtln_int8"}) {
    SCOPED_TRACE(name);
    const Buffer bytes = read_file(zoo / (name + ".tflite"), 1 << 24).value();
    const Subgraph whole_model = read_model(bytes.bytes()).value().model.main();
    const auto op = std::ranges::find(whole_model.operators, kLstmOp, &Operator::code);
    Subgraph layer = cut_out(whole_model, static_cast<size_t>(op - whole_model.operators.begin()));
    add_invocation_axis(layer, 3);
    Random random(1);
    fill(operand_at(layer, 0), Content::kActivation, Pattern::kOctaves, random);
    unstack_feeds(layer, 3);

    const Trial trial = oracle::make_trial(layer);
    ASSERT_TRUE(oracle::has_one_answer(trial.expectation.tier)) << trial.expectation.reason;
    const std::vector<Buffer> right = kernels::run_graph(layer).value();
    EXPECT_EQ(oracle::compare(trial.expectation, right).wrong, 0U);
    for (const auto& [fault, run] : kRecurrentFaults) {
      if (const FaultyOutputs outputs = run(layer)) {
        EXPECT_GT(oracle::compare(trial.expectation, *outputs).wrong, 0U) << fault;
      }
    }

    // In the last invocation, which ends 147 steps from the start in the longer one.
    const oracle::ExpectedOutput last = trial.expectation.given(right).outputs.back();
    double codes = 0;
    for (size_t i = 0; i < last.exact.size(); ++i) {
      const auto [low, high] = oracle::allowed_values(last, i);
      codes += high - low + 1;
    }
    EXPECT_LT(codes / static_cast<double>(last.exact.size()), 2);
  }
}

}  // namespace
}  // namespace litecheck::cases
