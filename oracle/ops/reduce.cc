#include <cmath>
#include <utility>

#include "oracle/bounds.h"
#include "oracle/coordinates.h"
#include "oracle/integers.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// The ops that fold some axes of their input into one value, or into the place of one.
namespace litecheck::oracle::reduce_ops {
namespace {

using enum DataType;
using Values = std::vector<double>;

// The input's shape with 0 on each reduced axis, which is never an extent of a valid input.
Result<Shape> marked_shape(const Node& node) {
  const Result<Indices> axes = require_indices(node.input(1), /*may_be_int64=*/true);
  LITECHECK_TRY(axes);
  LITECHECK_TRY(require_elements(node.input(0)));
  LITECHECK_REQUIRE(node.input(0).rank() > 0 || axes->empty(), "{}an axis of a scalar", kNotJudged);
  Shape shape = node.input(0).shape;
  for (const int64_t stored : *axes) {
    const Result<size_t> axis = require_axis(stored, node.input(0).rank());
    LITECHECK_TRY(axis);
    shape[*axis] = 0;
  }
  return shape;
}

double terms_of(const Node& node) {
  return static_cast<double>(node.input(0).count()) / static_cast<double>(node.output().count());
}

Result<Inferred> infer_reduced(const Node& node, bool keeps_rank) {
  Result<Shape> shape = marked_shape(node);
  LITECHECK_TRY(shape);
  if (keeps_rank) std::ranges::replace(*shape, 0, 1);
  std::erase(*shape, 0);
  return Inferred{
      {*shape},
      static_cast<double>(node.input(0).count()) / static_cast<double>(element_count(*shape))};
}

Result<Inferred> check_reduce(const Node& node) {
  LITECHECK_TRY(check_elementwise(node));
  LITECHECK_TRY(require_indices(node.input(1)));
  return infer_reduced(node, node.options_or_defaults<schema::ReducerOptionsT>().keep_dims);
}

Result<Inferred> check_end(const Node& node) {
  Result<Inferred> inferred = check_reduce(node);
  LITECHECK_TRY(inferred);
  LITECHECK_TRY(require_equal_quantization(node.input(0), node.output()));
  return inferred;
}

template <typename Options>
Result<Inferred> check_place(const Node& node) {
  LITECHECK_TRY(require_activation(node.input(0)));
  const DataType type = node.output().type;
  LITECHECK_REQUIRE(
      (type == INT32 || type == INT64) && type == node.options_or_defaults<Options>().output_type,
      "the output is not of the index type that the options name");
  LITECHECK_REQUIRE(node.input(1).count() == 1, "there is not exactly one axis");
  return infer_reduced(node, /*keeps_rank=*/false);
}

// Calls `visit(output_index, value)` for each input element, in the order of storage.
template <typename Number, typename Visit>
void for_each_term(const Node& node, const std::vector<Number>& values, Visit visit) {
  const Shape marked = *marked_shape(node);
  // Each position stands for a whole row along the last axis.
  Shape rows = node.input(0).shape;
  const auto length = static_cast<size_t>(rows.empty() ? 1 : std::exchange(rows.back(), 1));
  const size_t step = !marked.empty() && marked.back() != 0 ? 1 : 0;
  const Number* next = values.data();
  for_each_position(rows, [&](const Coordinates& at) {
    int64_t first = 0;
    for (size_t axis = 0; axis < marked.size(); ++axis)
      first = marked[axis] == 0 ? first : first * marked[axis] + at[axis];
    for (size_t i = 0; i < length; ++i) visit(static_cast<size_t>(first) + i * step, *next++);
  });
}

// The smallest value is the one whose negative is largest.
constexpr int kLargest = 1;
constexpr int kSmallest = -1;

RealOutputs ends(const Node& node, int sign) {
  const Tensor& input = node.input(0);
  const size_t count = node.output().count();
  if (is_plain_integer(input)) {
    std::vector<Int128> best(count, -sign * kNoInteger);
    for_each_term(node, whole_values(input), [&](size_t index, Int128 value) {
      if (sign * value > sign * best[index]) best[index] = value;
    });
    return only(exact_integers(input.type, best));
  }
  Values best(count, -sign * kInfinity);
  for_each_term(node, real_values(input), [&](size_t index, double value) {
    best[index] = sign * larger(sign * best[index], sign * value);
  });
  return only({std::move(best)});
}

// Of equal values it takes the first.
Values places_of_largest(const Node& node, const Values& values) {
  const size_t count = node.output().count();
  Values best(count, -kInfinity);
  Values place(count);
  Values seen(count);
  for_each_term(node, values, [&](size_t index, double value) {
    if (value > best[index]) std::tie(best[index], place[index]) = std::pair(value, seen[index]);
    ++seen[index];
  });
  return place;
}

// An index is stored as it is, whatever quantization its tensor has. Where flushing denormals
// changes it, there is no agreed answer.
RealOutputs places(const Node& node, int sign) {
  Values values = scaled_values(node.input(0), sign);
  const Values exact = places_of_largest(node, values);
  RealOutput result{.values = {}, .stored = from_doubles(node.output().type, exact)};
  if (has_denormal(node.input(0))) {
    for (double& value : values) value = flushed(value, kFloatFlush);
    if (places_of_largest(node, values) != exact) result.errors.assign(exact.size(), kInfinity);
  }
  return only(std::move(result));
}

// An integer sum that can pass its type on its way has no agreed answer. A mean rounds toward zero.
RealOutput whole_sums(const Node& node, double divisor) {
  const Tensor& output = node.output();
  std::vector<Int128> sums(output.count());
  std::vector<Int128> sizes(output.count());
  for_each_term(node, whole_values(node.input(0)), [&](size_t index, Int128 value) {
    sums[index] += value;
    sizes[index] += magnitude(value);
  });
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] =
        fits_type(sizes[i], output.type) ? sums[i] / static_cast<int64_t>(divisor) : kNoInteger;
  return exact_integers(output.type, sums);
}

RealOutput divided_sums(const Precision& precision, const Node& node, double divisor) {
  if (is_plain_integer(node.output())) return whole_sums(node, divisor);
  const DataType type = node.output().type;
  const size_t count = node.output().count();
  Values sums(count);
  Values sizes(count);
  for_each_term(node, scaled_values(node.input(0), 1), [&](size_t index, double value) {
    sums[index] += value;
    sizes[index] += std::abs(value);
  });
  const double terms = terms_of(node);
  const double step = step_of(node.input(0));
  RealOutput result{std::move(sums), Values(count)};
  for (size_t i = 0; i < count; ++i) {
    result.values[i] = result.values[i] * step / divisor;
    if (type == FLOAT32)
      result.errors[i] = float_sum_error(precision, sizes[i], terms, divisor) / divisor;
    // A sum of codes that can pass int32 on its way has no agreed answer.
    if (type != FLOAT32 && sizes[i] + 255 * terms >= 0x1p31) result.errors[i] = kInfinity;
  }
  return result;
}

Allowance allow_reduce(const Node& node, size_t /*output*/) {
  Allowance allowance{{is_float(node.output().type) ? kFloatFlush : 0}};
  allowance.standing.edge_if(node.input(1).count() > 2, "more than two axes");
  return allowance;
}

Allowance allow_divided_sum(const Node& node, double divisor) {
  Allowance plain = allow_reduce(node, 0);
  if (!node.input(0).is_quantized()) return plain;
  const double multiplier = step_of(node.input(0)) / step_of(node.output()) / divisor;
  Allowance allowance = requantized(std::array{multiplier});
  // The kernels divide the mantissa by the count without normalizing it again, so its right shift
  // can be one less than the multiplier's own.
  const double rounding =
      std::max(double_rounding_error(multiplier), double_rounding_error(2 * multiplier));
  // LiteRT's optimized kernel scales the sums of the codes and of the zero points apart, in
  // float32, which rounds each twice. Where they cancel, that moves a tie. Past 1/16 it is a loss
  // of digits.
  const double offsets = std::abs(origin_of(node.input(0))) * terms_of(node) * multiplier;
  allowance.absolute = {kHalfStep + rounding + std::min(4 * kFloatUlp * offsets, 0x1p-4)};
  allowance.standing.add(plain.standing);
  return allowance;
}

// With a zero among its factors, it is 0 however large the others are: they wrap, if anything.
RealOutput whole_products(const Node& node) {
  const Tensor& output = node.output();
  std::vector<Int128> products(output.count(), 1);
  for_each_term(node, whole_values(node.input(0)), [&](size_t index, Int128 value) {
    if (value == 0 || fits_type(products[index], output.type)) products[index] *= value;
  });
  return exact_integers(output.type, products);
}

// Each of n factors is converted, and rounds once, in any order. No partial product passes G, that
// of the factors above 1, so one that is flushed loses at most G times the largest denormal.
RealOutput products(const Precision& precision, const Node& node) {
  const Tensor& output = node.output();
  if (is_plain_integer(output)) return whole_products(node);
  RealOutput result{Values(output.count(), 1)};
  Values growth(output.count(), 1);
  for_each_term(node, real_values(node.input(0)), [&](size_t index, double value) {
    result.values[index] *= value;
    growth[index] *= std::max(std::abs(value), 1.0);
  });
  if (output.is_quantized()) return result;
  const double terms = terms_of(node);
  const double share = std::expm1((1 + precision.conversions) * terms * precision.ulp);
  for (size_t i = 0; i < growth.size(); ++i) {
    const double largest = growth[i] * (1 + share);
    result.errors.push_back(largest < precision.largest ? share * std::abs(result.values[i]) +
                                                              terms * precision.flush * largest
                                                        : kInfinity);
  }
  return result;
}

// LiteRT spreads the rescaling over the n factors, in the order of storage: each partial product is
// multiplied by m = input scale / output scale^(1/n), with a mantissa of 15 bits, and rounded. Each
// later factor, and its m, then multiplies that rounding.
Allowance allow_product(const Node& node, size_t output) {
  Allowance allowance = allow_reduce(node, output);
  if (!node.output().is_quantized()) return allowance;
  const double terms = terms_of(node);
  const double multiplier = step_of(node.input(0)) / std::pow(step_of(node.output()), 1 / terms);
  const double largest = multiplier * (1 + 0x1p-15);
  struct Partial {
    double size;
    double error;
  };
  std::vector<std::optional<Partial>> partials(node.output().count());
  bool fits = multiplier >= 0x1p-31 && largest < 128;
  for_each_term(node, magnitudes(scaled_values(node.input(0), 1)), [&](size_t index, double code) {
    std::optional<Partial>& partial = partials[index];
    partial = partial ? Partial{partial->size * code * largest,
                                partial->error * code * largest + kHalfStep}
                      : Partial{code, 0};
    fits = fits && partial->size + partial->error < 0x1p31;
  });
  allowance.standing.extreme_if(!fits, "a partial product or its multiplier that is out of range");
  allowance.absolute.clear();
  for (const std::optional<Partial>& partial : partials)
    allowance.absolute.push_back(partial->error * largest + kHalfStep);
  allowance.relative = std::expm1(terms * 0x1p-15);
  return allowance;
}

double one(const Node& /*node*/) { return 1; }

template <auto Divisor>
Rule sum_row(OpCode code) {
  return {
      code,
      kDataAndIndices,
      kNumericTypes - TypeSet{BOOL},
      check_reduce,
      [](const Node& node) { return only(divided_sums(kFloat32, node, Divisor(node))); },
      [](const Node& node, size_t /*output*/) { return allow_divided_sum(node, Divisor(node)); },
      {.takes_nan = true},
      [](const Node& node) { return divided_sums(kFloat16, node, Divisor(node)).errors; }};
}

template <int kSign>
Rule end_row(OpCode code, TypeSet types) {
  return {code,
          kDataAndIndices,
          types,
          check_end,
          [](const Node& node) { return ends(node, kSign); },
          allow_reduce,
          {.shares_quantization = true,
           .takes_infinity = true,
           .may_clamp_infinity = true,
           .takes_nan = true}};
}

template <int kSign, typename Options>
Rule place_row(OpCode code) {
  return {code,
          kDataAndIndices,
          kArithmeticTypes | TypeSet{BOOL},
          check_place<Options>,
          [](const Node& node) { return places(node, kSign); },
          [](const Node& /*node*/, size_t /*output*/) { return Allowance{}; },
          {.takes_infinity = true}};
}

}  // namespace

std::vector<Rule> rows() {
  return {
      sum_row<terms_of>(OpCode::MEAN),
      sum_row<one>(OpCode::SUM),
      {OpCode::REDUCE_PROD,
       kDataAndIndices,
       kNumericTypes - TypeSet{UINT8, BOOL},
       check_reduce,
       [](const Node& node) { return only(products(kFloat32, node)); },
       allow_product,
       {.takes_nan = true},
       [](const Node& node) { return products(kFloat16, node).errors; }},
      end_row<kLargest>(OpCode::REDUCE_MAX, kNumericTypes),
      end_row<kSmallest>(OpCode::REDUCE_MIN, kNumericTypes),
      end_row<kLargest>(OpCode::REDUCE_ANY, {BOOL}),
      end_row<kSmallest>(OpCode::REDUCE_ALL, {BOOL}),
      place_row<kLargest, schema::ArgMaxOptionsT>(OpCode::ARG_MAX),
      place_row<kSmallest, schema::ArgMinOptionsT>(OpCode::ARG_MIN),
  };
}

}  // namespace litecheck::oracle::reduce_ops
