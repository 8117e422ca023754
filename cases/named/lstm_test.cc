#include "cases/named/derivation.h"
#include "cases/named/named_sequence.h"
#include "model/recurrent_operands.h"

namespace litecheck::cases {
namespace {

constexpr OpCode kLstm = OpCode::UNIDIRECTIONAL_SEQUENCE_LSTM;

const PinnedDigest kUnidirectionalSequenceLstmDigest(kLstm, 0x01f580f2748e2835);

// The bound has a closed form for the first time step of a plain LSTM. recurrent_faults_test.cc
// holds later steps and the variants to what they must catch.
//
// The logistic function has a slope of at most 1/4, and tanh of 1. Each gate is at most 1, so to
// first order the errors of the input, cell and output gates and of tanh add up.
const Derivation kLstmBound({kLstm}, [](const Node& node, const Values& results) {
  const auto options = node.options_or_defaults<lstm::Options>();
  const Tensor& input = node.input(0);
  const auto cells = static_cast<size_t>(node.output().shape[2]);
  const auto inner = static_cast<size_t>(input.shape[1]);
  const bool is_integer = input.is_quantized();
  const auto gate_error = [&](lstm::Gate gate, size_t vector, size_t cell) {
    const StatedProduct sum(input, vector, node.input(lstm::input_weights(gate)), cell);
    const double bias = std::abs(oracle::real_values(node.input(lstm::bias(gate)))[cell]);
    const bool is_tanh = gate == lstm::kCellGate;
    const double slope = is_tanh ? 1 : 0.25;
    if (!is_integer)
      return slope * sum.float_error(input.shape[2] + static_cast<double>(cells) + 2, bias) +
             8 * kU;
    // Two terms are rounded, and a sum may or may not saturate at 8.
    const double relative = 4 * kU + (input.type == INT16 ? 0x1p-15 : 0);
    return slope * (1.5 * 0x1p-12 + relative * (sum.magnitude + bias)) +
           (is_tanh ? 16 : 8) * 0x1p-15 + (is_tanh ? 3e-7 : 3.4e-4);
  };
  return for_each_result(results, [&](size_t i, double y) {
    const size_t vector = i / cells;
    if ((options.time_major ? vector >= inner : vector % inner > 0) ||
        !lstm::Variant(node).is_plain() || options.fused_activation_function != Activation::TANH)
      return HUGE_VAL;
    // The cell's two products are rounded, and so is its clip.
    double error = is_integer ? 2 * step(node.input(lstm::kCellState)) + 16 * 0x1p-15 : 16 * kU;
    for (const lstm::Gate gate : {lstm::kInputGate, lstm::kCellGate, lstm::kOutputGate})
      error += gate_error(gate, vector, i % cells);
    const double output_step = step(node.output());
    return 1.01 * error / output_step + (is_integer ? requantizing(0x1p-30 / output_step, y) : 0);
  });
});

// One input value for each step. All weights start as 0, which leaves each gate half open.
class SmallLstm {
 public:
  SmallLstm(Tensor input, int32_t cells, lstm::Options options) : cells_(cells) {
    const bool is_integer = input.is_quantized();
    const int32_t batch = input.shape[options.time_major ? 1 : 0];
    op_ = with_options(kLstm, options);
    output_ = {input.type, {input.shape[0], input.shape[1], cells}, input.quantization};
    const auto zeros = [&](DataType type, const Shape& shape) {
      const Values values(static_cast<size_t>(element_count(shape)));
      return constant(is_integer ? coded(type, shape, values) : real(shape, values));
    };
    for (const lstm::Gate gate : lstm::kGates) {
      set(lstm::input_weights(gate), zeros(INT8, {cells, 1}));
      set(lstm::recurrent_weights(gate), zeros(INT8, {cells, cells}));
      set(lstm::bias(gate), zeros(input.type == INT16 ? INT64 : INT32, {cells}));
    }
    set(lstm::kOutputState, variable({input.type, {batch, cells}, input.quantization}));
    set(lstm::kCellState, variable(is_integer ? coded(INT16, {batch, cells}, {}, 0x1p-11F)
                                              : real({batch, cells}, {})));
    set(0, std::move(input));
  }

