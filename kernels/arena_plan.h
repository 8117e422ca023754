#pragma once

#include <vector>

#include "model/model.h"

namespace litecheck::kernels {

inline constexpr size_t kArenaAlignment = 16;

struct ArenaPlan {
  // By tensor index. Meaningless for constants, which stay in the model.
  std::vector<size_t> offsets;
  // The tensors that keep their values between invocations.
  std::vector<int32_t> variables{};
  size_t size = 0;
};

// Tensors that are never alive together share memory. Variables and the graph's inputs and outputs
// stay alive throughout. A gap follows each tensor, where a sanitizer can see an overrun.
ArenaPlan plan_arena(const Subgraph& graph);

}  // namespace litecheck::kernels
