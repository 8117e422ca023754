#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"
#include "oracle/values.h"

namespace litecheck::cases::relu_ops {
namespace {

void draw_relu(Choices& choices, Spec& spec) {
  draw_data_input(choices, 0, 900, spec);
  draw_output_like(choices, 24, kInput, spec);
}

Layout lay_out_relu(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, shape_of(spec)));
  add_rescaled_output(spec, layout.inputs[0].scale(), oracle::relu_clamp(spec.op()), layout);
  return layout;
}

void describe_relu(const Node& node, Spec& spec) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  describe_shape(input.shape, spec);
  if (!input.is_quantized()) return;
  describe_quantization(input, kInput, spec);
  describe_output_quantization(output, input.scale(), spec);
  spec.set(kRescales, input.scale() != output.scale() || input.zero_point() != output.zero_point());
}

int32_t relu_version(const Node& node) {
  return node.input(0).type == DataType::UINT8 ? 2 : version_by_type<2, 3>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::RELU, draw_relu, lay_out_relu, describe_relu, relu_version},
      {OpCode::RELU6, draw_relu, lay_out_relu, describe_relu, version_by_type<2, 3>},
      {OpCode::RELU_N1_TO_1, draw_relu, lay_out_relu, describe_relu, first_version},
  };
}

}  // namespace litecheck::cases::relu_ops
