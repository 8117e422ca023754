#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

namespace litecheck::cases::top_k_ops {
namespace {

constexpr Parameter kCount = or_zero(count_parameter("k"));
constexpr Parameter kCountIsVector = flag_parameter("k_is_vector");
constexpr Parameter kNarrowCount = flag_parameter("int16_k");
constexpr Parameter kNarrowIndices = flag_parameter("int16_indices");
constexpr Parameter kWholeRow = flag_parameter("whole_row", Use::kDerived);

void draw_top_k(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 1000, spec);
  // Kernels have paths of their own for one element, for a heap of a few, and for a whole row.
  const int32_t length = spec.whole(kExtents[0]);
  const int32_t few = choices.between(2, 9);
  const auto any = static_cast<int32_t>(1 + choices.below(static_cast<uint32_t>(length)));
  spec.set(kCount, choices.pick({1, few, few, few, any, any, std::max(length - 1, 1), length}));
  spec.set(kCountIsVector, choices.percent(15));
  spec.set(kNarrowCount, choices.percent(15));
  spec.set(kNarrowIndices, choices.percent(20));
}

Layout lay_out_top_k(const Spec& spec) {
  Shape shape = shape_of(spec);
  if (shape.empty()) shape = {1};
  const int32_t length = shape.back();
  const auto index_type = [&](const Parameter& is_narrow) {
    return spec.flag(is_narrow) && length <= INT16_MAX ? DataType::INT16 : DataType::INT32;
  };
  Layout layout = lay_out_mover(spec, std::move(shape));
  add_indices(layout, spec.flag(kCountIsVector) ? Shape{1} : Shape{},
              {std::min<double>(spec.get(kCount), length)}, index_type(kNarrowCount));
  layout.outputs.push_back({.type = index_type(kNarrowIndices)});
  return layout;
}

void describe_top_k(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  spec.set(kCount, node.output().shape.back());
  spec.set(kCountIsVector, node.input(1).rank() > 0);
  spec.set(kNarrowCount, node.input(1).type == DataType::INT16);
  spec.set(kNarrowIndices, node.output(1).type == DataType::INT16);
  spec.set(kWholeRow, node.output().shape == node.input(0).shape);
}

int32_t top_k_version(const Node& node) {
  const bool is_narrow =
      node.input(1).type == DataType::INT16 || node.output(1).type == DataType::INT16;
  return is_narrow ? 3 : version_by_type<2, 3>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::TOPK_V2, draw_top_k, lay_out_top_k, describe_top_k, top_k_version},
  };
}

}  // namespace litecheck::cases::top_k_ops
