#include <numeric>

#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

// The shape's parameters are the input's.
namespace litecheck::cases::transpose_ops {
namespace {

// From the last axis to the first, each swaps with the one that is this far before it.
constexpr ForEachAxis kSwaps = for_each_axis(count_parameter("swap", Use::kKnob, 0));
constexpr Parameter kMovedAxes = count_parameter("moved_axes", Use::kSummary, 0);
constexpr Parameter kMovesLastAxis = flag_parameter("moves_last_axis", Use::kSummary);

void draw_transpose(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 1200, spec);
  for (size_t i = 0; i < rank_of(spec); ++i)
    spec.set(kSwaps[i], choices.below(static_cast<uint32_t>(rank_of(spec) - i)));
  spec.set(kNegativeAxis, choices.option(5, 25));
}

Layout lay_out_transpose(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  const std::vector<double> swaps = by_axis(spec, kSwaps);
  std::vector<double> order(swaps.size());
  std::iota(order.begin(), order.end(),
            spec.flag(kNegativeAxis) ? -static_cast<double>(order.size()) : 0.0);
  for (size_t axis = order.size(); axis-- > 0;)
    std::swap(order[axis], order[axis - std::min(static_cast<size_t>(swaps[axis]), axis)]);
  add_indices(layout, {static_cast<int32_t>(order.size())}, order);
  return layout;
}

void describe_transpose(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  std::vector<int64_t> order = to_integers(node.input(1));
  spec.set(kNegativeAxis, !order.empty() && order[0] < 0);
  for (int64_t& axis : order) axis += axis < 0 ? std::ssize(order) : 0;
  std::vector<int64_t> so_far(order.size());
  std::iota(so_far.begin(), so_far.end(), 0);
  spec.set(kMovedAxes, std::inner_product(order.begin(), order.end(), so_far.begin(), 0,
                                          std::plus{}, std::not_equal_to{}));
  spec.set(kMovesLastAxis, !order.empty() && order.back() != so_far.back());
  describe_by_axis(node, kSwaps, spec, [&](size_t axis) {
    const auto source = std::ranges::find(so_far, order[axis]);
    std::swap(*source, so_far[axis]);
    return static_cast<ptrdiff_t>(axis) - (source - so_far.begin());
  });
}

int32_t transpose_version(const Node& node) {
  const Tensor& input = node.input(0);
  if (input.rank() > 6) return 8;
  if (input.rank() > 5) return 6;
  if (input.type == DataType::INT16) return 5;
  if (input.rank() > 4) return 4;
  return input.type == DataType::BOOL ? 3 : version_by_type<2>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::TRANSPOSE, draw_transpose, lay_out_transpose, describe_transpose, transpose_version},
  };
}

}  // namespace litecheck::cases::transpose_ops
