#include <algorithm>

#include "cases/op_cases.h"

namespace litecheck::cases {

// Each is defined in a file of its own under ops/.
OpCases concatenation_cases();
OpCases depthwise_conv_cases();
OpCases div_cases();
OpCases pool_cases(OpCode code);
OpCases relu_cases(OpCode code);
OpCases split_cases();

std::span<const OpCases> all_ops() {
  static const std::array kOps{
      pool_cases(OpCode::AVERAGE_POOL_2D),
      concatenation_cases(),
      depthwise_conv_cases(),
      div_cases(),
      pool_cases(OpCode::L2_POOL_2D),
      pool_cases(OpCode::MAX_POOL_2D),
      relu_cases(OpCode::RELU),
      relu_cases(OpCode::RELU6),
      split_cases(),
  };
  return kOps;
}

const OpCases* find_op(OpCode code) {
  const auto op = std::ranges::find(all_ops(), code, &OpCases::code);
  return op == all_ops().end() ? nullptr : &*op;
}

Operator make_operator(const Spec& spec, Versions versions) {
  Operator op{.code = spec.op()};
  if (spec.type() == DataType::INT8) op.version = versions.int8;
  if (spec.type() == DataType::INT16) op.version = versions.int16;
  if (spec.type() == DataType::INT32) op.version = versions.int32;
  return op;
}

}  // namespace litecheck::cases
