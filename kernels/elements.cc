#include "kernels/elements.h"

namespace litecheck::kernels {

double Elements::real(const void* data, int64_t index) const {
  return with_type(type_, [&]<typename T>(T) {
    return codec_.decode(static_cast<double>(static_cast<const T*>(data)[index]));
  });
}

void Elements::set_real(void* data, int64_t index, double real) const {
  if (std::isnan(real) && !is_float(type_)) real = 0;
  with_type(type_, [&]<typename T>(T) { static_cast<T*>(data)[index] = codec_.encode<T>(real); });
}

int64_t Elements::steps(const void* data, int64_t index) const {
  return with_type(type_, [&]<typename T>(T) {
    return static_cast<int64_t>(static_cast<const T*>(data)[index]) - codec_.zero_point;
  });
}

void Elements::set_steps(void* data, int64_t index, int64_t steps) const {
  with_type(type_, [&]<typename T>(T) {
    static_cast<T*>(data)[index] = static_cast<T>(wrapping_add(steps, codec_.zero_point));
  });
}

}  // namespace litecheck::kernels
