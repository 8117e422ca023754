#include <format>

#include "cases/generate/raw_quantization.h"
#include "fuzz/check_model.h"
#include "fuzz/target.h"
#include "fuzz/targets/utilities.h"

// An input's first byte says whether the rest goes to a utility or into an op's quantization.
namespace litecheck::fuzz {
namespace {

constexpr uint8_t kUtilityByte = 0;
constexpr uint8_t kOpByte = 1;

bool chooses_a_utility(cases::ByteChoices& choices) { return choices.below(4) == kUtilityByte; }

void run(ByteSpan input) {
  cases::ByteChoices choices(input);
  if (chooses_a_utility(choices)) {
    check_a_utility(choices);
  } else {
    check_model(cases::draw_with_raw_quantization(choices));
  }
}

std::optional<Subgraph> decode(ByteSpan input) {
  cases::ByteChoices choices(input);
  return chooses_a_utility(choices) ? std::nullopt
                                    : std::optional(cases::draw_with_raw_quantization(choices));
}

std::string describe(ByteSpan input) {
  cases::ByteChoices choices(input);
  return chooses_a_utility(choices) ? "arguments for " + utility_name(choices) : "a quantized op";
}

std::vector<Buffer> make_seeds() {
  std::vector<Buffer> seeds = cases::choice_seeds(std::array{kOpByte}, 2);
  for (uint32_t utility = 0; utility < utility_count(); ++utility) {
    std::vector<uint8_t> seed(32, 0x3F);
    seed[0] = kUtilityByte;
    seed[1] = static_cast<uint8_t>(utility);
    seeds.push_back(Buffer::copy_of(seed));
  }
  return seeds;
}

}  // namespace

FuzzTarget quantization_target() {
  return {"quantization", 128, run, decode, describe, make_seeds};
}

}  // namespace litecheck::fuzz
