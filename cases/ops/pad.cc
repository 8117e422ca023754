#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

// PAD, PADV2 and MIRROR_PAD. The shape's parameters are the input's.
namespace litecheck::cases::pad_ops {
namespace {

constexpr ForEachAxis kBefore = for_each_axis(count_parameter("before", Use::kKnob, 0));
constexpr ForEachAxis kAfter = for_each_axis(count_parameter("after", Use::kKnob, 0));
constexpr Parameter kInt64Pads = flag_parameter("int64_pads");
constexpr Parameter kPadBefore = in_family("pad", count_parameter("pad_before", Use::kSummary, 0));
constexpr Parameter kPadAfter = in_family("pad", count_parameter("pad_after", Use::kSummary, 0));
constexpr Parameter kPad = count_parameter("pad", Use::kSummary, 0);

void draw_pad(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 200, spec);
  const bool is_spatial = rank_of(spec) == 4 && choices.percent(50);
  int64_t outputs = element_count(shape_of(spec));
  for (size_t i = 0; i < rank_of(spec) && outputs < 1500; ++i) {
    if (is_spatial ? i == 0 || i == 3 : choices.percent(rank_of(spec) > 3 ? 55 : 25)) continue;
    // Now and then a margin is more than one store of a vector.
    for (const Parameter* margin : {&kBefore[i], &kAfter[i]})
      spec.set(*margin, choices.percent(6) ? choices.between(4, 40) : choices.between(0, 3));
    outputs += outputs * (spec.whole(kBefore[i]) + spec.whole(kAfter[i])) / spec.whole(kExtents[i]);
  }
  if (choices.theme() == Theme::kHuge) spec.set(kAfter[rank_of(spec) - 1], 1);
  spec.set(kInt64Pads, choices.option(8, 65));
}

Layout lay_out_pad(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  std::vector<double> pads;
  for (size_t i = rank_of(spec); i-- > 0;)
    pads.insert(pads.end(), {spec.get(kBefore[i]), spec.get(kAfter[i])});
  add_indices(layout, {layout.inputs[0].rank(), 2}, pads,
              spec.flag(kInt64Pads) ? DataType::INT64 : DataType::INT32);
  return layout;
}

Layout lay_out_pad_with_fill(const Spec& spec) {
  Layout layout = lay_out_pad(spec);
  layout.add_input(Content::kActivation, make_tensor(spec, kInput));
  layout.inputs.back().is_constant = true;
  return layout;
}

void describe_pad(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  const std::vector<int64_t> pads = to_integers(node.input(1));
  describe_by_axis(node, kBefore, spec, [&](size_t axis) { return pads[2 * axis]; });
  describe_by_axis(node, kAfter, spec, [&](size_t axis) { return pads[2 * axis + 1]; });
  std::array<int64_t, 2> largest{};
  for (size_t i = 0; i < pads.size(); ++i) largest[i % 2] = std::max(largest[i % 2], pads[i]);
  spec.set(kPad, std::ranges::max(largest));
  spec.set(kPadBefore, largest[0]);
  spec.set(kPadAfter, largest[1]);
  spec.set(kInt64Pads, node.input(1).type == DataType::INT64);
}

int32_t pad_version(const Node& node) {
  if (node.input(0).type == DataType::BOOL) return 5;
  return node.input(0).rank() > 4 ? 4 : version_by_type<2, 3>(node);
}

constexpr std::array<std::string_view, 2> kModeLabels{"REFLECT", "SYMMETRIC"};
constexpr Parameter kMode = choice_parameter("mode", kModeLabels);

void draw_mirror_pad(Choices& choices, Spec& spec) {
  draw_pad(choices, spec);
  spec.set(kMode, choices.between(0, 1));
}

// Margins are cut to what there is to mirror, so many of them take all of it.
Layout lay_out_mirror_pad(const Spec& spec) {
  const auto mode = static_cast<schema::MirrorPadMode>(spec.whole(kMode));
  Spec fitted = spec;
  for (size_t i = 0; i < rank_of(spec); ++i) {
    const int32_t most = spec.whole(kExtents[i]) - (mode == schema::MirrorPadMode::REFLECT ? 1 : 0);
    for (const Parameter* margin : {&kBefore[i], &kAfter[i]})
      fitted.set(*margin, std::min(spec.whole(*margin), most));
  }
  Layout layout = lay_out_pad(fitted);
  layout.op.options.Set(schema::MirrorPadOptionsT{.mode = mode});
  return layout;
}

void describe_mirror_pad(const Node& node, Spec& spec) {
  describe_pad(node, spec);
  spec.set(kMode, node.options_or_defaults<schema::MirrorPadOptionsT>().mode);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::PAD, draw_pad, lay_out_pad, describe_pad, pad_version},
      {OpCode::PADV2, draw_pad, lay_out_pad_with_fill, describe_pad, pad_version},
      {OpCode::MIRROR_PAD, draw_mirror_pad, lay_out_mirror_pad, describe_mirror_pad,
       version_by_type<2, 3>},
  };
}

}  // namespace litecheck::cases::pad_ops
