#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "kernels/fixed_point.h"
#include "model/model.h"
#include "model/result.h"

namespace litecheck::kernels {

// Where a node's tensors lie during Eval, in the node's order. An absent input is null.
struct Operands {
  std::span<const void* const> inputs;
  std::span<void* const> outputs;

  template <typename T>
  [[nodiscard]] const T* input(size_t i) const {
    return i < inputs.size() ? static_cast<const T*>(inputs[i]) : nullptr;
  }
  template <typename T>
  [[nodiscard]] T* output(size_t i = 0) const {
    return static_cast<T*>(outputs[i]);
  }
};

// Eval can refuse only what Prepare could not see: input values. Its reason is a literal, because
// Eval allocates nothing.
using EvalStatus = std::expected<void, std::string_view>;
using Eval = std::function<EvalStatus(const Operands&)>;

// Validates the node in full, and returns its Eval with everything worked out.
using Prepare = Result<Eval> (*)(const Node& node, Rounding rounding);

// Makes the Eval `run(T{}, params, operands)`, where T is the element type of the node's output.
// Valid params imply that it is one of `Ts`.
template <typename... Ts, typename Params, typename Run>
Result<Eval> bind_eval(const Node& node, Result<Params> params, Run run) {
  LITECHECK_TRY(params);
  return with_type(node.output().type, [&]<typename T>(T) -> Eval {
    if constexpr ((std::is_same_v<T, Ts> || ...)) {
      return [params = std::move(*params), run](const Operands& operands) {
        return run(T{}, params, operands);
      };
    } else {
      std::abort();
    }
  });
}

struct Kernel {
  OpCode code;
  Prepare prepare;
};

struct KernelSet {
  std::string_view name;
  std::span<const Kernel> kernels;
  // Runs the ops that `kernels` lacks; may be null.
  const KernelSet* fallback = nullptr;
};

// The set whose kernel runs the op: `set` itself or a fallback. Null if there is none.
const KernelSet* provider_of(const KernelSet& set, OpCode code);

// By the provider's first kernel for the op. The reason names the op.
Result<Eval> prepare_node(const Node& node, const KernelSet& set, Rounding rounding);

// Every built-in set; the first is "reference".
std::span<const KernelSet> kernel_sets();

}  // namespace litecheck::kernels
