#include "oracle/expectation.h"

#include <array>
#include <cfloat>
#include <cmath>
#include <functional>
#include <ranges>

#include "model/half.h"
#include "model/half_ops.h"
#include "model/sparse.h"
#include "model/storage.h"
#include "model/vectorized.h"
#include "oracle/bounds.h"
#include "oracle/clamp.h"

namespace litecheck::oracle {
namespace {

// Covers the oracle's own float64 rounding, which is about 1e-16 of the terms that it adds.
constexpr double kSlack = 1e-9;

void rate_tensor(const Tensor& tensor, bool is_bias, Standing& standing) {
  standing.edge_if(tensor.count() == 0, "an empty tensor");
  standing.extreme_if(tensor.rank() > 6, "a rank above 6");
  standing.edge_if(tensor.rank() > 5, "a rank of 6");
  standing.extreme_if(tensor.type == DataType::BOOL &&
                          std::ranges::any_of(tensor.data.bytes(), [](uint8_t b) { return b > 1; }),
                      "a bool that is neither 0 nor 1");
  if (!tensor.is_quantized() || is_bias) return;
  // Within this range a float32 product of two scales is still a normal number.
  for (const float scale : tensor.quantization.scales) {
    standing.extreme_if(scale < 0x1p-60F || scale > 0x1p60F, "a scale outside 2^-60..2^60");
    standing.edge_if(scale < 0x1p-32F || scale > 0x1p8F, "a scale outside 2^-32..2^8");
  }
}

// Calibration fits both scales to real values, which one layer does not change so much.
void rate_rescaling(const Tensor& input, const Tensor& output, Standing& standing) {
  if (!input.is_quantized() || !output.is_quantized() || input.type != output.type) return;
  const double ratio = double{input.scale()} / output.scale();
  standing.edge_if(ratio < 0x1p-12 || ratio > 0x1p12, "scales over 2^12 apart");
}

LITECHECK_VECTORIZED bool is_all_finite(std::span<const float> values) {
  const auto is_finite = [](float value) { return std::abs(value) <= FLT_MAX; };
  return std::ranges::count_if(values, is_finite) == std::ssize(values);
}

bool is_normal_half(double value) {
  return value == 0 || (std::abs(value) >= kFloat16.flush && round_to_half(value) == value);
}

// From real units to stored values, with the allowance that is the same for all elements.
struct StepConversion {
  double steps_per_unit;
  double absolute;
  double relative;
  // The largest result with an agreed answer, in steps.
  double largest;
  bool always_saturates;
};

// Returns whether all results have an agreed answer.
LITECHECK_VECTORIZED bool convert_to_steps(const StepConversion to, ExpectedOutput& expected) {
  double* const exact = expected.exact.data();
  double* const bounds = expected.bounds.data();
  const size_t count = expected.exact.size();
  const double origin = expected.origin;
  const double pole = to.always_saturates ? kInfinity : -1;
  double unanswered = 0;
#pragma omp simd reduction(+ : unanswered)
  for (size_t i = 0; i < count; ++i) {
    const double steps = exact[i] * to.steps_per_unit;
    const double bound =
        bounds[i] * to.steps_per_unit + to.absolute + to.relative * std::abs(steps);
    const bool is_pole = std::abs(steps) == pole;
    // False for NaN.
    const bool is_in_range = (steps + bound < to.largest) & (steps - bound >= -to.largest);
    unanswered += (is_pole | is_in_range) ? 0.0 : 1.0;
    exact[i] = steps + origin;
    bounds[i] = is_pole ? 0 : bound;
  }
  return unanswered == 0;
}

// The values that lie outside `range` once they are clamped to `limits`.
LITECHECK_VECTORIZED size_t count_outside(std::span<const double> values, const Interval limits,
                                          const Interval range) {
  double outside = 0;
  const size_t count = values.size();
#pragma omp simd reduction(+ : outside)
  for (size_t i = 0; i < count; ++i) {
    const double clamped = kept_between(values[i], limits.low, limits.high);
    outside += ((clamped < range.low) | (clamped > range.high)) ? 1.0 : 0.0;
  }
  return static_cast<size_t>(outside);
}

// Turns the real results of a valid node into what its outputs may hold, and rates the case.
class ExpectationBuilder {
 public:
  // With `is_widened` the node is the `float32_form` of one whose results are float16.
  ExpectationBuilder(const Node& node, const Criteria& criteria, bool is_widened = false)
      : node_(node), rule_(*find_rule(node.code())), criteria_(criteria), is_widened_(is_widened) {
    criteria_.is_half_precision |= is_widened;
    for (size_t i = 0; i < node.input_count(); ++i) {
      if (!node.has_input(i)) continue;
      rate_tensor(node.input(i), rule_.operands[i].role == Role::kBias, standing_);
      if (node.input(i).type == DataType::FLOAT32 || node.input(i).type == DataType::COMPLEX64)
        rate_floats(node.input(i).data.as<float>());
    }
  }

