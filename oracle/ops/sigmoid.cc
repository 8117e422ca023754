#include "oracle/bounds.h"
#include "oracle/sigmoids.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// LOGISTIC and TANH.
namespace litecheck::oracle::sigmoid_ops {
namespace {

template <const Sigmoid& kSigmoid>
Result<Inferred> check_sigmoid(const Node& node) {
  Result<Inferred> inferred = check_elementwise(node);
  LITECHECK_TRY(inferred);
  const bool is_symmetric = node.output().type == DataType::INT16;
  LITECHECK_TRY(require_fixed_output(node.output(), is_symmetric ? -1 : kSigmoid.lowest));
  return inferred;
}

template <const Sigmoid& kSigmoid>
RealOutputs evaluate_sigmoid(const Node& node) {
  std::vector<double> values = real_values(node.input(0));
  for (double& x : values) x = kSigmoid.function(x);
  return only({std::move(values)});
}

template <const Sigmoid& kSigmoid>
Allowance allow_sigmoid(const Node& node, size_t /*output*/) {
  const DataType type = node.output().type;
  const double quantized = type == DataType::INT16 ? kSigmoid.int16_steps : kHalfStep + 0x1p-10;
  return {.absolute = {is_float(type) ? kSigmoidUlps * kFloatUlp : quantized},
          .range = {kSigmoid.lowest, 1}};
}

std::vector<double> half_errors(const Node& node) {
  std::vector<double> errors(node.output().count(), kSigmoidUlps * kFloat16.ulp);
  return errors;
}

template <const Sigmoid& kSigmoid>
Rule row(OpCode code) {
  return {code,
          kOneInput,
          kFloatAndQuantized,
          check_sigmoid<kSigmoid>,
          evaluate_sigmoid<kSigmoid>,
          allow_sigmoid<kSigmoid>,
          kTakesAnyFloat,
          half_errors};
}

}  // namespace

std::vector<Rule> rows() { return {row<kLogistic>(OpCode::LOGISTIC), row<kTanh>(OpCode::TANH)}; }

}  // namespace litecheck::oracle::sigmoid_ops
