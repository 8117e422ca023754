#include <cmath>

#include "cases/spec/index_spec.h"
#include "oracle/index_range.h"

// Ops that write at indices that come with the data.
namespace litecheck::cases::scatter_ops {
namespace {

using enum DataType;

// Adds a step to how the layout's data is drawn.
void then_draw(Layout& layout, void (*step)(Subgraph& graph)) {
  layout.draw_data = [first = std::move(layout.draw_data), step](Subgraph& graph, Random& random) {
    first(graph, random);
    step(graph);
  };
}

// ONE_HOT. The shape's parameters are those of its indices.
constexpr Parameter kDepth = or_zero(lanes_parameter("depth"));

void draw_one_hot(Choices& choices, Spec& spec) {
  const int32_t depth = choices.theme() == Theme::kHuge ? 2 : draw_channels(choices);
  spec.set(kDepth, depth);
  draw_shape_with_new_axis(choices, 1200 / depth, spec);
  // Converters nearly always leave the axis at -1.
  if (choices.option(40, 10)) {
    spec.set(kAxesAfter, 0);
    spec.set(kNegativeAxis, true);
  }
  draw_index_width(choices, spec);
  draw_selectors(choices, spec);
  spec.set(kConstantValue, choices.percent(70));
}

void make_on_and_off_differ(Subgraph& graph) {
  Tensor& on = graph.tensors[2];
  Tensor& off = graph.tensors[3];
  if (on.data != off.data) return;
  on.data = from_doubles(on.type, std::array{1.0});
  off.data = from_doubles(off.type, std::array{0.0});
}

Layout lay_out_one_hot(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  const WorkingAxis axis = new_axis_of(spec);
  layout.op.options.Set(
      schema::OneHotOptionsT{.axis = axis.stored == -1 ? -1 : static_cast<int32_t>(axis.index)});
  add_selectors(spec, layout, index_type_of(spec), shape_of(spec), Reach::kAnywhere);
  add_indices(layout, {}, {spec.get(kDepth)});
  add_scalar_value(spec, layout);
  add_scalar_value(spec, layout);
  then_draw(layout, make_on_and_off_differ);
  layout.outputs.push_back(make_tensor(spec, kInput));
  return layout;
}

void describe_one_hot(const Node& node, Spec& spec) {
  describe_new_axis(node.input(0).shape, node.output().shape,
                    node.options_or_defaults<schema::OneHotOptionsT>().axis, spec);
  spec.set(kDepth, to_integers(node.input(1))[0]);
  describe_quantization(node.output(), kInput, spec);
  describe_index_width(node.input(0), spec);
  describe_selectors(node, 0, spec);
  spec.set(kConstantValue, node.input(2).is_constant);
}

// DYNAMIC_UPDATE_SLICE. The shape's parameters are the operand's, which is this much longer than
// the update.
constexpr ForEachAxis kMargins = for_each_axis(count_parameter("margin", Use::kKnob, 0));
constexpr Parameter kPartialAxes = count_parameter("partial_axes", Use::kSummary, 0);

void draw_update(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 900, spec);
  // A cache takes one whole step at a time.
  const bool is_cache = choices.option(30, 10);
  const uint32_t step_axis = choices.below(static_cast<uint32_t>(rank_of(spec)));
  for (size_t i = 0; i < rank_of(spec); ++i) {
    const int32_t most = spec.whole(kExtents[i]) - 1;
    if (is_cache) {
      spec.set(kMargins[i], i == step_axis ? most : 0);
    } else {
      spec.set(kMargins[i], choices.option(55, 85) ? choices.between(0, most) : 0);
    }
  }
  draw_index_width(choices, spec);
  draw_selectors(choices, spec);
}

Layout lay_out_update(const Spec& spec) {
  Shape shape = shape_of(spec);
  Layout layout = lay_out_mover(spec, shape);
  const std::vector<double> margins = by_axis(spec, kMargins);
  for (size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] = std::max(shape[axis] - static_cast<int32_t>(margins[axis]), 0);
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, shape));
  add_selectors(spec, layout, index_type_of(spec), {layout.inputs[0].rank()}, Reach::kAnywhere);
  return layout;
}

void describe_update(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  int32_t partial_axes = 0;
  describe_by_axis(node, kMargins, spec, [&](size_t axis) {
    const int32_t margin = node.input(0).shape[axis] - node.input(1).shape[axis];
    partial_axes += margin > 0;
    return margin;
  });
  spec.set(kPartialAxes, partial_axes);
  describe_index_width(node.input(2), spec);
  describe_selectors(node, 2, spec);
}

int32_t update_version(const Node& node) {
  return node.input(0).type == INT16 ? 4 : node.input(2).type == INT64 ? 2 : 1;
}

// SCATTER_ND. The shape's parameters are the output's. Converters never quantize it, so its 8-bit
// cases are of plain integers.
constexpr Parameter kRepeatedPosition = flag_parameter("repeated_position", Use::kData);

void draw_scatter(Choices& choices, Spec& spec) {
  draw_shape(choices, 1, 900, spec);
  draw_tuples(choices, spec);
}

// How many updates go to the position that gets the most.
ptrdiff_t most_repeats(const Node& node) {
  std::vector<int64_t> places = oracle::selected_places(node, 0);
  std::ranges::sort(places);
  ptrdiff_t most = 0;
  for (const int64_t place : places)
    most = std::max(most, std::ssize(std::ranges::equal_range(places, place)));
  return most;
}

void keep_sums_in_range(Subgraph& graph) {
  Tensor& updates = graph.tensors[1];
  const ptrdiff_t terms = most_repeats(only_node(graph));
  if (terms < 2 || is_float(updates.type) || updates.type == BOOL) return;
  std::vector<double> values = to_doubles(updates.type, updates.data);
  for (double& value : values) value = std::trunc(value / static_cast<double>(terms + 1));
  updates.data = from_doubles(updates.type, values);
}

Layout lay_out_scatter(const Spec& spec) {
  const Shape shape = shape_of_rank(spec, 1);
  Shape indices = tuples_shape(spec, shape);
  // The updates must be no scalar.
  if (indices == Shape{static_cast<int32_t>(shape.size())}) indices.insert(indices.begin(), 1);
  Shape updates(indices.begin(), indices.end() - 1);
  updates.insert(updates.end(), shape.begin() + indices.back(), shape.end());
  Layout layout{{.code = spec.op()}};
  add_selectors(spec, layout, INT32, std::move(indices), Reach::kInRange);
  layout.add_input(Content::kActivation, {.type = spec.type(), .shape = std::move(updates)});
  add_index_vector(spec, layout, shape);
  then_draw(layout, keep_sums_in_range);
  layout.outputs.push_back({.type = spec.type()});
  return layout;
}

void describe_scatter(const Node& node, Spec& spec) {
  describe_shape(node.output().shape, spec);
  describe_tuples(node.input(0), spec);
  describe_selectors(node, 0, spec);
  spec.set(kRepeatedPosition, most_repeats(node) > 1);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::ONE_HOT, draw_one_hot, lay_out_one_hot, describe_one_hot, first_version},
      {OpCode::DYNAMIC_UPDATE_SLICE, draw_update, lay_out_update, describe_update, update_version},
      {OpCode::SCATTER_ND, draw_scatter, lay_out_scatter, describe_scatter, first_version},
  };
}

}  // namespace litecheck::cases::scatter_ops
