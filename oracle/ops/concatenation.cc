#include <utility>

#include "oracle/bounds.h"
#include "oracle/movers.h"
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

// Each row of the output, from `axis` on, has a piece of each input in turn.
Sources interleave(const Node& node, size_t axis) {
  const int64_t rows = element_count(std::span(node.output().shape).first(axis));
  Sources sources;
  sources.reserve(node.output().count());
  for (int64_t row = 0; row < rows; ++row) {
    int64_t first = 0;
    for (size_t i = 0; i < node.input_count(); ++i) {
      const int64_t piece = count_from(node.input(i).shape, axis);
      append_run(sources, first + row * piece, piece);
      first += rows * piece;
    }
  }
  return sources;
}

Sources map_concatenation(const Node& node, size_t /*output*/) {
  return interleave(node, *axis_of(node));
}

// The largest step of an input that is quantized unlike the output, in the output's; else 0.
double rescaling_ratio(const Node& node) {
  double ratio = 0;
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (has_equal_quantization(node.input(i), node.output())) continue;
    ratio = std::max(ratio, step_of(node.input(i)) / step_of(node.output()));
  }
  return ratio;
}

RealOutputs evaluate_concatenation(const Node& node) {
  if (rescaling_ratio(node) == 0 || node.output().count() == 0)
    return move_data(node, map_concatenation);
  std::vector<double> values;
  for (size_t i = 0; i < node.input_count(); ++i) values.append_range(real_values(node.input(i)));
  std::vector<double> joined;
  joined.reserve(values.size());
  for (const int64_t source : map_concatenation(node, 0))
    joined.push_back(values[static_cast<size_t>(source)]);
  return only({std::move(joined)});
}

Allowance allow_concatenation(const Node& node, size_t /*output*/) {
  const double ratio = rescaling_ratio(node);
  if (ratio == 0) return {};
  // LiteRT computes code * r - zero point * r in float32. The ratio r takes two operations, which
  // act on the difference, and the two products one each: 4 ulps of values up to 255 r. The
  // subtraction rounds y itself. An input that is only copied has whole results, so a bound below
  // one step still holds it to the exact code.
  Allowance allowance{.absolute = {kHalfStep + 4 * 255 * kFloatUlp * ratio}, .relative = kFloatUlp};
  allowance.standing.extreme_if(ratio >= 0x1p12, "an input scale 4096 times the output's");
  return allowance;
}

// PACK joins its inputs along a new axis.
Result<size_t> new_axis_of(const Node& node) {
  return require_axis(node.options_or_defaults<schema::PackOptionsT>().axis,
                      node.input(0).rank() + 1);
}

Result<Inferred> check_pack(const Node& node) {
  const int32_t count = node.options_or_defaults<schema::PackOptionsT>().values_count;
  LITECHECK_REQUIRE(std::cmp_equal(count, node.input_count()),
                    "values_count is not the number of inputs");
  for (size_t i = 0; i < node.input_count(); ++i) {
    LITECHECK_TRY(require_moved(node.output(), node.input(i)));
    LITECHECK_REQUIRE(node.input(i).shape == node.input(0).shape, "the inputs differ in shape");
  }
  const Result<size_t> axis = new_axis_of(node);
  LITECHECK_TRY(axis);
  Indices extents = extents_of(node.input(0));
  extents.insert(extents.begin() + static_cast<ptrdiff_t>(*axis), count);
  return inferred_from(extents);
}

Sources map_pack(const Node& node, size_t /*output*/) {
  return interleave(node, *new_axis_of(node));
}

}  // namespace

std::vector<Rule> rows() {
  constexpr OperandList kManyInputs{{kDataOperand}, OperandList::Repeats::kLastInput};
  return {
      {OpCode::CONCATENATION, kManyInputs, kNumericTypes, check_concatenation,
       evaluate_concatenation, allow_concatenation, kMovesData},
      mover<map_pack>(OpCode::PACK, kManyInputs, kNumericTypes, check_pack),
  };
}

}  // namespace litecheck::oracle::concatenation_ops
