#include "model/tensor.h"

#include <cmath>
#include <format>
#include <limits>

#include "model/half.h"
#include "model/text.h"
#include "model/vectorized.h"

namespace litecheck {
namespace {

template <typename T>
LITECHECK_VECTORIZED std::vector<double> widened(std::span<const T> values) {
  return {values.begin(), values.end()};
}

template <typename T>
T narrowed(double value) {
  using Range = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else if constexpr (sizeof(T) < sizeof(double)) {
    const double clamped = std::min<double>(std::max<double>(value, Range::min()), Range::max());
    return static_cast<T>(static_cast<int32_t>(std::isnan(value) ? 0 : clamped));
  } else {
    if (value >= 0x1p63) return Range::max();
    return static_cast<T>(std::isnan(value) ? 0 : std::max(value, -0x1p63));
  }
}

template <typename T>
LITECHECK_VECTORIZED void narrow_all(std::span<const double> values, T* stored) {
  std::ranges::transform(values, stored, [](double value) { return narrowed<T>(value); });
}

}  // namespace

std::string shape_text(std::span<const int32_t> shape) {
  return std::format("[{}]", joined(shape, ","));
}

std::vector<double> to_doubles(DataType type, const Buffer& data) {
  if (type == DataType::FLOAT16 || type == DataType::COMPLEX64)
    return to_doubles(DataType::FLOAT32, to_floats(type, data));
  return with_type(type, [&]<typename T>(T) { return widened(data.as<T>()); });
}

std::vector<int64_t> to_integers(const Tensor& tensor) {
  if (tensor.type == DataType::INT64) return {std::from_range, tensor.data.as<int64_t>()};
  return {std::from_range, tensor.data.as<int32_t>()};
}

std::string element_text(DataType type, const Buffer& data, size_t index) {
  if (type == DataType::FLOAT16) return std::format("{}", from_half(data.as<uint16_t>()[index]));
  if (type == DataType::COMPLEX64) type = DataType::FLOAT32;
  return with_type(type, [&]<typename T>(T) { return std::format("{}", +data.as<T>()[index]); });
}

Buffer from_doubles(DataType type, std::span<const double> values) {
  if (type == DataType::FLOAT16) {
    return Buffer::make<uint16_t>(values.size(), [&](std::span<uint16_t> halves) {
      std::ranges::transform(values, halves.begin(), to_half);
    });
  }
  if (type == DataType::COMPLEX64) type = DataType::FLOAT32;
  return with_type(type, [&]<typename T>(T) {
    return Buffer::make<T>(values.size(), [&](std::span<T> stored) {
      if (type != DataType::BOOL) return narrow_all(values, stored.data());
      std::ranges::transform(values, stored.begin(),
                             [](double value) { return static_cast<T>(std::abs(value) > 0); });
    });
  });
}

}  // namespace litecheck
