#include "oracle/lstm_intervals.h"

#include <optional>

#include "model/recurrent_operands.h"
#include "oracle/sigmoids.h"
#include "oracle/values.h"

namespace litecheck::oracle {
namespace {

struct GateWeights {
  GateWeights(const Node& node, lstm::Gate gate, const lstm::Variant& variant)
      : input(node.input(lstm::input_weights(gate)),
              variant.has_layer_norm ? nullptr : &node.input(lstm::bias(gate)),
              ValueGrid(node.input(0))),
        recurrent(node.input(lstm::recurrent_weights(gate)), nullptr, ValueGrid(node.output())),
        sums(node.input(0)) {
    const bool is_integer = node.input(0).is_quantized();
    if (is_integer) {
      sums = ValueGrid(variant.has_layer_norm ? step_of(node.intermediate(gate))
                                              : lstm::kGateInputStep);
    }
    if (variant.has_peephole(gate)) {
      peephole.emplace(node.input(lstm::peephole_weights(gate)), nullptr,
                       ValueGrid(node.input(lstm::kCellState)));
    }
    if (variant.has_layer_norm) {
      norm.emplace(node.input(lstm::norm_weights(gate)), &node.input(lstm::bias(gate)),
                   is_integer ? ValueGrid(lstm::kNormalizedStep) : sums);
    }
  }

  WeightRows input;
  WeightRows recurrent;
  ValueGrid sums;
  // These have rows of one weight.
  std::optional<WeightRows> peephole;
  std::optional<WeightRows> norm;
};

// Integer kernels saturate a gate's sums to 16 bits, each at its own stages: LiteRT after each
// addition, TFLite Micro each term as well. One with wider sums is nearer the real result still.
Interval saturated_or_not(Interval value, const ValueGrid& grid) {
  return hull(value, clamped(value, grid.range));
}

// A clip of 0 is none. Kernels round it to a code either way, and keep it to one that has a
// negative.
Interval clipped(Interval value, double clip, const ValueGrid& grid) {
  if (clip == 0) return value;
  Interval limit = exactly(clip);
  if (grid.step != 0) {
    limit = {
        std::min(std::floor(clip / grid.step) * grid.step, magnitude_of(grid.range) - grid.step),
        std::ceil(clip / grid.step) * grid.step};
  }
  return {std::min(std::max(value.low, -limit.high), limit.low),
          std::min(std::max(value.high, -limit.low), limit.high)};
}

// The time steps of one invocation.
class LstmSteps {
 public:
  LstmSteps(const Node& node, CarriedArithmetic& arithmetic)
      : arithmetic_(arithmetic),
        options_(node.options_or_defaults<lstm::Options>()),
        variant_(node),
        cell_grid_(node.input(lstm::kCellState)),
        output_grid_(node.output()),
        hidden_grid_(variant_.has_projection && arithmetic.is_integer()
                         ? node.intermediate(lstm::kHiddenIntermediate)
                         : node.output()) {
    for (const lstm::Gate gate : lstm::kGates) {
      if (variant_.has(gate)) gates_[gate].emplace(node, gate, variant_);
    }
    if (variant_.has_projection) {
      projection_.emplace(node.input(lstm::kProjectionWeights),
                          node.optional_input(lstm::kProjectionBias), hidden_grid_);
    }
  }

  // One batch's state, which a step updates.
  struct State {
    std::span<Interval> output;
    std::span<Interval> cell;
  };

  // Sets `results` to the outputs before they are stored. `shown` is empty, or has their real
  // values.
  void step(std::span<const Interval> input, State state, std::span<const double> shown,
            std::span<Interval> results) {
    input_ = arithmetic_.quantized_factors(input);
    recurrent_ = arithmetic_.quantized_factors(state.output);
    update_cells(state.cell);
    const std::vector<Interval> output_gate = gate_values(lstm::kOutputGate, state.cell);
    std::vector<Interval> hidden(state.cell.size());
    for (size_t i = 0; i < hidden.size(); ++i)
      hidden[i] = rounded_hidden(output_gate[i] * activated(state.cell[i]));
    if (projection_) {
      project(std::move(hidden), results);
    } else {
      std::ranges::copy(hidden, results.begin());
    }
    for (size_t i = 0; i < results.size(); ++i) {
      state.output[i] = output_grid_.stored(results[i]);
      if (shown.empty() || !state.output[i].contains(shown[i])) continue;
      state.output[i] = exactly(shown[i]);
      if (!projection_ && options_.fused_activation_function == Activation::TANH)
        state.cell[i] = narrowed(state.cell[i], output_gate[i], shown[i]);
    }
  }

 private:
  // The budgets are those of LOGISTIC and TANH, whose approximations the kernels share.
  [[nodiscard]] double curve_error(const Sigmoid& curve) const {
    return arithmetic_.is_integer() ? curve.int16_steps * lstm::kGateOutputStep
                                    : kSigmoidUlps * arithmetic_.precision().ulp;
  }
  [[nodiscard]] Interval through(const Sigmoid& curve, Interval value) const {
    return widened({curve.function(value.low), curve.function(value.high)}, curve_error(curve));
  }
  [[nodiscard]] Interval activated(Interval value) const {
    const Activation activation = options_.fused_activation_function;
    if (activation == Activation::TANH) return through(kTanh, value);
    return widened(clamped(value, activation_limits(activation)), arithmetic_.precision().flush);
  }

