#include "cases/pair_spec.h"
#include "cases/shape_spec.h"

namespace litecheck::cases {
namespace {

// One tensor is both operands, as in the x * x of a norm.
constexpr Parameter kSameOperand = flag_parameter("same_operand");

// For the other ops the result would be a constant or a copy.
bool may_have_same_operand(OpCode code) { return code == OpCode::ADD || code == OpCode::MUL; }
bool is_choice(OpCode code) { return code == OpCode::MINIMUM || code == OpCode::MAXIMUM; }
bool is_sum(OpCode code) { return code == OpCode::ADD || code == OpCode::SUB; }
bool has_activation(OpCode code) {
  return is_sum(code) || code == OpCode::MUL || code == OpCode::DIV;
}

// The output scale at which the multiplier is 1.
double unit_scale(OpCode code, double left, double right) {
  if (code == OpCode::MUL) return left * right;
  if (code == OpCode::DIV) return left / right;
  if (code == OpCode::PRELU) return left;
  return is_sum(code) ? std::max(left, right) : std::max(left, right) * std::max(left, right);
}

void draw_binary(Choices& choices, Spec& spec) {
  draw_shape(choices, 0, 900, spec);
  draw_pair(choices, spec);
  if (may_have_same_operand(spec.op())) spec.set(kSameOperand, choices.percent(3));
  if (has_activation(spec.op())) draw_activation(choices, spec);
  if (is_sum(spec.op())) return draw_output_of_sum(choices, spec);
  if (!is_choice(spec.op())) draw_output_quantization(choices, spec);
}

Layout lay_out_binary(const Spec& spec) {
  const OpCode code = spec.op();
  const Activation activation = activation_of(spec);
  const bool has_versions = code != OpCode::DIV && code != OpCode::PRELU;
  Layout layout{make_operator(
      spec, has_versions ? Versions{.int8 = 2, .int16 = code == OpCode::SQUARED_DIFFERENCE ? 2 : 4}
                         : Versions{})};
  schema::OptionsUnion& options = layout.op.options;
  if (code == OpCode::ADD)
    options.Set(schema::AddOptionsT{.activation = activation, .may_shift = false});
  if (code == OpCode::SUB)
    options.Set(schema::SubOptionsT{.activation = activation, .may_shift = false});
  if (code == OpCode::MUL) options.Set(schema::MulOptionsT{.activation = activation});
  if (code == OpCode::DIV) options.Set(schema::DivOptionsT{.activation = activation});
  // Full-range int32 operands would nearly always overflow a sum or a product.
  const bool can_overflow =
      spec.type() == DataType::INT32 && !is_choice(code) && code != OpCode::DIV;
  const Role role = !can_overflow  ? Role::kActivation
                    : is_sum(code) ? Role::kAddend
                                   : Role::kFactor;
  layout.add_input(role, make_operand(spec, Side::kLeft, Side::kLeft));
  if (spec.flag(kSameOperand)) {
    layout.inputs[0].is_constant = false;
    layout.last_operand = 0;
  } else {
    layout.add_input(
        code == OpCode::DIV ? Role::kDivisor : role,
        make_operand(spec, Side::kRight, is_choice(code) ? Side::kLeft : Side::kRight));
  }
  const Tensor& left = layout.inputs.front();
  Tensor& right = layout.inputs.back();
  if (code == OpCode::PRELU && right.type == DataType::INT16) right.type = DataType::INT8;
  if (is_choice(code)) {
    layout.outputs.push_back({.type = left.type, .quantization = left.quantization});
  } else {
    add_rescaled_output(spec, unit_scale(code, left.scale(), right.scale()), activation, layout);
  }
  return layout;
}

void describe_binary(const Node& node, Spec& spec) {
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  if (has_activation(node.code())) spec.set(kActivation, node.arithmetic_activation());

  if (may_have_same_operand(node.code())) spec.set(kSameOperand, &left == &right);
  describe_pair(node, left.shape, right.shape, node.output().shape, spec);
  if (!is_choice(node.code()))
    describe_output_quantization(node.output(),
                                 unit_scale(node.code(), left.scale(), right.scale()), spec);
}

constexpr std::array kSquaredTypes{DataType::FLOAT32, DataType::INT8, DataType::INT16,
                                   DataType::INT32};

}  // namespace

OpCases binary_cases(OpCode code) {
  std::span<const DataType> types = kAllTypes;
  if (code == OpCode::PRELU) types = kFloatAndQuantized;
  if (code == OpCode::SQUARED_DIFFERENCE) types = kSquaredTypes;
  return {code, types, draw_binary, lay_out_binary, describe_binary};
}

}  // namespace litecheck::cases
