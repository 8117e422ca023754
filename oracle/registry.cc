#include <algorithm>
#include <array>

#include "oracle/rule.h"

namespace litecheck::oracle {

// Each is defined in a file under ops/.
using RuleMaker = Rule(OpCode);
RuleMaker batch_matmul_rule, binary_rule, blocks_rule, concatenation_rule, conv_rule, curve_rule,
    fully_connected_rule, pad_rule, pool_rule, quantize_rule, reduce_rule, relu_rule, reshape_rule,
    resize_rule, split_rule, strided_slice_rule, transpose_rule;

const Rule* find_rule(OpCode code) {
  static const std::array kRules{
      binary_rule(OpCode::ADD),
      reduce_rule(OpCode::ARG_MAX),
      pool_rule(OpCode::AVERAGE_POOL_2D),
      batch_matmul_rule(OpCode::BATCH_MATMUL),
      blocks_rule(OpCode::BATCH_TO_SPACE_ND),
      concatenation_rule(OpCode::CONCATENATION),
      conv_rule(OpCode::CONV_2D),
      conv_rule(OpCode::DEPTHWISE_CONV_2D),
      quantize_rule(OpCode::DEQUANTIZE),
      binary_rule(OpCode::DIV),
      fully_connected_rule(OpCode::FULLY_CONNECTED),
      curve_rule(OpCode::HARD_SWISH),
      pool_rule(OpCode::L2_POOL_2D),
      curve_rule(OpCode::LEAKY_RELU),
      curve_rule(OpCode::LOGISTIC),
      binary_rule(OpCode::MAXIMUM),
      pool_rule(OpCode::MAX_POOL_2D),
      reduce_rule(OpCode::MEAN),
      binary_rule(OpCode::MINIMUM),
      binary_rule(OpCode::MUL),
      pad_rule(OpCode::PAD),
      pad_rule(OpCode::PADV2),
      binary_rule(OpCode::PRELU),
      quantize_rule(OpCode::QUANTIZE),
      reduce_rule(OpCode::REDUCE_MAX),
      relu_rule(OpCode::RELU),
      relu_rule(OpCode::RELU6),
      relu_rule(OpCode::RELU_N1_TO_1),
      reshape_rule(OpCode::RESHAPE),
      resize_rule(OpCode::RESIZE_BILINEAR),
      resize_rule(OpCode::RESIZE_NEAREST_NEIGHBOR),
      curve_rule(OpCode::SOFTMAX),
      blocks_rule(OpCode::SPACE_TO_BATCH_ND),
      split_rule(OpCode::SPLIT),
      binary_rule(OpCode::SQUARED_DIFFERENCE),
      strided_slice_rule(OpCode::STRIDED_SLICE),
      binary_rule(OpCode::SUB),
      reduce_rule(OpCode::SUM),
      curve_rule(OpCode::TANH),
      transpose_rule(OpCode::TRANSPOSE),
      conv_rule(OpCode::TRANSPOSE_CONV),
  };
  const auto* rule = std::ranges::find(kRules, code, &Rule::code);
  return rule == kRules.end() ? nullptr : rule;
}

}  // namespace litecheck::oracle
