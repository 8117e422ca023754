#include <algorithm>
#include <cmath>

#include "oracle/bounds.h"
#include "oracle/integers.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// CAST converts stored values, whatever a scale says that they stand for. Runtimes take the types
// from the tensors, and ignore those in the options.
namespace litecheck::oracle::cast_ops {
namespace {

using enum DataType;

Result<Inferred> check_cast(const Node& node) {
  LITECHECK_REQUIRE(kNumericTypes.contains(node.output().type), "{}a cast to {}", kNotJudged,
                    type_name(node.output().type));
  if (node.input(0).is_quantized()) LITECHECK_TRY(require_activation(node.input(0)));
  if (node.output().is_quantized()) LITECHECK_TRY(require_activation(node.output()));
  return Inferred{{node.input(0).shape}};
}

// A denormal may count as 0, and NaN is true.
RealOutput to_truths(const Tensor& input) {
  RealOutput result{to_doubles(input.type, input.data)};
  for (double& value : result.values) {
    result.errors.push_back(value != 0 && std::abs(value) < kFloatFlush ? 1 : 0);
    value = value == 0 ? 0 : 1;
  }
  return result;
}

// To the nearest float, in one rounding.
RealOutput to_nearest_floats(const Tensor& input) {
  return with_type(input.type, [&]<typename T>(T) {
    RealOutput result;
    for (const T value : input.data.as<T>()) result.values.push_back(static_cast<float>(value));
    return result;
  });
}

// Toward zero. Outside the type, LiteRT saturates and TFLite Micro does as its processor does.
RealOutput truncated(const Tensor& input, DataType type) {
  std::vector<Int128> values;
  for (const float value : input.data.as<float>())
    values.push_back(std::abs(value) < 0x1p64F ? static_cast<Int128>(value) : kNoInteger);
  return exact_integers(type, values);
}

// An integer keeps its low bits.
RealOutput wrapped(Tensor input, DataType type) {
  input.quantization = {};
  RealOutput result = exact_integers(type, whole_values(input));
  result.errors.clear();
  return result;
}

RealOutputs evaluate_cast(const Node& node) {
  const Tensor& input = node.input(0);
  const DataType type = node.output().type;
  if (type == BOOL) return only(to_truths(input));
  if (is_float(type)) return only(to_nearest_floats(input));
  return only(is_float(input.type) ? truncated(input, type) : wrapped(input, type));
}

Allowance allow_cast(const Node& node, size_t /*output*/) {
  return {{is_float(node.output().type) ? kFloatFlush : 0}};
}

}  // namespace

std::vector<Rule> rows() {
  return {{OpCode::CAST, kOneInput, kNumericTypes, check_cast, evaluate_cast, allow_cast,
           kTakesAnyFloat}};
}

}  // namespace litecheck::oracle::cast_ops
