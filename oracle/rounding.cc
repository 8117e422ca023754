#include "oracle/rounding.h"

#include <cmath>

#include "model/text.h"
#include "oracle/coordinates.h"

namespace litecheck::oracle {
namespace {

using Arithmetic = RoundingRule::Arithmetic;
using Forming = RoundingRule::Forming;
__extension__ using Wide = __int128;

// Far outside any output's range.
constexpr double kHuge = 0x1p40;

constexpr std::array kSums{OpCode::CONV_2D, OpCode::DEPTHWISE_CONV_2D, OpCode::FULLY_CONNECTED,
                           OpCode::TRANSPOSE_CONV, OpCode::BATCH_MATMUL};
constexpr std::array kOthers{OpCode::ADD,   OpCode::SUB,          OpCode::MUL,
                             OpCode::PRELU, OpCode::LEAKY_RELU,   OpCode::RELU,
                             OpCode::RELU6, OpCode::RELU_N1_TO_1, OpCode::QUANTIZE};

bool is_among(std::span<const OpCode> ops, OpCode op) { return std::ranges::count(ops, op) > 0; }

bool is_q31(RoundingRule rule) { return rule.arithmetic <= Arithmetic::kSingle; }

Forming usual_forming(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::kFloat32 ? Forming::kInFloat : Forming::kInDouble;
}

double multiplier_of(Forming forming, const Requantization& step) {
  const float product = step.first * step.second;
  if (forming == Forming::kInFloat) return product / step.output_scale;
  return (forming == Forming::kInDouble ? double{step.first} * step.second : product) /
         double{step.output_scale};
}

// value / 2^shift, with ties upward.
Wide round_up(Wide value, int shift) {
  return shift <= 0 ? value * (Wide{1} << -shift) : (value + (Wide{1} << (shift - 1))) >> shift;
}

Wide round_away(Wide value, int shift) {
  return value < 0 ? -round_up(-value, shift) : round_up(value, shift);
}

Wide in_fixed_point(RoundingRule rule, int64_t accumulator, double multiplier) {
  int exponent = 0;
  int64_t mantissa = std::llround(std::ldexp(std::frexp(multiplier, &exponent), 31));
  if (mantissa == int64_t{1} << 31) {
    mantissa /= 2;
    ++exponent;
  }
  if (exponent < -31) return 0;
  if (rule.arithmetic == Arithmetic::kMultiplier16) {
    const Wide narrow = std::min<Wide>(round_up(mantissa, 16), rule.is_variant ? 0x8000 : 0x7FFF);
    return round_up(accumulator * narrow, 15 - exponent);
  }
  const Wide product = Wide{accumulator} * mantissa;
  if (rule.arithmetic == Arithmetic::kSingle || exponent >= 0)
    return round_up(product, 31 - exponent);
  return round_away(round_up(product, 31), -exponent);
}

std::vector<double> steps_of(const Node& node, size_t input) {
  const Tensor& tensor = node.input(input);
  return stretched(scaled_values(tensor, 1), tensor.shape, node.output().shape);
}

// Both operands are first brought to one fine scale, by the same rule.
std::vector<Requantization> of_sum_or_difference(RoundingRule rule, const Node& node) {
  const int shift = node.output().type == DataType::INT16 ? 15 : 20;
  const float common = 2 * std::max(node.input(0).scale(), node.input(1).scale());
  const std::array operands{steps_of(node, 0), steps_of(node, 1)};
  const auto fine = [&](size_t operand, size_t i) {
    return apply(rule, {static_cast<int64_t>(std::ldexp(operands[operand][i], shift)),
                        node.input(operand).scale(), 1, common});
  };
  std::vector<Requantization> steps(operands[0].size());
  for (size_t i = 0; i < steps.size(); ++i) {
    steps[i] = {fine(0, i) + (node.code() == OpCode::SUB ? -fine(1, i) : fine(1, i)), common,
                std::ldexp(1.0F, -shift), node.output().scale()};
  }
  return steps;
}

float alpha_of(const Node& node) {
  return node.options_or_defaults<schema::LeakyReluOptionsT>().alpha;
}

// What the input's scale is multiplied by. They repeat along the output.
std::vector<float> second_factors(const Node& node) {
  const OpCode op = node.code();
  if (is_among(kSums, op) || op == OpCode::MUL) return node.input(1).quantization.scales;
  if (op != OpCode::PRELU && op != OpCode::LEAKY_RELU) return {1};
  const float slope = op == OpCode::PRELU ? node.input(1).scale() : alpha_of(node);
  std::vector<float> factors;
  for (const double input : steps_of(node, 0)) factors.push_back(input < 0 ? slope : 1);
  return factors;
}

const Tensor& data_input(const Node& node) {
  return node.input(node.code() == OpCode::TRANSPOSE_CONV ? 2 : 0);
}

}  // namespace

std::span<const RoundingRule> rounding_rules() {
  static const std::vector<RoundingRule> kRules = [] {
    std::vector<RoundingRule> rules;
    for (const Arithmetic arithmetic :
         {Arithmetic::kDouble, Arithmetic::kSingle, Arithmetic::kFloat32, Arithmetic::kFloat64,
          Arithmetic::kMultiplier16}) {
      std::array formings{Forming::kInDouble, Forming::kProductInFloat, Forming::kInFloat};
      if (formings[0] != usual_forming(arithmetic)) std::ranges::reverse(formings);
      for (const Forming forming : formings) {
        rules.push_back({arithmetic, forming});
        if (!is_q31(rules.back())) rules.push_back({arithmetic, forming, true});
      }
    }
    return rules;
  }();
  return kRules;
}

std::string_view arithmetic_name(Arithmetic arithmetic) {
  constexpr std::array<std::string_view, 5> kNames{"double", "single", "float32", "float64",
                                                   "multiplier16"};
  return kNames[static_cast<size_t>(arithmetic)];
}

std::string rule_name(RoundingRule rule) {
  constexpr std::array kFormings{":double-multiplier", ":float-product", ":float-multiplier"};
  constexpr std::array kVariants{"", "", ":ties-away", ":ties-even", ":carry"};
  std::string name(arithmetic_name(rule.arithmetic));
  if (rule.forming != usual_forming(rule.arithmetic))
    name += kFormings[static_cast<size_t>(rule.forming)];
  if (rule.is_variant) name += kVariants[static_cast<size_t>(rule.arithmetic)];
  return name;
}

std::optional<RoundingRule> parse_rule(std::string_view name) {
  const auto rule = std::ranges::find(rounding_rules(), lower_case(trimmed(name)), rule_name);
  return rule == rounding_rules().end() ? std::nullopt : std::optional(*rule);
}

int64_t apply(RoundingRule rule, const Requantization& step) {
  const double multiplier = std::min(multiplier_of(rule.forming, step), kHuge);
  double real = static_cast<double>(step.accumulator) * multiplier;
  if (rule.arithmetic == Arithmetic::kFloat32) {
    real = static_cast<float>(step.accumulator) * static_cast<float>(multiplier);
  } else if (rule.arithmetic != Arithmetic::kFloat64 && std::abs(real) < kHuge) {
    return static_cast<int64_t>(in_fixed_point(rule, step.accumulator, multiplier));
  }
  real = std::clamp(real, -kHuge, kHuge);
  const bool ties_go_to_even = (rule.arithmetic == Arithmetic::kFloat32) != rule.is_variant;
  return ties_go_to_even ? std::llrint(real) : std::llround(real);
}

bool requantizes(OpCode op, DataType type) {
  if (op == OpCode::QUANTIZE && type == DataType::INT32) return true;
  return is_quantized(type) && (is_among(kSums, op) || is_among(kOthers, op));
}

bool has_wide_accumulator(const Node& node) {
  const size_t bias = node.code() == OpCode::TRANSPOSE_CONV ? 3 : 2;
  return is_among(kSums, node.code()) && node.output().type == DataType::INT16 &&
         (!node.has_input(bias) || node.input(bias).type == DataType::INT64);
}

std::vector<Requantization> requantizations(RoundingRule rule, const Node& node,
                                            const Expectation& expectation) {
  if (!has_one_answer(expectation.tier) || !requantizes(node.code(), data_input(node).type) ||
      !is_quantized(node.output().type) || node.output().count() == 0) {
    return {};
  }
  // The rules are for positive multipliers. Runtimes put a sign in different places.
  if (node.code() == OpCode::LEAKY_RELU && alpha_of(node) < 0) return {};
  if (node.code() == OpCode::ADD || node.code() == OpCode::SUB) {
    return is_q31(rule) ? of_sum_or_difference(rule, node) : std::vector<Requantization>{};
  }
  // The exact result is the accumulator times the multiplier, to within 2^-51 of itself, and
  // accumulators stay below 2^47. So dividing gives the accumulator back.
  const ExpectedOutput& output = expectation.outputs[0];
  const std::vector<float> seconds = second_factors(node);
  std::vector<Requantization> steps(output.exact.size());
  for (size_t i = 0; i < steps.size(); ++i) {
    steps[i] = {0, data_input(node).scale(), seconds[i % seconds.size()], node.output().scale()};
    const double multiplier = multiplier_of(Forming::kInDouble, steps[i]);
    if (multiplier > 0)
      steps[i].accumulator = std::llround((output.exact[i] - output.origin) / multiplier);
  }
  return steps;
}

std::optional<Expectation> expect_exactly(RoundingRule rule, const Node& node,
                                          const Expectation& expectation) {
  const std::vector<Requantization> steps = requantizations(rule, node, expectation);
  if (steps.empty()) return std::nullopt;
  Expectation exact = expectation;
  ExpectedOutput& output = exact.outputs[0];
  for (size_t i = 0; i < steps.size(); ++i) {
    output.exact[i] = output.origin + static_cast<double>(apply(rule, steps[i]));
    output.bounds[i] = 0;
  }
  return exact;
}

RoundingRule as_built(RoundingRule rule, const Node& node) {
  if (is_q31(rule) && has_wide_accumulator(node)) rule.arithmetic = Arithmetic::kMultiplier16;
  return rule;
}

}  // namespace litecheck::oracle
