#include "oracle/interval_layer.h"

#include <cfloat>
#include <cmath>
#include <ranges>

#include "oracle/bounds.h"
#include "oracle/clamp.h"
#include "oracle/compare.h"
#include "oracle/magnitude.h"
#include "oracle/slopes.h"
#include "oracle/trial.h"

namespace litecheck::oracle {
namespace {

using Ends = std::vector<Interval>;

Ends ends_of(DataType type, const Buffer& low, const Buffer& high) {
  return std::views::zip_transform([](double a, double b) { return Interval{a, b}; },
                                   to_doubles(type, low), to_doubles(type, high)) |
         std::ranges::to<Ends>();
}

template <typename Pick>
Buffer picked(DataType type, const Ends& ends, Pick pick) {
  return from_doubles(type, ends | std::views::transform(pick) | std::ranges::to<std::vector>());
}

bool is_point(const Interval& ends) { return !(ends.low < ends.high); }
double middle_of(const Interval& ends) {
  return is_point(ends) ? ends.low : ends.low / 2 + ends.high / 2;
}

// One end, in the type, and no further in than it was. `side` is -1 for the low end, else 1.
Buffer stored_end(DataType type, const Ends& ends, double side) {
  const auto end = [=](const Interval& one) { return side < 0 ? one.low : one.high; };
  if (!is_float(type)) return picked(type, ends, end);
  const Precision& format = type == DataType::FLOAT16 ? kFloat16 : kFloat32;
  return picked(type, ends, [&](const Interval& one) {
    const double value = end(one);

    if (is_point(one) || !std::isfinite(value)) return value;
    // The op has been found not to overflow.
    if (std::abs(value) > format.largest * (1 - 2 * format.ulp))
      return std::copysign(value * side > 0
                               ? format.largest
                               : std::min(std::abs(value), format.largest) * (1 - 2 * format.ulp),
                           value);
    // A denormal would leave the next op without an agreed answer.
    if (value != 0 && std::abs(value) < format.flush)
      return value * side > 0 ? side * format.flush : 0;
    const double stored =
        type == DataType::FLOAT16 ? round_to_half(value) : static_cast<float>(value);
    return (stored - value) * side >= 0 ? value : value + side * 2 * format.ulp * std::abs(value);
  });
}

ExpectedOutput expected_within(const Tensor& output, const Ends& ends) {
  ExpectedOutput expected{
      output.type,           output.shape, origin_of(output), {}, {}, {-kInfinity, -kInfinity},
      {kInfinity, kInfinity}};
  expected.exact.reserve(ends.size());
  expected.bounds.reserve(ends.size());
  for (const Interval& one : ends) {
    const double middle = middle_of(one);
    // An infinity for which the largest finite float may stand. No bound reaches from one to the
    // other.
    if (!is_point(one) && std::isinf(middle)) {
      expected.exact.push_back(middle);
      expected.bounds.push_back(0);
      if (middle < 0) expected.floor.high = std::max(expected.floor.high, one.high);
      if (middle > 0) expected.ceiling.low = std::min(expected.ceiling.low, one.low);
      continue;
    }
    expected.exact.push_back(middle);
    // A little more, so that float64's rounding cannot cut off an end.
    expected.bounds.push_back(is_point(one)
                                  ? 0
                                  : (one.high - one.low) / 2 +
                                        0x1p-48 * (std::abs(one.low) + std::abs(one.high)));
  }
  if (is_exact(output.type)) expected.bytes = picked(output.type, ends, &Interval::low);
  return expected;
}

// Whether each is a multiple of 1/4 up to 64, so that a product of three still fits float32.
bool are_short(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) {
    return std::abs(value) <= 64 && std::trunc(4 * value) == 4 * value;
  });
}

// Whether the node adds or multiplies two such numbers, and so does not round. A longer sum may be
// made to start from a later addend, and then does.
bool has_short_operands(const Node& node) {
  using enum OpCode;
  constexpr std::array kCodes{ADD, SUB, MUL, SQUARE, DEQUANTIZE};
  if (!std::ranges::contains(kCodes, node.code()) || node.output().type != DataType::FLOAT32)
    return false;
  for (size_t i = 0; i < node.input_count(); ++i) {
    const Tensor& input = node.input(i);
    const bool is_plain =
        input.type == DataType::FLOAT32 ||
        (node.code() == DEQUANTIZE && holds_codes(input.type) &&
         input.quantization.scales.size() == 1 && are_short(std::array{step_of(input)}));
    if (!is_plain || !input.sparsity.empty() || !are_short(real_values(input))) return false;
  }
  return true;
}

