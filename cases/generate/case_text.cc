#include "cases/generate/case_text.h"

#include <format>

#include "cases/generate/run_time_shapes.h"
#include "cases/spec/condition.h"
#include "model/text.h"
#include "model/weight_form.h"

namespace litecheck::cases {
namespace {

constexpr size_t kMaxShownValues = 16;
constexpr size_t kMaxShownOperands = 6;

std::string knob_text(const Spec& spec) {
  std::vector<std::string> knobs;
  for (const auto& [parameter, value] : spec.entries()) {
    // Scales and zero points are shown with their tensors.
    const bool is_quantization =
        parameter->kind == Parameter::Kind::kReal || parameter->kind == Parameter::Kind::kZeroPoint;
    if (parameter->use != Use::kKnob || is_quantization || value == parameter->simplest) continue;
    knobs.push_back(to_text(Condition{parameter, Condition::Relation::kEqual, value}));
  }
  return joined(knobs, ", ");
}

}  // namespace

std::string tensor_text(const Tensor& stored) {
  std::string text = std::format("{} {}", type_name(stored.type), shape_text(stored.shape));
  const Tensor tensor = unpacked(stored);
  if (!tensor.data.empty() && has_values(tensor.type)) {
    text += " =";
    const size_t count = tensor.data.size() / value_size(tensor.type);
    for (size_t i = 0; i < std::min(count, kMaxShownValues); ++i)
      text += ' ' + element_text(tensor.type, tensor.data, i);
    if (count > kMaxShownValues) text += " ...";
  }
  if (!tensor.quantization.scales.empty()) {
    text += std::format(", scale {}{}, zero point {}", tensor.scale(),
                        tensor.quantization.scales.size() > 1 ? " ..." : "", tensor.zero_point());
  }
  return text;
}

std::vector<Line> case_text(const Subgraph& graph) {
  const Node node = only_node(graph);
  std::vector<Line> lines;
  if (const OpCases* op = find_op(node.code()); op != nullptr && oracle::check(node)) {
    Spec spec(node.code(), oracle::type_of(node));
    op->describe(node, spec);
    describe_run_time_shapes(node, spec);
    if (std::string knobs = knob_text(spec); !knobs.empty())
      lines.push_back({"with", std::move(knobs)});
  }
  for (size_t i = 0; i < std::min(node.input_count(), kMaxShownOperands); ++i) {
    lines.push_back(
        {std::format("input {}", i), node.has_input(i) ? tensor_text(node.input(i)) : "absent"});
  }
  for (size_t i = 0; i < std::min(node.output_count(), kMaxShownOperands); ++i) {
    lines.push_back({std::format("output {}", i), tensor_text(node.output(i))});
  }
  return lines;
}

}  // namespace litecheck::cases
