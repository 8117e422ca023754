#include "cases/generate/ties.h"

#include <bit>
#include <cmath>

namespace litecheck::cases {
namespace {

using oracle::Requantization;
using oracle::RoundingRule;

constexpr int kTries = 32;

Tensor& output_of(Subgraph& graph) { return graph.tensor(graph.operators[0].outputs[0]); }

// A bias keeps the product of the other two scales.
void snap_to_powers_of_two(Subgraph& graph) {
  const Operator& op = graph.operators[0];
  for (const int32_t index : op.inputs) {
    if (index == kAbsent) continue;
    for (float& scale : graph.tensor(index).quantization.scales)
      scale = std::ldexp(1.0F, std::ilogb(scale));
  }
  const Node node = only_node(graph);
  const size_t data = find_op(op.code)->operands().data_index();
  const size_t bias = std::max<size_t>(data, 1) + 1;
  if (!node.has_input(bias)) return;
  std::vector<float>& scales = graph.tensor(op.inputs[bias]).quantization.scales;
  const std::vector<float>& weights = node.input(1).quantization.scales;
  for (size_t i = 0; i < scales.size(); ++i)
    scales[i] = node.input(data).scale() * weights[i % weights.size()];
}

class TieSearch {
 public:
  TieSearch(const Trial& trial, RoundingRule rule, Random& random)
      : output_(trial.expectation.outputs[0]),
        rule_(rule),
        random_(random),
        steps_(oracle::requantizations({}, trial.node(), trial.expectation)) {}

  // An output scale that makes an element an odd number of halves. All others are powers of two.
  std::optional<float> exact_tie() {
    for (int attempt = 0; attempt < 4 * kTries && !steps_.empty(); ++attempt) {
      const Requantization step = any_step();
      if (step.accumulator == 0) continue;
      const int shift = 1 + std::countr_zero(static_cast<uint64_t>(step.accumulator));
      if (is_unclamped(std::ldexp(static_cast<double>(step.accumulator), -shift))) {
        return std::ldexp(step.first * step.second, shift);
      }
    }
    return std::nullopt;
  }

  // One that makes an element exactly a half, by a multiplier that Q31 cannot hold exactly.
  std::optional<float> inexact_tie() {
    if (steps_.empty()) return std::nullopt;
    const Requantization step = any_step();
    return 2 * std::abs(static_cast<float>(step.accumulator)) * step.first * step.second;
  }

  // One near the present scale, at which the rule and `rival` give an element different codes.
  std::optional<float> parting(RoundingRule rival) {
    for (int attempt = 0; attempt < kTries && !steps_.empty(); ++attempt) {
      Requantization step = any_step();
      const double real = static_cast<double>(step.accumulator) * step.first * step.second;
      const double result = real / step.output_scale;
      if (std::abs(result) < 0.25 || !is_unclamped(result)) continue;
      // Positive floats are in the order of their bits, so the rule's own edge can be bisected.
      const double below = std::floor(std::abs(result));
      const auto bits_for = [&](double steps) {
        return std::bit_cast<uint32_t>(static_cast<float>(std::min(std::abs(real) / steps, 1e38)));
      };
      const auto code_at = [&](RoundingRule one, uint32_t bits) {
        step.output_scale = std::bit_cast<float>(bits);
        return static_cast<double>(std::abs(oracle::apply(one, step)));
      };
      uint32_t low = bits_for(below + 1);
      uint32_t high = bits_for(below + 0.125);
      while (low + 1 < high) {
        const uint32_t middle = low + (high - low) / 2;
        (code_at(rule_, middle) > below ? low : high) = middle;
      }
      for (const uint32_t bits : {low, high}) {
        if (code_at(rule_, bits) != code_at(rival, bits)) return std::bit_cast<float>(bits);
      }
    }
    return std::nullopt;
  }

 private:
  Requantization any_step() { return steps_[random_.below(steps_.size())]; }

  [[nodiscard]] bool is_unclamped(double steps) const {
    const double code = output_.origin + steps;
    return code > output_.floor.high && code < output_.ceiling.low;
  }

  const oracle::ExpectedOutput& output_;
  RoundingRule rule_;
  Random& random_;
  std::vector<Requantization> steps_;
};

std::optional<Trial> aim(const Trial& trial, RoundingRule rule, RoundingRule rival,
                         Random& random) {
  Subgraph graph = trial.graph;
  std::optional<float> scale;
  if (random.below(2) == 0) {
    snap_to_powers_of_two(graph);
    const Trial snapped = oracle::make_trial(graph, trial.criteria);
    if (!oracle::has_one_answer(snapped.expectation.tier)) return std::nullopt;
    TieSearch search(snapped, rule, random);
    scale = random.below(3) == 0 ? search.inexact_tie() : search.exact_tie();
    // A multiplier just short of a power of two has a mantissa that can round up to 1.
    if (scale && random.below(3) == 0) {
      *scale *= 1 + std::ldexp(1.0F, -16 - static_cast<int>(random.below(8)));
    }
  } else {
    scale = TieSearch(trial, rule, random).parting(rival);
  }
  if (!scale || !std::isnormal(*scale)) return std::nullopt;
  output_of(graph).quantization.scales = {*scale};
  return oracle::make_trial(std::move(graph), trial.criteria);
}

}  // namespace

Result<Trial> generate_near_ties(const Series& series, uint64_t index,
                                 std::optional<RoundingRule> rule) {
  Result<Trial> trial = generate(series, index);
  if (!trial || !oracle::requantizes(series.op, series.type) ||
      !oracle::has_one_answer(trial->expectation.tier)) {
    return trial;
  }
  Random random(combine_seeds({series.seed, static_cast<uint64_t>(series.op), index}));
  const auto any_rule = [&] {
    return oracle::rounding_rules()[random.below(oracle::rounding_rules().size())];
  };
  for (int attempt = 0; attempt < 3; ++attempt) {
    const RoundingRule own = rule ? oracle::as_built(*rule, trial->node()) : any_rule();
    // Its nearest rivals differ only in how the multiplier is formed, which takes the closest aim.
    RoundingRule rival = any_rule();
    if (random.below(2) == 0) rival = {own.arithmetic, rival.forming, own.is_variant};
    std::optional<Trial> aimed = aim(*trial, own, rival, random);
    const oracle::Tier tier = aimed ? aimed->expectation.tier : oracle::Tier::kExtreme;
    if (oracle::has_one_answer(tier) && series.tiers.contains(tier)) return std::move(*aimed);
  }
  return trial;
}

}  // namespace litecheck::cases
