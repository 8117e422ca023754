#include <algorithm>

#include "cases/op_cases.h"

namespace litecheck::cases {

// Each is defined in a file under ops/.
using CasesMaker = OpCases(OpCode);
CasesMaker batch_matmul_cases, binary_cases, blocks_cases, concatenation_cases, conv_cases,
    curve_cases, fully_connected_cases, pad_cases, pool_cases, quantize_cases, reduce_cases,
    relu_cases, reshape_cases, resize_cases, split_cases, strided_slice_cases, transpose_cases;

std::span<const OpCases> all_ops() {
  static const std::array kOps{
      binary_cases(OpCode::ADD),
      reduce_cases(OpCode::ARG_MAX),
      pool_cases(OpCode::AVERAGE_POOL_2D),
      batch_matmul_cases(OpCode::BATCH_MATMUL),
      blocks_cases(OpCode::BATCH_TO_SPACE_ND),
      concatenation_cases(OpCode::CONCATENATION),
      conv_cases(OpCode::CONV_2D),
      conv_cases(OpCode::DEPTHWISE_CONV_2D),
      quantize_cases(OpCode::DEQUANTIZE),
      binary_cases(OpCode::DIV),
      fully_connected_cases(OpCode::FULLY_CONNECTED),
      curve_cases(OpCode::HARD_SWISH),
      pool_cases(OpCode::L2_POOL_2D),
      curve_cases(OpCode::LEAKY_RELU),
      curve_cases(OpCode::LOGISTIC),
      binary_cases(OpCode::MAXIMUM),
      pool_cases(OpCode::MAX_POOL_2D),
      reduce_cases(OpCode::MEAN),
      binary_cases(OpCode::MINIMUM),
      binary_cases(OpCode::MUL),
      pad_cases(OpCode::PAD),
      pad_cases(OpCode::PADV2),
      binary_cases(OpCode::PRELU),
      quantize_cases(OpCode::QUANTIZE),
      reduce_cases(OpCode::REDUCE_MAX),
      relu_cases(OpCode::RELU),
      relu_cases(OpCode::RELU6),
      relu_cases(OpCode::RELU_N1_TO_1),
      reshape_cases(OpCode::RESHAPE),
      resize_cases(OpCode::RESIZE_BILINEAR),
      resize_cases(OpCode::RESIZE_NEAREST_NEIGHBOR),
      curve_cases(OpCode::SOFTMAX),
      blocks_cases(OpCode::SPACE_TO_BATCH_ND),
      split_cases(OpCode::SPLIT),
      binary_cases(OpCode::SQUARED_DIFFERENCE),
      strided_slice_cases(OpCode::STRIDED_SLICE),
      binary_cases(OpCode::SUB),
      reduce_cases(OpCode::SUM),
      curve_cases(OpCode::TANH),
      transpose_cases(OpCode::TRANSPOSE),
      conv_cases(OpCode::TRANSPOSE_CONV),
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
