#include "cases/spec/aimed_values.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace litecheck::cases {

void map_values(Tensor& tensor, const std::function<double(double value)>& change) {
  std::vector<double> values = to_doubles(tensor.type, tensor.data);
  for (double& value : values) value = change(value);
  tensor.data = from_doubles(tensor.type, values);
}

void put_landmarks(Tensor& tensor, std::span<const float> landmarks, Random& random) {
  if (tensor.type != DataType::FLOAT32 || landmarks.empty() || random.below(2) == 0) return;
  // A few at a time, so that a fault at one does not hide those at all others.
  const uint64_t first = random.below(landmarks.size());
  const uint64_t kinds = 1 + random.below(3);
  const uint64_t eighths = 1 + random.below(8);
  map_values(tensor, [&](double value) -> double {
    if (random.below(8) >= eighths) return value;
    float landmark = landmarks[(first + random.below(kinds)) % landmarks.size()];
    const uint64_t side = random.below(4);
    if (side < 2) landmark = std::nextafter(landmark, side == 0 ? 0 : FLT_MAX);
    return random.below(2) == 0 ? landmark : -landmark;
  });
}

void fit_terms(Tensor& tensor, int64_t terms) {
  if (tensor.type != DataType::INT32 && tensor.type != DataType::INT64) return;
  const int64_t largest = tensor.type == DataType::INT32 ? INT32_MAX : INT64_MAX;
  if (terms < 2) return;
  std::vector<int64_t> values = to_integers(tensor);
  for (int64_t& value : values) value %= largest / terms;
  tensor.data = tensor.type == DataType::INT64
                    ? Buffer::copy_of(values)
                    : from_doubles(tensor.type, std::vector<double>(values.begin(), values.end()));
}

}  // namespace litecheck::cases
