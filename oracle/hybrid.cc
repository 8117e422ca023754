#include "oracle/hybrid.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "oracle/bounds.h"

namespace litecheck::oracle {
namespace {

// Between these, a group's step times a scale of 2^-60..2^60 is a normal float32.
constexpr double kSmallestRange = 0x1p-52;
constexpr double kLargestRange = 0x1p60;

}  // namespace

// A symmetric grid has 127 steps up to the largest magnitude. An asymmetric one has 255 over the
// range, so it is never coarser, and XNNPACK uses it for both. Its zero point is rounded, which
// moves it by up to half a step: that is also all that the clamp can then take off an end. So a
// value moves by at most half a step, and by no more than its own size, as 0 is on either grid.
//
// The scale, its reciprocal, the product and the sum with the zero point each round once in
// float32. A kernel may take the zero point out of the sum in float32, after a conversion and two
// scalings of each side, and an addition for each block. Those are ulps of at most 255 steps, and
// 16 and one for each block cover them. A group that is all 0 gets a step of 1, and with blocks
// those roundings are then all that is left of its zero point.
//
// Where the step underflows, a value may get any code, and none stands for over twice the largest.
std::vector<double> quantization_errors(std::span<const double> values, const InputGroups& groups,
                                        size_t blocks) {
  const double rounding = static_cast<double>(16 + blocks) * kFloatUlp * 255;
  const size_t span = groups.length * groups.stride;
  std::vector<double> errors(values.size());
  for (size_t outer = 0; outer < values.size(); outer += span) {
    for (size_t first = outer; first < outer + groups.stride; ++first) {
      Interval range{0, 0};
      for (size_t i = first; i < outer + span; i += groups.stride)
        range = {std::min(range.low, values[i]), std::max(range.high, values[i])};
      const double largest = std::max(range.high, -range.low);
      const double step = groups.is_asymmetric ? (range.high - range.low) / 255 : largest / 127;
      for (size_t i = first; i < outer + span; i += groups.stride) {
        errors[i] = largest == 0 && blocks > 0 ? rounding
                    : largest < kSmallestRange
                        ? 3 * largest
                        : std::min(std::abs(values[i]), step / 2) + rounding * step;
      }
    }
  }
  return errors;
}

// A kernel may add 7 or 8 to each code so that it is unsigned, and take that out again in float32.
// Each side rounds four times, on up to 16 steps. XNNPACK keeps a block's scale as a bfloat16,
// which has 7 bits after the point.
std::vector<double> int4_errors(const Tensor& weights) {
  const bool has_blocks = weights.quantization.block_size != 0;
  const Tensor codes = unpacked(weights);
  const std::span<const int8_t> values = codes.data.as<int8_t>();
  std::vector<double> errors = element_scales(weights);
  for (size_t i = 0; i < errors.size(); ++i) {
    const bool is_cut =
        has_blocks && (std::bit_cast<uint32_t>(static_cast<float>(errors[i])) & 0xFFFF) != 0;
    errors[i] *= 2 * 4 * 16 * kFloatUlp + (is_cut ? 0x1p-7 * std::abs(values[i]) : 0);
  }
  return errors;
}

void rate_hybrid(std::span<const double> values, const Tensor& weights, Standing& standing) {
  standing.extreme_if(
      !std::ranges::all_of(values, [](double value) { return std::abs(value) <= kLargestRange; }),
      "an input that is NaN or past 2^60, and is quantized at run time");
  // The specification has none, so that a vector kernel may move the input's sign to the weight.
  standing.extreme_if(
      weights.type != DataType::INT4 && std::ranges::contains(weights.data.as<int8_t>(), INT8_MIN),
      "a hybrid weight of -128, which fast kernels need not handle");
  standing.edge_if(weights.type == DataType::UINT8, "signed weights in a uint8 tensor");
  standing.edge_if(weights.quantization.block_size % 32 != 0, "blocks that are no multiple of 32");
}

}  // namespace litecheck::oracle
