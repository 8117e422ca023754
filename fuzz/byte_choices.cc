#include "fuzz/byte_choices.h"

namespace litecheck::fuzz {

uint64_t ByteChoices::take(size_t count) {
  count = std::min(count, bytes_.size());
  uint64_t value = 0;
  for (size_t i = 0; i < count; ++i) value |= uint64_t{bytes_[i]} << (8 * i);
  bytes_ = bytes_.subspan(count);
  return value;
}

uint32_t ByteChoices::below(uint32_t count) {
  const auto bits = static_cast<size_t>(std::bit_width(count - 1));
  return static_cast<uint32_t>(take(std::max<size_t>((bits + 7) / 8, 1)) % count);
}

OpAndType choose_op_and_type(cases::Choices& choices) {
  const std::span<const cases::OpCases> ops = cases::all_ops();
  const cases::OpCases& op = ops[choices.below(static_cast<uint32_t>(ops.size()))];
  return {op.code, op.types[choices.below(static_cast<uint32_t>(op.types.size()))]};
}

std::vector<Buffer> choice_seeds(ByteSpan prefix, int copies) {
  constexpr size_t kSeedBytes = 112;
  std::vector<Buffer> seeds;
  cases::Random random(0);
  for (size_t op = 0; op < cases::all_ops().size(); ++op) {
    for (size_t type = 0; type < cases::all_ops()[op].types.size(); ++type) {
      for (int copy = 0; copy < copies; ++copy) {
        std::vector<uint8_t> seed(prefix.begin(), prefix.end());
        seed.insert(seed.end(), {static_cast<uint8_t>(op), static_cast<uint8_t>(type)});
        while (seed.size() < kSeedBytes) seed.push_back(static_cast<uint8_t>(random.next()));
        seeds.push_back(Buffer::copy_of(seed));
      }
    }
  }
  return seeds;
}

}  // namespace litecheck::fuzz
