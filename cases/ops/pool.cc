#include <cmath>

#include "cases/spec/quantization_spec.h"
#include "cases/spec/window_spec.h"

namespace litecheck::cases::pool_ops {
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
  Layout layout{{.code = spec.op()}};
  layout.op.options.Set(schema::Pool2DOptionsT{.padding = window.padding,
                                               .stride_w = window.width.stride,
                                               .stride_h = window.height.stride,
                                               .filter_width = window.width.filter,
                                               .filter_height = window.height.filter,
                                               .fused_activation_function = activation_of(spec)});
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, std::move(window.input)));
  Tensor& output = layout.outputs.emplace_back(make_tensor(spec, kInput));
  if (output.is_quantized() && spec.flag(kScalesDiffer) && output.scale() < 8) {
    output.quantization.scales[0] = std::nextafter(output.scale(), 8.0F);
  }
  return layout;
}

void describe_pool(const Node& node, Spec& spec) {
  const auto& options = *node.options<schema::Pool2DOptionsT>();
  const Tensor& input = node.input(0);
  spec.set(kActivation, options.fused_activation_function);
  describe_window(input.shape,
                  {{input.shape[1], options.filter_height, options.stride_h, 1, options.padding},
                   {input.shape[2], options.filter_width, options.stride_w, 1, options.padding}},
                  input.shape[3], /*has_dilation=*/false, spec);
  describe_quantization(input, kInput, spec);
  if (input.is_quantized()) spec.set(kScalesDiffer, input.scale() != node.output().scale());
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::AVERAGE_POOL_2D, draw_pool, lay_out_pool, describe_pool, version_by_type<2, 3>},
      {OpCode::MAX_POOL_2D, draw_pool, lay_out_pool, describe_pool, version_by_type<2, 3>},
      {OpCode::L2_POOL_2D, draw_pool, lay_out_pool, describe_pool, first_version},
  };
}

}  // namespace litecheck::cases::pool_ops
