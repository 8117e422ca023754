#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"
#include "model/sparse.h"

// The shape's parameters count blocks. The data is drawn as an array, and compressed last.
namespace litecheck::cases::densify_ops {
namespace {

// Its extent along each axis. With 1 the axis has no level inside the block.
constexpr ForEachAxis kBlock = for_each_axis(count_parameter("block"));
// For the level along each axis that runs over blocks.
constexpr ForEachAxis kCompressed = for_each_axis(flag_parameter("compressed"));
// How many of the earlier axes are traversed after it.
constexpr ForEachAxis kOvertakes = for_each_axis(count_parameter("overtakes", Use::kKnob, 0));
// Inside a block, the first axis is traversed last.
constexpr Parameter kBlockReordered = flag_parameter("block_reordered");
constexpr Parameter kPerChannel = flag_parameter("per_channel");
constexpr Parameter kBlockSize = in_family("block", count_parameter("block_size", Use::kSummary));
constexpr Parameter kBlockAxes = count_parameter("block_axes", Use::kDerived, 0);
constexpr Parameter kCompressedLevels = count_parameter("compressed_levels", Use::kDerived, 0);
constexpr Parameter kAxesReordered = flag_parameter("axes_reordered", Use::kDerived);

void draw_densify(Choices& choices, Spec& spec) {
  const bool has_blocks = choices.theme() != Theme::kHuge && choices.option(45, 70);
  draw_data_input(choices, 1, has_blocks ? 60 : 1000, spec);
  const bool is_reordered = choices.option(20, 50);
  const bool is_usual = !is_reordered && choices.percent(50);
  int32_t block_size = 1;
  for (size_t axis = 0; axis < rank_of(spec); ++axis) {
    const int32_t block = has_blocks && block_size <= 8 ? choices.pick({1, 1, 2, 3, 4, 4, 16}) : 1;
    block_size *= block;
    spec.set(kBlock[axis], block);
    // Converters compress the last axis alone.
    spec.set(kCompressed[axis], is_usual ? axis == 0 : choices.percent(55));
    spec.set(kOvertakes[axis], is_reordered ? choices.between(0, 3) : 0);
  }
  spec.set(kBlockReordered, choices.percent(25));
  if (!spec.is_quantized()) return;
  spec.set(kPerChannel, choices.percent(40));
  if (choices.percent(85)) spec.set(kInput.zero_point, 0);
}

// A compressed level has segments, which `compressed` will work out.
Tensor sparse_input(const Spec& spec) {
  Tensor tensor = make_tensor(spec, kInput, shape_of(spec));
  tensor.is_constant = true;
  const std::vector<double> blocks = by_axis(spec, kBlock);
  const std::vector<double> are_compressed = by_axis(spec, kCompressed);
  const std::vector<double> overtakes = by_axis(spec, kOvertakes);
  std::vector<SparseLevel> inner;
  for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    SparseLevel level{.axis = static_cast<int32_t>(axis), .extent = tensor.shape[axis]};
    if (are_compressed[axis] != 0) level.segments = {0};
    const int32_t ahead = std::min(static_cast<int32_t>(overtakes[axis]), level.axis);
    tensor.sparsity.insert(tensor.sparsity.end() - ahead, level);
    const auto block = static_cast<int32_t>(blocks[axis]);
    tensor.shape[axis] *= block;
    if (block > 1) inner.push_back({.axis = level.axis, .is_in_block = true, .extent = block});
  }
  if (spec.flag(kBlockReordered) && !inner.empty()) std::ranges::rotate(inner, inner.begin() + 1);
  tensor.sparsity.append_range(inner);
  if (spec.flag(kPerChannel) && tensor.rank() > 0 && tensor.shape[0] > 1) {
    const auto channels = static_cast<size_t>(tensor.shape[0]);
    tensor.quantization = {std::vector(channels, tensor.scale()), std::vector<int64_t>(channels)};
  }
  return tensor;
}

// Clears single elements, blocks, and now and then all that lies below an outer position.
void prune(Subgraph& graph, Random& random) {
  Tensor& tensor = graph.tensors.front();
  const std::vector<size_t> places = traversal_places(tensor);
  std::vector<double> values = to_doubles(tensor.type, tensor.data);
  const size_t spared = random.below(values.size());
  const double spared_value = values[spared];
  size_t run = places.size();
  for (const SparseLevel& level : tensor.sparsity) {
    run /= static_cast<size_t>(level.extent);
    const uint64_t eighths = level.segments.empty() ? random.below(2) : random.below(7);
    for (size_t first = 0; first < places.size(); first += run) {
      if (random.below(8) >= eighths) continue;
      for (const size_t place : std::span(places).subspan(first, run)) values[place] = 0;
    }
  }
  values[spared] = spared_value;
  tensor.data = from_doubles(tensor.type, values);
}

Layout lay_out_densify(const Spec& spec) {
  Spec with_axis = spec;
  with_axis.set(kRank, std::max(spec.whole(kRank), 1));
  Tensor input = sparse_input(with_axis);
  Layout layout{{.code = spec.op()}};
  layout.outputs.push_back({.type = input.type, .quantization = input.quantization});
  layout.add_input(Content::kActivation, std::move(input));
  layout.draw_data = prune;
  layout.mend_data = [](Subgraph& graph) { graph.tensors[0] = compressed(graph.tensors[0]); };
  return layout;
}

void describe_densify(const Node& node, Spec& spec) {
  const Tensor& sparse = node.input(0);
  const std::span<const SparseLevel> levels = sparse.sparsity;
  const size_t rank = sparse.shape.size();
  Shape outer(rank);
  std::vector<bool> are_compressed(rank);
  std::vector<int64_t> overtakes(rank);
  for (size_t depth = 0; depth < rank; ++depth) {
    const SparseLevel& level = levels[depth];
    const auto axis = static_cast<size_t>(level.axis);
    outer[axis] = level.extent;
    are_compressed[axis] = !level.segments.empty();
    for (const SparseLevel& later : levels.first(rank).subspan(depth))
      overtakes[axis] += later.axis < level.axis ? 1 : 0;
  }
  describe_shape(outer, spec);
  describe_by_axis(node, kBlock, spec,
                   [&](size_t axis) { return sparse.shape[axis] / outer[axis]; });
  describe_by_axis(node, kCompressed, spec,
                   [&](size_t axis) { return bool{are_compressed[axis]}; });
  describe_by_axis(node, kOvertakes, spec, [&](size_t axis) { return overtakes[axis]; });
  spec.set(kBlockReordered, !std::ranges::is_sorted(levels.subspan(rank), {}, &SparseLevel::axis));
  spec.set(kAxesReordered, !std::ranges::is_sorted(levels.first(rank), {}, &SparseLevel::axis));
  spec.set(kBlockSize, element_count(sparse.shape) / element_count(outer));
  spec.set(kBlockAxes, levels.size() - rank);
  spec.set(kCompressedLevels, std::ranges::count(are_compressed, true));
  describe_quantization(sparse, kInput, spec);
  if (spec.is_quantized()) spec.set(kPerChannel, sparse.quantization.scales.size() > 1);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::DENSIFY, draw_densify, lay_out_densify, describe_densify, first_version},
  };
}

}  // namespace litecheck::cases::densify_ops
