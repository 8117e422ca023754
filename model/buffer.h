#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>

namespace litecheck {

static_assert(std::endian::native == std::endian::little, "tensor bytes are used as stored");

using ByteSpan = std::span<const uint8_t>;

// Immutable bytes, shared between copies. Unless they are a `part`, they are aligned for any
// element type and their allocation has the exact size, so that ASan sees a read past the end.
class Buffer {
 public:
  Buffer() = default;

  // `fill` gets a std::span<T> and must write all of it.
  template <typename T, typename Fill>
  static Buffer make(size_t count, Fill fill) {
    Buffer buffer;
    buffer.size_ = count * sizeof(T);
    buffer.bytes_.reset(new uint8_t[buffer.size_]);
    fill(std::span<T>(reinterpret_cast<T*>(buffer.bytes_.get()), count));
    return buffer;
  }

  template <std::ranges::contiguous_range Values>
  static Buffer copy_of(const Values& values) {
    using T = std::ranges::range_value_t<Values>;
    return make<T>(std::size(values),
                   [&](std::span<T> copy) { std::ranges::copy(values, copy.begin()); });
  }

  // Some of its own bytes, without a copy. They are aligned only as far as they lie.
  [[nodiscard]] Buffer part(ByteSpan within) const {
    Buffer buffer;
    buffer.size_ = within.size();
    buffer.bytes_ = {bytes_, bytes_.get() + (within.data() - bytes_.get())};
    return buffer;
  }

  template <typename T>
  [[nodiscard]] std::span<const T> as() const {
    return {reinterpret_cast<const T*>(bytes_.get()), size_ / sizeof(T)};
  }
  [[nodiscard]] ByteSpan bytes() const { return as<uint8_t>(); }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  friend bool operator==(const Buffer& a, const Buffer& b) {
    return a.size_ == b.size_ && (a.bytes_ == b.bytes_ || std::ranges::equal(a.bytes(), b.bytes()));
  }

 private:
  std::shared_ptr<uint8_t[]> bytes_;
  size_t size_ = 0;
};

}  // namespace litecheck
