#include "model/model.h"

#include <fmt/core.h>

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

}  // namespace litecheck
