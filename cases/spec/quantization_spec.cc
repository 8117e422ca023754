#include "cases/spec/quantization_spec.h"

#include <cmath>

#include "cases/spec/shape_spec.h"

namespace litecheck::cases {
namespace {

constexpr double kJustAboveOne = 1 + 0x1p-20;
// Passes a loose test for a power of two, and is several 16-bit steps away from it.
constexpr double kNearMiss = 0x1p-11;

int32_t draw_zero_point(Choices& choices, DataType type) {
  if (type == DataType::INT16) return 0;
  const auto [min, max] = code_range(type);
  if (choices.option(50, 65)) return choices.between(min, max);
  // The lowest code is what follows a RELU, and the middle one a symmetric range.
  return choices.pick({0, min, min, min + 128, min + 127, min + 1, max});
}

int64_t zero_point_for(const Spec& spec, const Parameter& parameter) {
  return spec.get(parameter) == kFitted ? 0 : spec.whole(parameter);
}

}  // namespace

void draw_quantization(Choices& choices, const QuantizationKnobs& knobs, Spec& spec) {
  if (!spec.is_quantized()) return;
  // The real range is mostly about as wide as the activations' limits, so that those cut.
  const double steps = spec.type() == DataType::INT16 ? 65535 : 255;
  double scale =
      (choices.percent(12) ? choices.magnitude(-14, 14) : choices.magnitude(0, 6)) / steps;
  if (choices.percent(30)) {
    const double mantissa = choices.pick<double>(
        {1, 1, 1, 1, 1, 1, 1 - kNearMiss, 1 + kNearMiss, kJustAboveOne, kJustAboveOne});
    scale = std::ldexp(mantissa, std::ilogb(scale));
  }
  spec.set(knobs.scale, static_cast<float>(scale));
  spec.set(knobs.zero_point, draw_zero_point(choices, spec.type()));
}

double paired_scale(double first, double second) {
  if (std::ldexp(first, -std::ilogb(first)) != kJustAboveOne) return second;
  return std::ldexp(2 - kJustAboveOne, std::ilogb(second));
}

void draw_output_quantization(Choices& choices, Spec& spec) {
  if (!spec.is_quantized()) return;
  double multiplier = kFitted;
  if (choices.option(14, 0) && choices.theme() != Theme::kHuge) {
    multiplier = choices.percent(25) ? choices.magnitude(-36, 26) : choices.magnitude(-12, 4);
    if (choices.percent(25)) multiplier = std::ldexp(1, std::ilogb(multiplier));
  }
  spec.set(kMultiplier, multiplier);
  const bool fits_zero_point = multiplier == kFitted && !choices.percent(35);
  spec.set(kOutputZeroPoint, fits_zero_point ? kFitted : draw_zero_point(choices, spec.type()));
}

void draw_output_like(Choices& choices, uint32_t chance, const QuantizationKnobs& input,
                      Spec& spec) {
  draw_output_quantization(choices, spec);
  if (!spec.is_quantized() || !choices.option(chance, chance / 2)) return;
  spec.set(kMultiplier, 1);
  if (choices.percent(75)) spec.set(kOutputZeroPoint, spec.get(input.zero_point));
}

void describe_quantization(const Tensor& tensor, const QuantizationKnobs& knobs, Spec& spec) {
  if (!tensor.is_quantized() && !holds_codes(tensor.type)) return;
  spec.set(knobs.scale, tensor.is_quantized() ? std::ranges::max(tensor.quantization.scales) : 1);
  if (element_size(tensor.type) == 1) spec.set(knobs.zero_point, tensor.zero_point());
}

void describe_output_quantization(const Tensor& output, double unit_scale, Spec& spec) {
  if (!output.is_quantized()) return;
  spec.set(kMultiplier, unit_scale / output.scale());
  spec.set(kOutputScale, output.scale());
  if (spec.type() != DataType::INT16) spec.set(kOutputZeroPoint, output.zero_point());
}

Tensor make_tensor(const Spec& spec, const QuantizationKnobs& knobs, Shape shape) {
  Tensor tensor{.type = spec.type(), .shape = std::move(shape)};
  if (spec.is_quantized()) {
    tensor.quantization = Quantization::per_tensor(static_cast<float>(spec.get(knobs.scale)),
                                                   spec.whole(knobs.zero_point));
  }
  return tensor;
}

void add_rescaled_output(const Spec& spec, double unit_scale, Activation activation,
                         Layout& layout) {
  layout.unit_scale = unit_scale;
  layout.activation = activation;
  Tensor& output = layout.outputs.emplace_back(Tensor{.type = spec.type()});
  if (!spec.is_quantized()) return;
  const double multiplier = spec.get(kMultiplier) == kFitted ? 1 : spec.get(kMultiplier);
  output.quantization = Quantization::per_tensor(static_cast<float>(unit_scale / multiplier),
                                                 zero_point_for(spec, kOutputZeroPoint));
}

void draw_data_input(Choices& choices, int32_t lowest_rank, int32_t budget, Spec& spec) {
  draw_shape(choices, lowest_rank, budget, spec);
  draw_quantization(choices, kInput, spec);
}

void describe_data_input(const Node& node, Spec& spec) {
  describe_shape(node.input(0).shape, spec);
  describe_quantization(node.input(0), kInput, spec);
}

Layout lay_out_mover(const Spec& spec, Shape shape) {
  Layout layout{{.code = spec.op()}};
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, std::move(shape)));
  layout.outputs.push_back(make_tensor(spec, kInput));
  return layout;
}

void add_indices(Layout& layout, Shape shape, const std::vector<double>& values, DataType type) {
  layout.add_input(Content::kFixed, {.type = type,
                                     .shape = std::move(shape),
                                     .data = from_doubles(type, values),
                                     .is_constant = !values.empty()});
}

void draw_activation(Choices& choices, Spec& spec) {
  spec.set(kActivation, choices.option(35, 80) ? choices.between(1, 3) : 0);
}

}  // namespace litecheck::cases
