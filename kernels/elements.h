#pragma once

#include "kernels/activation_range.h"

namespace litecheck::kernels {

// Reads and writes the elements of a numeric type, for kernels that are compiled once for all
// types.
class Elements {
 public:
  // The tensor's quantization must have been checked.
  explicit Elements(const Tensor& tensor) : type_(tensor.type), codec_(codec_of(tensor)) {}
  // Takes each stored value for itself.
  explicit Elements(DataType type) : type_(type), codec_{1, 0} {}

  [[nodiscard]] DataType type() const { return type_; }

  [[nodiscard]] double real(const void* data, int64_t index) const;
  // An integer type takes the nearest code, and for NaN its zero point.
  void set_real(void* data, int64_t index, double real) const;

  // The next two are exact, and for integer types. They count in steps from the zero point.
  [[nodiscard]] int64_t steps(const void* data, int64_t index) const;
  // Keeps the low bits of a value that the type cannot hold.
  void set_steps(void* data, int64_t index, int64_t steps) const;

 private:
  DataType type_;
  RealCodec codec_;
};

// int64 arithmetic that wraps, where the language's has no defined result.
constexpr int64_t wrapping_add(int64_t left, int64_t right) {
  return static_cast<int64_t>(static_cast<uint64_t>(left) + static_cast<uint64_t>(right));
}
constexpr int64_t wrapping_multiply(int64_t left, int64_t right) {
  return static_cast<int64_t>(static_cast<uint64_t>(left) * static_cast<uint64_t>(right));
}
constexpr int64_t wrapping_subtract(int64_t left, int64_t right) {
  return wrapping_add(left, wrapping_multiply(right, -1));
}

}  // namespace litecheck::kernels
