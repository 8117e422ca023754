#include "model/number_map.h"

#include <cstring>
#include <optional>

namespace litecheck {
namespace {

// Keys may overlap, so this bounds the time that it takes to read them.
constexpr uint64_t kMaxMapEntries = 256;

// A type byte has the kind in its upper six bits, and the logarithm of a width in the lower two.
enum class FlexKind : uint8_t {
  kInt = 1,
  kUnsigned = 2,
  kFloat = 3,
  kIndirectInt = 6,
  kIndirectUnsigned = 7,
  kIndirectFloat = 8,
  kMap = 9,
  kBool = 26,
};

// A read that is out of bounds gives 0 and is remembered. Positions may wrap around.
class FlexReader {
 public:
  explicit FlexReader(ByteSpan bytes) : bytes_(bytes) {}

  [[nodiscard]] bool is_sound() const { return is_sound_; }

  uint64_t field(uint64_t at, uint64_t width) {
    is_sound_ = is_sound_ && std::has_single_bit(width) && width <= sizeof(uint64_t) &&
                at < bytes_.size() && width <= bytes_.size() - at;
    uint64_t value = 0;
    if (is_sound_) std::memcpy(&value, &bytes_[at], width);
    return value;
  }

  // Offsets point backward.
  uint64_t target(uint64_t at, uint64_t width) { return at - field(at, width); }

  std::string key(uint64_t at) {
    std::string text;
    while (const uint64_t letter = field(at++, 1)) text += static_cast<char>(letter);
    return text;
  }

  std::optional<double> number(uint64_t at, uint64_t width, uint64_t type) {
    const auto kind = static_cast<FlexKind>(type >> 2);
    if (kind >= FlexKind::kIndirectInt && kind <= FlexKind::kIndirectFloat) {
      at = target(at, width);
      width = width_of(type);
    }
    const uint64_t bits = field(at, width);
    if (!is_sound_) return std::nullopt;
    if (kind == FlexKind::kInt || kind == FlexKind::kIndirectInt) {
      const uint64_t spare = 64 - 8 * width;
      return static_cast<double>(static_cast<int64_t>(bits << spare) >> spare);
    }
    if (kind == FlexKind::kFloat || kind == FlexKind::kIndirectFloat) {
      is_sound_ = width >= sizeof(float);
      return width == sizeof(double) ? std::bit_cast<double>(bits)
                                     : std::bit_cast<float>(static_cast<uint32_t>(bits));
    }
    const bool is_unsigned = kind == FlexKind::kUnsigned || kind == FlexKind::kIndirectUnsigned ||
                             kind == FlexKind::kBool;
    return is_unsigned ? std::optional(static_cast<double>(bits)) : std::nullopt;
  }

  static uint64_t width_of(uint64_t type) { return uint64_t{1} << (type & 3); }

 private:
  ByteSpan bytes_;
  bool is_sound_ = true;
};

}  // namespace

Result<NumberMap> read_number_map(ByteSpan bytes) {
  FlexReader reader(bytes);
  // The buffer ends with the root's offset, its type and the width of that offset.
  const uint64_t root_width = reader.field(bytes.size() - 1, 1);
  const uint64_t root_type = reader.field(bytes.size() - 2, 1);
  const uint64_t values = reader.target(bytes.size() - 2 - root_width, root_width);
  // Before the values lie the offset of the keys, their width and the count; after them, the types.
  const uint64_t width = FlexReader::width_of(root_type);
  const uint64_t keys = reader.target(values - 3 * width, width);
  const uint64_t key_width = reader.field(values - 2 * width, width);
  const uint64_t count = reader.field(values - width, width);
  LITECHECK_REQUIRE(reader.is_sound() && static_cast<FlexKind>(root_type >> 2) == FlexKind::kMap &&
                        count <= kMaxMapEntries,
                    "the custom options are no FlexBuffers map of up to {} entries",
                    kMaxMapEntries);
  NumberMap numbers;
  std::string previous;
  for (uint64_t i = 0; i < count; ++i) {
    std::string key = reader.key(reader.target(keys + i * key_width, key_width));
    const uint64_t type = reader.field(values + count * width + i, 1);
    if (const auto number = reader.number(values + i * width, width, type)) numbers[key] = *number;
    // Runtimes find a key by bisection.
    LITECHECK_REQUIRE(reader.is_sound() && (i == 0 || previous < key),
                      "an entry of the custom options is corrupt or out of order");
    previous = std::move(key);
  }
  return numbers;
}

}  // namespace litecheck
