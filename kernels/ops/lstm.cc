#include <cmath>
#include <numeric>

#include "kernels/activation_range.h"
#include "kernels/operands.h"
#include "kernels/plan.h"
#include "kernels/recurrent.h"
#include "model/recurrent_operands.h"

// UNIDIRECTIONAL_SEQUENCE_LSTM, worked out in real numbers whatever the type. The integer form
// rounds and saturates what the format gives a scale: each gate's sum, the cells, the hidden values
// and the output.
namespace litecheck::kernels::lstm_ops {
namespace {

using namespace lstm;
using enum DataType;

Status check_parts(const Node& node, int32_t cells, int32_t width) {
  const Variant variant(node);
  const Tensor& input = node.input(0);
  const bool is_integer = input.type != FLOAT32;
  const DataType type = node.input(recurrent_weights(kForgetGate)).type;
  LITECHECK_REQUIRE(type == INT8 || (!is_integer && (type == FLOAT32 || type == UINT8)),
                    "{} weights are not supported", type_name(type));
  const DataType bias_type = input.type == INT16 ? INT64 : is_integer ? INT32 : FLOAT32;
  const auto check = [&](size_t place, bool is_due, DataType due, const Shape& shape) -> Status {
    LITECHECK_REQUIRE(node.has_input(place) == is_due, "operand {} must be {}", place,
                      is_due ? "present" : "absent");
    if (!is_due) return {};
    return kOperands[place].role == Role::kBias
               ? check_vector_bias(node.input(place), due, shape[0])
               : check_plain_weights(node.input(place), due, shape);
  };
  for (const Gate gate : kGates) {
    LITECHECK_TRY(check(input_weights(gate), variant.has(gate), type, {cells, input.shape[2]}));
    LITECHECK_TRY(check(recurrent_weights(gate), variant.has(gate), type, {cells, width}));
    LITECHECK_TRY(check(bias(gate), variant.has(gate), bias_type, {cells}));
    LITECHECK_TRY(check(norm_weights(gate), variant.has(gate) && variant.has_layer_norm,
                        is_integer ? INT16 : FLOAT32, {cells}));
    if (gate == kCellGate) continue;
    LITECHECK_TRY(check(peephole_weights(gate), variant.has_peephole(gate),
                        is_integer ? INT16 : type, {cells}));
  }
  LITECHECK_REQUIRE(variant.has_projection || width == cells,
                    "without a projection there is an output for each cell");
  LITECHECK_TRY(check(kProjectionWeights, variant.has_projection, type, {width, cells}));
  return check(kProjectionBias, variant.has_projection && node.has_input(kProjectionBias),
               bias_type, {width});
}

Status check_integer_form(const Node& node) {
  const Variant variant(node);
  const float cell_scale = node.input(kCellState).scale();
  LITECHECK_REQUIRE(cell_scale >= 0x1p-15F && cell_scale <= 0x1p-9F &&
                        cell_scale == std::ldexp(1.0F, std::ilogb(cell_scale)),
                    "the cell's scale must be a power of two from 2^-15 to 2^-9");
  LITECHECK_TRY(check_same_quantization(node.input(kOutputState), node.output(), 0));
  if (node.input(0).type == INT16 || node.intermediate_count() == 0) {
    LITECHECK_REQUIRE(variant.is_plain(), "a variant needs int8 data and intermediates");
    return {};
  }
  LITECHECK_REQUIRE(node.intermediate_count() == kIntermediates, "there must be {} intermediates",
                    kIntermediates);
  for (const Gate gate : kGates) {
    if (variant.has_layer_norm && variant.has(gate))
      LITECHECK_TRY(check_activation_of(node.intermediate(gate), INT16));
  }
  const Tensor& hidden = node.intermediate(kHiddenIntermediate);
  LITECHECK_TRY(check_activation_of(hidden, INT8));
  return variant.has_projection ? Status{} : check_same_quantization(hidden, node.output(), 0);
}

Status check_lstm(const Node& node) {
  LITECHECK_REQUIRE(node.input_count() == kShortList || node.input_count() == kFullList,
                    "there must be {} or {} operands", kShortList, kFullList);
  LITECHECK_TRY(check_state_operands(node, kOperands));
  const auto options = node.options_or_defaults<Options>();
  const Tensor& input = node.input(0);
  const Shape& recurrent = node.input(recurrent_weights(kForgetGate)).shape;
  LITECHECK_REQUIRE(input.rank() == 3 && recurrent.size() == 2,
                    "the input must have rank 3, and the recurrent weights rank 2");
  const int32_t cells = recurrent[0];
  const int32_t width = recurrent[1];
  LITECHECK_TRY(check_activation(input));
  LITECHECK_TRY(check_parts(node, cells, width));
  LITECHECK_TRY(check_activation_of(node.output(), input.type));
  LITECHECK_TRY(check_shape(node.output(), {input.shape[0], input.shape[1], width}));

  const bool is_integer = input.type != FLOAT32;
  const int64_t batch = input.shape[options.time_major ? 1 : 0];
  LITECHECK_TRY(check_activation_of(node.input(kOutputState), input.type));
  LITECHECK_TRY(check_activation_of(node.input(kCellState), is_integer ? INT16 : FLOAT32));
  LITECHECK_REQUIRE(element_count(node.input(kOutputState).shape) == batch * width &&
                        element_count(node.input(kCellState).shape) == batch * cells,
                    "a state has the wrong size");
  LITECHECK_REQUIRE(options.cell_clip >= 0 && options.proj_clip >= 0, "a clip is negative");
  const Activation lowest = is_integer ? Activation::TANH : Activation::RELU;
  LITECHECK_REQUIRE(options.fused_activation_function >= lowest &&
                        options.fused_activation_function <= Activation::TANH,
                    "the activation is not supported");
  return is_integer ? check_integer_form(node) : Status{};
}

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

double activate(Activation activation, double x) {
  if (activation == Activation::TANH) return std::tanh(x);
  if (activation == Activation::RELU_N1_TO_1) return std::clamp(x, -1.0, 1.0);
  return activation == Activation::RELU6 ? std::clamp(x, 0.0, 6.0) : std::max(x, 0.0);
}

// A limit of 0 is none.
double clip(double value, double limit) {
  return limit == 0 ? value : std::clamp(value, -limit, limit);
}

// Holds the scratch memory, so that a call allocates nothing.
class Lstm {
 public:
  explicit Lstm(const Node& node)
      : options_(node.options_or_defaults<Options>()),
        variant_(node),
        is_integer_(node.input(0).is_quantized()),
        vectors_(static_cast<size_t>(element_count(std::span(node.input(0).shape).first(2)))),
        inner_(static_cast<size_t>(node.input(0).shape[1])),
        input_(static_cast<size_t>(node.input(0).shape[2])),
        previous_(static_cast<size_t>(node.output().shape[2])),
        cells_(node.input(bias(kForgetGate)).count()) {
    for (size_t i = 0; i < node.input_count(); ++i) {
      if (node.has_input(i) && kOperands[i].role != Role::kBias)
        elements_[i] = RealElements(node.input(i));
    }
    if (is_integer_) {
      curve_input_ = {INT16, kGateInputStep};
      hidden_ = RealElements(variant_.has_projection ? node.intermediate(kHiddenIntermediate)
                                                     : node.output());
    }
    for (const Gate gate : kGates) {
      gates_[gate].resize(cells_.size());
      const bool has_scale = is_integer_ && variant_.has_layer_norm && variant_.has(gate);
      sums_[gate] = has_scale ? RealElements(node.intermediate(gate)) : curve_input_;
      const double unit = variant_.has_layer_norm
                              ? kNormalizedStep * elements_[norm_weights(gate)].step()
                              : elements_[0].step() * elements_[input_weights(gate)].step();
      elements_[bias(gate)] = bias_elements(node.optional_input(bias(gate)), unit);
    }
    elements_[kProjectionBias] =
        bias_elements(node.optional_input(kProjectionBias),
                      hidden_.step() * elements_[kProjectionWeights].step());
  }

