#include <cmath>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// LOGISTIC and TANH. Runtimes approximate them with tables, polynomials or fixed point, each in its
// own way, so the budgets are empirical.
namespace litecheck::oracle::sigmoid_ops {
namespace {

struct Sigmoid {
  double (*function)(double x);
  // Its range ends at 1.
  double lowest;
  double int16_steps;
};

constexpr Sigmoid kLogistic{[](double x) { return 1 / (1 + std::exp(-x)); }, 0, 8};
constexpr Sigmoid kTanh{[](double x) { return std::tanh(x); }, -1, 16};

// Of 1, in either float format. Rounding x costs under one more, as |x f'(x)| is below 1/2.
constexpr double kFloatUlps = 8;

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
  return {.absolute = {is_float(type) ? kFloatUlps * kFloatUlp : quantized},
          .range = {kSigmoid.lowest, 1}};
}

std::vector<double> half_errors(const Node& node) {
  std::vector<double> errors(node.output().count(), kFloatUlps * kFloat16.ulp);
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
