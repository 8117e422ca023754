#include "cases/generate/run_time_shapes.h"

#include <ranges>

namespace litecheck::cases {
namespace {

constexpr Parameter kRunTimeIndices = flag_parameter("run_time_indices");
constexpr Parameter kOpenOutput = flag_parameter("open_output");

const OperandList& operands_of(const Spec& spec) { return oracle::find_rule(spec.op())->operands; }

bool has_shape_operands(const Spec& spec) {
  constexpr size_t kMostPlaces = 6;
  // TRANSPOSE_CONV has a knob of its own.
  if (oracle::find_rule(spec.op())->traits.sums_products) return false;
  return std::ranges::any_of(std::views::iota(size_t{0}, kMostPlaces),
                             [&](size_t i) { return operands_of(spec)[i].must_be_constant; });
}

}  // namespace

void draw_run_time_shapes(Choices& choices, Spec& spec) {
  if (!has_shape_operands(spec) || choices.theme() != Theme::kPlain || !choices.percent(8)) return;
  spec.set(kRunTimeIndices, true);
  spec.set(kOpenOutput, choices.percent(60));
}

void lay_out_run_time_shapes(const Spec& spec, Layout& layout) {
  for (size_t i = 0; spec.flag(kRunTimeIndices) && i < layout.op.inputs.size(); ++i) {
    if (layout.op.inputs[i] != kAbsent && operands_of(spec)[i].must_be_constant)
      layout.inputs[static_cast<size_t>(layout.op.inputs[i])].is_constant = false;
  }
}

void open_outputs(const Spec& spec, Subgraph& graph) {
  if (!spec.flag(kOpenOutput)) return;
  for (const int32_t index : graph.outputs) {
    Tensor& output = graph.tensor(index);
    output.open_axes = static_cast<uint8_t>((1U << std::min(output.rank(), 8)) - 1);
  }
}

void describe_run_time_shapes(const Node& node, Spec& spec) {
  if (!has_shape_operands(spec)) return;
  spec.set(kRunTimeIndices,
           std::ranges::any_of(std::views::iota(size_t{0}, node.input_count()), [&](size_t i) {
             return node.has_input(i) && operands_of(spec)[i].must_be_constant &&
                    !node.input(i).is_constant && node.input(i).count() > 0;
           }));
  spec.set(kOpenOutput, node.output().open_axes != 0);
}

}  // namespace litecheck::cases
