#pragma once

#include <utility>
#include <vector>

#include "harness/targets/memory.h"

namespace litecheck::harness {

// The host's copy of a device's memory. The plots lie one after another.
class Image final : public Memory {
 public:
  explicit Image(size_t capacity) : capacity_(capacity) {}

  bool lend(std::span<Plot> plots) override {
    size_t size = 0;
    for (const Plot& plot : plots) size += plot.room;
    if (size > capacity_) return false;
    bytes_.resize(size);
    uint8_t* next = bytes_.data();
    for (Plot& plot : plots) {
      if (plot.room > 0) plot.base = std::exchange(next, next + plot.room);
    }
    return true;
  }

  // Each costs time on the line.
  [[nodiscard]] size_t bytes_for_a_fence() const override {
    return std::clamp<size_t>(capacity_ / 128, 1, 512);
  }

  std::span<uint8_t> bytes() { return bytes_; }

 private:
  size_t capacity_;
  std::vector<uint8_t> bytes_;
};

}  // namespace litecheck::harness
