#include "oracle/expectation.h"

#include <cfloat>
#include <cmath>

#include "oracle/bounds.h"

namespace litecheck::oracle {
namespace {

// Covers the oracle's own float64 rounding, which is about 1e-16 of the terms that it adds.
constexpr double kSlack = 1e-9;

void rate_operand(const Tensor& tensor, Standing& standing) {
  standing.extreme_if(tensor.count() == 0, "an empty tensor");
  standing.extreme_if(tensor.rank() > 6, "a rank above 6");
  standing.edge_if(tensor.rank() > 5, "a rank of 6");
  if (is_quantized(tensor.type)) {
    // Within this range a float32 product of two scales is still a normal number.
    for (const float scale : tensor.quantization.scales) {
      standing.extreme_if(scale < 0x1p-60F || scale > 0x1p60F, "a scale outside 2^-60..2^60");
    }
  } else if (tensor.type == DataType::FLOAT32) {
    const auto is_finite = [](float value) { return std::abs(value) <= FLT_MAX; };
    const auto values = tensor.data.as<float>();
    standing.extreme_if(std::ranges::count_if(values, is_finite) != std::ssize(values),
                        "an input that is infinite or NaN");
  }
}

// The codes that a kernel may clamp to: the limit is divided by the scale in float32 and rounded.
Interval limit_codes(double limit, const Tensor& output, Standing& standing) {
  if (output.type == DataType::FLOAT32) return {limit, limit};
  const CodeRange range = code_range(output.type);
  const auto to_code = [&](double steps) {
    return std::clamp<double>(steps + origin_of(output), range.min, range.max);
  };
  if (std::isinf(limit)) return {to_code(limit), to_code(limit)};
  const double steps = limit / step_of(output);
  standing.extreme_if(std::abs(steps) >= 0x1p31 - 0x1p16,
                      "an activation limit that passes int32 in steps");
  const double bound = kHalfStep + 2 * kFloatUlp * std::abs(steps);
  return {to_code(std::ceil(steps - bound)), to_code(std::floor(steps + bound))};
}

// The largest result with an agreed answer, in steps.
double largest_result(DataType type) {
  if (type == DataType::FLOAT32) return FLT_MAX;
  return is_quantized(type) ? 0x1p30 : 0x1p31;
}

ExpectedOutput expect_output(const Tensor& output, RealOutput real, const Allowance& allowance,
                             Standing& standing) {
  const Interval limits = activation_limits(allowance.activation);
  ExpectedOutput expected{.type = output.type,
                          .shape = output.shape,
                          .origin = origin_of(output),
                          .exact = std::move(real.values),
                          .bounds = std::move(real.errors),
                          .floor = limit_codes(limits.low, output, standing),
                          .ceiling = limit_codes(limits.high, output, standing)};
  const size_t count = expected.exact.size();
  expected.bounds.resize(count);
  double* const exact = expected.exact.data();
  double* const bounds = expected.bounds.data();

  const double steps_per_unit = 1 / step_of(output);
  const double origin = expected.origin;
  const double relative = allowance.relative;
  const bool per_channel = allowance.absolute.size() > 1;
  const double absolute =
      (per_channel ? 0 : allowance.absolute[0]) + (is_quantized(output.type) ? kSlack : 0);
  const double largest = allowance.always_saturates ? DBL_MAX : largest_result(output.type);
  size_t in_range = 0;
  for (size_t i = 0; i < count; ++i) {
    const double steps = exact[i] * steps_per_unit;
    const double bound = bounds[i] * steps_per_unit + absolute + relative * std::abs(steps);
    in_range += (steps + bound < largest) & (steps - bound >= -largest);  // False for NaN.
    exact[i] = steps + origin;
    bounds[i] = bound;
  }
  standing.extreme_if(in_range != count, "a result that is undefined or passes the accumulator");
  if (per_channel) {
    for (size_t row = 0; row < count; row += allowance.absolute.size()) {
      for (size_t i = 0; i < allowance.absolute.size(); ++i)
        bounds[row + i] += allowance.absolute[i];
    }
  }
  return expected;
}

size_t count_saturated(const ExpectedOutput& expected, const Tensor& output,
                       Activation activation) {
  if (!is_quantized(output.type)) return 0;
  const Interval limits = activation_limits(activation);
  const double floor = limits.low / step_of(output) + expected.origin;
  const double ceiling = limits.high / step_of(output) + expected.origin;
  const double lowest = code_range(output.type).min - 1;
  const double highest = code_range(output.type).max + 1;
  size_t saturated = 0;
  for (const double exact : expected.exact) {
    const double activated = std::min(std::max(exact, floor), ceiling);
    saturated += (activated < lowest) | (activated > highest);
  }
  return saturated;
}

}  // namespace

Result<Signature> check(const Node& node) {
  Result<Signature> signature = find_rule(node.code())->check(node);
  LITECHECK_TRY(signature);
  for (size_t i = 0; i < node.output_count(); ++i) {
    LITECHECK_REQUIRE(node.output(i).shape == signature->output_shapes[i],
                      "an output is declared as {}, but is {}", shape_text(node.output(i).shape),
                      shape_text(signature->output_shapes[i]));
  }
  return signature;
}

Expectation expect(const Node& node) {
  if (const Result<Signature> signature = check(node); !signature) {
    const bool may_be_legal = signature.error().starts_with(kNotJudged);
    return {.tier = may_be_legal ? Tier::kExtreme : Tier::kMalformed, .reason = signature.error()};
  }
  return expect(node, find_rule(node.code())->evaluate(node));
}

Expectation expect(const Node& node, RealOutputs real) {
  const Allowance allowance = find_rule(node.code())->allow(node);
  Standing standing = allowance.standing;
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i)) rate_operand(node.input(i), standing);
  }
  Expectation expectation;
  expectation.outputs.reserve(real.size());
  for (size_t i = 0; i < real.size(); ++i) {
    const Tensor& output = node.output(i);
    rate_operand(output, standing);
    expectation.outputs.push_back(expect_output(output, std::move(real[i]), allowance, standing));
    expectation.saturated +=
        count_saturated(expectation.outputs.back(), output, allowance.activation);
  }
  standing.edge_if(expectation.saturated > 0, "results that saturate");
  expectation.tier = standing.tier;
  expectation.reason = standing.reason;
  return expectation;
}

Result<Signature> infer_shapes(Model& model, size_t operator_index) {
  const Operator& op = model.operators[operator_index];
  Result<Signature> signature = find_rule(op.code)->check(Node(model, operator_index));
  LITECHECK_TRY(signature);
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    model.tensor(op.outputs[i]).shape = signature->output_shapes[i];
  }
  return signature;
}

}  // namespace litecheck::oracle