  std::vector<Interval> gate_values(lstm::Gate gate, std::span<const Interval> cells) {
    const GateWeights& weights = *gates_[gate];
    const size_t terms = input_.size() + recurrent_.size() + 2;
    const auto term = [&](const WeightRows& rows, size_t row, std::span<const Factor> values) {
      const Interval sum = arithmetic_.dot(rows, row, values, terms);
      return saturated_or_not(arithmetic_.rescaled_sum(sum, rows, weights.sums.step), weights.sums);
    };
    std::vector<Interval> values(cells.size());
    for (size_t i = 0; i < values.size(); ++i) {
      const Interval sum = term(weights.input, i, input_) + term(weights.recurrent, i, recurrent_);
      values[i] = saturated_or_not(sum, weights.sums);
      if (!weights.peephole) continue;
      const Factor cell{centre_of(cells[i]), radius_of(cells[i])};
      values[i] =
          saturated_or_not(values[i] + term(*weights.peephole, i, {&cell, 1}), weights.sums);
    }
    if (weights.norm) normalize(weights, values);
    for (Interval& value : values)
      value = gate == lstm::kCellGate ? activated(value) : through(kLogistic, value);
    return values;
  }

  // Errors in the values move their mean by at most the errors' mean, and their standard deviation
  // by at most the errors' root mean square.
  void normalize(const GateWeights& weights, std::span<Interval> values) {
    const auto count = static_cast<double>(values.size());
    Interval mean = exactly(0);
    double largest = 0;
    for (const Interval value : values) {
      mean = mean + Interval{value.low / count, value.high / count};
      largest = std::max(largest, magnitude_of(value));
    }
    double squares = 0;
    double squared_errors = 0;
    for (const Interval value : values) {
      squares += std::pow(centre_of(value) - centre_of(mean), 2);
      squared_errors += std::pow(radius_of(value), 2);
    }
    const double step = weights.sums.step;
    const double mean_error =
        arithmetic_.is_integer()
            ? lstm::kNormalizedStep * step
            : arithmetic_.summed(exactly(0), count * largest, values.size()).high / count;
    const Interval deviation = clamped(widened(exactly(std::sqrt(squares / count)),
                                               std::sqrt(squared_errors / count) + mean_error),
                                       {0, kInfinity});
    Interval variance = deviation * deviation;
    if (arithmetic_.is_integer()) {
      // LiteRT takes the mean square with 1/n cut to 20 bits, less the square of the cut mean, and
      // cuts the difference to whole steps.
      variance = variance + Interval{-step * step - largest * largest * count * 0x1p-20,
                                     2 * largest * mean_error};
    } else {
      // Each square has two roundings more than a product, and the epsilon is one more term.
      const double error = arithmetic_
                               .summed(exactly(0), count * (variance.high + lstm::kVarianceEpsilon),
                                       values.size() + 3)
                               .high /
                           count;
      variance = widened(variance + exactly(lstm::kVarianceEpsilon), error);
    }
    // Below one step LiteRT puts a constant in its place, so nothing is agreed.
    if (!(variance.low > step * step)) {
      std::ranges::fill(values, kAllNumbers);
      return;
    }

    // The root and the reciprocal: Newton's steps in 32-bit fixed point, or a few roundings.
    const double doubt = arithmetic_.is_integer() ? 0x1p-16 : 6 * arithmetic_.precision().ulp;
    const Interval inverse{(1 - doubt) / std::sqrt(variance.high),
                           (1 + doubt) / std::sqrt(variance.low)};
    for (size_t i = 0; i < values.size(); ++i) {
      const Interval normalized = widened(values[i] - mean, mean_error) * inverse;
      values[i] = weighed(*weights.norm, i, normalized);
    }
  }

  // Integer kernels round the normalized value, its product with the weight to the weight's step,
  // and that to the curve's.
  Interval weighed(const WeightRows& norm, size_t row, Interval normalized) {
    const double rounding = arithmetic_.is_integer() ? lstm::kNormalizedStep : 0;
    const Factor factor{centre_of(normalized), radius_of(normalized) + rounding};
    const Interval sum = arithmetic_.dot(norm, row, {&factor, 1}, 2);
    if (!arithmetic_.is_integer()) return sum;
    const double weight_step = norm.unit / lstm::kNormalizedStep;
    return saturated_or_not(arithmetic_.rescaled(widened(sum, kHalfStep * weight_step), weight_step,
                                                 lstm::kGateInputStep),
                            ValueGrid(lstm::kGateInputStep));
  }

