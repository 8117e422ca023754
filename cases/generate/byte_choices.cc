#include "cases/generate/byte_choices.h"

namespace litecheck::cases {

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

OpAndType choose_op_and_type(Choices& choices) {
  const uint32_t op_number = choices.below(256);
  const OpCases* op = find_op(static_cast<OpCode>(op_number));
  if (op == nullptr) op = &all_ops()[op_number % all_ops().size()];
  const uint32_t type_number = choices.below(256);
  const auto type = static_cast<DataType>(type_number);
  if (op->types().contains(type)) return {op->code, type};
  const std::vector<DataType> types = op->types().list();
  return {op->code, types[type_number % types.size()]};
}

std::vector<Buffer> choice_seeds(ByteSpan prefix, int copies) {
  constexpr size_t kSeedBytes = 112;
  std::vector<Buffer> seeds;
  for (const OpCases& op : all_ops()) {
    Random random(static_cast<uint64_t>(op.code));
    for (const DataType type : op.types().list()) {
      for (int copy = 0; copy < copies; ++copy) {
        std::vector<uint8_t> seed(prefix.begin(), prefix.end());
        seed.insert(seed.end(), {static_cast<uint8_t>(op.code), static_cast<uint8_t>(type)});
        while (seed.size() < kSeedBytes) seed.push_back(static_cast<uint8_t>(random.next()));
        seeds.push_back(Buffer::copy_of(seed));
      }
    }
  }
  return seeds;
}

}  // namespace litecheck::cases
