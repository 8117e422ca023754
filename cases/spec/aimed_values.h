#pragma once

#include <functional>
#include <span>

#include "model/random.h"
#include "model/tensor.h"

// What a layout's `draw_data` and `mend_data` do to a tensor's values.
namespace litecheck::cases {

// Replaces each stored value. int64 is exact only up to 2^53.
void map_values(Tensor& tensor, const std::function<double(double value)>& change);

// Puts some landmarks, of either sign, in the place of a float tensor's values, or the floats next
// to them. It leaves half of all tensors alone.
void put_landmarks(Tensor& tensor, std::span<const float> landmarks, Random& random);

// Brings the integers of an int32 or int64 tensor down so far that `terms` of them have a sum.
void fit_terms(Tensor& tensor, int64_t terms);

}  // namespace litecheck::cases
