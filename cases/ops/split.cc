#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

namespace litecheck::cases::split_ops {
namespace {

// The shape's parameters are those of one part.
constexpr Parameter kParts = count_parameter("parts");
constexpr Parameter kAxisIsVector = flag_parameter("axis_is_vector");

void draw_split(Choices& choices, Spec& spec) {
  const int32_t parts = choices.percent(6)        ? choices.between(5, 12)
                        : choices.option(85, 100) ? choices.pick({2, 2, 2, 3, 3, 4})
                                                  : 1;
  spec.set(kParts, parts);
  draw_shape(choices, 1, 1000 / parts, spec);
  draw_axis(choices, spec);
  spec.set(kAxisIsVector, choices.percent(20));
  draw_quantization(choices, kInput, spec);
}

Layout lay_out_split(const Spec& spec) {
  Shape shape = shape_of(spec);
  if (shape.empty()) shape = {1};
  const WorkingAxis axis = axis_of(spec, shape);
  const int32_t parts = spec.whole(kParts);
  shape[axis.index] *= parts;
  Layout layout{{.code = spec.op()}};
  layout.op.options.Set(schema::SplitOptionsT{.num_splits = parts});
  layout.add_input(Content::kFixed, {.type = DataType::INT32,
                                     .shape = spec.flag(kAxisIsVector) ? Shape{1} : Shape{},
                                     .data = Buffer::copy_of(std::array{axis.stored}),
                                     .is_constant = true});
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

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::SPLIT, draw_split, lay_out_split, describe_split, split_version},
  };
}

}  // namespace litecheck::cases::split_ops
