#include <algorithm>

#include "cases/spec/pair_spec.h"
#include "cases/spec/shape_spec.h"

namespace litecheck::cases::comparison_ops {
namespace {

// A kernel that brings both operands to a fixed grid goes wrong at either end of this.
constexpr Parameter kLargerScale = real_parameter("larger_scale", Use::kDerived);

void draw_comparison(Choices& choices, Spec& spec) {
  draw_shape(choices, 0, 900, spec);
  draw_pair(choices, spec);
}

Layout lay_out_comparison(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  layout.add_input(Content::kActivation, make_operand(spec, Side::kLeft, Side::kLeft));
  // Two bools are equal often enough.
  layout.add_input(spec.type() == DataType::BOOL ? Content::kActivation : Content::kComparand,
                   make_operand(spec, Side::kRight, Side::kRight));
  layout.outputs.push_back({.type = DataType::BOOL});
  return layout;
}

void describe_comparison(const Node& node, Spec& spec) {
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  describe_pair(node, left.shape, right.shape, node.output().shape, spec);
  if (spec.is_quantized()) spec.set(kLargerScale, std::max(left.scale(), right.scale()));
}

OpCases row(OpCode code, int32_t (*version)(const Node& node)) {
  return {code, draw_comparison, lay_out_comparison, describe_comparison, version};
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      row(OpCode::EQUAL, version_by_type<2, 5>), row(OpCode::NOT_EQUAL, version_by_type<2, 4>),
      row(OpCode::GREATER, version_by_type<2>),  row(OpCode::GREATER_EQUAL, version_by_type<2, 3>),
      row(OpCode::LESS, version_by_type<2, 3>),  row(OpCode::LESS_EQUAL, version_by_type<2>),
      row(OpCode::LOGICAL_AND, first_version),   row(OpCode::LOGICAL_OR, first_version),
  };
}

}  // namespace litecheck::cases::comparison_ops
