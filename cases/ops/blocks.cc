#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"
#include "cases/spec/window_spec.h"

// Ops that trade the cells of spatial blocks for batches or for channels. Tiles are counted in
// blocks, and the batch and the channels are those of the spatial side.
namespace litecheck::cases::blocks_ops {
namespace {

constexpr Parameter kRankThree = flag_parameter("rank_3");

struct AxisKnobs {
  Parameter tiles;
  Parameter block;
  // Padding, or what is cropped.
  Parameter before;
  Parameter after;
};
constexpr AxisKnobs axis_knobs(std::string_view tiles, std::string_view block,
                               std::string_view before, std::string_view after) {
  return {in_family("tiles", count_parameter(tiles)), in_family("block", count_parameter(block)),
          in_family("margin", count_parameter(before, Use::kKnob, 0)),
          in_family("margin", count_parameter(after, Use::kKnob, 0))};
}
constexpr std::array kAxes{axis_knobs("tiles_h", "block_h", "top", "bottom"),
                           axis_knobs("tiles_w", "block_w", "left", "right")};
constexpr Parameter kBlock = count_parameter("block", Use::kSummary);
constexpr Parameter kMargin = count_parameter("margin", Use::kSummary, 0);

void draw_blocks(Choices& choices, Spec& spec) {
  spec.set(kRankThree, choices.percent(15));
  spec.set(kBatch, draw_batch(choices));
  const int32_t channels = draw_channels(choices);
  const bool is_wide = spec.whole(kBatch) == 1 && choices.percent(15);
  spec.set(kChannels, is_wide ? channels : std::min(channels, 17));
  const bool has_margins = choices.option(55, 90);
  for (const AxisKnobs& axis : kAxes) {
    spec.set(axis.tiles, choices.between(1, is_wide ? 2 : 4));
    spec.set(axis.block,
             choices.percent(3) ? choices.between(5, 9) : choices.pick({1, 2, 2, 2, 3, 4}));
    spec.set(axis.before, has_margins ? choices.between(0, 3) : 0);
    spec.set(axis.after, has_margins ? choices.between(0, 3) : 0);
  }
  draw_quantization(choices, kInput, spec);
}

template <bool kToBatch>
Layout lay_out_blocks(const Spec& spec) {
  Shape space{spec.whole(kBatch)};
  Shape batched = space;
  std::vector<double> blocks;
  std::vector<double> margins;
  for (const AxisKnobs& axis : std::span(kAxes).first(spec.flag(kRankThree) ? 1 : 2)) {
    const int32_t block = spec.whole(axis.block);
    const int32_t margin = spec.whole(axis.before) + spec.whole(axis.after);
    const int32_t tiles =
        std::max(spec.whole(axis.tiles), margin / block + 1);  // Something must be left.
    space.push_back(tiles * block - margin);
    batched.push_back(tiles);
    batched[0] *= block;
    blocks.push_back(block);
    margins.insert(margins.end(), {spec.get(axis.before), spec.get(axis.after)});
  }
  Shape& input = kToBatch ? space : batched;
  input.push_back(spec.whole(kChannels));
  Layout layout = lay_out_mover(spec, input);
  const auto axes = static_cast<int32_t>(blocks.size());
  add_indices(layout, {axes}, blocks);
  add_indices(layout, {axes, 2}, margins);
  return layout;
}

template <bool kToBatch>
void describe_blocks(const Node& node, Spec& spec) {
  const Shape& space = (kToBatch ? node.input(0) : node.output()).shape;
  const Shape& batched = (kToBatch ? node.output() : node.input(0)).shape;
  std::vector<int64_t> blocks = to_integers(node.input(1));
  std::vector<int64_t> margins = to_integers(node.input(2));
  spec.set(kRankThree, blocks.size() == 1);
  spec.set(kBatch, space[0]);
  spec.set(kChannels, space.back());
  blocks.resize(2, 1);
  margins.resize(4, 0);
  for (size_t i = 0; i < kAxes.size(); ++i) {
    spec.set(kAxes[i].tiles, i + 2 < batched.size() ? batched[i + 1] : 1);
    spec.set(kAxes[i].block, blocks[i]);
    spec.set(kAxes[i].before, margins[2 * i]);
    spec.set(kAxes[i].after, margins[2 * i + 1]);
  }
  spec.set(kBlock, std::ranges::max(blocks));
  spec.set(kMargin, std::ranges::max(margins));
  describe_quantization(node.input(0), kInput, spec);
}

int32_t blocks_version(const Node& node) {
  if (node.input(0).type == DataType::INT16) return 4;
  return node.input(0).rank() != 4 ? 3 : version_by_type<2>(node);
}

constexpr Parameter kBlockSize = count_parameter("block_size");

void draw_depth(Choices& choices, Spec& spec) {
  const int32_t block =
      choices.percent(4) ? choices.between(5, 9) : choices.pick({1, 2, 2, 2, 3, 3, 4});
  std::array<int32_t, 4> sizes{};
  sizes[0] = draw_batch(choices);
  sizes[1] = choices.between(1, 4);
  sizes[2] = choices.between(1, 4);
  sizes[3] = draw_channels(choices);
  fit_product(choices, sizes, 2400 / (block * block));
  if (choices.theme() == Theme::kHuge)
    sizes[1] *= 66000 / (block * block) / static_cast<int32_t>(element_count(sizes)) + 1;
  spec.set(kBlockSize, block);
  spec.set(kBatch, sizes[0]);
  spec.set(kAxes[0].tiles, sizes[1]);
  spec.set(kAxes[1].tiles, sizes[2]);
  spec.set(kChannels, sizes[3]);
  draw_quantization(choices, kInput, spec);
}

Layout lay_out_depth(const Spec& spec) {
  const int32_t block = spec.whole(kBlockSize);
  const bool to_depth = spec.op() == OpCode::SPACE_TO_DEPTH;
  const int32_t side = to_depth ? block : 1;
  Layout layout = lay_out_mover(spec, {spec.whole(kBatch), spec.whole(kAxes[0].tiles) * side,
                                       spec.whole(kAxes[1].tiles) * side,
                                       spec.whole(kChannels) * (to_depth ? 1 : block * block)});
  if (to_depth) {
    layout.op.options.Set(schema::SpaceToDepthOptionsT{.block_size = block});
  } else {
    layout.op.options.Set(schema::DepthToSpaceOptionsT{.block_size = block});
  }
  return layout;
}

void describe_depth(const Node& node, Spec& spec) {
  const bool to_depth = node.code() == OpCode::SPACE_TO_DEPTH;
  const Shape& space = (to_depth ? node.input(0) : node.output()).shape;
  const Shape& deep = (to_depth ? node.output() : node.input(0)).shape;
  spec.set(kBlockSize, space[1] / deep[1]);
  spec.set(kBatch, space[0]);
  spec.set(kAxes[0].tiles, deep[1]);
  spec.set(kAxes[1].tiles, deep[2]);
  spec.set(kChannels, space[3]);
  describe_quantization(node.input(0), kInput, spec);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::SPACE_TO_BATCH_ND, draw_blocks, lay_out_blocks<true>, describe_blocks<true>,
       blocks_version},
      {OpCode::BATCH_TO_SPACE_ND, draw_blocks, lay_out_blocks<false>, describe_blocks<false>,
       blocks_version},
      {OpCode::SPACE_TO_DEPTH, draw_depth, lay_out_depth, describe_depth, version_by_type<2>},
      {OpCode::DEPTH_TO_SPACE, draw_depth, lay_out_depth, describe_depth, version_by_type<2>},
  };
}

}  // namespace litecheck::cases::blocks_ops