  Expectation build(RealOutputs real) {
    Expectation expectation;
    expectation.outputs.reserve(real.size());
    for (size_t i = 0; i < real.size(); ++i) {
      const Tensor& output = node_.output(i % node_.output_count());
      const Allowance allowance = rule_.allow(node_, i % node_.output_count());
      standing_.add(allowance.standing);
      rate_tensor(output, /*is_bias=*/false, standing_);
      rate_rescaling(node_.input(0), output, standing_);
      expectation.outputs.push_back(expect_output(output, std::move(real[i]), allowance));
      expectation.saturated += count_saturated(expectation.outputs.back(), output, allowance);
    }
    standing_.edge_if(expectation.saturated > 0, "results that saturate");
    expectation.tier = standing_.tier;
    expectation.reason = standing_.reason;
    return expectation;
  }

 private:
  [[nodiscard]] const Precision& precision() const {
    return criteria_.is_half_precision ? kFloat16 : kFloat32;
  }

  // These are one IEEE operation, and operands that are float16 already need no conversion.
  [[nodiscard]] bool rounds_only_its_result() const {
    using enum OpCode;
    return is_widened_ && std::ranges::contains(std::array{ADD, SUB, MUL, DIV, CAST}, node_.code());
  }

  void rate_floats(std::span<const float> values) {
    reads_floats_ = true;
    if (!criteria_.is_half_precision && is_all_finite(values)) return;
    // An index, a truth value or an order has no bound that could take up its operands' rounding.
    const bool must_fit_exactly = criteria_.is_half_precision && rule_.half_errors == nullptr &&
                                  (!is_float(node_.output().type) || rule_.follow != nullptr);
    for (const float value : values) {
      reads_non_finite_ |= !std::isfinite(value);
      if (std::isnan(value)) {
        standing_.extreme_if(!criteria_.judges_nan || !rule_.traits.takes_nan, "a NaN input");
      } else if (std::isinf(value)) {
        standing_.extreme_if(!rule_.traits.takes_infinity, "an infinite input");
      } else {
        may_flush_ |= value != 0 && std::abs(value) < kFloat16.flush;
        standing_.extreme_if(
            std::abs(value) > precision().largest || (must_fit_exactly && !is_normal_half(value)),
            "an operand that does not fit float16");
      }
    }
    standing_.edge_if(reads_non_finite_, "an input that is infinite or NaN");
    standing_.extreme_if(criteria_.is_half_precision && rule_.half_errors != nullptr &&
                             reads_non_finite_ && may_flush_,
                         "an infinity that may meet a flushed operand");
    standing_.extreme_if(may_flush_ && rounds_only_its_result() && !is_conversion(node_.code()),
                         "a denormal operand of float16 arithmetic");
  }

  Clamp clamp_of(const Tensor& output, const Allowance& allowance) {
    const auto [low, high] = real_limits(allowance);
    // A truth value with an error of 1 may go either way.
    if (output.type == DataType::BOOL) return {{0, 0}, {1, 1}};
    if (is_float(output.type) || is_exact(output.type)) {
      const bool may_clamp =
          is_float(output.type) && reads_non_finite_ && rule_.traits.may_clamp_infinity;
      const double largest = may_clamp ? precision().largest : kInfinity;
      return {{low, std::max(low, -largest)}, {std::min(high, largest), high}};
    }
    for (const double limit : {low, high}) {
      standing_.extreme_if(
          std::isfinite(limit) && std::abs(limit / step_of(output)) >= 0x1p31 - 0x1p16,
          "an activation limit that passes int32 in steps");
    }
    return clamp_codes({low, high}, output, output.is_quantized() ? criteria_.tolerance : 0);
  }

