#include "harness/measure/power/plain_kernel.h"

#include <cfloat>
#include <cmath>

namespace litecheck::harness::power {

const Tensor& Kernel::tensor(size_t input) const {
  trap_if(!node->has_input(input), "null read");
  return node->input(input);
}

double Kernel::scale_of(const Tensor& tensor) {
  trap_if(holds_codes(tensor.type) && tensor.quantization.scales.empty(), "null read");
  return tensor.type == DataType::FLOAT32 ? 1 : tensor.scale();
}

int64_t Kernel::zero_point_of(const Tensor& tensor) {
  return holds_codes(tensor.type) ? static_cast<int32_t>(tensor.zero_point()) : 0;
}

void Kernel::prepare_output(Activation activation) {
  const Result<kernels::ActivationRange> limits =
      kernels::activation_range(activation, node->output());
  refuse_if(!limits, "the activation is no clamp");
  range = *limits;
  output_zero_point = zero_point_of(node->output());
}

Scale Kernel::make_scale(double real) const {
  const Result<kernels::Multiplier> fixed = kernels::quantize_multiplier(real);
  trap_if(!fixed, "a float is cast to an integer");
  return {real, *fixed};
}

int64_t Kernel::rescale(int64_t value, Scale scale) const {
  const auto nearest = [](double steps) { return std::llrint(std::clamp(steps, -0x1p40, 0x1p40)); };
  if (arithmetic == Arithmetic::kFloat64) return nearest(static_cast<double>(value) * scale.real);
  if (arithmetic == Arithmetic::kFloat32) {
    return nearest(static_cast<float>(value) *
                   static_cast<float>(std::min<double>(scale.real, FLT_MAX)));
  }
  return kernels::rescale(
      kernels::saturate_to_int32(value), scale.fixed,
      arithmetic == Arithmetic::kDouble ? kernels::Rounding::kDouble : kernels::Rounding::kSingle);
}

int64_t Kernel::encode(int64_t steps) const {
  return std::min<int64_t>(std::max<int64_t>(steps + output_zero_point, range.min), range.max);
}

int64_t WindowKernel::total_pad(const Axis& axis) const {
  const int64_t reach = axis.padding == Padding::SAME ? 1 : span(axis);
  const int64_t outputs = divide(axis.input - reach + axis.stride, axis.stride);
  return std::max<int64_t>((outputs - 1) * axis.stride + span(axis) - axis.input, 0);
}

void WindowKernel::prepare_window(const Shape& from, const Shape& to) {
  batches = at(from, 0);
  height.input = at(from, 1);
  width.input = at(from, 2);
  height.output = at(to, 1);
  width.output = at(to, 2);
  height.pad = leading_pad(height);
  width.pad = leading_pad(width);
}

}  // namespace litecheck::harness::power
