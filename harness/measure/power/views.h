#pragma once

#include <cstring>
#include <stdexcept>

#include "model/tensor.h"

// Checked memory and arithmetic for planted kernels. Where real code would crash, or a sanitizer
// would stop it, these throw, so that one process can measure thousands of crashes.
namespace litecheck::harness::power {

struct Trap : std::runtime_error {
  using runtime_error::runtime_error;
};
struct Refusal : std::runtime_error {
  using runtime_error::runtime_error;
};

inline void trap_if(bool condition, const char* what) {
  if (condition) throw Trap(what);
}
inline void refuse_if(bool condition, const char* why) {
  if (condition) throw Refusal(why);
}

inline int64_t as_int32(int64_t value) {
  trap_if(value != static_cast<int32_t>(value), "signed overflow");
  return value;
}
inline int64_t divide(int64_t dividend, int64_t divisor) {
  trap_if(divisor == 0, "division by zero");
  return dividend / divisor;
}

template <typename Items>
decltype(auto) at(Items& items, int64_t index) {
  trap_if(index < 0 || index >= std::ssize(items), "access outside a buffer");
  return items[static_cast<size_t>(index)];
}
template <typename T>
std::span<const T> slice(const std::vector<T>& items, int64_t first, int64_t count) {
  trap_if(first < 0 || count < 0 || first + count > std::ssize(items), "access outside a buffer");
  return std::span(items).subspan(static_cast<size_t>(first), static_cast<size_t>(count));
}

// An input's stored values. An absent one has none.
struct Input {
  std::vector<double> values;
  uintptr_t address = 0;

  [[nodiscard]] int64_t size() const { return std::ssize(values); }
  [[nodiscard]] double real(int64_t index) const { return at(values, index); }
  int64_t operator[](int64_t index) const {
    const double value = real(index);
    trap_if(!(value >= -0x1p63 && value <= 0x1p63), "a float is cast to an integer");
    return static_cast<int64_t>(std::clamp(value, -0x1p62, 0x1p62));
  }
};

// An output or scratch.
struct Writable {
  DataType type = DataType::UINT8;
  std::span<uint8_t> bytes{};
  // How many bytes after them belong to the harness, which is left to notice a write there.
  size_t guard = 0;

  [[nodiscard]] int64_t size() const {
    return static_cast<int64_t>(bytes.size() / element_size(type));
  }
  // Narrows as a cast does.
  template <typename Number>
  void set(int64_t index, Number value) const {
    with_type(type, [&]<typename T>(T) {
      const size_t end = static_cast<size_t>(index + 1) * sizeof(T);
      trap_if(index < 0 || end > bytes.size() + (bytes.empty() ? 0 : guard),
              "access outside a buffer");
      const auto narrow = static_cast<T>(value);
      std::memcpy(bytes.data() + end - sizeof(T), &narrow, sizeof(T));
    });
  }
  template <typename T>
  [[nodiscard]] T get() const {
    T value;
    trap_if(bytes.size() < sizeof value, "access outside a buffer");
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
};

}  // namespace litecheck::harness::power
