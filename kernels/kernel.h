#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "kernels/fixed_point.h"
#include "model/operands.h"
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
  // For an input that Prepare has seen to be a variable, and no constant.
  template <typename T>
  [[nodiscard]] T* state(size_t i) const {
    return const_cast<T*>(input<T>(i));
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

// Gets a node that has its row's operands and one of its types. Validates the rest, and returns the
// Eval with everything worked out. An empty Eval hands the node to the set's fallback.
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

struct Plan;

// An op's row. Each file under ops/ has a function `rows` that lists those of its family.
struct Kernel {
  OpCode code;
  OperandList operands;
  // Of its data input.
  TypeSet types;
  Prepare prepare;
  // For an op that has a kernel-level call: Prepare, up to the parameters of that call.
  Result<Plan> (*plan)(const Node& node, Rounding rounding) = nullptr;
};

struct KernelSet {
  std::string_view name;
  std::span<const Kernel> kernels;
  // Runs what `kernels` lacks or hands back; may be null.
  const KernelSet* fallback = nullptr;

  // The first of its own for the op; null if there is none.
  [[nodiscard]] const Kernel* find(OpCode code) const;
};

// Has every op.
const KernelSet& reference_kernels();

struct Prepared {
  Eval eval;
  bool fell_back = false;
};
// The reason names the op.
Result<Prepared> prepare_node(const Node& node, const KernelSet& set, Rounding rounding);

}  // namespace litecheck::kernels
