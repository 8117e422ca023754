#include "model/half_ops.h"

#include <algorithm>
#include <array>

#include "model/half.h"

namespace litecheck {
namespace {

bool has_tensor_of(const Node& node, DataType type) {
  const auto matches = [&](int32_t index) {
    return index != kAbsent && node.graph().tensor(index).type == type;
  };
  return std::ranges::any_of(node.op().inputs, matches) ||
         std::ranges::any_of(node.op().outputs, matches);
}

bool only_widens(const Node& node) {
  return node.code() == OpCode::DEQUANTIZE && node.input(0).type == DataType::FLOAT16;
}

}  // namespace

bool takes_half(OpCode code) {
  using enum OpCode;
  // clang-format off
  static constexpr std::array kOps{
      ABS, ADD, AVERAGE_POOL_2D, BATCH_MATMUL, BATCH_TO_SPACE_ND, BROADCAST_TO, CAST, CEIL,
      CONCATENATION, CONV_2D, COS, DENSIFY, DEPTHWISE_CONV_2D, DEPTH_TO_SPACE, DEQUANTIZE, DIV,
      DYNAMIC_UPDATE_SLICE, ELU, EMBEDDING_LOOKUP, EQUAL, EXP, EXPAND_DIMS, FILL, FLOOR,
      FULLY_CONNECTED, GATHER, GATHER_ND, GELU, GREATER, GREATER_EQUAL, HARD_SWISH, LEAKY_RELU,
      LESS, LESS_EQUAL, LOG, LOGISTIC, MAXIMUM, MEAN, MINIMUM, MIRROR_PAD, MUL, NEG, NOT_EQUAL,
      PAD, PADV2, PRELU, QUANTIZE, RANK, REDUCE_MAX, REDUCE_MIN, RELU, RELU6, RELU_N1_TO_1,
      RESHAPE, RESIZE_NEAREST_NEIGHBOR, REVERSE_V2, ROUND, RSQRT, SELECT, SELECT_V2, SHAPE, SIN,
      SLICE, SOFTMAX, SPACE_TO_BATCH_ND, SPLIT, SQRT, SQUARE, SQUARED_DIFFERENCE, SQUEEZE,
      STRIDED_SLICE, SUB, SUM, TANH, TILE, TRANSPOSE, UNPACK};
  // clang-format on
  return std::ranges::contains(kOps, code);
}

bool is_conversion(OpCode code) { return code == OpCode::DEQUANTIZE || code == OpCode::CAST; }

bool is_half_node(const Node& node) {
  return has_tensor_of(node, DataType::FLOAT16) && takes_half(node.code());
}

bool has_matching_floats(const Node& node) {
  if (only_widens(node)) return node.output().type == DataType::FLOAT32;
  return is_conversion(node.code()) || !has_tensor_of(node, DataType::FLOAT32);
}

Subgraph widened(const Node& node) {
  Subgraph graph =
      cut_out(node.graph(), static_cast<size_t>(&node.op() - node.graph().operators.data()));
  for (Tensor& tensor : graph.tensors) {
    if (tensor.type != DataType::FLOAT16) continue;
    tensor.data = to_floats(tensor.type, tensor.data);
    tensor.type = DataType::FLOAT32;
  }
  return graph;
}

Subgraph float32_form(const Node& node) {
  Subgraph graph = widened(node);
  if (!only_widens(node)) return graph;
  Operator& op = graph.operators.front();
  op.code = OpCode::RESHAPE;
  op.inputs.push_back(static_cast<int32_t>(graph.tensors.size()));
  graph.tensors.push_back({.type = DataType::INT32,
                           .shape = {node.input(0).rank()},
                           .data = Buffer::copy_of(node.input(0).shape),
                           .is_constant = true});
  return graph;
}

}  // namespace litecheck
