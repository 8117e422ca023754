#include <algorithm>
#include <cmath>
#include <limits>

#include "cases/spec/aimed_values.h"
#include "cases/spec/pair_spec.h"
#include "cases/spec/shape_spec.h"
#include "oracle/coordinates.h"

// FLOOR_DIV, FLOOR_MOD and POW, whose integers have no scale.
namespace litecheck::cases::plain_binary_ops {
namespace {

using enum DataType;

// Whether a float exponent is within 1e-5 of a whole number, and is none.
constexpr Parameter kNearlyWholeExponent = flag_parameter("nearly_whole_exponent", Use::kData);
constexpr Parameter kNegativeBase = flag_parameter("negative_base", Use::kData);
// Whether an integer dividend has its type's lowest value, and a divisor is -1.
constexpr Parameter kLowestAndMinusOne = flag_parameter("lowest_and_minus_one", Use::kData);

// Those that runtimes have shortcuts for, and two that just miss one.
constexpr std::array kExponents{2.0, 3.0, 0.5,  -0.5, 1.0,         0.0,        -1.0,
                                4.0, 7.0, -2.0, 1.5,  2 + 0x1p-17, 1 - 0x1p-17};

void draw_plain(Choices& choices, Spec& spec) {
  draw_shape(choices, 0, 900, spec);
  draw_pair(choices, spec);
  if (choices.option(25, 0)) draw_lone_constant(choices, Side::kRight, spec);
}

Layout lay_out_plain(const Spec& spec, Content right) {
  Layout layout{{.code = spec.op()}};
  layout.add_input(Content::kActivation, make_operand(spec, Side::kLeft, Side::kLeft));
  layout.add_input(right, make_operand(spec, Side::kRight, Side::kRight));
  for (Tensor& input : layout.inputs) input.quantization = {};
  layout.outputs.push_back({.type = spec.type()});
  return layout;
}

void describe_plain(const Node& node, Spec& spec) {
  describe_pair(node, node.input(0).shape, node.input(1).shape, node.output().shape, spec);
}

// Divisors as small as those of real models, and dividends at or next to a multiple of theirs.
void aim_at_multiples(Subgraph& graph, Random& random) {
  Tensor& dividend = graph.tensors[0];
  Tensor& divisor = graph.tensors[1];
  if (random.below(2) == 0) {
    const double unit = is_float(divisor.type) && random.below(2) == 0 ? 0.1 : 1;
    map_values(divisor, [&](double value) {
      return std::copysign(unit * static_cast<double>(1 + random.below(12)), value);
    });
  }
  if (dividend.shape != graph.tensors.back().shape || random.below(2) == 0) return;
  const std::vector<double> divisors = to_doubles(divisor.type, divisor.data);
  const std::vector<size_t> places = oracle::stretched_places(divisor.shape, dividend.shape);
  size_t next = 0;
  map_values(dividend, [&](double value) {
    const double multiple = divisors[places[next++]] * (static_cast<double>(random.below(41)) - 20);
    const double offset = static_cast<double>(random.below(3)) - 1;
    if (random.below(2) == 0) return value;
    return is_float(dividend.type) ? multiple * (1 + offset * 0x1p-23) : multiple + offset;
  });
}

Layout lay_out_division(const Spec& spec) {
  Layout layout = lay_out_plain(spec, Content::kDivisor);
  layout.draw_data = aim_at_multiples;
  return layout;
}

void describe_floor_mod(const Node& node, Spec& spec) {
  describe_plain(node, spec);
  if (is_float(spec.type())) return;
  spec.set(kLowestAndMinusOne, with_type(spec.type(), [&]<typename T>(T) {
             return std::ranges::contains(node.input(0).data.as<T>(),
                                          std::numeric_limits<T>::lowest()) &&
                    std::ranges::contains(node.input(1).data.as<T>(), static_cast<T>(-1));
           }));
}

// Powers that mostly fit their type. A negative float has a power only if the exponent is whole.
void aim_at_powers(Subgraph& graph, Random& random) {
  Tensor& base = graph.tensors[0];
  Tensor& exponent = graph.tensors[1];
  if (!is_float(base.type)) {
    const uint64_t largest = std::array<uint64_t, 6>{1, 2, 3, 5, 10, 30}[random.below(6)];
    // Its power is below 2^31.
    const double limit = std::ldexp(1, static_cast<int>(30 / largest)) + 1;
    map_values(exponent, [&](double) { return static_cast<double>(random.below(largest + 1)); });
    map_values(base, [&](double value) { return std::fmod(value, limit); });
    return;
  }
  const bool is_usual = random.below(4) != 0;
  const uint64_t first = random.below(kExponents.size());
  const uint64_t kinds = 1 + random.below(3);
  bool are_whole = true;
  map_values(exponent, [&](double value) {
    value = is_usual ? kExponents[(first + random.below(kinds)) % kExponents.size()]
                     : std::fmod(value, 6);
    are_whole &= value == std::trunc(value);
    return value;
  });
  if (!are_whole) map_values(base, [](double value) { return std::abs(value); });
}

Layout lay_out_pow(const Spec& spec) {
  Layout layout = lay_out_plain(spec, Content::kActivation);
  layout.draw_data = aim_at_powers;
  return layout;
}

void describe_pow(const Node& node, Spec& spec) {
  describe_plain(node, spec);
  if (spec.type() != FLOAT32) return;
  spec.set(kNegativeBase, std::ranges::any_of(node.input(0).data.as<float>(),
                                              [](float value) { return std::signbit(value); }));
  spec.set(kNearlyWholeExponent,
           std::ranges::any_of(node.input(1).data.as<float>(), [](float value) {
             const float miss = std::abs(value - std::round(value));
             return miss > 0 && miss < 1e-5F;
           }));
}

int32_t floor_div_version(const Node& node) {
  return node.input(0).type == FLOAT32 ? 2 : version_by_type<3, 3>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::FLOOR_DIV, draw_plain, lay_out_division, describe_plain, floor_div_version},
      {OpCode::FLOOR_MOD, draw_plain, lay_out_division, describe_floor_mod, version_by_type<2, 2>},
      {OpCode::POW, draw_plain, lay_out_pow, describe_pow, first_version},
  };
}

}  // namespace litecheck::cases::plain_binary_ops
