#include "model/tensor.h"

#include <cmath>
#include <format>
#include <limits>

#include "model/half.h"
#include "model/text.h"

namespace litecheck {

int64_t element_count(std::span<const int32_t> shape) {
  int64_t count = 1;
  for (const int32_t extent : shape) {
    if (__builtin_mul_overflow(count, int64_t{extent}, &count)) count = INT64_MAX;
  }
  return count;
}

std::string shape_text(std::span<const int32_t> shape) {
  return std::format("[{}]", joined(shape, ","));
}

std::vector<double> to_doubles(DataType type, const Buffer& data) {
  if (type == DataType::FLOAT16 || type == DataType::COMPLEX64)
    return to_doubles(DataType::FLOAT32, to_floats(type, data));
  return with_type(type, [&]<typename T>(T) {
    const std::span<const T> values = data.as<T>();
    return std::vector<double>(values.begin(), values.end());
  });
}

std::vector<int64_t> to_integers(const Tensor& tensor) {
  const auto widened = [](auto values) {
    return std::vector<int64_t>(values.begin(), values.end());
  };
  return tensor.type == DataType::INT64 ? widened(tensor.data.as<int64_t>())
                                        : widened(tensor.data.as<int32_t>());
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
      std::ranges::transform(values, stored.begin(), [&](double value) {
        if constexpr (std::is_integral_v<T>) {
          using Range = std::numeric_limits<T>;
          if (std::isnan(value)) return T{0};
          if (type == DataType::BOOL) return static_cast<T>(value != 0);
          if (value >= static_cast<double>(Range::max())) return Range::max();
          if (value <= static_cast<double>(Range::min())) return Range::min();
        }
        return static_cast<T>(value);
      });
    });
  });
}

}  // namespace litecheck