  // In either layout, the vectors of one batch lie in order of time.
  EvalStatus operator()(const Operands& operands) {
    for (size_t vector = 0; vector < vectors_; ++vector) {
      const size_t batch = options_.time_major ? vector % inner_ : vector / inner_;
      elements_[0].read_vector(operands.inputs[0], vector, input_);
      elements_[kOutputState].read_vector(operands.inputs[kOutputState], batch, previous_);
      elements_[kCellState].read_vector(operands.inputs[kCellState], batch, cells_);
      update_cells(operands, batch);
      write_outputs(operands, batch, vector);
    }
    return {};
  }

 private:
  [[nodiscard]] double element(const Operands& operands, size_t place, size_t index) const {
    const void* data = operands.inputs[place];
    return data == nullptr ? 0 : elements_[place].read(data, index);
  }
  [[nodiscard]] double dot(const Operands& operands, size_t place, size_t row,
                           std::span<const double> values) const {
    return elements_[place].dot(operands.inputs[place], row, values);
  }

  // Fills `gates_[gate]` with what goes into the gate's curve.
  std::span<double> sum_gate(const Operands& operands, Gate gate) {
    const std::span<double> sums = gates_[gate];
    for (size_t i = 0; i < sums.size(); ++i) {
      double sum = dot(operands, input_weights(gate), i, input_) +
                   dot(operands, recurrent_weights(gate), i, previous_);
      if (variant_.has_peephole(gate))
        sum += element(operands, peephole_weights(gate), i) * cells_[i];
      if (!variant_.has_layer_norm) sum += element(operands, bias(gate), i);
      sums[i] = sums_[gate].rounded(sum);
    }
    if (variant_.has_layer_norm) normalize(operands, gate, sums);
    return sums;
  }

