#pragma once

#include <string>
#include <vector>

#include "cases/generate/build.h"

namespace litecheck::cases {

struct Line {
  std::string label;
  std::string text;
};

// Its type, shape, first values and quantization.
std::string tensor_text(const Tensor& stored);

// A model of any one operator in words: the knobs that are not at their simplest, if it is valid,
// then each operand.
std::vector<Line> case_text(const Subgraph& graph);

}  // namespace litecheck::cases
