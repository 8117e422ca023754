#include "cases/quantization_spec.h"
#include "cases/shape_spec.h"
#include "cases/window_spec.h"

namespace litecheck::cases {
namespace {

constexpr std::array<std::string_view, 3> kGridLabels{"plain", "aligned_corners", "half_pixel"};
constexpr Parameter kGrid = choice_parameter("grid", kGridLabels);
constexpr std::array kInputSizes{in_family("input_size", count_parameter("input_h")),
                                 in_family("input_size", count_parameter("input_w"))};
constexpr std::array kOutputSizes{in_family("output_size", count_parameter("output_h")),
                                  in_family("output_size", count_parameter("output_w"))};
constexpr Parameter kInputSize = count_parameter("input_size", Use::kSummary);
constexpr Parameter kOutputSize = count_parameter("output_size", Use::kSummary);

void draw_resize(Choices& choices, Spec& spec) {
  spec.set(kGrid, choices.below(3));
  spec.set(kBatch, draw_batch(choices));
  const auto long_axis = static_cast<uint32_t>(choices.between(0, 9));
  const int32_t factor = choices.pick({0, 0, 0, 2, 2, 3, 4, 8});  // Whole factors have fast paths.
  const bool shrinks = choices.percent(20);
  int32_t pixels = spec.whole(kBatch);
  for (uint32_t axis = 0; axis < 2; ++axis) {
    int32_t input = choices.between(1, axis == long_axis && choices.percent(40) ? 70
                                       : factor > 2 || long_axis < 2            ? 2
                                                                                : 5);
    int32_t output = axis == long_axis ? choices.between(1, choices.percent(25) ? 300 : 130)
                     : factor > 0      ? input * factor
                                       : choices.between(1, 7);
    if (shrinks) std::swap(input, output);
    spec.set(kInputSizes[axis], input);
    spec.set(kOutputSizes[axis], output);
    pixels *= std::max(input, output);
  }
  std::array channels{draw_channels(choices)};
  fit_product(choices, channels, std::max(1200 / pixels, 2));
  spec.set(kChannels, channels[0]);
  draw_quantization(choices, kInput, spec);
}

Layout lay_out_resize(const Spec& spec) {
  Layout layout = lay_out_mover(spec, {.int8 = 2, .int16 = 4},
                                {spec.whole(kBatch), spec.whole(kInputSizes[0]),
                                 spec.whole(kInputSizes[1]), spec.whole(kChannels)});
  add_indices(layout, {2}, {spec.get(kOutputSizes[0]), spec.get(kOutputSizes[1])});
  const auto set_options = [&](auto options) {
    options.aligns_corners = spec.whole(kGrid) == 1;
    options.half_pixel_centers = spec.whole(kGrid) == 2;
    layout.op.options.Set(std::move(options));
  };
  spec.op() == OpCode::RESIZE_BILINEAR ? set_options(schema::BilinearOptionsT{})
                                       : set_options(schema::NearestOptionsT{});
  return layout;
}

void describe_resize(const Node& node, Spec& spec) {
  const auto grid = [](const auto& options) {
    return options.aligns_corners ? 1 : options.half_pixel_centers ? 2 : 0;
  };
  spec.set(kGrid, node.code() == OpCode::RESIZE_BILINEAR
                      ? grid(node.options_or_defaults<schema::BilinearOptionsT>())
                      : grid(node.options_or_defaults<schema::NearestOptionsT>()));
  const Shape& input = node.input(0).shape;
  const Shape& output = node.output().shape;
  spec.set(kBatch, input[0]);
  spec.set(kChannels, input[3]);
  for (size_t axis = 0; axis < 2; ++axis) {
    spec.set(kInputSizes[axis], input[axis + 1]);
    spec.set(kOutputSizes[axis], output[axis + 1]);
  }
  spec.set(kInputSize, std::max(input[1], input[2]));
  spec.set(kOutputSize, std::max(output[1], output[2]));
  describe_quantization(node.input(0), kInput, spec);
}

}  // namespace

OpCases resize_cases(OpCode code) {
  std::span<const DataType> types = kAllTypes;
  if (code == OpCode::RESIZE_BILINEAR) types = kFloatAndQuantized;
  return {code, types, draw_resize, lay_out_resize, describe_resize};
}

}  // namespace litecheck::cases
