#include "model/model.h"

#include <fmt/core.h>

#include <map>

#include "model/text.h"

namespace litecheck {

std::string op_name(OpCode code) {
  const std::string_view name = schema::EnumNameOpCode(code);
  return name.empty() ? fmt::format("OP_{}", static_cast<int>(code)) : std::string(name);
}

std::optional<OpCode> parse_op(std::string_view name) {
  for (const OpCode code : schema::EnumValuesOpCode()) {
    if (op_name(code) == upper_case(name)) return code;
  }
  return std::nullopt;
}

Model single_op_model(Operator op, std::vector<Tensor> inputs, std::vector<Tensor> outputs) {
  Model model;
  model.tensors = std::move(inputs);
  op.inputs.reserve(model.tensors.size());
  for (const Tensor& input : model.tensors) {
    const auto index = static_cast<int32_t>(op.inputs.size());
    op.inputs.push_back(index);
    if (!input.is_constant) model.inputs.push_back(index);
  }
  for (Tensor& output : outputs) {
    op.outputs.push_back(static_cast<int32_t>(model.tensors.size()));
    model.tensors.push_back(std::move(output));
  }
  model.outputs = op.outputs;
  model.operators.push_back(std::move(op));
  return model;
}

Activation Node::arithmetic_activation() const {
  switch (code()) {
    case OpCode::ADD:
      return options_or_defaults<schema::AddOptionsT>().activation;
    case OpCode::SUB:
      return options_or_defaults<schema::SubOptionsT>().activation;
    case OpCode::MUL:
      return options_or_defaults<schema::MulOptionsT>().activation;
    case OpCode::DIV:
      return options_or_defaults<schema::DivOptionsT>().activation;
    default:
      return Activation::NONE;
  }
}

Model cut_out(const Model& model, size_t operator_index) {
  Model layer{
      .tensors = {}, .operators = {model.operators[operator_index]}, .inputs = {}, .outputs = {}};
  Operator& op = layer.operators[0];
  std::map<int32_t, int32_t> new_indices{{kAbsent, kAbsent}};
  for (int32_t& index : op.inputs) {
    const auto [entry, is_new] = new_indices.try_emplace(index, layer.tensors.size());
    if (is_new) {
      layer.tensors.push_back(model.tensor(index));
      layer.tensors.back().is_variable = false;
      if (!layer.tensors.back().is_constant) layer.inputs.push_back(entry->second);
    }
    index = entry->second;
  }
  for (int32_t& index : op.outputs) {
    layer.tensors.emplace_back(model.tensor(index)).data = {};
    index = static_cast<int32_t>(layer.tensors.size() - 1);
  }
  layer.outputs = op.outputs;
  return layer;
}

}  // namespace litecheck
