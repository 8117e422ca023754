#include "cases/quantization_spec.h"
#include "cases/shape_spec.h"
#include "oracle/values.h"

namespace litecheck::cases {
namespace {

void draw_relu(Choices& choices, Spec& spec) {
  draw_shape(choices, 0, 900, spec);
  draw_quantization(choices, kInput, spec);
  draw_output_like(choices, 24, kInput, spec);
}

Layout lay_out_relu(const Spec& spec) {
  Layout layout{make_operator(
      spec, spec.op() == OpCode::RELU_N1_TO_1 ? Versions{} : Versions{.int8 = 2, .int16 = 3})};
  layout.add_input(Role::kActivation, make_tensor(spec, kInput, shape_of(spec)));
  add_rescaled_output(spec, layout.inputs[0].scale(), oracle::relu_clamp(spec.op()), layout);
  return layout;
}

void describe_relu(const Node& node, Spec& spec) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  describe_shape(input.shape, spec);
  if (!is_quantized(input.type)) return;
  describe_quantization(input, kInput, spec);
  describe_output_quantization(output, input.scale(), spec);
  spec.set(kRescales, input.scale() != output.scale() || input.zero_point() != output.zero_point());
}

}  // namespace

OpCases relu_cases(OpCode code) {
  return {code, kFloatAndQuantized, draw_relu, lay_out_relu, describe_relu};
}

}  // namespace litecheck::cases
