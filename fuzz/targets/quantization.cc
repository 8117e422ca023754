#include <fmt/format.h>

#include "cases/damage.h"
#include "fuzz/check_model.h"
#include "fuzz/target.h"
#include "fuzz/targets/utilities.h"

// An input's first byte says whether the rest goes to a utility or into an op's quantization.
namespace litecheck::fuzz {
namespace {

constexpr uint8_t kUtilityByte = 0;
constexpr uint8_t kOpByte = 1;

bool chooses_a_utility(ByteChoices& choices) { return choices.below(4) == kUtilityByte; }

void change_quantization(Tensor& tensor, ByteChoices& choices) {
  Quantization& quantization = tensor.quantization;
  const size_t channel = choices.below(static_cast<uint32_t>(quantization.scales.size()));
  switch (choices.below(6)) {
    case 0:
      quantization.scales[channel] = choices.any<float>();
      break;
    case 1:
      quantization.scales[channel] = cases::hostile_float(choices);
      break;
    case 2:
      quantization.zero_points[channel] = choices.between(-130, 257);
      break;
    case 3:
      quantization.zero_points[channel] = choices.any<int64_t>();
      break;
    case 4:
      quantization.scales.resize(1 + choices.below(40), tensor.scale());
      quantization.zero_points.resize(quantization.scales.size(), tensor.zero_point());
      break;
    default:
      if (tensor.rank() > 1)
        quantization.axis = choices.percent(20) ? choices.any<int32_t>() : choices.between(-1, 4);
  }
}

// The op is drawn from a seed, so that nearly all of the input's bytes are quantization.
Model draw_model(ByteChoices& choices) {
  auto [op, type] = choose_op_and_type(choices);
  cases::SeededChoices seeded(choices.below(1 << 16));
  Model model = cases::draw_trial(seeded, op, type, oracle::TierSet::judged()).model;
  std::vector<Tensor*> quantized;
  for (Tensor& tensor : model.tensors) {
    if (!tensor.quantization.scales.empty()) quantized.push_back(&tensor);
  }
  if (quantized.empty()) return model;
  for (int32_t changes = choices.between(1, 4); changes > 0; --changes) {
    Tensor& chosen = *quantized[choices.below(static_cast<uint32_t>(quantized.size()))];
    const Quantization old = chosen.quantization;
    change_quantization(chosen, choices);
    // Ops that do not rescale stay valid only if all of their operands change together.
    if (choices.percent(50)) continue;
    for (Tensor* other : quantized) {
      if (other->quantization == old && other->rank() > 1)
        other->quantization = chosen.quantization;
    }
  }
  return model;
}

void run(ByteSpan input) {
  ByteChoices choices(input);
  if (chooses_a_utility(choices)) {
    check_a_utility(choices);
  } else {
    check_model(draw_model(choices));
  }
}

std::optional<Model> decode(ByteSpan input) {
  ByteChoices choices(input);
  return chooses_a_utility(choices) ? std::nullopt : std::optional(draw_model(choices));
}

std::string describe(ByteSpan input) {
  ByteChoices choices(input);
  return chooses_a_utility(choices) ? "arguments for " + utility_name(choices) : "a quantized op";
}

std::vector<Buffer> make_seeds() {
  std::vector<Buffer> seeds = choice_seeds(std::array{kOpByte}, 2);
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
