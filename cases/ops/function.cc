#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "cases/spec/aimed_values.h"
#include "cases/spec/unary_spec.h"
#include "oracle/ops/curve.h"

// The functions of one element whose faults lie at particular inputs.
namespace litecheck::cases::function_ops {
namespace {

using enum DataType;

constexpr Parameter kApproximate = flag_parameter("approximate");
// The least magnitude among a float input's values, 0 included.
constexpr Parameter kSmallestInput = real_parameter("smallest_input", Use::kData);
// In int16: how far apart, in steps, the two entries of a table around an input may be.
constexpr Parameter kTableRise = real_parameter("table_rise", Use::kData);

constexpr float kPi = std::numbers::pi_v<float>;

// Where approximations change their branch, and the ends of the format.
constexpr std::array kRootMarks{0.0F, 1.0F, 2.0F, 4.0F, 1e-12F, 1e-40F, FLT_MIN, 1e30F, FLT_MAX};
constexpr std::array kLogMarks{0.0F, 1.0F,   1.001F,  0.70710678F, 1.4142135F,
                               2.0F, 1e-40F, FLT_MIN, FLT_MAX};
// Half of ln 2, and the last inputs whose results are normal or finite.
constexpr std::array kExpMarks{0.0F,  0.34657359F, 1e-8F,  17.0F, 87.33654F,
                               88.0F, 88.7F,       104.0F, 1e4F};
constexpr std::array kAngleMarks{0.0F,    1e-5F,      kPi / 4, kPi / 2, kPi,  3 * kPi / 2,
                                 2 * kPi, 1e3F * kPi, 1e6F,    1e10F,   1e20F};
constexpr std::array kTailMarks{0.0F, 1e-6F, 1e-3F, 0.75F, 3.0F, 5.5F, 10.0F, 17.3F, 90.0F};
// Ties of both parities, the last floats that have a fraction, and the ends of int32 and int64.
constexpr std::array kWholeMarks{0.0F,   0.5F,           1.0F,    1.5F,    2.5F,    3.0F,
                                 1e-40F, 0x1p22F + 0.5F, 0x1p23F, 0x1p24F, 0x1p31F, 0x1p63F};

struct Function {
  OpCode code;
  std::span<const float> landmarks{};
  int32_t (*version)(const Node& node) = first_version;
  // Whether a negative input has no result, and whether 0 has an infinite one.
  bool takes_no_negatives = false;
  bool has_pole = false;
};

int32_t gelu_version(const Node& node) { return element_size(node.input(0).type) == 1 ? 2 : 1; }
int32_t sign_version(const Node& node) { return node.input(0).type == INT32 ? 2 : 1; }

constexpr auto kFunctions = std::to_array<Function>({
    {OpCode::SQUARE},
    {OpCode::SQRT, kRootMarks, version_by_type<2, 2>, true},
    {OpCode::RSQRT, kRootMarks, version_by_type<2, 3>, true, true},
    {OpCode::EXP, kExpMarks, version_by_type<2, 2>},
    {OpCode::LOG, kLogMarks, version_by_type<2, 2>, true, true},
    {OpCode::SIN, kAngleMarks},
    {OpCode::COS, kAngleMarks},
    {OpCode::ELU, kTailMarks},
    {OpCode::GELU, kTailMarks, gelu_version},
    {OpCode::CEIL, kWholeMarks},
    {OpCode::FLOOR, kWholeMarks},
    {OpCode::ROUND, kWholeMarks},
    {OpCode::SIGN, kRootMarks, sign_version},
    {OpCode::LOGICAL_NOT},
});

const Function& function_of(OpCode code) {
  return *std::ranges::find(kFunctions, code, &Function::code);
}

void draw_function(Choices& choices, Spec& spec) {
  // A logarithm seldom fits the range of its input.
  draw_unary(choices, spec.op() == OpCode::LOG ? 2 : 8, spec);
  if (spec.op() == OpCode::GELU) spec.set(kApproximate, choices.percent(50));
  // As a converter calibrates data that is never negative.
  if (spec.type() == INT8 && function_of(spec.op()).takes_no_negatives && choices.percent(70))
    spec.set(kInput.zero_point, INT8_MIN);
  // Every input would be at the pole.
  if (spec.type() == INT8 && function_of(spec.op()).has_pole &&
      spec.get(kInput.zero_point) == INT8_MAX)
    spec.set(kInput.zero_point, INT8_MAX - 16);
}

// Mirrors negative values. A table of int16 has no entry for a pole, so it moves 0 too.
void keep_in_domain(const Function& function, Tensor& input) {
  const auto zero = static_cast<double>(input.zero_point());
  const double least = function.has_pole && input.type == INT16 ? 1 : 0;
  map_values(input, [&](double value) { return zero + std::max(std::abs(value - zero), least); });
}

Layout lay_out_function(const Spec& spec) {
  const Function& function = function_of(spec.op());
  Layout layout = lay_out_unary(spec);
  if (spec.op() == OpCode::GELU)
    layout.op.options.Set(schema::GeluOptionsT{.approximate = spec.flag(kApproximate)});
  layout.draw_data = [&function](Subgraph& graph, Random& random) {
    Tensor& input = graph.tensors[0];
    // At the pole every result saturates, and many patterns are mostly 0.
    if (function.has_pole && input.type == INT8 && random.below(6) != 0) {
      const auto zero = static_cast<double>(input.zero_point());
      map_values(input, [&](double value) {
        return value == zero ? zero + 1 + static_cast<double>(random.below(8)) : value;
      });
    }
    put_landmarks(input, function.landmarks, random);
  };
  // With --ieee a negative float has an answer: NaN.
  if (function.takes_no_negatives && !(spec.criteria().judges_nan && is_float(spec.type())))
    layout.mend_data = [&function](Subgraph& graph) { keep_in_domain(function, graph.tensors[0]); };
  return layout;
}

void describe_function(const Node& node, Spec& spec) {
  describe_unary(node, spec);
  if (spec.op() == OpCode::GELU)
    spec.set(kApproximate, node.options_or_defaults<schema::GeluOptionsT>().approximate);
  if (spec.type() == INT16) spec.set(kTableRise, oracle::curve_ops::largest_table_rise(node));
  if (spec.type() != FLOAT32) return;
  float smallest = FLT_MAX;
  for (const float value : node.input(0).data.as<float>())
    smallest = std::min(smallest, std::abs(value));
  spec.set(kSmallestInput, smallest);
}

}  // namespace

std::vector<OpCases> rows() {
  std::vector<OpCases> ops;
  ops.reserve(kFunctions.size());
  for (const Function& function : kFunctions)
    ops.push_back(
        {function.code, draw_function, lay_out_function, describe_function, function.version});
  return ops;
}

}  // namespace litecheck::cases::function_ops
