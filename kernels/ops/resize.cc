#include <cmath>

#include "kernels/activation_range.h"
#include "kernels/gather.h"
#include "kernels/operands.h"

namespace litecheck::kernels::resize_ops {
namespace {

// Where each output position lies on the input's axis, with 0 at the start of the first pixel, or
// at its centre if the centres are not half a pixel in.
struct ResizePlan {
  Shape input;
  std::array<std::vector<double>, 2> positions;
  double centre;
  RealCodec codec;
};

template <typename Options>
Result<ResizePlan> plan_resize(const Node& node) {
  const auto options = node.options_or_defaults<Options>();
  const Shape& input = node.input(0).shape;
  LITECHECK_TRY(check_moved(node.input(0), node.output()));
  const Result<std::vector<int64_t>> size = read_indices(node.input(1));
  LITECHECK_TRY(size);
  LITECHECK_REQUIRE(input.size() == 4 && element_count(input) > 0 &&
                        node.input(1).shape == Shape{2} && std::ranges::min(*size) > 0,
                    "it needs an [N,H,W,C] input, and a positive height and width");
  LITECHECK_REQUIRE(!options.align_corners || !options.half_pixel_centers,
                    "aligned corners and half-pixel centres exclude each other");
  const Shape output{input[0], static_cast<int32_t>((*size)[0]), static_cast<int32_t>((*size)[1]),
                     input[3]};
  LITECHECK_TRY(check_shape(node.output(), output));
  ResizePlan plan{input, {}, options.half_pixel_centers ? 0.5 : 0, codec_of(node.output())};
  for (size_t axis = 1; axis <= 2; ++axis) {
    const int32_t corner = options.align_corners && output[axis] > 1 ? 1 : 0;
    for (int32_t i = 0; i < output[axis]; ++i) {
      plan.positions[axis - 1].push_back((i + plan.centre) * (input[axis] - corner) /
                                         (output[axis] - corner));
    }
  }
  return plan;
}

struct Blend {
  int64_t first;
  int64_t second;
  double share;
};

Blend blend_at(double position, int32_t extent) {
  const double inside = std::clamp<double>(position, 0, extent - 1);
  const auto first = static_cast<int64_t>(inside);
  return {first, std::min<int64_t>(first + 1, extent - 1), inside - static_cast<double>(first)};
}

template <typename T>
void bilinear(const ResizePlan& plan, const T* input, T* output) {
  const int64_t width = plan.input[2];
  const int64_t channels = plan.input[3];
  for (int64_t batch = 0; batch < plan.input[0];
       ++batch, input += plan.input[1] * width * channels) {
    for (const double y : plan.positions[0]) {
      const Blend rows = blend_at(y - plan.centre, plan.input[1]);
      for (const double x : plan.positions[1]) {
        const Blend columns = blend_at(x - plan.centre, plan.input[2]);
        for (int64_t channel = 0; channel < channels; ++channel) {
          const auto along = [&](int64_t row) {
            const T* line = input + row * width * channels + channel;
            return std::lerp(plan.codec.decode(line[columns.first * channels]),
                             plan.codec.decode(line[columns.second * channels]), columns.share);
          };
          *output++ =
              plan.codec.encode<T>(std::lerp(along(rows.first), along(rows.second), rows.share));
        }
      }
    }
  }
}

Result<Eval> prepare_nearest(const Node& node, Rounding /*rounding*/) {
  const Result<ResizePlan> plan = plan_resize<schema::ResizeNearestNeighborOptionsT>(node);
  LITECHECK_TRY(plan);
  const double nudge =
      node.options_or_defaults<schema::ResizeNearestNeighborOptionsT>().align_corners ? 0.5 : 0;
  const std::vector<int64_t> strides = strides_of(plan->input);
  AxisOffsets axes{
      evenly_spaced(plan->input[0], 0, strides[0]), {}, {}, evenly_spaced(plan->input[3], 0, 1)};
  for (size_t axis = 1; axis <= 2; ++axis) {
    for (const double position : plan->positions[axis - 1]) {
      axes[axis].push_back(blend_at(position + nudge, plan->input[axis]).first * strides[axis]);
    }
  }
  return bind_gather(node, std::move(axes));
}

Result<Eval> prepare_bilinear(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_activation(node.input(0)));
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, plan_resize<schema::ResizeBilinearOptionsT>(node),
      []<typename T>(T, const ResizePlan& plan, const Operands& operands) {
        bilinear(plan, operands.input<T>(0), operands.output<T>());
        return EvalStatus{};
      });
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::RESIZE_NEAREST_NEIGHBOR, kDataAndIndices, kArithmeticTypes, prepare_nearest},
      {OpCode::RESIZE_BILINEAR, kDataAndIndices, kFloatAndQuantized, prepare_bilinear},
  };
}

}  // namespace litecheck::kernels::resize_ops
