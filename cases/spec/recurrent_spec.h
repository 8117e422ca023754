#pragma once

#include "cases/spec/quantization_spec.h"

// What the cases of the ops with state share.
namespace litecheck::cases::recurrent {

inline constexpr Parameter kInvocations = count_parameter("invocations");
inline constexpr Parameter kBatch = count_parameter("batch");
// The length of an input vector.
inline constexpr Parameter kDepth = lanes_parameter("depth");
// Of hybrid cases.
inline constexpr Parameter kAsymmetricInputs = flag_parameter("asymmetric_inputs");

bool has_coded_weights(const Spec& spec);

// A tensor of the case's data type, which for a hybrid one is float32.
Tensor make_data(const Spec& spec, const QuantizationKnobs& knobs, Shape shape = {});
// These have the scale if they hold integers.
Tensor make_symmetric(DataType type, Shape shape, double scale);
void add_weights(Layout& layout, DataType type, Shape shape, double scale);
void add_bias(Layout& layout, DataType type, int32_t length, double scale);
void add_state(Layout& layout, Tensor state);

// Drawn float data is brought to this magnitude, so that weights' scales can be drawn to suit it.
inline constexpr double kFloatReach = 2;
// The root mean square of real inputs, and of int8 weights' codes, if they are spread evenly.
double usual_input(const Spec& spec);
inline constexpr double kUsualWeightCode = 73;

// Multiplies the values so that the largest real magnitude is `reach`, if the type holds that.
void scale_to_reach(Tensor& tensor, double reach);
// Now and then sets one vector to 0, as silence does. Kernels skip the products of such a one.
void silence_a_vector(Tensor& input, Random& random);

}  // namespace litecheck::cases::recurrent
