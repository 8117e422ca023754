#include <algorithm>
#include <limits>

#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

namespace litecheck::cases::sign_ops {
namespace {

// Whether the scale stays and the zero point changes its sign, so that a code's negative stands for
// the value's. Only the lowest code then needs more than that: it saturates.
constexpr Parameter kMirrored = flag_parameter("mirrored", Use::kDerived);
constexpr Parameter kHasLowestCode = flag_parameter("has_lowest_code", Use::kData);

void draw_neg(Choices& choices, Spec& spec) {
  draw_shape(choices, 0, 900, spec);
  draw_quantization(choices, kInput, spec);
  draw_output_like(choices, 20, kInput, spec);
  if (!spec.is_quantized() || !choices.option(45, 30)) return;
  spec.set(kMultiplier, 1);
  spec.set(kOutputZeroPoint, std::min(-spec.whole(kInput.zero_point), code_range(spec.type()).max));
}

Layout lay_out_neg(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, shape_of(spec)));
  add_rescaled_output(spec, layout.inputs[0].scale(), Activation::NONE, layout);
  return layout;
}

void describe_neg(const Node& node, Spec& spec) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  describe_shape(input.shape, spec);
  if (!input.is_quantized()) return;
  describe_quantization(input, kInput, spec);
  describe_output_quantization(output, input.scale(), spec);
  spec.set(kMirrored,
           input.scale() == output.scale() && input.zero_point() == -output.zero_point());
  spec.set(kHasLowestCode, with_type(input.type, [&]<typename T>(T) {
             return std::ranges::contains(input.data.as<T>(), std::numeric_limits<T>::lowest());
           }));
}

}  // namespace

std::vector<OpCases> rows() {
  return {{OpCode::NEG, draw_neg, lay_out_neg, describe_neg, first_version}};
}

}  // namespace litecheck::cases::sign_ops