  void normalize(const Operands& operands, Gate gate, std::span<double> sums) const {
    const auto count = static_cast<double>(sums.size());
    const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / count;
    double variance = 0;
    for (const double sum : sums) variance += (sum - mean) * (sum - mean) / count;
    const double deviation = is_integer_ ? std::max(std::sqrt(variance), sums_[gate].step())
                                         : std::sqrt(variance + kVarianceEpsilon);
    for (size_t i = 0; i < sums.size(); ++i) {
      sums[i] = curve_input_.rounded((sums[i] - mean) / deviation *
                                         element(operands, norm_weights(gate), i) +
                                     element(operands, bias(gate), i));
    }
  }

  void update_cells(const Operands& operands, size_t batch) {
    const std::span<const double> forget = sum_gate(operands, kForgetGate);
    const std::span<const double> candidates = sum_gate(operands, kCellGate);
    if (variant_.has_input_gate) sum_gate(operands, kInputGate);
    const RealElements& state = elements_[kCellState];
    for (size_t i = 0; i < cells_.size(); ++i) {
      const double kept = logistic(forget[i]);
      const double admitted = variant_.has_input_gate ? logistic(gates_[kInputGate][i]) : 1 - kept;
      const double sum =
          kept * cells_[i] + admitted * activate(options_.fused_activation_function, candidates[i]);
      cells_[i] = state.rounded(clip(sum, options_.cell_clip));
      state.write(operands.state<void>(kCellState), batch * cells_.size() + i, cells_[i]);
    }
  }

  void write_outputs(const Operands& operands, size_t batch, size_t vector) {
    const std::span<double> hidden = sum_gate(operands, kOutputGate);
    for (size_t i = 0; i < hidden.size(); ++i) {
      hidden[i] = hidden_.rounded(logistic(hidden[i]) *
                                  activate(options_.fused_activation_function, cells_[i]));
    }
    const RealElements& output = elements_[kOutputState];
    const size_t width = previous_.size();
    for (size_t i = 0; i < width; ++i) {
      const double value = variant_.has_projection
                               ? clip(dot(operands, kProjectionWeights, i, hidden) +
                                          element(operands, kProjectionBias, i),
                                      options_.proj_clip)
                               : hidden[i];
      output.write(operands.state<void>(kOutputState), batch * width + i, value);
      output.write(operands.outputs[0], vector * width + i, value);
    }
  }

