#include "model/buffer_layout.h"

#include <format>

#include "model/random.h"
#include "model/text.h"

namespace litecheck {

BufferLayout layout_for(const Subgraph& graph) {
  uint64_t seed = 0;
  for (const Tensor& tensor : graph.tensors) {
    uint64_t first_bytes = 0;
    std::ranges::copy(tensor.data.bytes().first(std::min(tensor.data.size(), sizeof first_bytes)),
                      reinterpret_cast<uint8_t*>(&first_bytes));
    seed = Random(seed + first_bytes).next() + tensor.data.size();
  }
  Random random(seed);
  BufferLayout layout{.fill = static_cast<uint8_t>(random.next()),
                      .in_place = static_cast<uint8_t>(random.below(2))};
  for (uint8_t& place : layout.places) {
    place = static_cast<uint8_t>(
        std::min<uint64_t>(random.below(2 * BufferLayout::kAtEnd), BufferLayout::kAtEnd));
  }
  // A cached plan may be reused only while the inputs stay where they were.
  if (random.below(8) == 0)
    std::ranges::fill(std::span(layout.places).subspan(BufferLayout::kInput), 0);
  return layout;
}

Buffer to_bytes(const BufferLayout& layout) { return Buffer::copy_of(std::array{layout}); }

Result<BufferLayout> parse_layout(ByteSpan bytes) {
  BufferLayout layout;
  LITECHECK_REQUIRE(bytes.size() == sizeof layout, "litecheck/layout has {} bytes, not {}",
                    bytes.size(), sizeof layout);
  std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(&layout));
  LITECHECK_REQUIRE(std::ranges::max(layout.places) <= BufferLayout::kAtEnd,
                    "litecheck/layout has a place above {}", BufferLayout::kAtEnd);
  return layout;
}

std::string to_text(const BufferLayout& layout) {
  constexpr std::array kNames{"output",  "scratch",   "input 0", "input 1",
                              "input 2", "mantissas", "shifts",  "filter scales"};
  std::vector<std::string> parts;
  if (layout.in_place != 0) parts.emplace_back("in place");
  for (size_t i = 0; i < kNames.size(); ++i) {
    const uint8_t place = layout.places[i];
    if (place == BufferLayout::kAtEnd) {
      parts.push_back(std::format("{} at the end of its memory", kNames[i]));
    } else if (place != 0) {
      parts.push_back(std::format("{} at 64n + {}", kNames[i], place));
    }
  }
  if (parts.empty()) return "all aligned to 64 bytes, and not moved";
  return joined(parts, ", ");
}

}  // namespace litecheck
