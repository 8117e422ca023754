#pragma once

#include <span>

#include "model/model.h"

namespace litecheck::bench {

struct Layer {
  std::string name;
  OpCode op;
  DataType type;
  Shape shape;
  // For depthwise convolution and the pools, which pad as SAME.
  int32_t filter = 0;
  int32_t stride = 1;
  int32_t depth_multiplier = 1;
  // For DIV; the input's shape if empty.
  Shape divisor{};
};

// Shapes of mobile vision models, on which the kernels were tuned.
std::span<const Layer> common_layers();
// Small and odd ones, on which they were not.
std::span<const Layer> odd_layers();

// With seeded data, and quantized as a converter would: per channel, and rescaling in RELU.
Subgraph model_of(const Layer& layer);

}  // namespace litecheck::bench
