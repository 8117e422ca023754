#include <algorithm>
#include <cmath>

#include "cases/spec/aimed_values.h"
#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

namespace litecheck::cases::cast_ops {
namespace {

using enum DataType;

constexpr std::array kOutputTypes{FLOAT32, INT32, INT64, BOOL, UINT8, INT8, INT16, FLOAT16};
constexpr std::array<std::string_view, kOutputTypes.size()> kOutputLabels{
    "float32", "int32", "int64", "bool", "uint8", "int8", "int16", "float16"};
constexpr Parameter kOutputType = choice_parameter("output_type", kOutputLabels);
// Whether an input of codes has a scale and a zero point, which must change nothing.
constexpr Parameter kScaled = flag_parameter("scaled");

// Fractions that round otherwise than they are cut, and the ends of the integer types.
constexpr std::array kLandmarks{0.0F,   1e-40F,   0.5F,    1.0F,    1.5F,    2.5F,   127.0F,
                                255.0F, 32767.0F, 0x1p24F, 0x1p31F, 0x1p32F, 0x1p63F};

constexpr float kLargestHalf = 65504;

void draw_cast(Choices& choices, Spec& spec) {
  draw_shape(choices, 0, 900, spec);
  spec.set(kOutputType, choices.between(0, oracle::find_rule(spec.op())->types.size() - 1));
  if (spec.is_quantized()) spec.set(kScaled, choices.percent(15));
}

// Folds the floats that an integer type cannot hold into its range.
void fit_floats(Tensor& input, DataType type) {
  const double limit = type == INT64 ? 0x1p63 : code_range(type).max + 1.0;
  map_values(input, [&](double value) {
    if (type == UINT8 && value <= -1) value = -value;
    return !std::isfinite(value) ? 0 : value == -limit ? value : std::fmod(value, limit);
  });
}

void fit_halves(Tensor& input) {
  map_values(input, [](double value) {
    return std::isfinite(value) ? std::fmod(value, kLargestHalf + 1.0) : value;
  });
}

Layout lay_out_cast(const Spec& spec) {
  const DataType type = kOutputTypes[static_cast<size_t>(spec.whole(kOutputType))];
  Layout layout{{.code = spec.op()}};
  layout.op.options.Set(schema::CastOptionsT{.in_data_type = spec.type(), .out_data_type = type});
  layout.add_input(Content::kActivation, {.type = spec.type(), .shape = shape_of(spec)});
  if (spec.flag(kScaled))
    layout.inputs[0].quantization = Quantization::per_tensor(0.5F, spec.type() == INT16 ? 0 : 3);
  layout.outputs.push_back({.type = type});
  const bool has_halves = type == FLOAT16 || spec.criteria().is_half_precision;
  layout.draw_data = [has_halves](Subgraph& graph, Random& random) {
    const auto end =
        has_halves ? std::ranges::upper_bound(kLandmarks, kLargestHalf) : kLandmarks.end();
    put_landmarks(graph.tensors[0], std::span(kLandmarks.begin(), end), random);
  };
  if (type == FLOAT16) layout.mend_data = [](Subgraph& graph) { fit_halves(graph.tensors[0]); };
  if (is_float(spec.type()) && !is_float(type) && type != BOOL)
    layout.mend_data = [type](Subgraph& graph) { fit_floats(graph.tensors[0], type); };
  return layout;
}

void describe_cast(const Node& node, Spec& spec) {
  describe_shape(node.input(0).shape, spec);
  spec.set(kOutputType, std::ranges::find(kOutputTypes, node.output().type) - kOutputTypes.begin());
  if (spec.is_quantized()) spec.set(kScaled, node.input(0).is_quantized());
}

int32_t cast_version(const Node& node) {
  return node.input(0).type == INT8 || node.output().type == INT8 ? 3 : 1;
}

}  // namespace

std::vector<OpCases> rows() {
  return {{OpCode::CAST, draw_cast, lay_out_cast, describe_cast, cast_version}};
}

}  // namespace litecheck::cases::cast_ops
