#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/buffer.h"

namespace litecheck::harness {

// One buffer of a call, with the guard bytes on both sides of it.
struct Plot {
  std::string_view name;
  // Of the whole plot, and a multiple of the alignment that the call needs. 0 for no buffer.
  size_t room = 0;
  size_t start = 0;
  size_t size = 0;
  // Whether what follows the plot should trap. Otherwise what comes before it should.
  bool is_at_end = false;
  uint8_t* base = nullptr;

  [[nodiscard]] uint8_t* data() const { return base == nullptr ? nullptr : base + start; }
};

// Where the plots of a call are kept: in this process, or in an image of a board's memory.
class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  // Sets each plot's base. Returns false if they do not fit.
  virtual bool lend(std::span<Plot> plots) = 0;
  // More guard bytes, for memory that has no fence on the side that `is_at_end` chooses.
  [[nodiscard]] virtual size_t bytes_for_a_fence() const = 0;
  // Around the call itself, for memory that can catch a stray access as it happens.
  virtual void watch(std::span<const Plot> /*plots*/, size_t /*over_read*/) {}
  virtual void stop_watching() {}
};

// Each plot lies against unmapped pages, and its guards are poisoned where ASan is present. An
// access there ends the process, after a line on standard error that starts with kOverrunMark.
// There is one for the process, so one call at a time.
Memory& fenced_memory();
inline constexpr std::string_view kOverrunMark = "litecheck overrun: ";

// "past the end of the output: ...", for an address outside the buffer. What comes before the colon
// is the same for every case.
std::string overrun_text(const Plot& plot, const uint8_t* address, std::string_view access);

}  // namespace litecheck::harness
