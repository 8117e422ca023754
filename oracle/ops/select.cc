#include <algorithm>

#include "oracle/coordinates.h"
#include "oracle/validity.h"

// The ops that take each element from one of two operands, as a condition says.
namespace litecheck::oracle::select_ops {
namespace {

constexpr OperandList kConditionAndData{{Role::kCondition}, kDataOperand, kDataOperand};

// The shape in which the condition broadcasts. In SELECT a vector runs along the first axis.
Shape condition_shape(const Node& node) {
  Shape shape = node.input(0).shape;
  if (node.code() == OpCode::SELECT) shape.resize(node.input(1).shape.size(), 1);
  return shape;
}

Result<Inferred> check_select_v2(const Node& node) {
  LITECHECK_TRY(require_activation(node.input(0), {DataType::BOOL}));
  Result<Shape> shape = condition_shape(node);
  for (const Tensor* operand : {&node.input(1), &node.input(2)}) {
    LITECHECK_TRY(require_moved(*operand, node.output()));
    shape = require_broadcast(*shape, operand->shape);
    LITECHECK_TRY(shape);
  }
  LITECHECK_REQUIRE(shape->size() <= 6, "{}a rank above 6", kNotJudged);
  return Inferred{{*shape}};
}

Result<Inferred> check_select(const Node& node) {
  const Shape& condition = node.input(0).shape;
  const Shape& data = node.input(1).shape;
  const bool is_leading = condition.size() <= std::min<size_t>(data.size(), 1) &&
                          std::equal(condition.begin(), condition.end(), data.begin());
  if (data == node.input(2).shape && (condition == data || is_leading))
    return check_select_v2(node);
  // LiteRT does not look at their shapes.
  LITECHECK_REQUIRE(
      node.input(0).count() != 1 || node.input(1).count() != 1 || node.input(2).count() != 1,
      "{}single elements of different ranks", kNotJudged);
  return fail("the operands differ in shape, or the condition fits neither it nor its first axis");
}

RealOutputs evaluate_select(const Node& node) {
  const Tensor& output = node.output();
  const std::vector<size_t> conditions = stretched_places(condition_shape(node), output.shape);
  const std::array places{stretched_places(node.input(1).shape, output.shape),
                          stretched_places(node.input(2).shape, output.shape)};
  const size_t size = element_size(output.type);
  const auto pick = [&](std::span<uint8_t> bytes) {
    for (size_t i = 0; i < conditions.size(); ++i) {
      const size_t side = node.input(0).data.bytes()[conditions[i]] != 0 ? 0 : 1;
      std::copy_n(&node.input(1 + side).data.bytes()[places[side][i] * size], size,
                  &bytes[i * size]);
    }
  };
  return only({.values = {}, .stored = Buffer::make<uint8_t>(output.byte_size(), pick)});
}

Allowance allow_select(const Node& /*node*/, size_t /*output*/) { return {}; }

}  // namespace

std::vector<Rule> rows() {
  return {
      {OpCode::SELECT, kConditionAndData, kNumericTypes, check_select, evaluate_select,
       allow_select, kMovesData},
      {OpCode::SELECT_V2, kConditionAndData, kNumericTypes, check_select_v2, evaluate_select,
       allow_select, kMovesData},
  };
}

}  // namespace litecheck::oracle::select_ops
