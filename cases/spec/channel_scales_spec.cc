#include "cases/spec/channel_scales_spec.h"

#include "cases/spec/shape_spec.h"
#include "cases/spec/weights_spec.h"

namespace litecheck::cases {
namespace {

constexpr Parameter kZeroPointsDiffer = flag_parameter("zero_points_differ");

bool may_have_channel_scales(const Spec& spec) {
  return TypeSet{DataType::UINT8, DataType::INT8, DataType::INT4}.contains(spec.type());
}

void spread_over_axis(const Spec& spec, Tensor& tensor) {
  const int32_t axis = std::max(tensor.rank() - 1 - spec.whole(kAxesAfter), 0);
  const auto channels = static_cast<size_t>(tensor.shape[static_cast<size_t>(axis)]);
  if (channels == 1) return;
  const auto [min, max] = code_range(tensor.type);
  std::vector zero_points(channels, tensor.zero_point());
  for (size_t i = 1; i < channels && spec.flag(kZeroPointsDiffer); ++i)
    zero_points[i] = min + (zero_points[i - 1] - min + 37) % std::max<int64_t>(max - min + 1, 1);
  tensor.quantization = {std::vector(channels, tensor.scale()), std::move(zero_points), axis};
}

}  // namespace

void draw_channel_scales(Choices& choices, Spec& spec) {
  if (!may_have_channel_scales(spec)) return;
  const bool is_int4 = spec.type() == DataType::INT4;
  if (is_int4) {
    spec.set(kInput.scale, choices.magnitude(-10, 2));
    spec.set(kInput.zero_point, choices.percent(30) ? choices.between(-8, 7) : 0);
  }
  if (!choices.percent(is_int4 ? 60 : 25)) return;
  spec.set(kPerChannel, true);
  spec.set(kAxesAfter, choices.between(0, std::max(spec.whole(kRank) - 1, 0)));
  spec.set(kZeroPointsDiffer, choices.percent(40));
}

void lay_out_channel_scales(const Spec& spec, Layout& layout) {
  Tensor& input = layout.inputs[0];
  if (input.type == DataType::INT4) {
    // The runtimes' bindings cannot feed int4, and a constant cannot be empty.
    input.is_constant = true;
    std::ranges::replace(input.shape, 0, 1);
    input.quantization = Quantization::per_tensor(static_cast<float>(spec.get(kInput.scale)),
                                                  spec.whole(kInput.zero_point));
  }
  if (!spec.flag(kPerChannel) || input.count() <= 1) return;
  spread_over_axis(spec, input);
  if (input.quantization.scales.size() > 1) layout.contents[0] = Content::kWeights;
}

void describe_channel_scales(const Node& node, Spec& spec) {
  if (!may_have_channel_scales(spec)) return;
  const Tensor& input = node.input(0);
  const Quantization& quantization = input.quantization;
  const bool is_per_channel = quantization.scales.size() > 1;
  spec.set(kInput.zero_point, input.zero_point());
  spec.set(kPerChannel, is_per_channel);
  spec.set(kAxesAfter, is_per_channel ? input.rank() - 1 - quantization.axis : 0);
  spec.set(kZeroPointsDiffer, std::ranges::count(quantization.zero_points, input.zero_point()) !=
                                  std::ssize(quantization.zero_points));
}

}  // namespace litecheck::cases