  ExpectedOutput expect_output(const Tensor& output, RealOutput real, const Allowance& allowance) {
    if (is_exact(output.type) && !real.stored) real.stored = from_doubles(output.type, real.values);
    standing_.extreme_if(real.stored && std::ranges::contains(real.errors, kInfinity),
                         "a result that is undefined or passes its type");
    const bool is_unrounded = real.errors.empty() && allowance.relative == 0;
    const Clamp clamp = clamp_of(output, allowance);
    ExpectedOutput expected{
        .type = is_widened_ && is_float(output.type) ? DataType::FLOAT16 : output.type,
        .shape = output.shape,
        .origin = origin_of(output),
        .exact = real.stored ? to_doubles(output.type, *real.stored) : std::move(real.values),
        .bounds = std::move(real.errors),
        .floor = clamp.floor,
        .ceiling = clamp.ceiling};
    expected.bounds.resize(expected.exact.size());
    if (is_exact(output.type)) {
      expected.bytes = std::move(*real.stored);
      return expected;
    }
    if (criteria_.is_half_precision && !(is_widened_ && real.stored))
      add_half_errors(is_unrounded, expected);
    if (!real.stored) add_allowance(output, allowance, expected);
    if (criteria_.tolerance > 0 && output.is_quantized()) {
      for (double& bound : expected.bounds) bound = std::max(bound, criteria_.tolerance + kSlack);
    }
    return expected;
  }

  // In real units: what the op's own arithmetic loses, and then a float result is stored.
  // `is_unrounded` says that the op is exact in float32.
  void add_half_errors(bool is_unrounded, ExpectedOutput& expected) const {
    if (rule_.half_errors != nullptr && !rounds_only_its_result() &&
        (reads_floats_ || is_float(expected.type))) {
      std::ranges::transform(expected.bounds, rule_.half_errors(node_), expected.bounds.begin(),
                             std::plus{});
    }
    if (!is_float(expected.type)) return;
    for (auto&& [exact, bound] : std::views::zip(expected.exact, expected.bounds)) {
      // A cast has one right answer: the nearest float16, with ties to even.
      if (is_widened_ && node_.code() == OpCode::CAST) exact = round_to_half(exact);
      // What is picked from among float16 operands is stored as it is.
      if (is_widened_ && is_unrounded && bound == 0 && is_normal_half(exact)) continue;
      bound += std::isfinite(exact) ? kFloat16.ulp * (std::abs(exact) + bound) + kFloat16.flush : 0;
    }
  }

  // Takes results and bounds from real units to stored values.
  void add_allowance(const Tensor& output, const Allowance& allowance, ExpectedOutput& expected) {
    const bool per_channel = allowance.absolute.size() > 1;
    const bool is_in_range =
        convert_to_steps({.steps_per_unit = 1 / step_of(output),
                          .absolute = (per_channel ? 0 : allowance.absolute[0]) +
                                      (output.is_quantized() ? kSlack : 0),
                          .relative = allowance.relative,
                          .largest = largest_result(output.type, allowance),
                          .always_saturates = allowance.always_saturates},
                         expected);
    standing_.extreme_if(
        !is_in_range && !(is_float(output.type) && settle_floats(allowance, expected)),
        "a result that is undefined or passes the accumulator");
    if (!per_channel) return;
    for (size_t row = 0; row < expected.bounds.size(); row += allowance.absolute.size()) {
      for (size_t i = 0; i < allowance.absolute.size(); ++i)
        expected.bounds[row + i] += allowance.absolute[i];
    }
  }

  [[nodiscard]] double largest_result(DataType type, const Allowance& allowance) const {
    if (is_float(type)) return precision().largest;
    if (allowance.always_saturates) return DBL_MAX;
    return holds_codes(type) ? 0x1p30 : 0x1p31;
  }

  // For results at the end of the format's range or past it: whether they have an answer even so.
  // An infinity or a NaN that comes from an operand is exact, and the last rounding of a finite
  // result does not overflow within half an ulp of the largest float, which is a usual mask.
  bool settle_floats(const Allowance& allowance, ExpectedOutput& expected) const {
    const Precision& format = precision();
    for (auto&& [exact, bound] : std::views::zip(expected.exact, expected.bounds)) {
      if (std::isfinite(exact)) {
        const double before_rounding =
            std::abs(exact) + larger(bound - format.ulp * std::abs(exact), 0);
        if (!(before_rounding < format.largest * (1 + format.ulp / 2))) return false;
      } else {
        if (!(reads_non_finite_ || allowance.always_saturates) ||
            (std::isnan(exact) && !criteria_.judges_nan))
          return false;
        bound = 0;
      }
    }
    return true;
  }

  static size_t count_saturated(const ExpectedOutput& expected, const Tensor& output,
                                const Allowance& allowance) {
    if (!holds_codes(output.type)) return 0;
    const Interval limits = real_limits(allowance);
    const double floor = limits.low / step_of(output) + expected.origin;
    const double ceiling = limits.high / step_of(output) + expected.origin;
    const double lowest = code_range(output.type).min - 1;
    const double highest = code_range(output.type).max + 1;
    return count_outside(expected.exact, {floor, ceiling}, {lowest, highest});
  }

