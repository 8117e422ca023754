#include "cases/generate/float_view.h"

#include <algorithm>
#include <cmath>

#include "model/half.h"
#include "model/half_ops.h"

namespace litecheck::cases {
namespace {

// Finite, with denormals and the top octave more often than by chance.
uint16_t draw_half_bits(Random& random) {
  const uint64_t kind = random.below(8);
  const uint64_t exponent = kind < 2 ? 0 : kind == 2 ? 30 : random.below(31);
  const uint64_t sign = random.below(2);
  return static_cast<uint16_t>(sign << 15 | exponent << 10 | random.below(1 << 10));
}

// Halfway to the next float16 towards 0, or one float32 to either side of that.
float near_tie_below(uint16_t bits, Random& random) {
  if (from_half(bits) == 0) return 0;
  const float tie = (from_half(bits) + from_half(static_cast<uint16_t>(bits - 1))) / 2;
  return std::nextafter(tie, tie * static_cast<float>(random.below(3)));
}

}  // namespace

FloatView::FloatView(Subgraph& graph) : graph_(&graph) {
  for (size_t i = 0; i < graph.tensors.size(); ++i) {
    Tensor& tensor = graph.tensors[i];
    if (tensor.type != DataType::FLOAT16 && tensor.type != DataType::COMPLEX64) continue;
    changed_.emplace_back(i, tensor.type);
    if (tensor.type == DataType::COMPLEX64) tensor.shape.push_back(2);
    tensor.data = to_floats(tensor.type, tensor.data);
    tensor.type = DataType::FLOAT32;
  }
}

void FloatView::put_any_halves(std::span<const Content> contents, Random& random) const {
  if (empty() || changed_.front().second != DataType::FLOAT16) return;
  if (random.below(is_conversion(graph_->operators.front().code) ? 2 : 10) != 0) return;
  const bool rounds_input = changed_.front().first >= contents.size();
  for (size_t i = 0; i < contents.size(); ++i) {
    Tensor& tensor = graph_->tensors[i];
    if (tensor.type != DataType::FLOAT32 || contents[i] == Content::kFixed) continue;
    const std::span<const float> drawn = tensor.data.as<float>();
    tensor.data = Buffer::make<float>(drawn.size(), [&](std::span<float> values) {
      std::ranges::transform(drawn, values.begin(), [&](float value) {
        if (random.below(2) == 0) return value;
        const uint16_t bits = draw_half_bits(random);
        return rounds_input ? near_tie_below(bits, random) : from_half(bits);
      });
    });
  }
}

void FloatView::restore() const {
  for (const auto& [index, type] : changed_) {
    Tensor& tensor = graph_->tensors[index];
    if (type == DataType::COMPLEX64) {
      tensor.shape.pop_back();
    } else {
      tensor.data = from_doubles(type, to_doubles(tensor.type, tensor.data));
    }
    tensor.type = type;
  }
}

}  // namespace litecheck::cases
