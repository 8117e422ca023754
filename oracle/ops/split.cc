#include "oracle/rule.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle {
namespace {

// The axis is the first operand.
Result<size_t> axis_of(const Node& node) {
  return require_axis(node.input(0).data.as<int32_t>()[0], node.input(1).rank());
}

Result<Signature> check_split(const Node& node) {
  const int32_t parts = node.options_or_defaults<schema::SplitOptionsT>().parts;
  LITECHECK_REQUIRE(parts >= 1, "the number of parts is below 1");
  LITECHECK_TRY(require_arity(node, {.inputs = 2, .outputs = static_cast<size_t>(parts)}));
  const Tensor& axis_operand = node.input(0);
  LITECHECK_REQUIRE(axis_operand.type == DataType::INT32 && axis_operand.count() == 1,
                    "the axis is not one int32");
  LITECHECK_REQUIRE(axis_operand.is_constant, "{}an axis that is not a constant", kNotJudged);
  const Tensor& input = node.input(1);

  for (size_t i = 0; i < node.output_count(); ++i) {
    LITECHECK_TRY(require_moved(input, node.output(i)));
  }
  const Result<size_t> axis = axis_of(node);
  LITECHECK_TRY(axis);
  Shape shape = input.shape;
  shape[*axis] /= parts;
  LITECHECK_REQUIRE(shape[*axis] * parts == input.shape[*axis], "the parts would not be equal");
  return Signature{std::vector<Shape>(node.output_count(), shape)};
}

RealOutputs evaluate_split(const Node& node) {
  const std::vector<double> values = real_values(node.input(1));
  const int64_t run = element_count(std::span(node.output().shape).subspan(*axis_of(node)));
  RealOutputs parts(node.output_count());
  for (RealOutput& part : parts) part.values.reserve(values.size() / parts.size());
  for (auto next = values.begin(); next != values.end();) {
    for (RealOutput& part : parts) {
      part.values.insert(part.values.end(), next, next + run);
      next += run;
    }
  }
  return parts;
}

Allowance allow_split(const Node& /*node*/) { return {}; }

}  // namespace

Rule split_rule(OpCode code) {
  return {code, check_split, evaluate_split, allow_split, kSharesQuantization};
}

}  // namespace litecheck::oracle
