#include "cases/quantization_spec.h"
#include "cases/shape_spec.h"

// MEAN, SUM, REDUCE_MAX and ARG_MAX.
namespace litecheck::cases {
namespace {

constexpr ForEachAxis kIsReduced = for_each_axis(flag_parameter("reduced"));
constexpr Parameter kKeepsRank = flag_parameter("keeps_rank");
constexpr Parameter kRepeatsAxis = flag_parameter("repeats_axis");
constexpr Parameter kDescendingAxes = flag_parameter("descending_axes");
constexpr Parameter kInt64Output = flag_parameter("int64_output");
constexpr Parameter kAxes = count_parameter("axes", Use::kSummary);
constexpr Parameter kKeepsLastAxis = flag_parameter("keeps_last_axis", Use::kSummary);
constexpr Parameter kTerms = in_family("size", count_parameter("terms", Use::kSummary));
// Rank 4 over height and width, which has kernels of its own.
constexpr Parameter kIsSpatial = flag_parameter("spatial", Use::kSummary);

bool is_sum(OpCode code) { return code == OpCode::MEAN || code == OpCode::SUM; }

// A feature map at the end of an image model.
void draw_feature_map(Choices& choices, Spec& spec) {
  std::array extents{draw_channels(choices), 0, 0, choices.pick({1, 1, 2})};
  extents[1] = choices.between(2, 20);
  extents[2] = choices.percent(50) ? extents[1] : choices.between(1, 20);
  fit_product(choices, std::span(extents).first(1),
              3000 / element_count(std::span(extents).last(3)));
  spec.set(kRank, extents.size());
  for (size_t axis = 0; axis < extents.size(); ++axis) spec.set(kExtents[axis], extents[axis]);
}

void draw_reduce(Choices& choices, Spec& spec) {
  const bool is_feature_map = choices.theme() != Theme::kHuge && choices.percent(12);
  is_feature_map ? draw_feature_map(choices, spec) : draw_shape(choices, 1, 2000, spec);
  draw_quantization(choices, kInput, spec);
  spec.set(kNegativeAxis, choices.percent(25));
  const auto rank = static_cast<size_t>(spec.whole(kRank));
  // The longest axis makes the longest sum, and the largest index.
  const auto extent = [&](const Parameter& knob) { return spec.get(knob); };
  const auto longest = static_cast<size_t>(
      std::ranges::max_element(kExtents.begin(), kExtents.begin() + rank, {}, extent) -
      kExtents.begin());
  const bool takes_longest = choices.percent(extent(kExtents[longest]) > 128 ? 70 : 0);
  if (spec.op() == OpCode::ARG_MAX) {
    spec.set(kIsReduced[takes_longest ? longest : choices.below(static_cast<uint32_t>(rank))],
             true);
    spec.set(kInt64Output, choices.percent(40));
    return;
  }
  const bool is_spatial = rank == 4 && choices.percent(is_feature_map ? 85 : 30);
  const uint32_t chance = choices.percent(rank > 3 ? 20 : 8) ? 100 : 40;
  for (size_t axis = 0; axis < rank; ++axis) {
    spec.set(kIsReduced[axis], is_spatial
                                   ? axis == 1 || axis == 2
                                   : (takes_longest && axis == longest) || choices.percent(chance));
  }
  spec.set(kKeepsRank, choices.percent(50));
  spec.set(kRepeatsAxis, choices.option(5, 30));
  spec.set(kDescendingAxes, choices.option(15, 40));
  // A sum that keeps its quantization mostly saturates.
  if (is_sum(spec.op()))
    draw_output_like(choices, spec.op() == OpCode::MEAN ? 35 : 8, kInput, spec);
}

Layout lay_out_reduce(const Spec& spec) {
  Shape shape = shape_of(spec);
  if (shape.empty()) shape = {1};
  const auto rank = static_cast<double>(shape.size());
  std::vector<double> axes;
  for (size_t distance = shape.size(); distance-- > 0;) {
    if (spec.flag(kIsReduced[distance]) || (distance == 0 && axes.empty())) {
      axes.push_back((spec.flag(kNegativeAxis) ? 0 : rank) - 1 - static_cast<double>(distance));
    }
  }
  if (spec.flag(kDescendingAxes)) std::ranges::reverse(axes);
  if (spec.flag(kRepeatsAxis)) axes.push_back(axes.back());
  Layout layout = lay_out_mover(
      spec, {.int8 = 2, .int16 = spec.op() == OpCode::SUM || spec.op() == OpCode::ARG_MAX ? 2 : 3},
      std::move(shape));
  add_indices(layout, {static_cast<int32_t>(axes.size())}, axes);
  if (spec.op() == OpCode::ARG_MAX) {
    layout.outputs[0] = {spec.flag(kInt64Output) ? DataType::INT64 : DataType::INT32};
    layout.op.options.Set(schema::ArgMaxOptionsT{.output_type = layout.outputs[0].type});
    return layout;
  }
  layout.op.options.Set(schema::ReduceOptionsT{.keeps_rank = spec.flag(kKeepsRank)});
  if (!is_sum(spec.op())) return layout;
  if (spec.type() == DataType::INT32) layout.roles[0] = Role::kFactor;
  layout.outputs.clear();
  add_rescaled_output(spec, layout.inputs[0].scale(), Activation::NONE, layout);
  return layout;
}

void describe_reduce(const Node& node, Spec& spec) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  const std::vector<int64_t> axes = to_integers(node.input(1));
  describe_shape(input.shape, spec);
  int32_t distinct = 0;
  for (size_t distance = 0; distance < kIsReduced.size(); ++distance) {
    const int64_t negative = -1 - static_cast<int64_t>(distance);
    const bool is_reduced =
        negative + input.rank() >= 0 &&
        std::ranges::count(axes, negative) + std::ranges::count(axes, negative + input.rank()) > 0;
    spec.set(kIsReduced[distance], is_reduced);
    distinct += is_reduced;
  }
  spec.set(kNegativeAxis, !axes.empty() && axes[0] < 0);
  spec.set(kKeepsLastAxis, !spec.flag(kIsReduced[0]));
  spec.set(kTerms, input.count() / output.count());
  describe_quantization(input, kInput, spec);
  if (node.code() == OpCode::ARG_MAX) return spec.set(kInt64Output, output.type == DataType::INT64);
  spec.set(kAxes, distinct);
  spec.set(kIsSpatial, input.rank() == 4 && distinct == 2 && spec.flag(kIsReduced[1]) &&
                           spec.flag(kIsReduced[2]));
  spec.set(kKeepsRank, node.options_or_defaults<schema::ReduceOptionsT>().keeps_rank);
  spec.set(kRepeatsAxis, std::ssize(axes) > distinct);
  spec.set(kDescendingAxes, !std::ranges::is_sorted(axes));
  if (!is_sum(node.code()) || !is_quantized(input.type)) return;
  describe_output_quantization(output, input.scale(), spec);
  spec.set(kRescales, input.scale() != output.scale() || input.zero_point() != output.zero_point());
}

}  // namespace

OpCases reduce_cases(OpCode code) {
  return {code, kAllTypes, draw_reduce, lay_out_reduce, describe_reduce};
}

}  // namespace litecheck::cases
