#pragma once

#include <array>
#include <optional>
#include <string>

#include "model/model.h"
#include "model/result.h"

namespace litecheck {

// Where the buffers lie in the second of a kernel's two calls, and what surrounds them. It asks for
// more than some targets allow; what they declare then wins. Stored in case files as its bytes.
struct BufferLayout {
  enum Slot : uint8_t { kOutput, kScratch, kInput, kSecond, kBias, kMantissas, kShifts, kScales };
  // Offsets are below this, from an address that is a multiple of it.
  static constexpr uint8_t kAtEnd = 64;

  // Chooses the bytes that outputs, scratch and guards start with.
  uint8_t fill = 0;
  uint8_t in_place = 0;
  // 0 for where it was in the first call; an offset; or kAtEnd, for as near to unmapped memory as
  // is allowed.
  std::array<uint8_t, 8> places{};

  static constexpr Slot input_slot(size_t index) { return static_cast<Slot>(kInput + index % 3); }

  friend bool operator==(const BufferLayout&, const BufferLayout&) = default;
};

// A pure function of the case, which differs from one case to the next.
BufferLayout layout_for(const Subgraph& graph);

Buffer to_bytes(const BufferLayout& layout);
Result<BufferLayout> parse_layout(ByteSpan bytes);
std::string to_text(const BufferLayout& layout);

}  // namespace litecheck
