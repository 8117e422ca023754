#include "oracle/coded_weights.h"

#include <algorithm>
#include <cfloat>
#include <utility>

#include "oracle/values.h"

namespace litecheck::oracle {
namespace {

Status require_scale_count(const Tensor& tensor) {
  const auto& [scales, zero_points, axis, block_size] = tensor.quantization;
  if (block_size != 0) {
    LITECHECK_REQUIRE(block_size > 0 && tensor.rank() > 0 &&
                          tensor.shape.back() % block_size == 0 &&
                          scales.size() == tensor.count() / static_cast<size_t>(block_size),
                      "a tensor does not divide into one block for each scale");
  } else if (scales.size() > 1) {
    LITECHECK_REQUIRE(axis >= 0 && axis < tensor.rank() &&
                          std::cmp_equal(scales.size(), tensor.shape[static_cast<size_t>(axis)]),
                      "a tensor does not have one scale for each channel");
  }
  return {};
}

// Calls `visit(element, scale)` with the index of each.
template <typename Visit>
void for_each_scale_index(const Tensor& tensor, Visit visit) {
  const size_t count = tensor.count();
  const size_t run = scale_run(tensor);
  const size_t scales = tensor.quantization.scales.size();
  for (size_t first = 0, scale = 0; first < count; first += run) {
    for (size_t i = first; i < first + run; ++i) visit(i, scale);
    if (++scale == scales) scale = 0;
  }
}

}  // namespace

Status require_coded(const Tensor& tensor) {
  const Quantization& quantization = tensor.quantization;
  LITECHECK_REQUIRE(!quantization.scales.empty(), "{}{} without a scale", kNotJudged,
                    type_name(tensor.type));
  LITECHECK_TRY(require_scale_count(tensor));
  // Newer converters write equal zero points once.
  const size_t zero_points = quantization.zero_points.size();
  LITECHECK_REQUIRE(zero_points == quantization.scales.size() || zero_points == 1,
                    "a tensor has {} scales and {} zero points", quantization.scales.size(),
                    zero_points);
  for (const float scale : quantization.scales) {
    // Older converters give it to a channel that is all 0.
    LITECHECK_REQUIRE(scale != 0, "{}a scale of 0", kNotJudged);
    LITECHECK_REQUIRE(scale > 0 && scale <= FLT_MAX, "a scale is not a positive number");
  }
  const auto [min, max] = code_range(tensor.type);
  for (const int64_t zero_point : quantization.zero_points) {
    LITECHECK_REQUIRE(zero_point >= min && zero_point <= max, "the zero point {} is outside {}..{}",
                      zero_point, min, max);
  }
  return {};
}

std::vector<double> element_scales(const Tensor& tensor) {
  std::vector<double> each(tensor.count());
  for_each_scale_index(
      tensor, [&](size_t i, size_t scale) { each[i] = tensor.quantization.scales[scale]; });
  return each;
}

std::vector<double> dequantized(const Tensor& tensor) {
  const Tensor codes = unpacked(tensor);
  const std::vector<int64_t>& zero_points = tensor.quantization.zero_points;
  std::vector<double> values = to_doubles(codes.type, codes.data);
  for_each_scale_index(tensor, [&](size_t i, size_t scale) {
    values[i] -= static_cast<double>(zero_points[std::min(scale, zero_points.size() - 1)]);
    values[i] *= tensor.quantization.scales[scale];
  });
  return values;
}

std::vector<double> element_offsets(const Tensor& tensor) {
  Tensor zeros = tensor;
  zeros.data = Buffer::copy_of(std::vector<uint8_t>(tensor.byte_size()));
  return magnitudes(dequantized(zeros));
}

Status require_symmetric_weights(const Tensor& weights, int32_t channel_axis) {
  const auto& [scales, zero_points, axis, block_size] = weights.quantization;
  LITECHECK_REQUIRE(weights.count() > 0, "{}empty {} weights", kNotJudged, type_name(weights.type));
  LITECHECK_TRY(require_coded(weights));
  LITECHECK_REQUIRE(block_size != 0 || scales.size() == 1 || axis == channel_axis,
                    "{}weights that are quantized along axis {}", kNotJudged, axis);
  // LiteRT's own kernels ignore one, and XNNPACK does not.
  LITECHECK_REQUIRE(std::ranges::count(zero_points, 0) == std::ssize(zero_points),
                    "{}hybrid or int4 weights with a zero point", kNotJudged);
  return {};
}

std::vector<double> real_weights(const Tensor& weights) {
  if (is_float(weights.type)) return to_doubles(weights.type, weights.data);
  if (weights.type != DataType::UINT8) return dequantized(weights);
  Tensor same_bytes = weights;
  same_bytes.type = DataType::INT8;
  return dequantized(same_bytes);
}

}  // namespace litecheck::oracle