  SmallLstm& set(size_t place, std::optional<Tensor> operand) {
    operands_[place] = std::move(operand);
    return *this;
  }
  // For a float operand that has one value for each cell.
  SmallLstm& set(size_t place, const Values& values) {
    return set(place,
               constant(real(operands_[place] ? operands_[place]->shape : Shape{cells_}, values)));
  }

  [[nodiscard]] Subgraph graph() const {
    std::vector<Tensor> tensors;
    std::vector<int32_t> places;
    for (const std::optional<Tensor>& operand : operands_) {
      places.push_back(operand ? static_cast<int32_t>(tensors.size()) : kAbsent);
      if (operand) tensors.push_back(*operand);
    }
    Subgraph graph = single_op_graph(op_, tensors, {output_});
    graph.operators[0].inputs = places;
    return graph;
  }

 private:
  int32_t cells_;
  Operator op_;
  std::array<std::optional<Tensor>, lstm::kFullList> operands_;
  Tensor output_;
};

// With RELU nothing rounds: cell = (cell + input + output) / 2, and then output = cell / 2.
SmallLstm relu_lstm(Tensor input, lstm::Options options = {}) {
  options.fused_activation_function = Activation::RELU;
  SmallLstm small(std::move(input), 1, options);
  small.set(lstm::input_weights(lstm::kCellGate), Values{1});
  small.set(lstm::recurrent_weights(lstm::kCellGate), Values{1});
  return small;
}

TEST_P(NamedCase, LstmCarriesItsCellAndOutputThroughStepsAndInvocations) {
  // The cell is 2, then (2 + 7 + 1) / 2.
  expect_sequence(*GetParam(), relu_lstm(real({1, 2, 1}, {4, 7})).graph(), {}, {{1, 2.5}});
  expect_sequence(*GetParam(), relu_lstm(real({1, 1, 1}, {4})).graph(), {{7}}, {{1}, {2.5}});
}

TEST_P(NamedCase, LstmReadsTimeAlongEitherAxis) {
  // One batch has the inputs 4 and 7, and the other 8 and 2.
  expect_sequence(*GetParam(), relu_lstm(real({2, 2, 1}, {4, 7, 8, 2})).graph(), {},
                  {{1, 2.5, 2, 2}});
  expect_sequence(*GetParam(),
                  relu_lstm(real({2, 2, 1}, {4, 8, 7, 2}), {.time_major = true}).graph(), {},
                  {{1, 2, 2.5, 2}});
}

TEST_P(NamedCase, LstmKeepsTheClippedCell) {
  // The cell is cut from 5 to 3, and is then (3 + 0 + 1.5) / 2.
  expect_sequence(*GetParam(), relu_lstm(real({1, 3, 1}, {4, 7, 0}), {.cell_clip = 3}).graph(), {},
                  {{1, 1.5, 1.125}});
}

TEST_P(NamedCase, LstmWithoutAnInputGateAdmitsWhatItForgets) {
  SmallLstm small = relu_lstm(real({1, 2, 1}, {4, 7}));
  for (const auto place : {lstm::input_weights, lstm::recurrent_weights, lstm::bias})
    small.set(place(lstm::kInputGate), std::nullopt);
  // The forget gate is shut, so the cell is 4 and then 7 + 2.
  small.set(lstm::bias(lstm::kForgetGate), Values{-200});
  expect_sequence(*GetParam(), small.graph(), {}, {{2, 4.5}});
}

TEST_P(NamedCase, LstmShowsTheNewCellToTheOutputGateAlone) {
  // The input gate sees 0 and stays half open. The output gate sees 2, and opens.
  SmallLstm small = relu_lstm(real({1, 1, 1}, {4}));
  for (const lstm::Gate gate : {lstm::kInputGate, lstm::kForgetGate, lstm::kOutputGate})
    small.set(lstm::peephole_weights(gate), Values{100});
  expect_sequence(*GetParam(), small.graph(), {}, {{2}});
}

TEST_P(NamedCase, LstmFeedsBackItsProjectedAndClippedOutput) {
  // 2 * 1 + 1 is fed back, so the cell is (2 + 1 + 3) / 2. Then 2 * 1.5 + 1 is cut to 3.5.
  SmallLstm small = relu_lstm(real({1, 3, 1}, {4, 1, -3.5}), {.proj_clip = 3.5});
  small.set(lstm::kProjectionWeights, constant(real({1, 1}, {2})));
  small.set(lstm::kProjectionBias, Values{1});
  expect_sequence(*GetParam(), small.graph(), {}, {{3, 3.5, 2.5}});
}

TEST_P(NamedCase, LstmAddsItsBiasAfterNormalizing) {
  // The sums 1000 and 3000 become -1 and 1, and then 2 + 2 and 4 + 2.
  SmallLstm small(real({1, 1, 1}, {1000}), 2, {.fused_activation_function = Activation::RELU});
  for (const lstm::Gate gate : lstm::kGates) small.set(lstm::norm_weights(gate), Values{-2, 4});
  small.set(lstm::input_weights(lstm::kCellGate), Values{1, 3});
  small.set(lstm::bias(lstm::kCellGate), Values{2, 2});
  expect_sequence(*GetParam(), small.graph(), {}, {{1, 1.5}});
}

// The cell gate is 1, so the cell is 1/2 and then 3/4. Half of tanh of those is 0.231059 and
// 0.317575.
Subgraph integer_lstm(DataType type, float scale, int64_t zero_point) {
  SmallLstm small(coded(type, {1, 2, 1}, {100, 100}, scale, zero_point), 1,
                  {.fused_activation_function = Activation::TANH});
  const float unit = 0x1p-7F / scale;
  for (const lstm::Gate gate : lstm::kGates) {
    small.set(lstm::input_weights(gate),
              constant(coded(INT8, {1, 1}, {gate == lstm::kCellGate ? 9.0 : 0.0}, unit)));
  }
  return small.graph();
}

TEST_P(NamedCase, LstmAddsTheHiddenZeroPoint) {
  expect_sequence(*GetParam(), integer_lstm(INT8, 0x1p-7F, -20), {}, {{30 - 20, 41 - 20}});
  expect_sequence(*GetParam(), integer_lstm(INT16, 0x1p-15F, 0), {}, {{7571, 10406}});
}

TEST_P(NamedCase, LstmTakesTheShortListOfOperands) {
  // All gates are open but for rounding, so the output is the input. Such a list needs peepholes
  // and a projection in order to have no gap.
  std::vector inputs(lstm::kShortList, constant(real({1, 1}, {0})));
  inputs[0] = real({1, 1, 1}, {3});
  std::fill(&inputs[9], &inputs[12], constant(real({1}, {0})));
  std::fill(&inputs[12], &inputs[16], constant(real({1}, {200})));
  inputs[lstm::bias(lstm::kCellGate)] = inputs[lstm::kProjectionBias] = constant(real({1}, {0}));
  inputs[lstm::input_weights(lstm::kCellGate)] = inputs[lstm::kProjectionWeights] =
      constant(real({1, 1}, {1}));
  inputs[lstm::kOutputState] = inputs[lstm::kCellState] = variable(real({1, 1}, {}));
  const Operator op =
      with_options(kLstm, lstm::Options{.fused_activation_function = Activation::RELU});
  expect_outputs(op, inputs, {real({1, 1, 1}, {3})});

  expect_refusal(with_options(kLstm, lstm::Options{}), inputs, {real({1, 1, 1}, {})}, "activation");
  inputs.push_back(inputs[9]);
  expect_refusal(op, inputs, {real({1, 1, 1}, {})}, "20 or 24 operands");
}

}  // namespace
}  // namespace litecheck::cases
