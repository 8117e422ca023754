#include "cases/generate/raw_quantization.h"

#include "cases/generate/damage.h"

namespace litecheck::cases {
namespace {

void change_quantization(Tensor& tensor, ByteChoices& choices) {
  Quantization& quantization = tensor.quantization;
  const size_t channel = choices.below(static_cast<uint32_t>(quantization.scales.size()));
  switch (choices.below(6)) {
    case 0:
      quantization.scales[channel] = choices.any<float>();
      break;
    case 1:
      quantization.scales[channel] = hostile_float(choices);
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

}  // namespace

Subgraph draw_with_raw_quantization(ByteChoices& choices) {
  auto [op, type] = choose_op_and_type(choices);
  SeededChoices seeded(choices.below(1 << 16));
  Subgraph graph = draw_trial(seeded, op, type, oracle::TierSet::judged()).graph;
  std::vector<Tensor*> quantized;
  for (Tensor& tensor : graph.tensors) {
    if (!tensor.quantization.scales.empty()) quantized.push_back(&tensor);
  }
  if (quantized.empty()) return graph;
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
  return graph;
}

}  // namespace litecheck::cases
