#include "model/tensor.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "model/text.h"

namespace litecheck {

bool is_quantized(DataType type) {
  return type == DataType::UINT8 || type == DataType::INT8 || type == DataType::INT16;
}

bool is_numeric(DataType type) {
  return is_quantized(type) || type == DataType::FLOAT32 || type == DataType::INT32 ||
         type == DataType::INT64;
}

size_t element_size(DataType type) {
  using enum DataType;
  switch (type) {
    case UINT8:
    case INT8:
    case BOOL:
      return 1;
    case INT16:
    case UINT16:
    case FLOAT16:
      return 2;
    case INT32:
    case UINT32:
    case FLOAT32:
      return 4;
    case INT64:
    case UINT64:
    case FLOAT64:
      return 8;
    default:
      return 0;
  }
}

std::string type_name(DataType type) {
  const std::string_view name = schema::EnumNameDataType(type);
  return name.empty() ? fmt::format("type {}", static_cast<int>(type)) : lower_case(name);
}

std::optional<DataType> parse_type(std::string_view name) {
  for (const DataType type : schema::EnumValuesDataType()) {
    if (type_name(type) == lower_case(name)) return type;
  }
  return std::nullopt;
}

CodeRange code_range(DataType type) {
  switch (type) {
    case DataType::UINT8:
      return {0, UINT8_MAX};
    case DataType::INT8:
      return {INT8_MIN, INT8_MAX};
    case DataType::INT16:
      return {INT16_MIN, INT16_MAX};
    default:
      return {INT32_MIN, INT32_MAX};
  }
}

int64_t element_count(std::span<const int32_t> shape) {
  int64_t count = 1;
  for (const int32_t extent : shape) {
    if (__builtin_mul_overflow(count, int64_t{extent}, &count)) count = INT64_MAX;
  }
  return count;
}

std::string shape_text(std::span<const int32_t> shape) {
  return fmt::format("[{}]", fmt::join(shape, ","));
}

std::vector<double> to_doubles(DataType type, const Buffer& data) {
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

Buffer from_doubles(DataType type, std::span<const double> values) {
  return with_type(type, [&]<typename T>(T) {
    return Buffer::make<T>(values.size(), [&](std::span<T> stored) {
      std::ranges::transform(values, stored.begin(), [](double value) {
        if constexpr (std::is_integral_v<T>) {
          using Range = std::numeric_limits<T>;
          if (std::isnan(value)) return T{0};
          if (value >= static_cast<double>(Range::max())) return Range::max();
          if (value <= static_cast<double>(Range::min())) return Range::min();
        }
        return static_cast<T>(value);
      });
    });
  });
}

}  // namespace litecheck
