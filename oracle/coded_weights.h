#pragma once

#include <vector>

#include "model/weight_form.h"
#include "oracle/rule.h"

// Codes that have one scale, one for each channel or one for each block.
namespace litecheck::oracle {

// Of 8 or 4 bits, along any axis, and with any zero points that the type holds.
Status require_coded(const Tensor& tensor);
// For a tensor that has passed that: each element's scale, its zero point's distance from the code
// 0 in real units, and its real value.
std::vector<double> element_scales(const Tensor& tensor);
std::vector<double> element_offsets(const Tensor& tensor);
std::vector<double> dequantized(const Tensor& tensor);

// Narrow weights that have elements: zero points of 0, and channels along `channel_axis`.
Status require_symmetric_weights(const Tensor& weights, int32_t channel_axis);
// For those, or for floats.
std::vector<double> real_weights(const Tensor& weights);

}  // namespace litecheck::oracle
