#include "cases/build.h"

#include <cmath>
#include <limits>

#include "cases/quantization_spec.h"

namespace litecheck::cases {
namespace {

constexpr int64_t kMaxValues = 4'000'000;
constexpr double kMaxTerms = 2e8;
// From here on, a sum of 8-bit values can pass 16 bits.
constexpr double kLongSum = 128;

// The magnitudes of the exact results, in output steps, before any clamp.
constexpr Parameter kSmallestResult = real_parameter("smallest_result", Use::kData);
constexpr Parameter kLargestResult = real_parameter("largest_result", Use::kData);
constexpr Parameter kSaturates = flag_parameter("saturates", Use::kData);

// The operator with the shapes of its outputs, and room for its data.
Result<Model> assemble(Layout& layout) {
  for (const Tensor& input : layout.inputs) {
    LITECHECK_REQUIRE(element_count(input.shape) <= kMaxValues, "an input is too large");
  }
  Model model =
      single_op_model(std::move(layout.op), std::move(layout.inputs), std::move(layout.outputs));
  if (layout.last_operand) model.operators[0].inputs.push_back(*layout.last_operand);
  const Result<oracle::Signature> signature = oracle::infer_shapes(model);
  LITECHECK_TRY(signature);
  layout.terms = std::max(layout.terms, signature->terms);
  const int64_t outputs = element_count(signature->output_shapes[0]);
  LITECHECK_REQUIRE(
      outputs <= kMaxValues && static_cast<double>(outputs) * signature->terms <= kMaxTerms,
      "the output is too large");
  return model;
}

void set_bias_scales(Model& model, std::span<const Role> roles) {
  const auto operand = [&](Role role) -> Tensor& {
    return model.tensors[static_cast<size_t>(std::ranges::find(roles, role) - roles.begin())];
  };
  if (std::ranges::count(roles, Role::kBias) == 0) return;
  const Tensor& input = operand(Role::kActivation);
  if (!is_quantized(input.type)) return;
  Quantization& bias = operand(Role::kBias).quantization;
  bias.scales = operand(Role::kWeights).quantization.scales;
  for (float& scale : bias.scales) scale *= input.scale();
  bias.zero_points.assign(bias.scales.size(), 0);
}

// The range that a converter would calibrate: all results, and 0.
oracle::Interval calibrated_range(std::span<const double> values, Activation activation) {
  oracle::Interval range{0, 0};
  for (const double value : values) {
    range.low = std::min(range.low, value);
    range.high = std::max(range.high, value);
  }
  const oracle::Interval limits = oracle::activation_limits(activation);
  return {std::max(range.low, limits.low), std::min(range.high, limits.high)};
}

double snapped(double multiplier, Fit::Snap snap) {
  if (snap == Fit::Snap::kNone) return multiplier;
  const double power = std::ldexp(1, std::ilogb(multiplier));
  return snap == Fit::Snap::kPowerOfTwo ? power : power * (1 - 0x1p-20);
}

void fit_output(const Spec& spec, const Layout& layout, Fit fit, std::span<const double> values,
                Tensor& output) {
  const auto [low, high] =
      calibrated_range(values, fit.is_after_activation ? layout.activation : Activation::NONE);
  if (!(high > low) || !std::isfinite(high - low)) return;
  const auto [min, max] = code_range(output.type);
  auto zero_point = static_cast<double>(output.zero_point());
  if (spec.get(kOutputZeroPoint) == kFitted && output.type != DataType::INT16) {
    zero_point = min + std::round(-low / (high - low) * (max - min));
  }
  // A drawn zero point near one end leaves little room on that side. It moves to the other end if
  // the larger results need that room; the smaller ones may saturate.
  const double least_room = (max - min) / 8.0;
  if ((high > -low ? max - zero_point : zero_point - min) < least_room)
    zero_point = min + max - zero_point;
  // Cutting off the outermost of only a few results would leave nothing to check.
  if (values.size() < 4 && fit.gain >= 0.5) fit.gain = std::max(fit.gain, 1.0);
  const double scale = fit.gain * std::max(high / std::max(max - zero_point, least_room),
                                           -low / std::max(zero_point - min, least_room));
  const double multiplier = snapped(layout.unit_scale / scale, fit.snap);
  output.quantization.scales[0] = static_cast<float>(layout.unit_scale / multiplier);
  output.quantization.zero_points[0] = static_cast<int64_t>(zero_point);
}

void describe_results(const oracle::Expectation& expectation, Spec& spec) {
  double smallest = std::numeric_limits<double>::infinity();
  double largest = 0;
  for (const oracle::ExpectedOutput& output : expectation.outputs) {
    for (const double exact : output.exact) {
      smallest = std::min(smallest, std::abs(exact - output.origin));
      largest = std::max(largest, std::abs(exact - output.origin));
    }
  }
  spec.set(kSmallestResult, smallest);
  spec.set(kLargestResult, largest);
  if (is_quantized(spec.type())) spec.set(kSaturates, expectation.saturated > 0);
}

}  // namespace

Trial make_trial(Model model) {
  oracle::Expectation expectation = oracle::expect(Node(model));
  return {std::move(model), std::move(expectation)};
}

Result<Trial> build(const Spec& spec, const DataPlan& plan) {
  Layout layout = find_op(spec.op())->lay_out(spec);
  Result<Model> model = assemble(layout);
  LITECHECK_TRY(model);
  Random random(plan.seed);
  const Pattern pattern =
      layout.terms >= kLongSum ? plan.long_pattern.value_or(plan.pattern) : plan.pattern;
  for (size_t i = 0; i < layout.roles.size(); ++i) {
    fill(model->tensors[i], layout.roles[i], pattern, random);
  }
  set_bias_scales(*model, layout.roles);

  // The real results of an op with a multiplier do not depend on the output's quantization, so one
  // evaluation serves both the fit and the judge.
  const Node node(*model);
  oracle::RealOutputs real = oracle::find_rule(spec.op())->evaluate(node);
  if (spec.get(kMultiplier) == kFitted && layout.unit_scale > 0) {
    fit_output(spec, layout, plan.fit, real[0].values, model->tensors.back());
  }
  oracle::Expectation expectation = oracle::expect(node, std::move(real));
  return Trial{std::move(*model), std::move(expectation)};
}

Result<Trial> rebuild(const Spec& spec, const Model& donor, Carry carry) {
  Layout layout = find_op(spec.op())->lay_out(spec);
  Result<Model> model = assemble(layout);
  LITECHECK_TRY(model);
  const Node old(donor);
  Random random(0);
  for (size_t i = 0; i < layout.roles.size(); ++i) {
    Tensor& tensor = model->tensors[i];
    if (old.has_input(i) && old.input(i).type == tensor.type && old.input(i).count() > 0) {
      carry_over(old.input(i), tensor, layout.roles[i], carry);
    } else {
      fill(tensor, layout.roles[i], Pattern::kSmall, random);
    }
  }
  set_bias_scales(*model, layout.roles);
  return make_trial(std::move(*model));
}

Result<Model> build_without_data(const Spec& spec) {
  Layout layout = find_op(spec.op())->lay_out(spec);
  return assemble(layout);
}

DataType type_of(const Node& node) {
  const size_t data_input = find_op(node.code())->data_input;
  if (node.has_input(data_input)) return node.input(data_input).type;
  return node.output_count() > 0 ? node.output().type : DataType::FLOAT32;
}

Spec describe(const Trial& trial) {
  const Node node(trial.model);
  Spec spec(node.code(), type_of(node));
  if (!trial.expectation.is_valid()) return spec;
  find_op(node.code())->describe(node, spec);
  describe_results(trial.expectation, spec);
  return spec;
}

size_t input_values(const Model& model) {
  const Node node(model);
  size_t values = 0;
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i)) values += node.input(i).count();
  }
  return values;
}

}  // namespace litecheck::cases
