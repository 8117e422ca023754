#include "cases/spec/index_spec.h"

// Ops that fill their output with copies. The shape's parameters are the output's, except in TILE.
namespace litecheck::cases::repeat_ops {
namespace {

void draw_fill(Choices& choices, Spec& spec) {
  draw_data_input(choices, 0, 900, spec);
  draw_index_width(choices, spec);
  spec.set(kConstantValue, choices.percent(30));
}

Layout lay_out_fill(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  add_index_vector(spec, layout, shape_of(spec));
  add_scalar_value(spec, layout);
  layout.outputs.push_back(make_tensor(spec, kInput));
  return layout;
}

void describe_output(const Node& node, Spec& spec) {
  describe_shape(node.output().shape, spec);
  describe_quantization(node.output(), kInput, spec);
}

void describe_fill(const Node& node, Spec& spec) {
  describe_output(node, spec);
  describe_index_width(node.input(0), spec);
  spec.set(kConstantValue, node.input(1).is_constant);
}

int32_t fill_version(const Node& node) {
  using enum DataType;
  const DataType type = node.input(1).type;
  return type == INT8 || type == INT16 ? 3 : type == BOOL ? 2 : 1;
}

void draw_zeros_like(Choices& choices, Spec& spec) { draw_data_input(choices, 0, 900, spec); }
Layout lay_out_zeros_like(const Spec& spec) { return lay_out_mover(spec, shape_of(spec)); }

// An axis that stretches has an extent of 1 in the input, and the first axes may be missing there.
constexpr ForEachAxis kStretches = for_each_axis(flag_parameter("stretches"));
constexpr Parameter kMissingAxes = count_parameter("missing_axes", Use::kKnob, 0);
constexpr Parameter kStretchedAxes = count_parameter("stretched_axes", Use::kSummary, 0);

void draw_broadcast_to(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 1200, spec);
  for (size_t i = 0; i < rank_of(spec); ++i) spec.set(kStretches[i], choices.percent(45));
  spec.set(kMissingAxes, choices.percent(35) ? choices.between(1, spec.whole(kRank)) : 0);
  draw_index_width(choices, spec);
}

Layout lay_out_broadcast_to(const Spec& spec) {
  const Shape shape = shape_of(spec);
  const std::vector<double> stretches = by_axis(spec, kStretches);
  Shape input;
  for (auto axis = static_cast<size_t>(spec.whole(kMissingAxes)); axis < shape.size(); ++axis)
    input.push_back(stretches[axis] != 0 ? 1 : shape[axis]);
  Layout layout = lay_out_mover(spec, std::move(input));
  add_index_vector(spec, layout, shape);
  return layout;
}

void describe_broadcast_to(const Node& node, Spec& spec) {
  const Shape& input = node.input(0).shape;
  const Shape& output = node.output().shape;
  describe_output(node, spec);
  int32_t stretched_axes = 0;
  for (size_t i = 0; i < kStretches.size(); ++i) {
    const bool stretches = extent_from_end(input, i) != extent_from_end(output, i);
    spec.set(kStretches[i], stretches);
    stretched_axes += stretches;
  }
  spec.set(kStretchedAxes, stretched_axes);
  spec.set(kMissingAxes, output.size() - input.size());
  describe_index_width(node.input(1), spec);
}

// There is no version 1.
int32_t broadcast_to_version(const Node& node) { return std::max(version_by_type<3, 3>(node), 2); }

constexpr ForEachAxis kMultiples = for_each_axis(or_zero(count_parameter("multiple")));
constexpr Parameter kCopies = or_zero(count_parameter("copies", Use::kSummary));

void draw_tile(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 150, spec);
  Shape multiples(rank_of(spec));
  for (int32_t& multiple : multiples)
    multiple = choices.percent(8) ? choices.between(5, 40) : choices.pick({1, 1, 2, 2, 3, 4});
  fit_product(choices, multiples, std::max<int64_t>(2000 / element_count(shape_of(spec)), 2));
  for (size_t i = 0; i < multiples.size(); ++i) spec.set(kMultiples[i], multiples[i]);
  draw_index_width(choices, spec);
}

Layout lay_out_tile(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  add_indices(layout, {layout.inputs[0].rank()}, by_axis(spec, kMultiples), index_type_of(spec));
  return layout;
}

void describe_tile(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  const std::vector<int64_t> multiples = to_integers(node.input(1));
  describe_by_axis(node, kMultiples, spec, [&](size_t axis) { return multiples[axis]; });
  spec.set(kCopies, element_count(Shape(std::from_range, multiples)));
  describe_index_width(node.input(1), spec);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::FILL, draw_fill, lay_out_fill, describe_fill, fill_version},
      {OpCode::ZEROS_LIKE, draw_zeros_like, lay_out_zeros_like, describe_output, first_version},
      {OpCode::BROADCAST_TO, draw_broadcast_to, lay_out_broadcast_to, describe_broadcast_to,
       broadcast_to_version},
      {OpCode::TILE, draw_tile, lay_out_tile, describe_tile, version_by_type<3>},
  };
}

}  // namespace litecheck::cases::repeat_ops