  void update_cells(std::span<Interval> cells) {
    const std::vector<Interval> forget = gate_values(lstm::kForgetGate, cells);
    const std::vector<Interval> candidates = gate_values(lstm::kCellGate, cells);
    std::vector<Interval> admit;
    if (variant_.has_input_gate) {
      admit = gate_values(lstm::kInputGate, cells);
    } else {
      // In 15 bits, 1 is a step short.
      const double error =
          arithmetic_.is_integer() ? lstm::kGateOutputStep : arithmetic_.precision().ulp;
      for (const Interval value : forget) admit.push_back(widened(exactly(1) - value, error));
    }
    const double step = cell_grid_.step;
    for (size_t i = 0; i < cells.size(); ++i) {
      const Interval kept =
          arithmetic_.rescaled(forget[i] * cells[i], lstm::kGateOutputStep * step, step);
      const Interval added = arithmetic_.rescaled(admit[i] * candidates[i], kProductStep, step);
      const Interval sum =
          arithmetic_.summed(kept + added, magnitude_of(kept) + magnitude_of(added), 2);
      cells[i] = cell_grid_.stored(clipped(sum, options_.cell_clip, cell_grid_));
    }
  }

  Interval rounded_hidden(Interval product) {
    return arithmetic_.rescaled(arithmetic_.summed(product, magnitude_of(product), 1), kProductStep,
                                hidden_grid_.step);
  }

  void project(std::vector<Interval> hidden, std::span<Interval> results) {
    for (Interval& value : hidden) value = hidden_grid_.stored(value);
    const std::vector<Factor> values = arithmetic_.quantized_factors(hidden);
    for (size_t i = 0; i < results.size(); ++i) {
      const Interval sum = arithmetic_.dot(*projection_, i, values, values.size() + 1);
      results[i] = clipped(arithmetic_.rescaled_sum(sum, *projection_, output_grid_.step),
                           options_.proj_clip, output_grid_);
    }
  }

  // An output is the gate times tanh of the cell, so it tells where in its interval the cell lies.
  // Without that, the interval of a cell that forgets nothing would grow at every step.
  Interval narrowed(Interval cell, Interval gate, double output) {
    if (gate.low <= 0) return cell;
    const double rounding =
        radius_of(rounded_hidden(exactly(gate.high * (1 + curve_error(kTanh)))));
    Interval product = widened(exactly(output), rounding);
    if (output <= output_grid_.range.low) product.low = -kInfinity;
    if (output >= output_grid_.range.high) product.high = kInfinity;
    const Interval curve = clamped(
        widened(product * Interval{1 / gate.high, 1 / gate.low}, curve_error(kTanh)), {-1, 1});
    const Interval both{std::max(cell.low, std::atanh(curve.low)),
                        std::min(cell.high, std::atanh(curve.high))};
    return both.low <= both.high ? both : cell;
  }

  // Of the product of two gates.
  static constexpr double kProductStep = lstm::kGateOutputStep * lstm::kGateOutputStep;

  CarriedArithmetic& arithmetic_;
  lstm::Options options_;
  lstm::Variant variant_;
  ValueGrid cell_grid_;
  ValueGrid output_grid_;
  ValueGrid hidden_grid_;
  std::array<std::optional<GateWeights>, lstm::kGates.size()> gates_;
  std::optional<WeightRows> projection_;
  // Of the current step.
  std::vector<Factor> input_;
  std::vector<Factor> recurrent_;
};

template <typename T>
std::span<T> vector_at(std::vector<T>& values, size_t index, size_t length) {
  return values.empty() ? std::span<T>() : std::span(values).subspan(index * length, length);
}

}  // namespace

SequenceResults lstm_intervals(const Node& node, const Precision& precision,
                               std::span<const Buffer> shown) {
  const Tensor& weights = node.input(lstm::input_weights(lstm::kForgetGate));
  const auto cells = static_cast<size_t>(weights.shape[0]);
  const auto depth = static_cast<size_t>(weights.shape[1]);
  const auto width = static_cast<size_t>(node.output().shape[2]);
  const auto inner = static_cast<size_t>(node.output().shape[1]);
  const bool is_time_major = node.options_or_defaults<lstm::Options>().time_major;

  CarriedArithmetic arithmetic(node.input(0), weights, precision);
  std::vector<Interval> output_state(node.input(lstm::kOutputState).count(), exactly(0));
  std::vector<Interval> cell_state(node.input(lstm::kCellState).count(), exactly(0));
  SequenceResults results;
  for (size_t invocation = 0; invocation < node.graph().invocation_count(); ++invocation) {
    const Subgraph bound = invocation_of(node, invocation);
    LstmSteps steps(only_node(bound), arithmetic);
    std::vector<Interval> input = exact_values(only_node(bound).input(0));
    Tensor output = node.output();
    output.data = shown.empty() ? Buffer() : shown[invocation];
    std::vector<double> shown_values = real_values(output);
    std::vector<Interval>& outputs = results.emplace_back(output.count());
    // In either layout, the vectors of one batch lie in order of time.
    for (size_t i = 0; i < input.size() / depth; ++i) {
      const size_t batch = is_time_major ? i % inner : i / inner;
      steps.step(vector_at(input, i, depth),
                 {vector_at(output_state, batch, width), vector_at(cell_state, batch, cells)},
                 vector_at(shown_values, i, width), vector_at(outputs, i, width));
      if (!arithmetic.is_defined()) return {};
    }
  }
  return results;
}

}  // namespace litecheck::oracle
