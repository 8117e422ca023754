#include "cases/generate/build.h"

#include <cmath>
#include <ranges>

#include "cases/generate/comparands.h"
#include "cases/generate/float_view.h"
#include "cases/generate/run_time_shapes.h"
#include "cases/generate/stacked_feeds.h"
#include "cases/spec/half_cases.h"
#include "cases/spec/quantization_spec.h"
#include "model/sparse.h"
#include "model/vectorized.h"

namespace litecheck::cases {
namespace {

constexpr int64_t kMaxValues = 4'000'000;
constexpr double kMaxTerms = 2e8;
// From here on, a sum of 8-bit values can pass 16 bits.
constexpr double kLongSum = 128;

// The operator with the shapes of its outputs, and room for its data.
Result<Subgraph> assemble(const Spec& spec, Layout& layout) {
  lay_out_run_time_shapes(spec, layout);
  for (Tensor& input : layout.inputs) {
    // A file cannot mark a tensor without bytes as a constant.
    if (input.count() == 0) input.is_constant = false;
    LITECHECK_REQUIRE(element_count(input.shape) <= kMaxValues, "an input is too large");
  }
  std::vector<int32_t> operands = std::exchange(layout.op.inputs, {});
  // Intermediates lie before the outputs, so that the last tensor is always an output.
  layout.outputs.insert_range(layout.outputs.begin(), layout.intermediates);
  Subgraph graph =
      single_op_graph(std::move(layout.op), std::move(layout.inputs), std::move(layout.outputs));
  Operator& op = graph.operators.front();
  op.inputs = std::move(operands);
  const auto first_output = op.outputs.begin() + std::ssize(layout.intermediates);
  op.intermediates.assign(op.outputs.begin(), first_output);
  op.outputs.erase(op.outputs.begin(), first_output);
  graph.outputs = op.outputs;
  const Result<oracle::Inferred> inferred = oracle::infer_shapes(graph, 0);
  LITECHECK_TRY(inferred);
  layout.terms = std::max(layout.terms, inferred->terms);
  const int64_t outputs = element_count(inferred->output_shapes[0]);
  LITECHECK_REQUIRE(
      outputs <= kMaxValues && static_cast<double>(outputs) * inferred->terms <= kMaxTerms,
      "the output is too large");
  open_outputs(spec, graph);
  return graph;
}

void set_bias_scales(Subgraph& graph, std::span<const Content> contents) {
  const auto operand = [&](Content content) -> Tensor& {
    return graph
        .tensors[static_cast<size_t>(std::ranges::find(contents, content) - contents.begin())];
  };
  if (std::ranges::count(contents, Content::kBias) == 0) return;
  const Tensor& input = operand(Content::kActivation);
  if (!input.is_quantized()) return;
  Quantization& bias = operand(Content::kBias).quantization;
  bias.scales = operand(Content::kWeights).quantization.scales;
  for (float& scale : bias.scales) scale *= input.scale();
  bias.zero_points.assign(bias.scales.size(), 0);
  if (bias.scales.size() > 1) bias.axis = operand(Content::kBias).rank() - 1;
}

// The range that a converter would calibrate: all results, and 0.
LITECHECK_VECTORIZED oracle::Interval calibrated_range(const oracle::RealOutputs& real,
                                                       Activation activation) {
  double low = 0;
  double high = 0;
  for (const oracle::RealOutput& output : real) {
    const double* values = output.values.data();
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < output.values.size(); ++i) {
      const double finite = std::abs(values[i]) < oracle::kInfinity ? values[i] : 0;
      low = lesser(low, finite);
      high = greater(high, finite);
    }
  }
  const oracle::Interval limits = oracle::activation_limits(activation);
  return {std::max(low, limits.low), std::min(high, limits.high)};
}

double snapped(double multiplier, Fit::Snap snap) {
  if (snap == Fit::Snap::kNone) return multiplier;
  const double power = std::ldexp(1, std::ilogb(multiplier));
  return snap == Fit::Snap::kPowerOfTwo ? power : power * (1 - 0x1p-20);
}

void fit_output(const Spec& spec, const Layout& layout, Fit fit, const oracle::RealOutputs& real,
                Tensor& output) {
  const auto [low, high] =
      calibrated_range(real, fit.is_after_activation ? layout.activation : Activation::NONE);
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
  if (real.size() * real[0].values.size() < 4 && fit.gain >= 0.5)
    fit.gain = std::max(fit.gain, 1.0);
  const double scale = fit.gain * std::max(high / std::max(max - zero_point, least_room),
                                           -low / std::max(zero_point - min, least_room));
  // Results may pass the range of a float.
  const double multiplier =
      snapped(layout.unit_scale / std::clamp(scale, 0x1p-100, 0x1p100), fit.snap);
  output.quantization.scales[0] = static_cast<float>(layout.unit_scale / multiplier);
  output.quantization.zero_points[0] = static_cast<int64_t>(zero_point);
}

}  // namespace