  Options options_;
  Variant variant_;
  bool is_integer_;
  // How many vectors the input has, in all and along its second axis.
  size_t vectors_;
  size_t inner_;
  // By operand.
  std::array<RealElements, kFullList> elements_;
  std::array<RealElements, kGates.size()> sums_;
  RealElements curve_input_;
  RealElements hidden_;

  std::vector<double> input_;
  std::vector<double> previous_;
  std::vector<double> cells_;
  std::array<std::vector<double>, kGates.size()> gates_;
};

Result<Eval> prepare_lstm(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_lstm(node));
  return Eval(Lstm(node));
}

// A limit between two codes is cut towards 0, as LiteRT and TFLite Micro do.
litecheck_clamp cell_clamp_of(const Tensor& cells, float limit) {
  litecheck_clamp clamp = activation_range(Activation::NONE, cells).value();
  if (limit == 0) return clamp;
  const double steps = limit / scale_of(cells);
  return {-limit, limit, static_cast<int32_t>(std::max<double>(-steps, clamp.min)),
          static_cast<int32_t>(std::min<double>(steps, clamp.max))};
}

Result<Plan> plan_lstm(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_lstm(node));
  const auto options = node.options_or_defaults<Options>();
  LITECHECK_REQUIRE(
      Variant(node).is_plain() && options.fused_activation_function == Activation::TANH,
      "only the plain LSTM has a kernel-level call");
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  const Tensor& cells = node.input(kCellState);
  Plan plan{.params = params_of(node.code(), input, &node.input(input_weights(kForgetGate)),
                                &node.input(bias(kForgetGate)), output),
            .bindings = {
                {slot::kInput, 0}, {slot::kState, kOutputState}, {slot::kCellState, kCellState}}};
  Params& params = plan.params;
  params.clamp = activation_range(Activation::NONE, output).value();
  params.rows = input.shape[options.time_major ? 1 : 0];
  params.depth = params.input_channels = input.shape[2];
  params.output_channels = output.shape[2];
  constexpr double kProductStep = kGateOutputStep * kGateOutputStep;
  params.lstm = {.time_steps = input.shape[options.time_major ? 0 : 1],
                 .is_time_major = options.time_major,
                 .gates = {},
                 .cell_scale = tensor_of(&cells).scale,
                 .cell_clamp = cell_clamp_of(cells, options.cell_clip),
                 .forget_multiplier = multiplier_of(kGateOutputStep),
                 .input_multiplier = multiplier_of(kProductStep / scale_of(cells)),
                 .output_multiplier = multiplier_of(kProductStep / scale_of(output))};
  for (const Gate gate : kGates) {
    const double from_input = scale_of(node.input(input_weights(gate)));
    const double from_output = scale_of(node.input(recurrent_weights(gate)));
    params.lstm.gates[gate] = {static_cast<float>(from_input), static_cast<float>(from_output),
                               multiplier_of(scale_of(input) * from_input / kGateInputStep),
                               multiplier_of(scale_of(output) * from_output / kGateInputStep)};
    size_t next = slot::kGates + size_t{3} * gate;
    for (const size_t operand : {input_weights(gate), recurrent_weights(gate), bias(gate)})
      plan.bindings.push_back({next++, operand});
  }
  return plan;
}

}  // namespace

std::vector<Kernel> rows() {
  return {{OpCode::UNIDIRECTIONAL_SEQUENCE_LSTM, kOperands, kTypes, prepare_lstm, plan_lstm}};
}

}  // namespace litecheck::kernels::lstm_ops
