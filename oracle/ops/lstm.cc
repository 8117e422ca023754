#include "model/recurrent_operands.h"
#include "model/weight_form.h"
#include "oracle/lstm_intervals.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// UNIDIRECTIONAL_SEQUENCE_LSTM. Its bound is derived in oracle/lstm_intervals.cc.
namespace litecheck::oracle::lstm_ops {
namespace {

using namespace lstm;
using enum DataType;

struct Form {
  int32_t batch;
  int32_t depth;
  int32_t cells;
  int32_t width;
  DataType weights;
  DataType peephole;
  DataType norm;
  DataType bias;
};

Result<Form> form_of(const Node& node) {
  const Tensor& input = node.input(0);
  const Tensor& recurrent = node.input(recurrent_weights(kForgetGate));
  LITECHECK_REQUIRE(input.rank() == 3, "the input has rank {}, not 3", input.rank());
  LITECHECK_REQUIRE(recurrent.rank() != 1, "{}diagonal recurrent weights", kNotJudged);
  LITECHECK_REQUIRE(recurrent.rank() == 2, "the recurrent weights are no matrix");
  LITECHECK_TRY(require_activation(input));
  const bool is_integer = input.is_quantized();
  if (!is_integer) LITECHECK_TRY(require_activation(recurrent, {FLOAT32, INT8, UINT8}));
  return Form{.batch = input.shape[node.options_or_defaults<Options>().time_major ? 1 : 0],
              .depth = input.shape[2],
              .cells = recurrent.shape[0],
              .width = recurrent.shape[1],
              .weights = is_integer ? INT8 : recurrent.type,
              .peephole = is_integer ? INT16 : recurrent.type,
              .norm = is_integer ? INT16 : FLOAT32,
              .bias = input.type == INT16 ? INT64
                      : is_integer        ? INT32
                                          : FLOAT32};
}

Status require_presence(const Node& node, size_t place, bool is_due) {
  LITECHECK_REQUIRE(node.has_input(place) || !is_due, "operand {} is missing", place);
  LITECHECK_REQUIRE(!node.has_input(place) || is_due, "{}an operand of a part that is missing",
                    kNotJudged);
  return {};
}

Status require_parts(const Node& node, const Form& form) {
  const Variant variant(node);
  const auto weights = [&](size_t place, bool is_due, DataType type, const Shape& shape) -> Status {
    LITECHECK_TRY(require_presence(node, place, is_due));
    return is_due ? require_plain_weights(node.input(place), type, shape) : Status{};
  };
  const auto biases = [&](size_t place, bool is_due, int32_t length) -> Status {
    LITECHECK_TRY(require_presence(node, place, is_due));
    return is_due ? require_vector_bias(node.input(place), form.bias, length) : Status{};
  };
  for (const Gate gate : kGates) {
    const bool exists = variant.has(gate);
    LITECHECK_TRY(weights(input_weights(gate), exists, form.weights, {form.cells, form.depth}));
    LITECHECK_TRY(weights(recurrent_weights(gate), exists, form.weights, {form.cells, form.width}));
    LITECHECK_TRY(biases(bias(gate), exists, form.cells));
    LITECHECK_TRY(
        weights(norm_weights(gate), exists && variant.has_layer_norm, form.norm, {form.cells}));
    if (gate == kCellGate) continue;
    LITECHECK_TRY(
        weights(peephole_weights(gate), variant.has_peephole(gate), form.peephole, {form.cells}));
  }
  LITECHECK_REQUIRE(variant.has_projection || form.width == form.cells,
                    "{} cells cannot give {} outputs without a projection", form.cells, form.width);
  LITECHECK_TRY(
      weights(kProjectionWeights, variant.has_projection, form.weights, {form.width, form.cells}));
  return biases(kProjectionBias, variant.has_projection && node.has_input(kProjectionBias),
                form.width);
}

// Runtimes do not check the type of a state or an intermediate, and some take others.
Status require_inner_values(const Tensor& tensor, DataType type) {
  LITECHECK_REQUIRE(tensor.type == type, "{}{} inside this op", kNotJudged, type_name(tensor.type));
  return require_activation(tensor);
}

Status require_state(const Tensor& state, DataType type, int32_t batch, int32_t length) {
  LITECHECK_REQUIRE(element_count(state.shape) == int64_t{batch} * length,
                    "a state does not have {} values for each batch", length);
  return require_inner_values(state, type);
}

Status require_integer_form(const Node& node) {
  const Variant variant(node);
  int exponent = 0;
  const float mantissa = std::frexp(node.input(kCellState).scale(), &exponent);
  LITECHECK_REQUIRE(mantissa == 0.5F && exponent - 1 >= -15 && exponent - 1 <= -9,
                    "{}a cell scale other than a power of two from 2^-15 to 2^-9", kNotJudged);
  LITECHECK_TRY(require_equal_quantization(node.input(kOutputState), node.output()));
  // TFLite Micro alone takes int16, and it reads no intermediates.
  if (node.input(0).type == INT16) {
    LITECHECK_REQUIRE(variant.is_plain(), "{}this variant in int16", kNotJudged);
    return {};
  }
  if (node.intermediate_count() == 0 && variant.is_plain()) return {};
  LITECHECK_REQUIRE(node.intermediate_count() == kIntermediates, "{}this op with {} intermediates",
                    kNotJudged, node.intermediate_count());
  for (const Gate gate : kGates) {
    if (!variant.has_layer_norm || !variant.has(gate)) continue;
    LITECHECK_TRY(require_inner_values(node.intermediate(gate), INT16));
  }
  const Tensor& hidden = node.intermediate(kHiddenIntermediate);
  LITECHECK_TRY(require_inner_values(hidden, INT8));
  return variant.has_projection ? Status{} : require_equal_quantization(hidden, node.output());
}

Result<Inferred> check_lstm(const Node& node) {
  LITECHECK_REQUIRE(node.input_count() == kShortList || node.input_count() == kFullList,
                    "there are {} operands", node.input_count());
  LITECHECK_TRY(require_sequence(node, kOperands));
  const Result<Form> form = form_of(node);
  LITECHECK_TRY(form);
  LITECHECK_TRY(require_parts(node, *form));
  const Tensor& input = node.input(0);
  LITECHECK_TRY(require_activation(node.output(), {input.type}));
  LITECHECK_TRY(require_state(node.input(kOutputState), input.type, form->batch, form->width));
  LITECHECK_TRY(require_state(node.input(kCellState), input.is_quantized() ? INT16 : FLOAT32,
                              form->batch, form->cells));
  if (input.is_quantized()) LITECHECK_TRY(require_integer_form(node));

  const auto options = node.options_or_defaults<Options>();
  const Activation activation = options.fused_activation_function;
  const bool is_clamp = activation >= Activation::RELU && activation <= Activation::RELU6;
  LITECHECK_REQUIRE(activation == Activation::TANH || (is_clamp && !input.is_quantized()),
                    "{}this op with that activation", kNotJudged);
  LITECHECK_REQUIRE(options.cell_clip >= 0 && options.proj_clip >= 0, "{}a negative clip",
                    kNotJudged);
  const double terms_of_a_cell = 4 * (static_cast<double>(form->depth) + form->width);
  return Inferred{{{input.shape[0], input.shape[1], form->width}},
                  terms_of_a_cell * form->cells / form->width};
}

RealOutputs follow_lstm(const Node& node, std::span<const Buffer> shown) {
  return to_real_outputs(node, lstm_intervals(node, kFloat32, shown));
}

RealOutputs evaluate_lstm(const Node& node) { return follow_lstm(node, {}); }

// The intervals hold every error already.
Allowance allow_lstm(const Node& node, size_t /*output*/) {
  const auto options = node.options_or_defaults<Options>();
  Standing standing = rate_hybrid_sequence(node, kOperands);
  standing.edge_if(options.fused_activation_function != Activation::TANH,
                   "an activation other than TANH");
  if (!node.output().is_quantized()) return {.standing = standing};

  // LiteRT takes a clip of no whole step for none, and TFLite Micro clips to 0.
  const auto is_below_a_step = [](float clip, const Tensor& tensor) {
    return clip > 0 && clip < tensor.scale();
  };
  standing.extreme_if(
      is_below_a_step(options.cell_clip, node.input(kCellState)) ||
          (node.has_input(kProjectionWeights) && is_below_a_step(options.proj_clip, node.output())),
      "a clip of less than one step");
  for (size_t i = 1; i < node.input_count(); ++i) {
    standing.extreme_if(node.has_input(i) && node.input(i).type == INT8 &&
                            std::ranges::contains(node.input(i).data.as<int8_t>(), INT8_MIN),
                        "an LSTM weight of -128, which fast kernels need not handle");
  }
  return {.standing = standing};
}

std::vector<double> half_errors(const Node& node) {
  return sequence_half_errors(node, lstm_intervals(node, kFloat32), lstm_intervals(node, kFloat16));
}

}  // namespace

std::vector<Rule> rows() {
  return {{.code = OpCode::UNIDIRECTIONAL_SEQUENCE_LSTM,
           .operands = kOperands,
           .types = kTypes | TypeSet{kHybrid},
           .check = check_lstm,
           .evaluate = evaluate_lstm,
           .allow = allow_lstm,
           .half_errors = half_errors,
           .follow = follow_lstm}};
}

}  // namespace litecheck::oracle::lstm_ops