// An addend may be folded into a sum beside it, as its bias, and then takes that sum's roundings.
void allow_for_folding(LayerEnds& ends, double terms, const Criteria& criteria) {
  const Operator& op = ends.low.operators.front();
  if (op.code != OpCode::ADD && op.code != OpCode::SUB) return;
  const double share = (terms + 2) * (criteria.is_half_precision ? kFloat16 : kFloat32).ulp;
  for (size_t i = 0; i < ends.low.tensors.size(); ++i) {
    Tensor& low = ends.low.tensors[i];
    Tensor& high = ends.high.tensors[i];
    if (low.type != DataType::FLOAT32 || low.data.empty()) continue;
    Ends wider = ends_of(low.type, low.data, high.data);
    for (Interval& one : wider) {
      // A mask near the end of the range must not become infinite.
      if (std::abs(one.low) < 0x1p120 && std::abs(one.high) < 0x1p120)
        one = {one.low - share * std::abs(one.low), one.high + share * std::abs(one.high)};
    }
    low.data = stored_end(low.type, wider, -1);
    high.data = stored_end(low.type, wider, 1);
  }
}

bool has_binary_scales(const Tensor& tensor) {
  return std::ranges::all_of(tensor.quantization.scales, [](float scale) {
    int exponent = 0;
    return std::frexp(scale, &exponent) == 0.5F;
  });
}

// Of a quantized output, in codes. An activation's limit may lie between two.
Interval unrounded_limits(const Node& node, size_t output) {
  const Tensor& tensor = node.output(output);
  const auto code_of = [&, range = code_range(tensor.type)](double real) {
    return std::clamp<double>(real / step_of(tensor) + origin_of(tensor), range.min, range.max);
  };
  const auto [low, high] = real_limits(find_rule(node.code())->allow(node, output));
  return {code_of(low), code_of(high)};
}

// Gathers what an operator may give, over some values of its operands.
class Hull {
 public:
  explicit Hull(const Criteria& criteria) : criteria_(criteria) {}

  // `spreads` is how far the real results of its one output may move besides.
  Status add(const Subgraph& layer, std::span<const double> spreads = {}) {
    const Node node = only_node(layer);
    Expectation expectation = expect(node, criteria_);
    LITECHECK_REQUIRE(has_one_answer(expectation.tier), "{}", expectation.reason);
    LITECHECK_REQUIRE(!has_ties(node), "it may have several right answers");
    tier_ = std::max(tier_, expectation.tier);
    // Of an op with state, those of the last invocation.
    last_.assign_range(expectation.outputs |
                       std::views::drop(expectation.outputs.size() - node.output_count()) |
                       std::views::as_rvalue);
    allowed_.resize(last_.size());
    unrounded_.resize(last_.size());
    const bool has_plain_scales = std::ranges::all_of(layer.tensors, has_binary_scales);
    for (size_t output = 0; output < last_.size(); ++output)
      take_in(node, output, spreads, has_plain_scales);
    return {};
  }

  Result<LayerBounds> finish(const Node& node, bool is_of_points) && {
    LayerBounds bounds{tier_};
    for (size_t i = 0; i < last_.size(); ++i) {
      const Tensor& output = node.output(i);
      Value value{.feed = {output.shape, last_[i].bytes}, .shadow = {output.shape, last_[i].bytes}};
      if (is_exact(output.type) && output.type != DataType::BOOL) {
        LITECHECK_REQUIRE(std::ranges::all_of(allowed_[i], is_point), "its {} results may differ",
                          type_name(output.type));
      } else {
        value.feed.data = stored_end(output.type, unrounded_[i], -1);
        value.shadow.data = stored_end(output.type, unrounded_[i], 1);
      }
      value.type = output.type;
      bounds.passed_on.push_back(std::move(value));
      bounds.shown.push_back(is_of_points ? std::move(last_[i])
                                          : expected_within(output, allowed_[i]));
    }
    return bounds;
  }

 private:
  static void include(Ends& hull, size_t index, Interval more) {
    if (index == hull.size()) return hull.push_back(more);
    hull[index] = {smaller(hull[index].low, more.low), larger(hull[index].high, more.high)};
  }

