#include <cmath>

#include "cases/spec/aimed_values.h"
#include "cases/spec/shape_spec.h"
#include "cases/spec/unary_spec.h"

// The ops that fold some axes of their input into one value, or into the place of one.
namespace litecheck::cases::reduce_ops {
namespace {

constexpr ForEachAxis kIsReduced = for_each_axis(flag_parameter("reduced"));
constexpr Parameter kKeepsRank = flag_parameter("keeps_rank");
constexpr Parameter kRepeatsAxis = in_family("axes", flag_parameter("repeats_axis"));
constexpr Parameter kDescendingAxes = flag_parameter("descending_axes");
constexpr Parameter kInt64Output = flag_parameter("int64_output");
constexpr Parameter kAxes = or_zero(count_parameter("axes", Use::kSummary));
constexpr Parameter kKeepsLastAxis = flag_parameter("keeps_last_axis", Use::kSummary);
constexpr Parameter kTerms = in_family("size", count_parameter("terms", Use::kSummary));
// Rank 4 over height and width, which has kernels of its own.
constexpr Parameter kIsSpatial = flag_parameter("spatial", Use::kSummary);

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

struct DrawnInput {
  bool is_feature_map;
  // An axis that must be among the reduced ones, counted from the last.
  std::optional<size_t> long_axis;
};

DrawnInput draw_input(Choices& choices, Spec& spec) {
  const bool is_feature_map = choices.theme() != Theme::kHuge && choices.percent(12);
  is_feature_map ? draw_feature_map(choices, spec) : draw_shape(choices, 1, 2000, spec);
  draw_quantization(choices, kInput, spec);
  spec.set(kNegativeAxis, choices.percent(25));
  const size_t rank = rank_of(spec);
  // The longest axis makes the longest sum, and the largest index.
  const auto extent = [&](const Parameter& knob) { return spec.get(knob); };
  const auto longest = static_cast<size_t>(
      std::ranges::max_element(kExtents.begin(), kExtents.begin() + rank, {}, extent) -
      kExtents.begin());
  const bool takes_longest = choices.percent(extent(kExtents[longest]) > 128 ? 70 : 0);
  return {is_feature_map, takes_longest ? std::optional(longest) : std::nullopt};
}

void draw_place(Choices& choices, Spec& spec) {
  const std::optional<size_t> long_axis = draw_input(choices, spec).long_axis;
  spec.set(kIsReduced[long_axis ? *long_axis : choices.below(static_cast<uint32_t>(rank_of(spec)))],
           true);
  spec.set(kInt64Output, choices.percent(40));
}

void draw_reduce(Choices& choices, Spec& spec) {
  const auto [is_feature_map, long_axis] = draw_input(choices, spec);
  const size_t rank = rank_of(spec);
  const bool is_spatial = rank == 4 && choices.percent(is_feature_map ? 85 : 30);
  const uint32_t chance = choices.percent(rank > 3 ? 20 : 8) ? 100 : 40;
  for (size_t axis = 0; axis < rank; ++axis) {
    spec.set(kIsReduced[axis],
             is_spatial ? axis == 1 || axis == 2 : axis == long_axis || choices.percent(chance));
  }
  spec.set(kKeepsRank, choices.percent(50));
  spec.set(kRepeatsAxis, choices.option(5, 30));
  spec.set(kDescendingAxes, choices.option(15, 40));
}

// In `kAlike` percent of the cases the output is quantized like the input.
template <uint32_t kAlike>
void draw_sum(Choices& choices, Spec& spec) {
  draw_reduce(choices, spec);
  draw_output_like(choices, kAlike, kInput, spec);
}

// Of more than a few codes, the product leaves the range of any scale.
void draw_product(Choices& choices, Spec& spec) {
  draw_sum<4>(choices, spec);
  if (!spec.is_quantized()) return;
  int32_t room = choices.between(2, 8);
  for (size_t axis = 0; axis < rank_of(spec); ++axis) {
    if (!spec.flag(kIsReduced[axis])) continue;
    spec.set(kExtents[axis], std::min(spec.whole(kExtents[axis]), room));
    room /= spec.whole(kExtents[axis]);
  }
}

// For a laid out operator that has its shapes.
int64_t terms_in(const Subgraph& graph) {
  return element_count(graph.tensors[0].shape) / element_count(graph.tensors.back().shape);
}

// Among many even chances, one bool would hardly ever decide the result.
void make_one_value_rare(Subgraph& graph, Random& random) {
  if (random.below(4) == 0) return;
  const auto odds = static_cast<uint64_t>(terms_in(graph)) + 1;
  const OpCode code = graph.operators[0].code;
  const bool looks_for_true =
      code == OpCode::REDUCE_ANY || code == OpCode::REDUCE_MAX || code == OpCode::ARG_MAX;
  map_values(graph.tensors[0], [&](double) { return (random.below(odds) == 0) == looks_for_true; });
}

// Factors that each show in their product, and keep it in range: floats near 1, or a few integers
// that share the type's bits among many of magnitude 1.
void draw_factors(Subgraph& graph, Random& random) {
  Tensor& input = graph.tensors[0];
  const int64_t terms = terms_in(graph);
  if (input.is_quantized() || (is_float(input.type) && terms < 5 && random.below(2) == 0)) return;
  const double spread = std::min(0.75, 32 / static_cast<double>(terms));
  const int64_t bits = (type_info(input.type).bits - 1) / std::min<int64_t>(terms, 10);
  const uint64_t largest = uint64_t{1} << std::min<int64_t>(bits, 32);
  map_values(input, [&](double value) {
    if (value == 0 && terms < 5) return value;
    if (is_float(input.type)) {
      const double offset = static_cast<double>(random.below(1 << 24)) * 0x1p-23 - 1;
      return std::copysign(1 + spread * offset, value);
    }
    const bool is_large = random.below(static_cast<uint64_t>(terms)) < 4;
    return std::copysign(is_large ? static_cast<double>(1 + random.below(largest - 1)) : 1, value);
  });
}

Layout lay_out_operands(const Spec& spec) {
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
  Layout layout = lay_out_mover(spec, std::move(shape));
  add_indices(layout, {static_cast<int32_t>(axes.size())}, axes);
  if (spec.type() == DataType::BOOL) layout.draw_data = make_one_value_rare;
  return layout;
}

template <typename Options>
Layout lay_out_place(const Spec& spec) {
  Layout layout = lay_out_operands(spec);
  layout.outputs[0] = {spec.flag(kInt64Output) ? DataType::INT64 : DataType::INT32};
  layout.op.options.Set(Options{.output_type = layout.outputs[0].type});
  return layout;
}

Layout lay_out_reduce(const Spec& spec) {
  Layout layout = lay_out_operands(spec);
  layout.op.options.Set(schema::ReducerOptionsT{.keep_dims = spec.flag(kKeepsRank)});
  return layout;
}

Layout lay_out_rescaled(const Spec& spec) {
  Layout layout = lay_out_reduce(spec);
  layout.outputs.clear();
  add_rescaled_output(spec, layout.inputs[0].scale(), Activation::NONE, layout);
  return layout;
}

Layout lay_out_sum(const Spec& spec) {
  Layout layout = lay_out_rescaled(spec);
  if (spec.type() == DataType::INT32) layout.contents[0] = Content::kFactor;
  if (spec.type() == DataType::INT64)
    layout.mend_data = [](Subgraph& graph) { fit_terms(graph.tensors[0], terms_in(graph)); };
  return layout;
}

Layout lay_out_product(const Spec& spec) {
  Layout layout = lay_out_rescaled(spec);
  layout.draw_data = draw_factors;
  return layout;
}

// Returns the axes as they are listed.
std::vector<int64_t> describe_operands(const Node& node, Spec& spec) {
  const Tensor& input = node.input(0);
  std::vector<int64_t> axes = to_integers(node.input(1));
  describe_data_input(node, spec);
  double terms = 1;
  for (size_t distance = 0; distance < kIsReduced.size(); ++distance) {
    const int64_t negative = -1 - static_cast<int64_t>(distance);
    const bool is_reduced =
        negative + input.rank() >= 0 &&
        std::ranges::count(axes, negative) + std::ranges::count(axes, negative + input.rank()) > 0;
    spec.set(kIsReduced[distance], is_reduced);
    if (is_reduced) terms *= extent_from_end(input.shape, distance);
  }
  spec.set(kNegativeAxis, !axes.empty() && axes[0] < 0);
  spec.set(kKeepsLastAxis, !spec.flag(kIsReduced[0]));
  spec.set(kTerms, terms);
  return axes;
}

void describe_place(const Node& node, Spec& spec) {
  describe_operands(node, spec);
  spec.set(kInt64Output, node.output().type == DataType::INT64);
}

void describe_reduce(const Node& node, Spec& spec) {
  const std::vector<int64_t> axes = describe_operands(node, spec);
  const auto distinct =
      std::ranges::count_if(kIsReduced, [&](const Parameter& axis) { return spec.flag(axis); });
  spec.set(kAxes, distinct);
  spec.set(kIsSpatial, node.input(0).rank() == 4 && distinct == 2 && spec.flag(kIsReduced[1]) &&
                           spec.flag(kIsReduced[2]));
  spec.set(kKeepsRank, node.options_or_defaults<schema::ReducerOptionsT>().keep_dims);
  spec.set(kRepeatsAxis, std::ssize(axes) > distinct);
  spec.set(kDescendingAxes, !std::ranges::is_sorted(axes));
}

void describe_sum(const Node& node, Spec& spec) {
  describe_reduce(node, spec);
  describe_output_quantization(node.output(), node.input(0).scale(), spec);
  describe_rescaling(node, spec);
}

int32_t place_version(const Node& node) {
  return node.input(0).type == DataType::BOOL ? 3 : version_by_type<2>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::MEAN, draw_sum<35>, lay_out_sum, describe_sum, version_by_type<2, 3>},
      // A sum that keeps its quantization mostly saturates.
      {OpCode::SUM, draw_sum<8>, lay_out_sum, describe_sum, version_by_type<2>},
      {OpCode::REDUCE_MAX, draw_reduce, lay_out_reduce, describe_reduce, version_by_type<2, 3>},
      {OpCode::REDUCE_MIN, draw_reduce, lay_out_reduce, describe_reduce, version_by_type<2, 3>},
      {OpCode::REDUCE_ANY, draw_reduce, lay_out_reduce, describe_reduce, first_version},
      {OpCode::REDUCE_ALL, draw_reduce, lay_out_reduce, describe_reduce, first_version},
      {OpCode::REDUCE_PROD, draw_product, lay_out_product, describe_sum, version_by_type<2, 2>},
      {OpCode::ARG_MAX, draw_place, lay_out_place<schema::ArgMaxOptionsT>, describe_place,
       place_version},
      {OpCode::ARG_MIN, draw_place, lay_out_place<schema::ArgMinOptionsT>, describe_place,
       place_version},
  };
}

}  // namespace litecheck::cases::reduce_ops
