#pragma once

#include <memory>

#include "kernels/kernel.h"

namespace litecheck::kernels {

// Makes the Eval of a node with float16 tensors from that of its `float32_form`, which it keeps
// alive. The widened operands and the unrounded results lie in scratch that is set aside here.
Eval bind_half(const Node& node, std::shared_ptr<const Subgraph> wide, Eval wide_eval);

}  // namespace litecheck::kernels
