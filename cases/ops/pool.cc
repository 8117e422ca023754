#include <cmath>

#include "cases/quantization_spec.h"
#include "cases/window_spec.h"

namespace litecheck::cases {
namespace {

// The output's scale is the next float32 after the input's, which runtimes must let pass.
constexpr Parameter kScalesDiffer = flag_parameter("scales_differ");

void draw_pool(Choices& choices, Spec& spec) {
  draw_window(choices, {.has_dilation = false, .usual_filter = 5}, spec);
  draw_activation(choices, spec);
  draw_quantization(choices, kInput, spec);
  spec.set(kScalesDiffer, choices.option(1, 45));
}

Layout lay_out_pool(const Spec& spec) {
  WindowLayout window = window_of(spec);
  Layout layout{make_operator(spec, {.int8 = 2, .int16 = 3})};
  layout.op.options.Set(schema::PoolOptionsT{.padding = window.padding,
                                             .stride_w = window.width.stride,
                                             .stride_h = window.height.stride,
                                             .filter_w = window.width.filter,
                                             .filter_h = window.height.filter,
                                             .activation = activation_of(spec)});
  layout.add_input(Role::kActivation, make_tensor(spec, kInput, std::move(window.input)));
  Tensor& output = layout.outputs.emplace_back(make_tensor(spec, kInput));
  if (is_quantized(output.type) && spec.flag(kScalesDiffer) && output.scale() < 8) {
    output.quantization.scales[0] = std::nextafter(output.scale(), 8.0F);
  }
  return layout;
}

void describe_pool(const Node& node, Spec& spec) {
  const auto& options = *node.options<schema::PoolOptionsT>();
  const Tensor& input = node.input(0);
  spec.set(kActivation, options.activation);
  describe_window(input.shape,
                  {{input.shape[1], options.filter_h, options.stride_h, 1, options.padding},
                   {input.shape[2], options.filter_w, options.stride_w, 1, options.padding}},
                  input.shape[3], /*has_dilation=*/false, spec);
  describe_quantization(input, kInput, spec);
  if (is_quantized(input.type)) spec.set(kScalesDiffer, input.scale() != node.output().scale());
}

}  // namespace

OpCases pool_cases(OpCode code) {
  std::span<const DataType> types = kFloatAndQuantized;
  if (code == OpCode::L2_POOL_2D) types = kFloatOnly;
  return {code, types, draw_pool, lay_out_pool, describe_pool};
}

}  // namespace litecheck::cases
