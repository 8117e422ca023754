#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace litecheck::harness {

// The bytes that guards, outputs and scratch start with: mostly noise, and for some seeds all ones
// (NaN as a float) or all zeros. A position counts from the start of a buffer, and may be negative.
class Fill {
 public:
  explicit Fill(uint8_t seed);
  // With every bit flipped.
  [[nodiscard]] Fill inverse() const;

  void write(std::span<uint8_t> bytes, ptrdiff_t position) const;
  // The first byte that is not as `write` leaves it; null if there is none.
  [[nodiscard]] const uint8_t* first_change(std::span<const uint8_t> bytes,
                                            ptrdiff_t position) const;

 private:
  [[nodiscard]] const uint8_t* pattern_at(ptrdiff_t position) const;

  size_t table_;
  size_t phase_;
};

}  // namespace litecheck::harness
