#include "cases/spec/index_spec.h"

namespace litecheck::cases::split_ops {
namespace {

// The shape's parameters are those of one part.
constexpr Parameter kParts = count_parameter("parts");
constexpr Parameter kAxisIsVector = flag_parameter("axis_is_vector");

void draw_split(Choices& choices, Spec& spec) {
  const int32_t parts = draw_part_count(choices);
  spec.set(kParts, parts);
  draw_shape(choices, 1, 1000 / parts, spec);
  draw_axis(choices, spec);
  spec.set(kAxisIsVector, choices.percent(20));
  draw_quantization(choices, kInput, spec);
}

void add_axis(const Spec& spec, Layout& layout, int32_t stored) {
  add_indices(layout, spec.flag(kAxisIsVector) ? Shape{1} : Shape{}, {static_cast<double>(stored)});
}

Layout lay_out_split(const Spec& spec) {
  Shape shape = shape_of_rank(spec, 1);
  const WorkingAxis axis = axis_of(spec, shape);
  const int32_t parts = spec.whole(kParts);
  shape[axis.index] *= parts;
  Layout layout{{.code = spec.op()}};
  layout.op.options.Set(schema::SplitOptionsT{.num_splits = parts});
  add_axis(spec, layout, axis.stored);
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, std::move(shape)));
  layout.outputs.assign(static_cast<size_t>(parts), make_tensor(spec, kInput));
  return layout;
}

void describe_split(const Node& node, Spec& spec) {
  spec.set(kParts, node.output_count());
  describe_shape(node.output().shape, spec);
  describe_axis(node.output().shape, node.input(0).data.as<int32_t>()[0], spec);
  spec.set(kAxisIsVector, node.input(0).rank() > 0);
  describe_quantization(node.input(1), kInput, spec);
}

int32_t split_version(const Node& node) {
  using enum DataType;
  const DataType type = node.input(1).type;
  return type == INT16 ? 4 : type == INT32 ? 3 : type == INT8 ? 2 : 1;
}

// Part i of SPLIT_V has size i % 4 along the axis.
constexpr Parameter kSize = or_zero(count_parameter("part_size", Use::kHiddenKnob));
constexpr std::array kSizes{kSize, kSize, kSize, kSize};
// Which size is written as -1, counted from 1; 0 for none.
constexpr Parameter kOpenPart = count_parameter("open_part", Use::kKnob, 0);

void draw_split_v(Choices& choices, Spec& spec) {
  draw_split(choices, spec);
  const Parameter& extent = kExtents[static_cast<size_t>(spec.whole(kAxesAfter))];
  for (const Parameter& size : kSizes)
    spec.set(size,
             choices.percent(70) ? choices.between(1, spec.whole(extent) + 1) : spec.whole(extent));
  spec.set(kOpenPart, choices.option(35, 60) ? choices.between(1, spec.whole(kParts)) : 0);
  draw_index_width(choices, spec);
}

Layout lay_out_split_v(const Spec& spec) {
  Shape shape = shape_of_rank(spec, 1);
  const WorkingAxis axis = axis_of(spec, shape);
  const int32_t parts = spec.whole(kParts);
  Shape sizes;
  shape[axis.index] = 0;
  for (int32_t part = 1; part <= parts; ++part) {
    const int32_t size = spec.whole(kSizes[sizes.size() % kSizes.size()]);
    shape[axis.index] += size;
    sizes.push_back(part == spec.whole(kOpenPart) ? -1 : size);
  }
  Layout layout = lay_out_mover(spec, std::move(shape));
  layout.op.options.Set(schema::SplitVOptionsT{.num_splits = parts});
  add_index_vector(spec, layout, sizes);
  add_axis(spec, layout, axis.stored);
  layout.outputs.assign(sizes.size(), make_tensor(spec, kInput));
  return layout;
}

void describe_split_v(const Node& node, Spec& spec) {
  const Shape& shape = node.input(0).shape;
  describe_data_input(node, spec);
  const size_t axis = describe_axis(shape, node.input(2).data.as<int32_t>()[0], spec);
  // The sizes give this extent instead.
  if (const size_t after = shape.size() - 1 - axis; after < kExtents.size())
    spec.set(kExtents[after], 1);
  spec.set(kParts, node.output_count());
  for (size_t i = 0; i < kSizes.size(); ++i)
    spec.set(kSizes[i], i < node.output_count() ? node.output(i).shape[axis] : 1);
  const std::vector<int64_t> sizes = to_integers(node.input(1));
  const auto open = std::ranges::find(sizes, -1);
  spec.set(kOpenPart, open == sizes.end() ? 0 : open - sizes.begin() + 1);
  spec.set(kAxisIsVector, node.input(2).rank() > 0);
  describe_index_width(node.input(1), spec);
}

void draw_unpack(Choices& choices, Spec& spec) {
  spec.set(kParts, draw_part_count(choices));
  draw_shape_with_new_axis(choices, 1000 / spec.whole(kParts), spec);
}

Layout lay_out_unpack(const Spec& spec) {
  const int32_t parts = spec.whole(kParts);
  Layout layout = lay_out_mover(spec, shape_with_new_axis(spec, parts));
  layout.op.options.Set(schema::UnpackOptionsT{.num = parts, .axis = new_axis_of(spec).stored});
  layout.outputs.assign(static_cast<size_t>(parts), make_tensor(spec, kInput));
  return layout;
}

void describe_unpack(const Node& node, Spec& spec) {
  spec.set(kParts, node.output_count());
  describe_new_axis(node.output().shape, node.input(0).shape,
                    node.options_or_defaults<schema::UnpackOptionsT>().axis, spec);
  describe_quantization(node.input(0), kInput, spec);
}

int32_t unpack_version(const Node& node) {
  using enum DataType;
  const DataType type = node.input(0).type;
  return type == BOOL ? 3 : type == UINT8 ? 2 : version_by_type<2, 4>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::SPLIT, draw_split, lay_out_split, describe_split, split_version},
      {OpCode::SPLIT_V, draw_split_v, lay_out_split_v, describe_split_v, version_by_type<2>},
      {OpCode::UNPACK, draw_unpack, lay_out_unpack, describe_unpack, unpack_version},
  };
}

}  // namespace litecheck::cases::split_ops
