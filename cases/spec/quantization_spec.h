#pragma once

#include "cases/spec/op_cases.h"

// The parameters of quantization and of the fused activation, which most ops share.
namespace litecheck::cases {

struct QuantizationKnobs {
  Parameter scale;
  Parameter zero_point;
};

inline constexpr QuantizationKnobs kInput{real_parameter("input_scale"),
                                          zero_point_parameter("input_zero_point")};
// The real factor from integer results to output steps; the largest, if channels differ. The
// output's scale follows from it.
inline constexpr Parameter kMultiplier = real_parameter("multiplier");
inline constexpr Parameter kOutputZeroPoint = zero_point_parameter("output_zero_point");
inline constexpr Parameter kOutputScale = real_parameter("output_scale", Use::kDerived);
// Whether any input's quantization differs from the output's.
inline constexpr Parameter kRescales = flag_parameter("rescales", Use::kDerived);

inline constexpr std::array<std::string_view, 4> kActivationLabels{"NONE", "RELU", "RELU_N1_TO_1",
                                                                   "RELU6"};
inline constexpr Parameter kActivation = choice_parameter("activation", kActivationLabels);

// As a multiplier or an output zero point: fit it to the real results, as a converter would.
inline constexpr double kFitted = -1e9;

// These do nothing for a type that is not quantized.
void draw_quantization(Choices& choices, const QuantizationKnobs& knobs, Spec& spec);
void draw_output_quantization(Choices& choices, Spec& spec);
// Kernels take a shortcut when the scales, or all of the quantization, stay the same.
void draw_output_like(Choices& choices, uint32_t chance, const QuantizationKnobs& input,
                      Spec& spec);
void describe_quantization(const Tensor& tensor, const QuantizationKnobs& knobs, Spec& spec);
void describe_output_quantization(const Tensor& output, double unit_scale, Spec& spec);

// Mostly `second`. Now and then one that puts the product of the two within 2^-40 below a power of
// two, where a 31-bit mantissa rounds up to 1.
double paired_scale(double first, double second);

// A tensor of the spec's type.
Tensor make_tensor(const Spec& spec, const QuantizationKnobs& knobs, Shape shape = {});
// Adds the one output of an op with a multiplier.
void add_rescaled_output(const Spec& spec, double unit_scale, Activation activation,
                         Layout& layout);

// The shape and the quantization of an op's first input.
void draw_data_input(Choices& choices, int32_t lowest_rank, int32_t budget, Spec& spec);
void describe_data_input(const Node& node, Spec& spec);

// An input of the spec's shape and an output quantized like it, for an op that moves data.
Layout lay_out_mover(const Spec& spec, Shape shape);
// A constant operand that the layout has worked out.
void add_indices(Layout& layout, Shape shape, const std::vector<double>& values,
                 DataType type = DataType::INT32);

void draw_activation(Choices& choices, Spec& spec);
inline Activation activation_of(const Spec& spec) {
  return static_cast<Activation>(spec.whole(kActivation));
}

}  // namespace litecheck::cases
