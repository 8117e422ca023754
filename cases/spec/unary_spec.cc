#include "cases/spec/unary_spec.h"

#include "cases/spec/shape_spec.h"
#include "oracle/values.h"

namespace litecheck::cases {

void draw_unary(Choices& choices, uint32_t alike, Spec& spec) {
  draw_data_input(choices, 0, 900, spec);
  draw_output_like(choices, alike, kInput, spec);
}

Layout lay_out_unary(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, shape_of(spec)));
  add_rescaled_output(spec, layout.inputs[0].scale(), oracle::relu_clamp(spec.op()), layout);
  return layout;
}

void describe_unary(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  describe_output_quantization(node.output(), node.input(0).scale(), spec);
}

void describe_rescaling(const Node& node, Spec& spec) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  if (!input.is_quantized()) return;
  spec.set(kRescales, input.scale() != output.scale() || input.zero_point() != output.zero_point());
}

}  // namespace litecheck::cases
