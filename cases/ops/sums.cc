#include <algorithm>

#include "cases/spec/aimed_values.h"
#include "cases/spec/shape_spec.h"
#include "cases/spec/unary_spec.h"
#include "oracle/values.h"

// ADD_N and CUMSUM.
namespace litecheck::cases::sums_ops {
namespace {

constexpr Parameter kInputs = count_parameter("inputs", Use::kKnob, 2);
constexpr Parameter kLastIsConstant = flag_parameter("last_is_constant");
constexpr Parameter kExclusive = flag_parameter("exclusive");
constexpr Parameter kReverse = flag_parameter("reverse");
constexpr Parameter kAxisIsVector = flag_parameter("axis_is_vector");
// The largest magnitude among the exact results, in steps of the input.
constexpr Parameter kLargestSum = real_parameter("largest_sum", Use::kData);

void describe_sums(const Node& node, Spec& spec) {
  describe_unary(node, spec);
  if (!spec.is_quantized()) return;
  const std::vector<double> sums = node.input(0).has_data()
                                       ? oracle::find_rule(node.code())->evaluate(node)[0].values
                                       : std::vector<double>{};
  spec.set(kLargestSum, oracle::largest_magnitude(sums) / node.input(0).scale());
}

void draw_add_n(Choices& choices, Spec& spec) {
  const int32_t inputs = choices.percent(12) ? choices.between(6, 20) : choices.between(2, 5);
  spec.set(kInputs, choices.theme() == Theme::kHuge ? 3 : inputs);
  draw_data_input(choices, 0, 1800 / inputs, spec);
  draw_output_like(choices, 8, kInput, spec);
  spec.set(kLastIsConstant, choices.percent(15));
}

Layout lay_out_add_n(const Spec& spec) {
  Layout layout = lay_out_unary(spec);
  const int32_t inputs = spec.whole(kInputs);
  for (int32_t i = 1; i < inputs; ++i) layout.add_input(Content::kActivation, layout.inputs[0]);
  layout.inputs.back().is_constant = spec.flag(kLastIsConstant);
  layout.mend_data = [inputs](Subgraph& graph) {
    for (int32_t i = 0; i < inputs; ++i) fit_terms(graph.tensor(i), inputs);
  };
  return layout;
}

void describe_add_n(const Node& node, Spec& spec) {
  describe_sums(node, spec);
  spec.set(kInputs, node.input_count());
  spec.set(kLastIsConstant, node.input(node.input_count() - 1).is_constant);
}

void draw_cumsum(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 900, spec);
  draw_output_like(choices, 5, kInput, spec);
  draw_axis(choices, spec);
  spec.set(kExclusive, choices.percent(40));
  spec.set(kReverse, choices.percent(40));
  spec.set(kAxisIsVector, choices.percent(25));
}

Layout lay_out_cumsum(const Spec& spec) {
  Layout layout = lay_out_unary(spec);
  if (layout.inputs[0].shape.empty()) layout.inputs[0].shape = {1};
  const WorkingAxis axis = axis_of(spec, layout.inputs[0].shape);
  const int32_t length = layout.inputs[0].shape[axis.index];
  add_indices(layout, spec.flag(kAxisIsVector) ? Shape{1} : Shape{},
              {static_cast<double>(axis.stored)});
  layout.op.options.Set(
      schema::CumsumOptionsT{.exclusive = spec.flag(kExclusive), .reverse = spec.flag(kReverse)});
  layout.terms = length;
  layout.mend_data = [length](Subgraph& graph) { fit_terms(graph.tensors[0], length); };
  return layout;
}

void describe_cumsum(const Node& node, Spec& spec) {
  describe_sums(node, spec);
  describe_axis(node.input(0).shape, node.input(1).data.as<int32_t>()[0], spec);
  const auto options = node.options_or_defaults<schema::CumsumOptionsT>();
  spec.set(kExclusive, options.exclusive);
  spec.set(kReverse, options.reverse);
  spec.set(kAxisIsVector, node.input(1).rank() > 0);
}

}  // namespace

std::vector<OpCases> rows() {
  return {{OpCode::ADD_N, draw_add_n, lay_out_add_n, describe_add_n, first_version},
          {OpCode::CUMSUM, draw_cumsum, lay_out_cumsum, describe_cumsum, first_version}};
}

}  // namespace litecheck::cases::sums_ops
