#include <cmath>

#include "oracle/bounds.h"
#include "oracle/integers.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// ADD_N and CUMSUM. The first is the last of the running sums over its stacked inputs.
namespace litecheck::oracle::sums_ops {
namespace {

using enum DataType;
using Values = std::vector<double>;

Result<Inferred> check_add_n(const Node& node) {
  LITECHECK_TRY(check_elementwise(node));
  const Tensor& first = node.input(0);
  for (size_t i = 1; i < node.input_count(); ++i) {
    LITECHECK_TRY(require_activation(node.input(i), {first.type}));
    LITECHECK_REQUIRE(node.input(i).shape == first.shape, "the inputs differ in shape");
    LITECHECK_TRY(require_equal_quantization(first, node.input(i)));
  }
  return Inferred{{first.shape}, static_cast<double>(node.input_count())};
}

Result<size_t> axis_of(const Node& node) {
  const Result<Indices> axes = require_indices(node.input(1));
  LITECHECK_TRY(axes);
  LITECHECK_REQUIRE(axes->size() == 1, "there is not exactly one axis");
  return require_axis(axes->front(), node.input(0).rank());
}

Result<Inferred> check_cumsum(const Node& node) {
  LITECHECK_TRY(check_elementwise(node));
  LITECHECK_TRY(axis_of(node));
  return Inferred{{node.input(0).shape}};
}

// The op's results, if `values` were the elements of its data inputs, one input after another.
template <typename Number>
std::vector<Number> summed(const Node& node, std::vector<Number> values) {
  if (node.code() == OpCode::ADD_N) {
    const size_t count = node.output().count();
    for (size_t i = count; i < values.size(); ++i) values[i % count] += values[i];
    values.resize(count);
    return values;
  }
  const auto options = node.options_or_defaults<schema::CumsumOptionsT>();
  const std::span<const int32_t> from_axis = std::span(node.input(0).shape).subspan(*axis_of(node));
  const auto block = static_cast<size_t>(element_count(from_axis));
  const auto stride = static_cast<size_t>(element_count(from_axis.subspan(1)));
  if (options.reverse) std::ranges::reverse(values);
  std::vector<Number> sums(values.size());
  for (size_t i = 0; i < sums.size(); ++i) {
    if (i % block >= stride) sums[i] = sums[i - stride] + values[i - stride];
  }
  for (size_t i = 0; i < sums.size() && !options.exclusive; ++i) sums[i] += values[i];
  if (options.reverse) std::ranges::reverse(sums);
  return sums;
}

template <typename Number>
std::vector<Number> terms_of(const Node& node, std::vector<Number> (*read)(const Tensor& tensor)) {
  std::vector<Number> terms = read(node.input(0));
  for (size_t i = 1; node.code() == OpCode::ADD_N && i < node.input_count(); ++i)
    terms.append_range(read(node.input(i)));
  return terms;
}

Values float_errors(const Precision& precision, const Node& node) {
  const Values sizes = magnitudes(terms_of<double>(node, real_values));
  const Values counts = summed(node, Values(sizes.size(), 1));
  Values errors = summed(node, sizes);
  for (size_t i = 0; i < errors.size(); ++i)
    errors[i] = float_sum_error(precision, errors[i], counts[i]);
  return errors;
}

RealOutputs evaluate_sums(const Node& node) {
  const Tensor& output = node.output();
  if (!is_plain_integer(output)) {
    return only({summed(node, terms_of<double>(node, real_values)),
                 is_float(output.type) ? float_errors(kFloat32, node) : Values{}});
  }
  std::vector<Int128> terms = terms_of<Int128>(node, whole_values);
  std::vector<Int128> sums = summed(node, terms);
  // A sum that can overflow on its way has no agreed answer.
  for (Int128& term : terms) term = magnitude(term);
  const std::vector<Int128> sizes = summed(node, std::move(terms));
  for (size_t i = 0; i < sums.size(); ++i) {
    if (!fits_type(sizes[i], output.type)) sums[i] = kNoInteger;
  }
  return only(exact_integers(output.type, sums));
}

// Codes of one scale add up exactly, and are rescaled once. TFLite Micro shifts them left by 19
// first, and takes what is left of the multiplier to be below 1.
Allowance allow_sums(const Node& node, size_t /*output*/) {
  if (!node.output().is_quantized()) return {};
  const double multiplier = step_of(node.input(0)) / step_of(node.output());
  Allowance allowance = requantized_by_either(multiplier, 0x1p-19 * multiplier);
  allowance.standing.extreme_if(multiplier * (1 + kMultiplierError) >= 0x1p19,
                                "an output scale finer than the grid of the sum");
  return allowance;
}

Rule row(OpCode code, const OperandList& operands, TypeSet types, Rule::Check check) {
  return {code,
          operands,
          types,
          check,
          evaluate_sums,
          allow_sums,
          {.takes_nan = true},
          [](const Node& node) { return float_errors(kFloat16, node); }};
}

}  // namespace

std::vector<Rule> rows() {
  constexpr OperandList kTwoOrMore{{kDataOperand, kDataOperand}, OperandList::Repeats::kLastInput};
  return {row(OpCode::ADD_N, kTwoOrMore, {FLOAT32, INT8, INT32}, check_add_n),
          row(OpCode::CUMSUM, kDataAndIndices, {FLOAT32, INT8, INT32, INT64}, check_cumsum)};
}

}  // namespace litecheck::oracle::sums_ops
