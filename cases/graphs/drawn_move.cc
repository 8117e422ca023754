#include <ranges>

#include "cases/graphs/moves.h"
#include "cases/ops/registry.h"
#include "cases/spec/shape_spec.h"

namespace litecheck::cases {
namespace {

constexpr size_t kMaxOperandElements = 1200;

// Gives the data input that shape, as far as the op's knobs say it, and keeps all else small.
void fit_spec(const Shape& shape, const KnobValues& wanted, Spec& spec) {
  std::map<std::string_view, const Parameter*> knobs;
  for (const auto& [knob, value] : spec.entries()) {
    knobs[knob->name] = knob;
    if (knob->kind == Parameter::Kind::kCount && value > knob->simplest + 5)
      spec.set(*knob, knob->simplest + std::fmod(value, 4));
  }
  for (const auto& [name, value] : wanted) {
    if (knobs.contains(name)) spec.set(*knobs[name], value);
  }
  const auto set_all = [&](std::initializer_list<std::string_view> names) {
    if (names.size() > shape.size() ||
        !std::ranges::all_of(names, [&](auto name) { return knobs.contains(name); }))
      return false;
    for (const auto& [name, extent] : std::views::zip(names, std::span(shape).last(names.size())))
      spec.set(*knobs[name], extent);
    return true;
  };
  if (set_all({"batch", "input_h", "input_w", "channels"})) return;
  describe_shape(set_all({"rows", "depth"}) ? Shape(shape.begin(), shape.end() - 2) : shape, spec);
}

int32_t add_weights(GraphBuilder& graph, Tensor weights) {
  Quantization& quantization = weights.quantization;
  for (float& scale : quantization.scales)
    scale = quantization.scales.size() > 1 && graph.choices().percent(30) ? 1 : 0.5F;
  std::ranges::fill(quantization.zero_points, weights.type == DataType::UINT8 ? 128 : 0);
  weights.data = graph.draw_data(weights, weights.count() > 40 ? 1 : 2);
  return graph.add_constant(std::move(weights));
}

int32_t add_bias(GraphBuilder& graph, Tensor bias, const Tensor& input, const Tensor& weights) {
  if (input.is_quantized()) {
    bias.quantization = {weights.quantization.scales,
                         std::vector<int64_t>(weights.quantization.scales.size()),
                         weights.quantization.scales.size() > 1 ? bias.rank() - 1 : 0};
    for (float& scale : bias.quantization.scales) scale *= input.scale();
  }
  bias.data = graph.draw_data(bias);
  return graph.add_constant(std::move(bias));
}

int32_t add_other_operand(GraphBuilder& graph, Tensor operand, const Tensor& input) {
  if (operand.type == input.type) operand.quantization = input.quantization;
  if (operand.is_constant) {
    operand.data = graph.draw_data(operand, 3);
    return graph.add_constant(std::move(operand));
  }
  for (const int32_t index : graph.live()) {
    const Tensor other = graph.like(index);
    if (other.type == operand.type && other.shape == operand.shape && graph.choices().percent(50))
      return index;
  }
  return graph.add_input(std::move(operand));
}

}  // namespace

bool add_drawn(GraphBuilder& graph, int32_t source, OpCode op, const KnobValues& knobs) {
  const Tensor input = graph.like(source);
  const OpCases* cases = find_op(op);
  if (cases == nullptr || !graph.allows(op) || !cases->types().contains(input.type) ||
      cases->operands().find(Role::kState))
    return false;
  Spec spec(op, input.type);
  cases->draw(graph.choices(), spec);
  fit_spec(input.shape, knobs, spec);
  Layout layout = cases->lay_out(spec);
  const auto is_usable = [](const Tensor& tensor) {
    return has_values(tensor.type) && tensor.count() > 0 && tensor.count() <= kMaxOperandElements &&
           tensor.sparsity.empty();
  };
  const auto is_allowed = [&](const Tensor& output) {
    return has_values(output.type) && (graph.allows(output.type) || output.type == DataType::BOOL);
  };
  const size_t data = cases->operands().data_index();
  if (data >= layout.op.inputs.size() || !std::ranges::all_of(layout.inputs, is_usable) ||
      !std::ranges::all_of(layout.outputs, is_allowed))
    return false;

  std::map<int32_t, int32_t> placed{{kAbsent, kAbsent}, {layout.op.inputs[data], source}};
  Tensor weights;
  for (size_t i = 0; i < layout.op.inputs.size(); ++i) {
    int32_t& index = layout.op.inputs[i];
    if (!placed.contains(index)) {
      Tensor& tensor = layout.inputs[static_cast<size_t>(index)];
      const Content content = layout.contents[static_cast<size_t>(index)];
      if (content == Content::kWeights) {
        weights = graph.like(placed[index] = add_weights(graph, std::move(tensor)));
      } else if (content == Content::kBias) {
        placed[index] = add_bias(graph, std::move(tensor), input, weights);
      } else if (content == Content::kFixed || cases->operands()[i].role == Role::kIndices) {
        if (tensor.data.size() != tensor.byte_size())
          tensor.data = from_doubles(tensor.type, std::vector<double>(tensor.count()));
        placed[index] = graph.add_constant(std::move(tensor));
      } else {
        placed[index] = add_other_operand(graph, std::move(tensor), input);
      }
    }
    index = placed[index];
  }
  return graph.add(std::move(layout.op), std::move(layout.outputs));
}

}  // namespace litecheck::cases
