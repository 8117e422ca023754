#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"
#include "cases/spec/window_spec.h"

namespace litecheck::cases::resize_ops {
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

template <typename Options>
Layout lay_out_resize(const Spec& spec) {
  Layout layout = lay_out_mover(spec, {spec.whole(kBatch), spec.whole(kInputSizes[0]),
                                       spec.whole(kInputSizes[1]), spec.whole(kChannels)});
  add_indices(layout, {2}, {spec.get(kOutputSizes[0]), spec.get(kOutputSizes[1])});
  layout.op.options.Set(Options{.align_corners = spec.whole(kGrid) == 1,
                                .half_pixel_centers = spec.whole(kGrid) == 2});
  return layout;
}

template <typename Options>
void describe_resize(const Node& node, Spec& spec) {
  const auto options = node.options_or_defaults<Options>();
  spec.set(kGrid, options.align_corners ? 1 : options.half_pixel_centers ? 2 : 0);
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

int32_t bilinear_version(const Node& node) {
  if (node.input(0).type == DataType::INT16) return 4;
  const auto options = node.options_or_defaults<schema::ResizeBilinearOptionsT>();
  return options.half_pixel_centers ? 3 : version_by_type<2>(node);
}

int32_t nearest_neighbor_version(const Node& node) {
  if (node.input(0).type == DataType::INT16) return 4;
  const auto options = node.options_or_defaults<schema::ResizeNearestNeighborOptionsT>();
  return options.half_pixel_centers || options.align_corners ? 3 : version_by_type<2>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::RESIZE_NEAREST_NEIGHBOR, draw_resize,
       lay_out_resize<schema::ResizeNearestNeighborOptionsT>,
       describe_resize<schema::ResizeNearestNeighborOptionsT>, nearest_neighbor_version},
      {OpCode::RESIZE_BILINEAR, draw_resize, lay_out_resize<schema::ResizeBilinearOptionsT>,
       describe_resize<schema::ResizeBilinearOptionsT>, bilinear_version},
  };
}

}  // namespace litecheck::cases::resize_ops