  void take_in(const Node& node, size_t output, std::span<const double> spreads,
               bool has_plain_scales) {
    const Tensor& tensor = node.output(output);
    const Interval limits = tensor.is_quantized() ? unrounded_limits(node, output) : Interval{};
    ExpectedOutput& expected = last_[output];
    allowed_[output].reserve(expected.exact.size());
    unrounded_[output].reserve(expected.exact.size());
    const double step = step_of(tensor);
    const bool is_quantized = tensor.is_quantized();
    // Of float64, in steps. It must stay small in real units too.
    const double own_rounding = 1e-6 / std::max(step, 1.0);
    // A runtime that skips the rounding works in float32. With scales other than powers of two that
    // is inexact, so a result that lies on a code may come out on either side of it.
    const double float_error =
        has_plain_scales ? 0 : 0x1p-16 * std::max(largest_magnitude(expected.exact), 64.0);
    for (size_t i = 0; i < expected.exact.size(); ++i) {
      // No finite change of an operand moves an infinite result.
      const double reach =
          spreads.empty() || !std::isfinite(expected.exact[i]) ? 0 : spreads[i] / step;
      const double unrounded_reach =
          reach + (expected.bounds[i] > 0 ? std::min(float_error, 0.25) : 0);
      // An op's own bound grows with its operands too, but by far less than its results do.
      expected.bounds[i] += reach * 17 / 16;
      Interval allowed = allowed_values(expected, i);
      include(allowed_[output], i, allowed);
      if (is_quantized) {
        const auto clamped = [&](double value) {
          return std::min(std::max(value, limits.low), limits.high);
        };
        allowed.low = std::min(
            allowed.low, std::floor(clamped(expected.exact[i] - unrounded_reach) + own_rounding));
        allowed.high = std::max(
            allowed.high, std::ceil(clamped(expected.exact[i] + unrounded_reach) - own_rounding));
      }
      include(unrounded_[output], i, allowed);
    }
  }

  const Criteria& criteria_;
  Tier tier_ = Tier::kTypical;
  std::vector<ExpectedOutput> last_;
  std::vector<Ends> allowed_;
  std::vector<Ends> unrounded_;
};

// The tensor's data, which is its low end, with 0 wherever that lies between the two ends. Ops
// turn or have their poles there, which neither end shows.
Buffer inmost_values(const Tensor& low, const Buffer& high) {
  std::vector<double> values = to_doubles(low.type, low.data);
  const std::vector<double> ends = to_doubles(low.type, high);
  const double zero = origin_of(low);
  for (auto&& [value, end] : std::views::zip(values, ends)) {
    if (value < zero && end > zero) value = zero;
  }
  return from_doubles(low.type, values);
}

Buffer middle_values(const Tensor& low, const Buffer& high) {
  return picked(low.type, ends_of(low.type, low.data, high), [&](const Interval& one) {
    return is_float(low.type) ? middle_of(one) : std::floor(middle_of(one));
  });
}

Subgraph between_ends(const LayerEnds& ends,
                      Buffer (*pick)(const Tensor& low, const Buffer& high)) {
  Subgraph layer = ends.low;
  for (auto&& [tensor, high] : std::views::zip(layer.tensors, ends.high.tensors)) {
    if (tensor.data != high.data) tensor.data = pick(tensor, high.data);
  }
  return layer;
}

// Each way to take, for each loose tensor, one of its ends or its value nearest to 0.
Status add_corners(Subgraph& corner, const LayerEnds& ends, std::span<const int32_t> loose,
                   Hull& hull) {
  if (loose.empty()) return hull.add(corner);
  const Tensor& low = ends.low.tensor(loose.front());
  const Buffer& high = ends.high.tensor(loose.front()).data;
  const Buffer inmost = inmost_values(low, high);
  for (const Buffer* data : {&low.data, &high, &inmost}) {
    if (data == &inmost && inmost == low.data) break;
    corner.tensor(loose.front()).data = *data;
    LITECHECK_TRY(add_corners(corner, ends, loose.subspan(1), hull));
  }
  return {};
}

Status add_around_centre(const LayerEnds& ends, Hull& hull) {
  const Subgraph centre = ends.centre();
  Radii radii;
  for (const int32_t index : centre.operators.front().inputs) {
    std::vector<double>& radius = radii.emplace_back();
    if (index == kAbsent || ends.low.tensor(index).data == ends.high.tensor(index).data) continue;
    const Tensor& tensor = centre.tensor(index);
    radius = to_doubles(tensor.type, tensor.data);
    const Ends around =
        ends_of(tensor.type, ends.low.tensor(index).data, ends.high.tensor(index).data);
    for (auto&& [value, one] : std::views::zip(radius, around))
      value = is_point(one) || std::isinf(value)
                  ? 0
                  : std::max(one.high - value, value - one.low) * step_of(tensor);
  }
  const Result<std::vector<double>> spreads = spread(only_node(centre), radii);
  LITECHECK_TRY(spreads);
  return hull.add(centre, *spreads);
}

