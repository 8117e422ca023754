#include <numeric>
#include <utility>

#include "oracle/movers.h"
#include "oracle/validity.h"

namespace litecheck::oracle::split_ops {
namespace {

// The axis is the first operand.
Result<size_t> axis_of(const Node& node) {
  return require_axis(node.input(0).data.as<int32_t>()[0], node.input(1).rank());
}

Result<Inferred> check_split(const Node& node) {
  const int32_t parts = node.options_or_defaults<schema::SplitOptionsT>().num_splits;
  LITECHECK_REQUIRE(std::cmp_equal(parts, node.output_count()),
                    "the number of parts is not the number of outputs");
  const Tensor& axis_operand = node.input(0);
  LITECHECK_REQUIRE(axis_operand.type == DataType::INT32 && axis_operand.count() == 1,
                    "the axis is not one int32");

  const Tensor& input = node.input(1);

  for (size_t i = 0; i < node.output_count(); ++i) {
    LITECHECK_TRY(require_moved(input, node.output(i)));
  }
  const Result<size_t> axis = axis_of(node);
  LITECHECK_TRY(axis);
  Shape shape = input.shape;
  shape[*axis] /= parts;
  LITECHECK_REQUIRE(shape[*axis] * parts == input.shape[*axis], "the parts would not be equal");
  return Inferred{std::vector<Shape>(node.output_count(), shape)};
}

// The outputs take a run of the input each, in turn.
Sources map_split(const Node& node, size_t output) {
  const int64_t run = element_count(std::span(node.output().shape).subspan(*axis_of(node)));
  const int64_t period = run * static_cast<int64_t>(node.output_count());
  Sources sources(node.output().count());
  int64_t first = run * static_cast<int64_t>(output);
  for (auto next = sources.begin(); next != sources.end(); next += run, first += period)
    std::iota(next, next + run, first);
  return sources;
}

}  // namespace

std::vector<Rule> rows() {
  return {
      mover<map_split>(OpCode::SPLIT,
                       {{kConstantIndices, kDataOperand}, OperandList::Repeats::kOutput},
                       kArithmeticTypes, check_split),
  };
}

}  // namespace litecheck::oracle::split_ops
