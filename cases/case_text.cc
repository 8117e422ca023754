#include "cases/case_text.h"

#include <fmt/format.h>

#include "cases/condition.h"

namespace litecheck::cases {
namespace {

constexpr size_t kMaxShownValues = 16;
constexpr size_t kMaxShownOperands = 6;

std::string value_text(DataType type, double value) {
  return type == DataType::FLOAT32 ? fmt::format("{}", static_cast<float>(value))
                                   : fmt::format("{:.0f}", value);
}

std::string tensor_text(const Tensor& tensor) {
  std::string text = fmt::format("{} {}", type_name(tensor.type), shape_text(tensor.shape));
  if (!tensor.data.empty() && is_numeric(tensor.type)) {
    text += " =";
    const ByteSpan bytes = tensor.data.bytes();
    const size_t shown = std::min(bytes.size(), kMaxShownValues * element_size(tensor.type));
    for (const double value : to_doubles(tensor.type, Buffer::copy_of(bytes.first(shown)))) {
      text += ' ' + value_text(tensor.type, value);
    }
    if (shown < bytes.size()) text += " ...";
  }
  if (!tensor.quantization.scales.empty()) {
    text += fmt::format(", scale {}{}, zero point {}", tensor.scale(),
                        tensor.quantization.scales.size() > 1 ? " ..." : "", tensor.zero_point());
  }
  return text;
}

std::string knob_text(const Spec& spec) {
  std::vector<std::string> knobs;
  for (const auto& [parameter, value] : spec.entries()) {
    // Scales and zero points are shown with their tensors.
    const bool is_quantization =
        parameter->kind == Parameter::Kind::kReal || parameter->kind == Parameter::Kind::kZeroPoint;
    if (parameter->use != Use::kKnob || is_quantization || value == parameter->simplest) continue;
    knobs.push_back(to_text(Condition{parameter, Condition::Relation::kEqual, value}));
  }
  return fmt::format("{}", fmt::join(knobs, ", "));
}

}  // namespace

std::vector<Line> case_text(const Model& model) {
  const Node node(model);
  std::vector<Line> lines;
  if (const OpCases* op = find_op(node.code()); op != nullptr && oracle::check(node)) {
    Spec spec(node.code(), type_of(node));
    op->describe(node, spec);
    if (std::string knobs = knob_text(spec); !knobs.empty())
      lines.push_back({"with", std::move(knobs)});
  }
  for (size_t i = 0; i < std::min(node.input_count(), kMaxShownOperands); ++i) {
    lines.push_back(
        {fmt::format("input {}", i), node.has_input(i) ? tensor_text(node.input(i)) : "absent"});
  }
  for (size_t i = 0; i < std::min(node.output_count(), kMaxShownOperands); ++i) {
    lines.push_back({fmt::format("output {}", i), tensor_text(node.output(i))});
  }
  return lines;
}

std::string mismatch_text(const oracle::Expectation& expectation, const oracle::Verdict& verdict) {
  const oracle::ExpectedOutput& expected = expectation.outputs[verdict.output];
  const oracle::Interval allowed = oracle::allowed_values(expected, verdict.index);
  std::string text = fmt::format(
      "output {} element {}: got {}, allowed {}..{} (real value {:.9g})", verdict.output,
      verdict.index, value_text(expected.type, verdict.got), value_text(expected.type, allowed.low),
      value_text(expected.type, allowed.high), expected.exact[verdict.index]);
  if (verdict.wrong > 1) text += fmt::format("; {} more are wrong", verdict.wrong - 1);
  return text;
}

}  // namespace litecheck::cases