// For ARG_MAX and ARG_MIN: the centre's winners must still win at their worst, over all others at
// their best.
Status add_clear_winners(const LayerEnds& ends, Hull& hull) {
  Subgraph layer = ends.centre();
  const Node node = only_node(layer);
  const Expectation centre = expect(node);
  LITECHECK_REQUIRE(has_one_answer(centre.tier), "{}", centre.reason);
  const int32_t data = node.op().inputs[0];
  const Shape& shape = node.input(0).shape;
  const auto axis =
      static_cast<size_t>((to_integers(node.input(1))[0] + std::ssize(shape)) % std::ssize(shape));
  const auto inner = static_cast<size_t>(element_count(std::span(shape).subspan(axis + 1)));
  const auto extent = static_cast<size_t>(shape[axis]);
  const Ends around =
      ends_of(node.input(0).type, ends.low.tensor(data).data, ends.high.tensor(data).data);
  std::vector<double> values(around.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const double winner = centre.outputs[0].exact[i / inner / extent * inner + i % inner];
    const bool wins = winner == static_cast<double>(i / inner % extent);
    values[i] = wins == (node.code() == OpCode::ARG_MAX) ? around[i].low : around[i].high;
  }
  layer.tensor(data).data = from_doubles(node.input(0).type, values);
  LITECHECK_REQUIRE(expect(node).outputs[0].exact == centre.outputs[0].exact,
                    "which element wins depends on earlier rounding");
  return hull.add(layer);
}

// The tensors whose two ends differ.
Result<std::vector<int32_t>> loose_operands(const LayerEnds& ends) {
  const Node node = only_node(ends.low);

  std::vector<int32_t> loose;
  for (size_t i = 0; i < node.input_count(); ++i) {
    const int32_t index = node.op().inputs[i];
    if (index == kAbsent || ends.low.tensor(index).data == ends.high.tensor(index).data) continue;
    const Role role = find_rule(node.code())->operands[i].role;
    LITECHECK_REQUIRE(role != Role::kIndices && role != Role::kCondition,
                      "which elements it takes depends on earlier rounding");
    if (!std::ranges::contains(loose, index)) loose.push_back(index);
  }
  return loose;
}

}  // namespace

Subgraph LayerEnds::centre() const { return between_ends(*this, middle_values); }
Subgraph LayerEnds::inmost() const { return between_ends(*this, inmost_values); }

Result<LayerBounds> bound_outputs(LayerEnds ends, const Criteria& criteria,
                                  const Surroundings& surroundings) {
  const Node node = only_node(ends.low);
  LITECHECK_REQUIRE(node.code() != OpCode::RSQRT || !is_float(node.input(0).type) ||
                        !std::ranges::contains(real_values(node.input(0)), 0.0),
                    "the sign of its infinity is that of a zero, which is not known");
  Result<std::vector<int32_t>> loose = loose_operands(ends);
  LITECHECK_TRY(loose);
  const bool may_be_exact = loose->empty() && !criteria.is_half_precision &&
                            surroundings.has_short_constants && has_short_operands(node);
  if (surroundings.longest_sum > 0 && !may_be_exact) {
    allow_for_folding(ends, surroundings.longest_sum, criteria);
    loose = loose_operands(ends);
  }
  Hull hull(criteria);
  const Slope slope = slope_of(node);
  if (loose->empty()) {
    LITECHECK_TRY(hull.add(ends.low));
  } else if (slope == Slope::kMonotone) {
    Subgraph corner = ends.low;
    LITECHECK_TRY(add_corners(corner, ends, *loose, hull));
  } else if (slope == Slope::kPicks) {
    LITECHECK_TRY(add_clear_winners(ends, hull));
  } else if (slope == Slope::kRising) {
    LITECHECK_TRY(hull.add(ends.low));
    LITECHECK_TRY(hull.add(ends.high));
  } else {
    LITECHECK_REQUIRE(slope == Slope::kBounded,
                      "it has no bound for operands that have been rounded");
    LITECHECK_TRY(add_around_centre(ends, hull));
  }
  Result<LayerBounds> bounds = std::move(hull).finish(node, loose->empty());
  if (!bounds || !may_be_exact) return bounds;
  ExpectedOutput unrounded = bounds->shown.front();
  for (double& value : unrounded.exact)
    value = std::min(std::max(value, unrounded.floor.low), unrounded.ceiling.high);
  Value& value = bounds->passed_on.front();
  value.feed.data = value.shadow.data = from_doubles(unrounded.type, unrounded.exact);
  return bounds;
}

Surroundings surroundings_in(const Model& model) {
  const auto is_short = [](const Tensor& tensor) {
    return !tensor.is_constant || tensor.type != DataType::FLOAT32 ||
           are_short(to_doubles(tensor.type, tensor.data));
  };
  Surroundings surroundings;
  if (model.subgraphs.size() == 1 && model.main().operators.size() == 1)
    surroundings.longest_sum = 0;
  for (const Subgraph& graph : model.subgraphs)
    surroundings.has_short_constants &= std::ranges::all_of(graph.tensors, is_short);
  return surroundings;
}

ExpectedOutput expected_between(const Value& value) {
  ExpectedOutput expected = expected_within(
      {value.type, value.feed.shape}, ends_of(value.type, value.feed.data, value.shadow.data));
  if (is_exact(value.type)) expected.bytes = value.feed.data;
  return expected;
}

}  // namespace litecheck::oracle
