#include "cases/spec/index_spec.h"

#include "oracle/index_range.h"

namespace litecheck::cases {
namespace {

constexpr Parameter kConstantSelectors = flag_parameter("constant_indices");
constexpr Parameter kIndexOutOfRange = flag_parameter("index_out_of_range", Use::kData);
constexpr Parameter kLargestIndex = count_parameter("largest_index", Use::kData, 0);

constexpr Parameter kPositionRank = count_parameter("position_rank", Use::kKnob, 0);
constexpr Parameter kPositionExtent = or_zero(count_parameter("position_extent", Use::kHiddenKnob));
// Counted from the last axis.
constexpr std::array kPositionExtents{kPositionExtent, kPositionExtent, kPositionExtent};
constexpr Parameter kPositionCount = or_zero(count_parameter("positions", Use::kSummary));
constexpr Parameter kIndexDepth = count_parameter("index_depth");

// The ends show a wrong comparison or stride first.
int64_t draw_index(int64_t limit, Random& random) {
  const uint64_t kind = random.below(8);
  if (limit <= 1 || kind == 0) return 0;
  return kind == 1 ? limit - 1 : static_cast<int64_t>(random.below(static_cast<uint64_t>(limit)));
}

// Just past either end, far past, or in range again once it is narrowed to 32 bits.
int64_t draw_stray_index(int64_t limit, DataType type, Random& random) {
  const int64_t far = type == DataType::INT64 ? int64_t{1} << 32 : int64_t{1} << 30;
  const int64_t inside = draw_index(limit, random);
  return std::array<int64_t, 6>{
      -1, limit, limit + 1, -limit, inside + far, inside - far}[random.below(6)];
}

// Sets each index to `change(index, limit)`.
void change_selectors(Subgraph& graph, size_t input,
                      const std::function<int64_t(int64_t, int64_t)>& change) {
  const std::optional<Shape> limits = oracle::index_limits(only_node(graph), input);
  if (!limits) return;
  Tensor& tensor = graph.tensors[input];
  const int64_t type_limit = int64_t{code_range(tensor.type).max} + 1;
  std::vector<double> values;
  for (const int64_t index : oracle::index_values(tensor)) {
    const int64_t limit = std::min<int64_t>((*limits)[values.size() % limits->size()], type_limit);
    values.push_back(static_cast<double>(change(index, limit)));
  }
  tensor.data = from_doubles(tensor.type, values);
}

}  // namespace

void draw_index_width(Choices& choices, Spec& spec) {
  spec.set(kInt64Indices, choices.option(20, 40));
}

DataType index_type_of(const Spec& spec) {
  return spec.flag(kInt64Indices) ? DataType::INT64 : DataType::INT32;
}

void describe_index_width(const Tensor& indices, Spec& spec) {
  spec.set(kInt64Indices, indices.type == DataType::INT64);
}

void add_index_vector(const Spec& spec, Layout& layout, const Shape& values) {
  add_indices(layout, {static_cast<int32_t>(values.size())}, {values.begin(), values.end()},
              index_type_of(spec));
}

void draw_selectors(Choices& choices, Spec& spec) {
  spec.set(kConstantSelectors, choices.percent(25));
}

void add_selectors(const Spec& spec, Layout& layout, DataType type, Shape shape, Reach reach) {
  const size_t input = layout.inputs.size();
  layout.add_input(
      Content::kActivation,
      {.type = type, .shape = std::move(shape), .is_constant = spec.flag(kConstantSelectors)});
  layout.draw_data = [=](Subgraph& graph, Random& random) {
    const bool strays = reach == Reach::kAnywhere && random.below(3) == 0;
    change_selectors(graph, input, [&](int64_t /*index*/, int64_t limit) {
      return strays && random.below(3) == 0 ? draw_stray_index(limit, type, random)
                                            : draw_index(limit, random);
    });
  };
  if (reach == Reach::kAnywhere) return;
  layout.mend_data = [=](Subgraph& graph) {
    change_selectors(graph, input, [](int64_t index, int64_t limit) {
      return std::max<int64_t>(std::min(index, limit - 1), 0);
    });
  };
}

void describe_selectors(const Node& node, size_t input, Spec& spec) {
  const Tensor& indices = node.input(input);
  spec.set(kConstantSelectors, indices.is_constant);
  double largest = 0;
  for (const double index : to_doubles(indices.type, indices.data))
    largest = std::max(largest, std::abs(index));
  spec.set(kLargestIndex, largest);
  spec.set(kIndexOutOfRange,
           largest > 0 && std::ranges::contains(oracle::selected_places(node, input), -1));
}

void draw_positions(Choices& choices, int32_t highest_rank, int64_t budget, Spec& spec) {
  const int32_t rank = std::min(choices.pick({1, 1, 1, 1, 2, 2, 3, 0}), highest_rank);
  spec.set(kPositionRank, rank);
  Shape extents(static_cast<size_t>(rank));
  for (int32_t& extent : extents)
    extent = choices.percent(15) ? draw_channels(choices) : choices.between(1, 5);
  if (rank > 0) fit_product(choices, extents, std::max<int64_t>(budget, 2));
  for (size_t i = 0; i < extents.size(); ++i) spec.set(kPositionExtents[i], extents[i]);
}

Shape positions_of(const Spec& spec) {
  Shape shape;
  const auto rank = static_cast<size_t>(spec.whole(kPositionRank));
  for (size_t i = std::min(rank, kPositionExtents.size()); i-- > 0;)
    shape.push_back(spec.whole(kPositionExtents[i]));
  return shape;
}

void describe_positions(std::span<const int32_t> shape, Spec& spec) {
  spec.set(kPositionRank, shape.size());
  for (size_t i = 0; i < kPositionExtents.size(); ++i)
    spec.set(kPositionExtents[i], i < shape.size() ? shape[shape.size() - 1 - i] : 1);
  spec.set(kPositionCount, element_count(shape));
}

void draw_tuples(Choices& choices, Spec& spec) {
  const Shape shape = shape_of(spec);
  const int32_t depth = choices.between(1, spec.whole(kRank));
  spec.set(kIndexDepth, depth);
  const int64_t slice = element_count(std::span(shape).subspan(static_cast<size_t>(depth)));
  draw_positions(choices, kMaxSpecRank - spec.whole(kRank) + depth, 1500 / slice, spec);
  draw_selectors(choices, spec);
}

Shape tuples_shape(const Spec& spec, const Shape& indexed) {
  Shape shape = positions_of(spec);
  shape.push_back(std::min(spec.whole(kIndexDepth), static_cast<int32_t>(indexed.size())));
  return shape;
}

void describe_tuples(const Tensor& indices, Spec& spec) {
  spec.set(kIndexDepth, indices.shape.back());
  describe_positions(std::span(indices.shape).first(indices.shape.size() - 1), spec);
}

int32_t draw_part_count(Choices& choices) {
  return choices.percent(6)        ? choices.between(5, 12)
         : choices.option(85, 100) ? choices.pick({2, 2, 2, 3, 3, 4})
                                   : 1;
}

void draw_shape_with_new_axis(Choices& choices, int32_t budget, Spec& spec) {
  draw_data_input(choices, 0, budget, spec);
  // Shape arithmetic is done on scalars.
  const bool is_scalar = choices.theme() == Theme::kPlain && choices.percent(10);
  spec.set(kRank, is_scalar ? 0 : std::min(spec.whole(kRank), kMaxSpecRank - 1));
  spec.set(kAxesAfter, choices.between(0, spec.whole(kRank)));
  spec.set(kNegativeAxis, choices.percent(35));
}

WorkingAxis new_axis_of(const Spec& spec) { return axis_of(spec, Shape(rank_of(spec) + 1)); }

Shape shape_with_new_axis(const Spec& spec, int32_t extent) {
  Shape shape = shape_of(spec);
  shape.insert(shape.begin() + static_cast<ptrdiff_t>(new_axis_of(spec).index), extent);
  return shape;
}

void describe_new_axis(const Shape& without, const Shape& with, int32_t stored, Spec& spec) {
  describe_shape(without, spec);
  describe_axis(with, stored, spec);
}

void add_scalar_value(const Spec& spec, Layout& layout) {
  layout.add_input(Content::kActivation, make_tensor(spec, kInput));
  layout.inputs.back().is_constant = spec.flag(kConstantValue);
}

Shape shape_of_rank(const Spec& spec, size_t lowest_rank) {
  Shape shape = shape_of(spec);
  if (shape.size() < lowest_rank) shape.insert(shape.begin(), lowest_rank - shape.size(), 1);
  return shape;
}

}  // namespace litecheck::cases
