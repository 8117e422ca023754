#include <bit>
#include <cctype>
#include <format>
#include <map>
#include <ranges>

#include "cases/generate/generator.h"
#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

std::map<OpCode, uint64_t>& pinned_digests() {
  static std::map<OpCode, uint64_t> digests;
  return digests;
}

uint64_t digest_of(const Subgraph& graph, uint64_t digest) {
  const auto add = [&](auto number) {
    digest = combine_seeds({digest, static_cast<uint64_t>(number)});
  };
  const auto add_all = [&](const auto& numbers) {
    add(numbers.size());
    for (const auto number : numbers) add(number);
  };
  const Operator& op = graph.operators.front();
  flatbuffers::FlatBufferBuilder options;
  if (op.options.value != nullptr) {
    op.options.Pack(options);
    add_all(std::span(options.GetCurrentBufferPointer(), options.GetSize()));
  }
  add(op.version);
  add_all(op.inputs);
  for (const Tensor& tensor : graph.tensors) {
    add(tensor.type);
    add(tensor.is_constant);
    add_all(tensor.shape);
    for (const float scale : tensor.quantization.scales) add(std::bit_cast<uint32_t>(scale));
    add_all(tensor.quantization.zero_points);
    add_all(tensor.data.bytes());
  }
  for (const Feed& feed : graph.later_feeds | std::views::join) add_all(feed.data.bytes());
  return digest;
}

uint64_t digest_of(OpCode op, TypeSet types) {
  uint64_t digest = 0;
  for (const DataType type : types.list()) {
    for (uint64_t index = 0; index < 100; ++index)
      digest =
          digest_of(generate({1, op, type, oracle::TierSet::all()}, index).value().graph, digest);
  }
  return digest;
}

// "MAX_POOL_2D" gives "MaxPool2D".
std::string camel_case(std::string_view name) {
  std::string text;
  char previous = '_';
  for (const char letter : name) {
    const bool is_in_word = std::isupper(previous) != 0;
    if (letter != '_') text += is_in_word ? static_cast<char>(std::tolower(letter)) : letter;
    previous = letter;
  }
  return text;
}

class GeneratedCases : public testing::TestWithParam<OpCases> {};

TEST_P(GeneratedCases, HaveThePinnedDigest) {
  const OpCode op = GetParam().code;
  const TypeSet types = GetParam().types();
  const uint64_t digest =
      digest_of(op, types.size() == 1 ? types : types - TypeSet{FLOAT16, COMPLEX64});
  const auto pinned = pinned_digests().find(op);
  const bool is_pinned = pinned != pinned_digests().end();
  EXPECT_TRUE(is_pinned && pinned->second == digest) << std::format(
      "{0} {1}, put this beside its named cases:\n"
      "const PinnedDigest k{2}Digest(OpCode::{0}, {3:#018x});",
      op_name(op),
      is_pinned ? "has other cases than before. If that is meant" : "has no digest. To pin it",
      camel_case(op_name(op)), digest);
}

// Every op's cases in float16 and complex64 follow from its float32 ones in the same way, so this
// and the ops that take complex64 alone stand for all.
TEST(GeneratedFloat16Cases, HaveThePinnedDigest) {
  EXPECT_EQ(digest_of(OpCode::ADD, {FLOAT16}), 0x855939cdb1dc1909U);
}

INSTANTIATE_TEST_SUITE_P(Ops, GeneratedCases, testing::ValuesIn(all_ops().begin(), all_ops().end()),
                         [](const auto& op) { return op_name(op.param.code); });

}  // namespace

PinnedDigest::PinnedDigest(OpCode op, uint64_t digest) noexcept { pinned_digests()[op] = digest; }

}  // namespace litecheck::cases
