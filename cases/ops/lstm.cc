#include <cmath>

#include "cases/spec/recurrent_spec.h"
#include "cases/spec/shape_spec.h"
#include "model/recurrent_operands.h"

// UNIDIRECTIONAL_SEQUENCE_LSTM. A saturated gate hides every fault before it, so scales and data
// are drawn for sums of about 1.
namespace litecheck::cases::lstm_ops {
namespace {

using enum DataType;
using namespace lstm;
using recurrent::kAsymmetricInputs;
using recurrent::kBatch;
using recurrent::kInvocations;

constexpr Parameter kTimeSteps = count_parameter("time_steps");
constexpr Parameter kCells = lanes_parameter("cells");
constexpr Parameter kTimeMajor = flag_parameter("time_major");
constexpr std::array<std::string_view, 4> kCellActivationLabels{"TANH", "RELU", "RELU_N1_TO_1",
                                                                "RELU6"};
constexpr Parameter kCellActivation = choice_parameter("activation", kCellActivationLabels);
constexpr Parameter kClipsCell = flag_parameter("clips_cell");
constexpr Parameter kCellClip = real_parameter("cell_clip");
// 20 operands, not 24.
constexpr Parameter kShortOperandList = flag_parameter("short_operand_list");

constexpr Parameter kCifg = flag_parameter("cifg");
constexpr Parameter kPeepholes = flag_parameter("peepholes");
constexpr Parameter kLayerNorm = flag_parameter("layer_norm");
constexpr std::array<std::string_view, 3> kProjectionLabels{"none", "without_bias", "with_bias"};
constexpr Parameter kProjection = choice_parameter("projection", kProjectionLabels);
constexpr Parameter kProjectedWidth = lanes_parameter("projected_width");
// Whether there are more or fewer outputs than cells.
constexpr Parameter kResizes = flag_parameter("resizes", Use::kDerived);
constexpr Parameter kClipsProjection = flag_parameter("clips_projection");
constexpr Parameter kProjectionClip = real_parameter("projection_clip");

// The scales of the forget gate. The other gates' may differ from them.
constexpr Parameter kInputWeightsScale = real_parameter("input_weights_scale");
constexpr Parameter kRecurrentScale = real_parameter("recurrent_weights_scale");
constexpr Parameter kPeepholeScale = real_parameter("peephole_weights_scale");
constexpr Parameter kNormScale = real_parameter("norm_weights_scale");
constexpr Parameter kSumsScale = real_parameter("sums_scale");
constexpr Parameter kGateScalesDiffer = flag_parameter("gate_scales_differ");
constexpr std::array<double, kGates.size()> kGateFactors{0.75, 1, 1.25, 0.625};
constexpr Parameter kProjectionScale = real_parameter("projection_weights_scale");

// The cell's scale is 2 to the power of this less 15.
constexpr Parameter kCellIntegerBits = count_parameter("cell_integer_bits", Use::kKnob, 0);
// Without a projection, the hidden values are the output.
constexpr QuantizationKnobs kHidden{real_parameter("hidden_scale"),
                                    zero_point_parameter("hidden_zero_point")};
constexpr QuantizationKnobs kProjected{real_parameter("projected_scale"),
                                       zero_point_parameter("projected_zero_point")};

// The root mean square of hidden values.
constexpr double kUsualHidden = 0.3;

bool has_variants(const Spec& spec) { return spec.type() != INT16; }

int32_t width_of(const Spec& spec) {
  return spec.whole(spec.flag(kProjection) ? kProjectedWidth : kCells);
}

void draw_variant(Choices& choices, Spec& spec) {
  // TFLite Micro takes none, so a good share of cases is plain.
  if (!has_variants(spec) || !choices.percent(50)) return;
  spec.set(kCifg, choices.percent(35));
  spec.set(kPeepholes, choices.percent(40));
  spec.set(kLayerNorm, choices.percent(35));
  spec.set(kShortOperandList, choices.percent(20));
  if (!choices.percent(45)) return;
  spec.set(kProjection, choices.between(1, 2));
  spec.set(kClipsProjection, choices.percent(40));
  spec.set(kProjectionClip, choices.magnitude(-3, 0));
}

void draw_sizes(Choices& choices, Spec& spec) {
  std::array<int32_t, 4> sizes{};
  auto& [invocations, time_steps, batch, cells] = sizes;
  invocations = choices.option(50, 85) ? choices.between(2, 3) : 1;
  time_steps = choices.percent(4) ? choices.between(8, 30) : choices.pick({1, 2, 2, 3, 3, 4, 5});
  batch = choices.option(45, 80) ? choices.between(2, 5) : 1;
  cells = std::min(draw_channels(choices), 65);
  int32_t depth = draw_channels(choices);
  if (choices.theme() == Theme::kHuge) {
    sizes = {1, 2, 1, choices.between(257, 272)};
    depth = 2;
  } else {
    fit_product(choices, sizes, 6'000 / (depth + cells + 20));
  }
  // One value has no deviation to be divided by.
  if (spec.flag(kLayerNorm)) cells = std::max(cells, 3);
  spec.set(kInvocations, invocations);
  spec.set(kTimeSteps, time_steps);
  spec.set(kBatch, batch);
  spec.set(kCells, cells);
  spec.set(recurrent::kDepth, depth);
  spec.set(kProjectedWidth, choices.percent(30) ? cells : choices.between(1, cells + 2));
}

// For values in -1..1, which converters mostly give the whole range.
void draw_hidden_quantization(Choices& choices, const QuantizationKnobs& knobs, Spec& spec) {
  const double range = choices.percent(50) ? 2 : choices.magnitude(-1, 1);
  const double steps = spec.type() == INT16 ? 65535 : 255;
  spec.set(knobs.scale, static_cast<float>(range / (choices.percent(20) ? steps + 1 : steps)));
  if (spec.type() == INT16) return;
  const int32_t any = choices.between(-128, 127);
  spec.set(knobs.zero_point, choices.pick({0, 0, -1, any / 8, any / 3, any}));
}

void draw_weight_scales(Choices& choices, Spec& spec) {
  const auto draw = [&](const Parameter& knob, double usual_factor, double terms,
                        double usual_sum) {
    const double sum = usual_sum * choices.magnitude(-1, 1);
    spec.set(knob, static_cast<float>(
                       sum / (usual_factor * recurrent::kUsualWeightCode * std::sqrt(terms))));
  };
  // Some sums pass 8, where the integer form saturates.
  const double usual_sum = choices.option(10, 0) ? 6 : 1;
  draw(kInputWeightsScale, recurrent::usual_input(spec), spec.get(recurrent::kDepth), usual_sum);
  draw(kRecurrentScale, kUsualHidden, width_of(spec), 0.75);
  draw(kProjectionScale, kUsualHidden, spec.get(kCells), kUsualHidden);
  spec.set(kPeepholeScale,
           spec.is_quantized() ? choices.magnitude(-16, -14) : choices.magnitude(-8, -6));
  spec.set(kGateScalesDiffer, choices.option(85, 100));
}

void draw_lstm(Choices& choices, Spec& spec) {
  draw_variant(choices, spec);
  draw_sizes(choices, spec);
  spec.set(kTimeMajor, choices.percent(50));
  spec.set(kClipsCell, choices.percent(45));
  // Keras layers are converted with 10.
  spec.set(kCellClip, choices.percent(25) ? 10 : choices.magnitude(-3, 1));
  if (spec.is_quantized()) {
    draw_quantization(choices, kInput, spec);
    draw_hidden_quantization(choices, kHidden, spec);
    draw_hidden_quantization(choices, kProjected, spec);
    spec.set(kCellIntegerBits, choices.between(0, 6));
    spec.set(kNormScale, choices.magnitude(-15, -13));
    spec.set(kSumsScale, choices.magnitude(-13, -10));
  } else if (choices.percent(6)) {
    spec.set(kCellActivation, choices.between(1, 3));
  }
  if (!recurrent::has_coded_weights(spec)) return;
  draw_weight_scales(choices, spec);
  if (!spec.is_quantized()) spec.set(kAsymmetricInputs, choices.percent(50));
}

void draw_lstm_data(Subgraph& graph, Random& random) {
  const Node node = only_node(graph);
  Tensor& input = graph.tensor(node.op().inputs[0]);
  recurrent::silence_a_vector(input, random);
  if (random.below(12) == 0) return;
  if (!input.is_quantized()) recurrent::scale_to_reach(input, recurrent::kFloatReach);
  for (size_t place = 1; place < node.input_count(); ++place) {
    if (!node.has_input(place)) continue;
    Tensor& operand = graph.tensor(node.op().inputs[place]);
    const Role role = kOperands[place].role;
    if (role == Role::kBias) {
      recurrent::scale_to_reach(operand, place == kProjectionBias ? kUsualHidden : 1);
    } else if (role == Role::kWeights && !operand.is_quantized()) {
      const double terms = operand.rank() == 2 ? operand.shape[1] : 1;
      recurrent::scale_to_reach(operand,
                                static_cast<double>(1 + random.below(3)) / std::sqrt(terms));
    }
  }
}

Options options_of(const Spec& spec) {
  const auto clip = [&](const Parameter& is_on, const Parameter& limit) {
    return spec.flag(is_on) ? static_cast<float>(spec.get(limit)) : 0.0F;
  };
  return {.fused_activation_function = spec.flag(kCellActivation)
                                           ? static_cast<Activation>(spec.whole(kCellActivation))
                                           : Activation::TANH,
          .cell_clip = clip(kClipsCell, kCellClip),
          .proj_clip = clip(kClipsProjection, kProjectionClip),
          .time_major = spec.flag(kTimeMajor),
          .asymmetric_quantize_inputs = spec.flag(kAsymmetricInputs)};
}

// Adds the operands in the format's order.
class LstmLayout {
 public:
  explicit LstmLayout(const Spec& spec) : spec_(spec) {}

  Layout build() && {
    layout_.op.options.Set(options_of(spec_));
    layout_.invocations = static_cast<size_t>(spec_.whole(kInvocations));
    layout_.draw_data = draw_lstm_data;
    Shape shape{batch_, spec_.whole(kTimeSteps), depth_};
    if (spec_.flag(kTimeMajor)) std::swap(shape[0], shape[1]);
    layout_.add_input(Content::kActivation, recurrent::make_data(spec_, kInput, std::move(shape)));

    for (const Gate gate : kGates)
      add_gate_weights(gate, true, weights_type_, {cells_, depth_}, kInputWeightsScale);
    for (const Gate gate : kGates)
      add_gate_weights(gate, true, weights_type_, {cells_, width_}, kRecurrentScale);
    for (const Gate gate : {kInputGate, kForgetGate, kOutputGate}) {
      add_gate_weights(gate, spec_.flag(kPeepholes), is_integer_ ? INT16 : weights_type_, {cells_},
                       kPeepholeScale);
    }
    for (const Gate gate : kGates) add_gate_bias(gate);
    add_projection();
    add_states_and_output();
    if (spec_.flag(kLayerNorm) || !spec_.flag(kShortOperandList)) {
      for (const Gate gate : kGates) {
        add_gate_weights(gate, spec_.flag(kLayerNorm), is_integer_ ? INT16 : FLOAT32, {cells_},
                         kNormScale);
      }
    }
    if (is_integer_) add_intermediates();
    return std::move(layout_);
  }

 private:
  [[nodiscard]] bool has(Gate gate) const { return gate != kInputGate || !spec_.flag(kCifg); }
  [[nodiscard]] double stored(const Parameter& scale) const {
    return static_cast<float>(spec_.get(scale));
  }
  [[nodiscard]] double scale_of(Gate gate, const Parameter& knob) const {
    return static_cast<float>(stored(knob) *
                              (spec_.flag(kGateScalesDiffer) ? kGateFactors[gate] : 1));
  }

  void add_gate_weights(Gate gate, bool is_present, DataType type, Shape shape,
                        const Parameter& scale) {
    if (!is_present || !has(gate)) return layout_.add_operand(kAbsent);
    recurrent::add_weights(layout_, type, std::move(shape), scale_of(gate, scale));
  }

  void add_gate_bias(Gate gate) {
    if (!has(gate)) return layout_.add_operand(kAbsent);
    recurrent::add_bias(layout_, bias_type_, cells_,
                        spec_.flag(kLayerNorm)
                            ? kNormalizedStep * scale_of(gate, kNormScale)
                            : stored(kInput.scale) * scale_of(gate, kInputWeightsScale));
  }

  void add_projection() {
    const int32_t parts = spec_.whole(kProjection);
    if (parts > 0)
      recurrent::add_weights(layout_, weights_type_, {width_, cells_}, stored(kProjectionScale));
    if (parts > 1)
      recurrent::add_bias(layout_, bias_type_, width_,
                          stored(kHidden.scale) * stored(kProjectionScale));
    layout_.op.inputs.resize(kOutputState, kAbsent);
  }

  void add_states_and_output() {
    const QuantizationKnobs& output = spec_.flag(kProjection) ? kProjected : kHidden;
    recurrent::add_state(layout_, recurrent::make_data(spec_, output, {batch_, width_}));
    recurrent::add_state(
        layout_, recurrent::make_symmetric(is_integer_ ? INT16 : FLOAT32, {batch_, cells_},
                                           std::ldexp(1, spec_.whole(kCellIntegerBits) - 15)));
    layout_.outputs.push_back(recurrent::make_data(spec_, output));
  }

  // Converters leave those that are not used as floats.
  void add_intermediates() {
    for (const Gate gate : kGates) {
      const bool is_used = spec_.flag(kLayerNorm) && has(gate);
      layout_.intermediates.push_back(
          recurrent::make_symmetric(is_used ? INT16 : FLOAT32, {0}, scale_of(gate, kSumsScale)));
    }
    // LiteRT reads the input gate's even if there is no such gate.
    if (spec_.flag(kLayerNorm) && !has(kInputGate))
      layout_.intermediates[kInputGate] = layout_.intermediates[kForgetGate];
    layout_.intermediates.push_back(recurrent::make_data(spec_, kHidden, {0}));
  }

  const Spec& spec_;
  bool is_integer_ = spec_.is_quantized();
  DataType weights_type_ = recurrent::has_coded_weights(spec_) ? INT8 : FLOAT32;
  DataType bias_type_ = spec_.type() == INT16 ? INT64 : is_integer_ ? INT32 : FLOAT32;
  int32_t batch_ = spec_.whole(kBatch);
  int32_t depth_ = spec_.whole(recurrent::kDepth);
  int32_t cells_ = spec_.whole(kCells);
  int32_t width_ = width_of(spec_);
  Layout layout_{{.code = spec_.op()}};
};

Layout lay_out_lstm(const Spec& spec) { return LstmLayout(spec).build(); }

void describe_variant(const Node& node, Spec& spec) {
  const Variant variant(node);
  const float clip = node.options_or_defaults<Options>().proj_clip;
  const int32_t width = node.output().shape[2];
  spec.set(kCifg, !variant.has_input_gate);
  spec.set(kPeepholes, variant.has_peepholes);
  spec.set(kLayerNorm, variant.has_layer_norm);
  spec.set(kProjection, variant.has_projection + node.has_input(kProjectionBias));
  spec.set(kProjectedWidth, variant.has_projection ? width : 1);
  spec.set(kResizes, width != spec.whole(kCells));
  spec.set(kClipsProjection, clip > 0);
  spec.set(kProjectionClip, clip > 0 ? clip : 1);
}

void describe_scales(const Node& node, Spec& spec) {
  const auto scale_at = [&](size_t place) {
    return node.has_input(place) ? node.input(place).scale() : 1.0F;
  };
  spec.set(kInputWeightsScale, scale_at(input_weights(kForgetGate)));
  spec.set(kRecurrentScale, scale_at(recurrent_weights(kForgetGate)));
  spec.set(kGateScalesDiffer,
           scale_at(input_weights(kForgetGate)) != scale_at(input_weights(kOutputGate)));
  if (has_variants(spec)) {
    spec.set(kPeepholeScale, scale_at(peephole_weights(kForgetGate)));
    spec.set(kProjectionScale, scale_at(kProjectionWeights));
  }
  if (!spec.is_quantized()) return;
  const Variant variant(node);
  describe_quantization(node.input(0), kInput, spec);
  describe_quantization(
      variant.has_projection ? node.intermediate(kHiddenIntermediate) : node.output(), kHidden,
      spec);
  spec.set(kCellIntegerBits, std::ilogb(node.input(kCellState).scale()) + 15);
  if (!has_variants(spec)) return;
  spec.set(kProjected.scale, variant.has_projection ? node.output().scale() : 1);
  spec.set(kProjected.zero_point, variant.has_projection ? node.output().zero_point() : 0);
  spec.set(kNormScale, scale_at(norm_weights(kForgetGate)));
  spec.set(kSumsScale, variant.has_layer_norm ? node.intermediate(kForgetGate).scale() : 1);
}

void describe_lstm(const Node& node, Spec& spec) {
  const auto options = node.options_or_defaults<Options>();
  const Shape& input = node.input(0).shape;
  spec.set(kInvocations, node.graph().invocation_count());
  spec.set(kTimeSteps, input[options.time_major ? 0 : 1]);
  spec.set(kBatch, input[options.time_major ? 1 : 0]);
  spec.set(recurrent::kDepth, input[2]);
  spec.set(kCells, node.input(bias(kForgetGate)).count());
  spec.set(kTimeMajor, options.time_major);
  spec.set(kClipsCell, options.cell_clip > 0);
  spec.set(kCellClip, options.cell_clip > 0 ? options.cell_clip : 1);
  spec.set(kShortOperandList, node.input_count() == kShortList);
  if (has_variants(spec)) describe_variant(node, spec);
  if (recurrent::has_coded_weights(spec)) describe_scales(node, spec);
  if (spec.is_quantized()) return;
  const Activation activation = options.fused_activation_function;
  spec.set(kCellActivation, activation == Activation::TANH ? 0 : static_cast<int>(activation));
  if (recurrent::has_coded_weights(spec))
    spec.set(kAsymmetricInputs, options.asymmetric_quantize_inputs);
}

int32_t lstm_version(const Node& node) {
  const auto options = node.options_or_defaults<Options>();
  if (node.input(0).type == INT16) return 5;
  if (options.diagonal_recurrent_tensors) return 4;
  if (node.input(0).type == INT8 || node.input(input_weights(kForgetGate)).type != INT8) return 1;
  return options.asymmetric_quantize_inputs ? 3 : 2;
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::UNIDIRECTIONAL_SEQUENCE_LSTM, draw_lstm, lay_out_lstm, describe_lstm, lstm_version}};
}

}  // namespace litecheck::cases::lstm_ops