  const Node& node_;
  const Rule& rule_;
  Criteria criteria_;
  bool is_widened_;
  Standing standing_;
  bool reads_floats_ = false;
  bool reads_non_finite_ = false;
  // In half precision.
  bool may_flush_ = false;
};

Result<Inferred> infer(const Node& node) {
  const Rule* rule = find_rule(node.code());
  LITECHECK_REQUIRE(rule != nullptr, "{}{}", kNotJudged,
                    node.code() == OpCode::CUSTOM ? "custom ops" : "this op");
  LITECHECK_REQUIRE(rule->operands.fits(node), "an operand is missing, or there is one too many");
  if (has_sparse_weights(node)) return infer(only_node(with_dense_weights(node)));
  if (const auto form = unreadable_operand(node)) return fail("{}{}", kNotJudged, *form);
  // A report files such a node under the type of its output.
  LITECHECK_REQUIRE(node.input(rule->operands.data_index()).type != DataType::RESOURCE,
                    "{}this op on a resource", kNotJudged);
  LITECHECK_REQUIRE(rule->types.contains(type_of(node)), "{}this op in {}", kNotJudged,
                    type_name(type_of(node)));
  LITECHECK_REQUIRE(rule->operands.has_its_constants(node), "{}indices that are not constant",
                    kNotJudged);
  if (!is_half_node(node)) return rule->check(node);
  LITECHECK_REQUIRE(has_matching_floats(node), "{}this mix of float16 and other types", kNotJudged);
  const Subgraph wide = float32_form(node);
  return infer(only_node(wide));
}

Expectation expect_half(const Node& node, const Criteria& criteria) {
  Subgraph wide = float32_form(node);
  const Rule& rule = *find_rule(wide.operators.front().code);
  // Widening is exact, so a conversion from float16 has the bounds of one from float32.
  const bool is_widened = !is_conversion(node.code()) || node.output().type == DataType::FLOAT16;
  Expectation expectation = ExpectationBuilder(only_node(wide), criteria, is_widened)
                                .build(rule.evaluate(only_node(wide)));
  if (rule.follow == nullptr) return expectation;
  expectation.given = [wide = std::move(wide), criteria, is_widened,
                       follow = rule.follow](std::span<const Buffer> shown) {
    const Node kept = only_node(wide);
    std::vector<Buffer> values;
    for (size_t i = 0; i < shown.size(); ++i) {
      const bool is_half = is_float(kept.output(i % kept.output_count()).type);
      values.push_back(is_half ? to_floats(DataType::FLOAT16, shown[i]) : shown[i]);
    }
    return ExpectationBuilder(kept, criteria, is_widened).build(follow(kept, values));
  };
  return expectation;
}

}  // namespace

Result<Inferred> check(const Node& node) {
  Result<Inferred> inferred = infer(node);
  LITECHECK_TRY(inferred);
  for (size_t i = 0; i < node.output_count(); ++i) {
    LITECHECK_REQUIRE(node.output(i).shape == inferred->output_shapes[i],
                      "an output is declared as {}, but is {}", shape_text(node.output(i).shape),
                      shape_text(inferred->output_shapes[i]));
  }
  return inferred;
}

Expectation expect(const Node& node, const Criteria& criteria) {
  if (const Result<Inferred> inferred = check(node); !inferred) {
    const bool may_be_legal = inferred.error().starts_with(kNotJudged);
    return {.tier = may_be_legal ? Tier::kExtreme : Tier::kMalformed, .reason = inferred.error()};
  }
  if (has_sparse_weights(node)) return expect(only_node(with_dense_weights(node)), criteria);
  if (is_half_node(node)) return expect_half(node, criteria);
  return expect(node, find_rule(node.code())->evaluate(node), criteria);
}

Expectation expect(const Node& node, RealOutputs real, const Criteria& criteria) {
  Expectation expectation = ExpectationBuilder(node, criteria).build(std::move(real));
  if (const auto follow = find_rule(node.code())->follow) {
    const auto index = static_cast<size_t>(&node.op() - node.graph().operators.data());
    expectation.given = [graph = node.graph(), index, criteria,
                         follow](std::span<const Buffer> shown) {
      const Node kept(graph, index);
      return ExpectationBuilder(kept, criteria).build(follow(kept, shown));
    };
  }
  return expectation;
}

Result<Inferred> infer_shapes(Subgraph& graph, size_t operator_index) {
  const Operator& op = graph.operators[operator_index];
  Result<Inferred> inferred = infer(Node(graph, operator_index));
  LITECHECK_TRY(inferred);
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    graph.tensor(op.outputs[i]).shape = inferred->output_shapes[i];
  }
  return inferred;
}

}  // namespace litecheck::oracle
