#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

// The shape's parameters are the input's.
namespace litecheck::cases::reshape_ops {
namespace {

// The output keeps the input's leading axes, and its last takes the rest.
constexpr Parameter kOutputRank = or_zero(count_parameter("output_rank"));
constexpr Parameter kOpenExtent = flag_parameter("open_extent");
constexpr Parameter kShapeInOptions = flag_parameter("shape_in_options");

void draw_reshape(Choices& choices, Spec& spec) {
  draw_data_input(choices, 0, 900, spec);
  spec.set(kOutputRank, choices.between(1, 5));
  spec.set(kOpenExtent, choices.percent(35));
  spec.set(kShapeInOptions, choices.percent(25));
}

Layout lay_out_reshape(const Spec& spec) {
  Shape shape = shape_of(spec);
  Layout layout = lay_out_mover(spec, shape);
  const int64_t count = element_count(shape);
  shape.resize(static_cast<size_t>(std::clamp(spec.whole(kOutputRank), 1, 8) - 1), 1);
  shape.push_back(spec.flag(kOpenExtent)
                      ? -1
                      : static_cast<int32_t>(count / std::max<int64_t>(element_count(shape), 1)));
  if (spec.flag(kShapeInOptions)) {
    layout.op.options.Set(schema::ReshapeOptionsT{.new_shape = shape});
  } else {
    add_indices(layout, {static_cast<int32_t>(shape.size())}, {shape.begin(), shape.end()});
  }
  return layout;
}

void describe_reshape(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  const bool has_operand =
      node.has_input(1) && node.input(1).type == DataType::INT32 && node.input(1).rank() == 1;
  spec.set(kOutputRank, node.output().rank());
  spec.set(kShapeInOptions, !has_operand);
  spec.set(kOpenExtent,
           has_operand ? std::ranges::count(node.input(1).data.as<int32_t>(), -1)
                       : std::ranges::count(
                             node.options_or_defaults<schema::ReshapeOptionsT>().new_shape, -1));
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::RESHAPE, draw_reshape, lay_out_reshape, describe_reshape, first_version},
  };
}

}  // namespace litecheck::cases::reshape_ops
