#include "cases/generate/unusual_values.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <ranges>

namespace litecheck::cases {
namespace {

using FloatLimits = std::numeric_limits<float>;

// Half precision has 10 bits after the point, and exponents of -14 to 15.
constexpr uint32_t kHalfMantissaMask = ~uint32_t{0} << 13;
constexpr float kSmallestHalf = 0x1p-14F;
constexpr int32_t kLargestHalfExponent = 15;
// The product of two such values is still finite.
constexpr int32_t kUsualHalfExponent = 6;

template <typename T, typename Change>
void change_each(Tensor& tensor, Change change) {
  tensor.data = Buffer::make<T>(tensor.count(), [&](std::span<T> values) {
    std::ranges::transform(tensor.data.as<T>(), values.begin(), change);
  });
}

// Of the largest finite magnitude; none if that is 0.
std::optional<int32_t> largest_exponent(const Tensor& tensor) {
  float largest = 0;
  for (const float value : tensor.data.as<float>()) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest == 0 ? std::nullopt : std::optional(std::ilogb(largest));
}

void scale_to_exponent(Tensor& tensor, int32_t exponent) {
  const int32_t shift = exponent - largest_exponent(tensor).value_or(exponent);
  change_each<float>(tensor, [&](float value) { return std::ldexp(value, shift); });
}

// One element, or up to half of them.
template <typename T>
void sprinkle(Tensor& tensor, T put, Random& random) {
  const uint64_t chosen = random.below(tensor.count());
  const uint64_t eighths = random.below(5);
  change_each<T>(tensor, [&, index = uint64_t{0}](T value) mutable {
    return index++ == chosen || random.below(8) < eighths ? put : value;
  });
}

void put_values(const UnusualValues& unusual, std::span<const Content> contents, Subgraph& graph,
                Random& random) {
  if (!unusual.exponent && !unusual.non_finite && !unusual.has_lowest_weights) return;
  std::vector<Tensor*> floats;
  for (const auto [content, tensor] : std::views::zip(contents, graph.tensors)) {
    if (tensor.data.empty() || content == Content::kFixed || content == Content::kBias) continue;
    if (content != Content::kWeights) {
      if (tensor.type == DataType::FLOAT32) floats.push_back(&tensor);
    } else if (unusual.has_lowest_weights && tensor.type == DataType::INT8) {
      // Runs of the lowest weight stay runs, so that two such products meet in a 16-bit lane.
      change_each<int8_t>(
          tensor, [](int8_t weight) { return weight == -INT8_MAX ? int8_t{INT8_MIN} : weight; });
      sprinkle<int8_t>(tensor, INT8_MIN, random);
    }
  }
  if (floats.empty()) return;
  Tensor* const chosen = floats[random.below(floats.size())];
  if (unusual.non_finite) sprinkle(*chosen, *unusual.non_finite, random);
  if (!unusual.exponent) return;
  for (Tensor* tensor : floats) {
    if (tensor == chosen || random.below(2) == 0) scale_to_exponent(*tensor, *unusual.exponent);
  }
}

// Keeps 0 and what is not finite; any other value becomes a normal number of half precision.
float cut_to_half(float value) {
  if (value == 0 || !std::isfinite(value)) return value;
  const auto cut = std::bit_cast<float>(std::bit_cast<uint32_t>(value) & kHalfMantissaMask);
  return std::copysign(std::max(std::abs(cut), kSmallestHalf), value);
}

}  // namespace

UnusualValues draw_unusual_values(Choices& choices, const Spec& spec) {
  UnusualValues unusual;
  // Such values can hide an ordinary error, which busy and huge cases are there to show.
  if (choices.theme() != Theme::kPlain) return unusual;
  if (spec.type() != DataType::FLOAT32) {
    unusual.has_lowest_weights = choices.percent(6);
  } else if (spec.criteria().judges_nan && choices.percent(12)) {
    unusual.non_finite = FloatLimits::quiet_NaN();
  } else if (choices.percent(3)) {
    unusual.non_finite = choices.percent(25) ? FloatLimits::infinity() : -FloatLimits::infinity();
  } else if (choices.percent(5)) {
    // Most range reductions and clamps give out near the top.
    const bool is_high = choices.percent(50);
    unusual.exponent =
        spec.criteria().is_half_precision
            ? choices.between(is_high ? kUsualHalfExponent : -12, kLargestHalfExponent)
            : choices.between(is_high ? 64 : -130, 127);
  }
  return unusual;
}

void put_unusual_values(const UnusualValues& unusual, const oracle::Criteria& criteria,
                        std::span<const Content> contents, Subgraph& graph, Random& random) {
  if (!criteria.is_half_precision) return put_values(unusual, contents, graph, random);
  auto floats = graph.tensors | std::views::filter([](const Tensor& tensor) {
                  return tensor.type == DataType::FLOAT32 && !tensor.data.empty();
                });
  for (Tensor& tensor : floats) {
    const int32_t exponent = largest_exponent(tensor).value_or(0);
    if (std::abs(exponent) > kUsualHalfExponent)
      scale_to_exponent(tensor, exponent % kUsualHalfExponent);
  }
  put_values(unusual, contents, graph, random);
  for (Tensor& tensor : floats) change_each<float>(tensor, cut_to_half);
}

}  // namespace litecheck::cases
