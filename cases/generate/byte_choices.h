#pragma once

#include <bit>
#include <vector>

#include "cases/generate/generator.h"
#include "model/buffer.h"

namespace litecheck::cases {

// Each choice takes as few bytes as hold it. Past the end every choice is 0, the simplest, so
// cutting an input short simplifies its case.
class ByteChoices final : public Choices {
 public:
  explicit ByteChoices(ByteSpan bytes) : bytes_(bytes) {}

  uint32_t below(uint32_t count) override;

  // Any bit pattern of a type of 4 or 8 bytes.
  template <typename T>
  T any() {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    return std::bit_cast<T>(static_cast<Bits>(take(sizeof(T))));
  }

 private:
  uint64_t take(size_t count);

  ByteSpan bytes_;
};

struct OpAndType {
  OpCode op;
  DataType type;
};
// Takes one choice for each: its number in the format, so that a new op or type changes the meaning
// of no stored input that names an older one. Any other number stands for one of those at hand.
OpAndType choose_op_and_type(Choices& choices);

// For every op and type, `copies` inputs of noise that choose it after the bytes of `prefix`.
std::vector<Buffer> choice_seeds(ByteSpan prefix, int copies);

}  // namespace litecheck::cases
