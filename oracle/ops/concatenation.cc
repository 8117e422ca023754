#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle::concatenation_ops {
namespace {

Result<size_t> axis_of(const Node& node) {
  return require_axis(node.options_or_defaults<schema::ConcatenationOptionsT>().axis,
                      node.input(0).rank());
}

Result<Inferred> check_concatenation(const Node& node) {
  LITECHECK_REQUIRE(
      node.options_or_defaults<schema::ConcatenationOptionsT>().fused_activation_function ==
          Activation::NONE,
      "concatenation has a fused activation");
  const Tensor& output = node.output();
  LITECHECK_TRY(require_activation(output, {node.input(0).type}));
  // LiteRT joins constant scalars into a vector.
  LITECHECK_REQUIRE(node.input(0).rank() > 0, "{}this op on scalars", kNotJudged);
  const Result<size_t> axis = axis_of(node);
  LITECHECK_TRY(axis);
  Shape shape = node.input(0).shape;
  int64_t extent = 0;
  for (size_t i = 0; i < node.input_count(); ++i) {
    const Tensor& input = node.input(i);
    LITECHECK_TRY(require_activation(input, {output.type}));
    // The runtimes rescale uint8, refuse to rescale int8, and copy int16 without looking.
    LITECHECK_REQUIRE(output.type != DataType::INT8 || has_equal_quantization(input, output),
                      "the op does not rescale int8, but its operands differ in quantization");
    if (output.type != DataType::UINT8) LITECHECK_TRY(require_equal_quantization(input, output));
    LITECHECK_REQUIRE(input.shape.size() == shape.size(), "the inputs differ in rank");
    shape[*axis] = input.shape[*axis];
    LITECHECK_REQUIRE(input.shape == shape, "the inputs differ on an axis that is not joined");
    extent += input.shape[*axis];
  }
  LITECHECK_REQUIRE(extent <= INT32_MAX, "the joined extent passes int32");
  shape[*axis] = static_cast<int32_t>(extent);
  return Inferred{{shape}};
}

RealOutputs evaluate_concatenation(const Node& node) {
  const size_t axis = *axis_of(node);
  const auto row_size = [&](const Tensor& tensor) {
    return static_cast<size_t>(element_count(std::span(tensor.shape).subspan(axis)));
  };
  const size_t output_row = row_size(node.output());
  std::vector<double> joined(node.output().count());
  size_t column = 0;
  for (size_t i = 0; i < node.input_count(); ++i) {
    const std::vector<double> values = real_values(node.input(i));
    const size_t width = row_size(node.input(i));
    for (size_t row = 0; row * width < values.size(); ++row) {
      std::copy_n(&values[row * width], width, &joined[row * output_row + column]);
    }
    column += width;
  }
  return only({std::move(joined)});
}

Allowance allow_concatenation(const Node& node, size_t /*output*/) {
  double ratio = 0;
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (has_equal_quantization(node.input(i), node.output())) continue;
    ratio = std::max(ratio, step_of(node.input(i)) / step_of(node.output()));
  }
  if (ratio == 0) return {};
  // LiteRT computes code * r - zero point * r in float32. The ratio r takes two operations, which
  // act on the difference, and the two products one each: 4 ulps of values up to 255 r. The
  // subtraction rounds y itself. An input that is only copied has whole results, so a bound below
  // one step still holds it to the exact code.
  Allowance allowance{.absolute = {kHalfStep + 4 * 255 * kFloatUlp * ratio}, .relative = kFloatUlp};
  allowance.standing.extreme_if(ratio >= 0x1p12, "an input scale 4096 times the output's");
  return allowance;
}

}  // namespace

std::vector<Rule> rows() {
  return {
      {OpCode::CONCATENATION,
       {{kDataOperand}, OperandList::Repeats::kLastInput},
       kArithmeticTypes,
       check_concatenation,
       evaluate_concatenation,
       allow_concatenation,
       kMovesData},
  };
}

}  // namespace litecheck::oracle::concatenation_ops
