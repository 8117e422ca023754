#include "cases/spec/unary_spec.h"

namespace litecheck::cases::relu_ops {
namespace {

void draw_relu(Choices& choices, Spec& spec) { draw_unary(choices, 24, spec); }

void describe_relu(const Node& node, Spec& spec) {
  describe_unary(node, spec);
  describe_rescaling(node, spec);
}

int32_t relu_version(const Node& node) {
  return node.input(0).type == DataType::UINT8 ? 2 : version_by_type<2, 3>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::RELU, draw_relu, lay_out_unary, describe_relu, relu_version},
      {OpCode::RELU6, draw_relu, lay_out_unary, describe_relu, version_by_type<2, 3>},
      {OpCode::RELU_N1_TO_1, draw_relu, lay_out_unary, describe_relu, first_version},
  };
}

}  // namespace litecheck::cases::relu_ops
