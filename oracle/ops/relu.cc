#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle {
namespace {

Result<Signature> check_relu(const Node& node) {
  LITECHECK_TRY(require_arity(node, {.inputs = 1}));
  LITECHECK_TRY(require_activation(node.input(0), kFloatAndQuantized));
  LITECHECK_TRY(require_activation(node.output(), {node.input(0).type}));
  return Signature{{node.input(0).shape}};
}

// The identity: the op's clamp is applied as a fused activation.
RealOutputs evaluate_relu(const Node& node) { return only({real_values(node.input(0))}); }

Allowance allow_relu(const Node& node) {
  Allowance allowance{.absolute = {kFloatFlush}};
  if (is_quantized(node.output().type)) {
    allowance = requantized(std::array{step_of(node.input(0)) / step_of(node.output())});
  }
  allowance.activation = relu_clamp(node.code());
  return allowance;
}

}  // namespace

Rule relu_rule(OpCode code) { return {code, check_relu, evaluate_relu, allow_relu}; }

}  // namespace litecheck::oracle
