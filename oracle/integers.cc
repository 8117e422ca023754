#include "oracle/integers.h"

#include "oracle/coordinates.h"

namespace litecheck::oracle {

bool fits_type(Int128 value, DataType type) {
  if (type == DataType::INT64) return value >= INT64_MIN && value <= INT64_MAX;
  return value >= code_range(type).min && value <= code_range(type).max;
}

std::vector<Int128> whole_values(const Tensor& tensor) {
  std::vector<Int128> values(tensor.count());
  const int64_t origin = tensor.is_quantized() ? tensor.zero_point() : 0;
  with_type(tensor.type, [&]<typename T>(T) {
    const std::span<const T> stored = tensor.data.as<T>();
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Int128>(stored[i]) - origin;
  });
  return values;
}

std::vector<Int128> whole_values(const Tensor& tensor, const Shape& target) {
  std::vector<Int128> own = whole_values(tensor);
  if (tensor.shape == target) return own;
  const std::vector<size_t> places = stretched_places(tensor.shape, target);
  std::vector<Int128> values(places.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = own[places[i]];
  return values;
}

RealOutput exact_integers(DataType type, std::span<const Int128> values) {
  RealOutput result{.values = {}, .errors = std::vector<double>(values.size())};
  for (size_t i = 0; i < values.size(); ++i) {
    if (!fits_type(values[i], type)) result.errors[i] = kInfinity;
  }
  result.stored = with_type(type, [&]<typename T>(T) {
    return Buffer::make<T>(values.size(), [&](std::span<T> stored) {
      for (size_t i = 0; i < values.size(); ++i) stored[i] = static_cast<T>(values[i]);
    });
  });
  return result;
}

}  // namespace litecheck::oracle
