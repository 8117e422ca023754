#include <algorithm>
#include <cmath>
#include <limits>

#include "cases/generate/build.h"
#include "cases/generate/run_time_shapes.h"
#include "model/half.h"
#include "model/vectorized.h"

// The parameters that every op has, beside those of its row.
namespace litecheck::cases {
namespace {

// The magnitudes of the finite exact results, in output steps, before any clamp.
constexpr Parameter kSmallestResult = real_parameter("smallest_result", Use::kData);
constexpr Parameter kLargestResult = real_parameter("largest_result", Use::kData);
constexpr Parameter kSaturates = flag_parameter("saturates", Use::kData);

// Whether any input or output has no elements.
constexpr Parameter kEmptyOperand = flag_parameter("empty_operand", Use::kData);
// Only graphs and real layers read one tensor twice.
constexpr Parameter kRepeatedOperand = flag_parameter("repeated_operand", Use::kData);
// Of all float inputs, constants included. The magnitude is the largest finite one.
constexpr Parameter kLargestInput = real_parameter("largest_input", Use::kData);
constexpr Parameter kInfiniteInput =
    in_family("largest_input", flag_parameter("infinite_input", Use::kData));
constexpr Parameter kNanInput = flag_parameter("nan_input", Use::kData);
constexpr Parameter kLowestWeight = flag_parameter("weight_minus_128", Use::kData);

constexpr size_t kMaxComparedOperands = 64;

void describe_inputs(const Node& node, const OperandList& operands, Spec& spec) {
  bool is_empty = false;
  for (size_t i = 0; i < node.output_count(); ++i) is_empty |= node.output(i).count() == 0;
  bool is_repeated = false;
  float largest = 0;
  bool has_infinity = false;
  bool has_nan = false;
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (!node.has_input(i)) continue;
    const Tensor& input = node.input(i);
    is_empty |= input.count() == 0;
    is_repeated |=
        i < kMaxComparedOperands && std::ranges::count(node.op().inputs, node.op().inputs[i]) > 1;
    if (operands[i].role == Role::kWeights && input.type == DataType::INT8)
      spec.set(kLowestWeight, spec.flag(kLowestWeight) ||
                                  std::ranges::contains(input.data.as<int8_t>(), INT8_MIN));
    if (!is_float(input.type) || !has_values(input.type)) continue;
    const Buffer values = to_floats(input.type, input.data);
    for (const float value : values.as<float>()) {
      has_infinity |= std::isinf(value);
      has_nan |= std::isnan(value);
      if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    }
  }
  spec.set(kEmptyOperand, is_empty);
  spec.set(kRepeatedOperand, is_repeated);
  if (!is_float(spec.type())) return;
  spec.set(kLargestInput, largest);
  spec.set(kInfiniteInput, has_infinity);
  spec.set(kNanInput, has_nan);
}

LITECHECK_VECTORIZED void describe_results(const oracle::Expectation& expectation, Spec& spec) {
  double smallest = std::numeric_limits<double>::infinity();
  double largest = 0;
  for (const oracle::ExpectedOutput& output : expectation.outputs) {
    const double* exact = output.exact.data();
#pragma omp simd reduction(min : smallest) reduction(max : largest)
    for (size_t i = 0; i < output.exact.size(); ++i) {
      // Comparisons with NaN are false.
      const double size = std::abs(exact[i] - output.origin);
      smallest = lesser(smallest, size);
      largest = ((size > largest) & (size < oracle::kInfinity)) ? size : largest;
    }
  }
  spec.set(kSmallestResult, std::min(smallest, largest));
  spec.set(kLargestResult, largest);
  if (spec.is_quantized()) spec.set(kSaturates, expectation.saturated > 0);
}

}  // namespace

Spec describe(const Trial& trial) {
  const Node node = trial.node();
  Spec spec(node.code(), oracle::type_of(node), trial.criteria);
  const OpCases* op = find_op(node.code());
  if (op == nullptr || !trial.expectation.is_valid()) return spec;
  op->describe(node, spec);
  describe_run_time_shapes(node, spec);
  describe_inputs(node, op->operands(), spec);
  describe_results(trial.expectation, spec);
  return spec;
}

}  // namespace litecheck::cases