Result<Trial> build(const Spec& spec, const DataPlan& plan) {
  Layout layout = find_op(spec.op())->lay_out(spec);
  Result<Subgraph> graph = assemble(spec, layout);
  LITECHECK_TRY(graph);
  add_invocation_axis(*graph, layout.invocations);
  const FloatView view(*graph);
  Random random(plan.seed);
  const Pattern pattern =
      layout.terms >= kLongSum ? plan.long_pattern.value_or(plan.pattern) : plan.pattern;
  for (size_t i = 0; i < layout.contents.size(); ++i) {
    fill(graph->tensors[i], layout.contents[i], pattern, random);
    if (layout.contents[i] == Content::kComparand)
      bring_together(graph->tensors[i - 1], graph->tensors[i], graph->tensors.back().shape, random);
  }
  if (layout.draw_data) layout.draw_data(*graph, random);
  put_unusual_values(plan.unusual, as_float32(spec).criteria(), layout.contents, *graph, random);
  if (spec.type() != DataType::FLOAT32 || !spec.criteria().is_half_precision)
    view.put_any_halves(layout.contents, random);
  if (layout.mend_data) layout.mend_data(*graph);
  set_bias_scales(*graph, layout.contents);
  unstack_feeds(*graph, layout.invocations);

  // The real results of an op with a multiplier do not depend on the output's quantization, so one
  // evaluation serves both the fit and the judge.
  const Node node = only_node(*graph);
  const bool is_fitted = spec.get(kMultiplier) == kFitted && layout.unit_scale > 0 &&
                         graph->tensors.back().is_quantized();
  oracle::RealOutputs real;
  if (is_fitted || view.empty()) real = oracle::find_rule(spec.op())->evaluate(node);
  if (is_fitted) fit_output(spec, layout, plan.fit, real, graph->tensors.back());
  view.restore();
  set_version(*graph);
  // Rounding to float16 changes the results.
  if (!view.empty()) return oracle::make_trial(std::move(*graph), spec.criteria());
  oracle::Expectation expectation = oracle::expect(node, std::move(real), spec.criteria());
  return Trial{std::move(*graph), std::move(expectation), spec.criteria()};
}

Result<Trial> rebuild(const Spec& spec, const Subgraph& donor, Carry carry) {
  Layout layout = find_op(spec.op())->lay_out(spec);
  Result<Subgraph> graph = assemble(spec, layout);
  LITECHECK_TRY(graph);
  add_invocation_axis(*graph, layout.invocations);
  const FloatView view(*graph);
  Subgraph source = donor;
  if (find_op(spec.op())->operands().find(Role::kState)) stack_feeds(source);
  const FloatView source_view(source);
  const Node old = only_node(source);
  const std::vector<int32_t>& operands = graph->operators.front().inputs;
  Random random(0);
  for (size_t i = 0; i < layout.contents.size(); ++i) {
    Tensor& tensor = graph->tensors[i];
    const Tensor* given = old.optional_input(static_cast<size_t>(
        std::ranges::find(operands, static_cast<int32_t>(i)) - operands.begin()));
    if (given != nullptr && given->type == tensor.type && given->count() > 0) {
      carry_over(densified(*given), tensor, layout.contents[i], carry);
    } else {
      fill(tensor, layout.contents[i], Pattern::kSmall, random);
    }
  }
  if (layout.mend_data) layout.mend_data(*graph);
  set_bias_scales(*graph, layout.contents);
  unstack_feeds(*graph, layout.invocations);
  view.restore();
  set_version(*graph);
  return oracle::make_trial(std::move(*graph), spec.criteria());
}

Result<Subgraph> build_without_data(const Spec& spec) {
  Layout layout = find_op(spec.op())->lay_out(spec);
  Result<Subgraph> graph = assemble(spec, layout);
  LITECHECK_TRY(graph);
  graph->later_feeds.resize(layout.invocations - 1);
  set_version(*graph);
  return graph;
}

size_t input_values(const Subgraph& graph) {
  const Node node = only_node(graph);
  size_t values = 0;
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i)) values += node.input(i).count();
  }
  return values;
}

}  // namespace litecheck::cases
