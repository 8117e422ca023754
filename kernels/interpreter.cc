#include "kernels/interpreter.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>

namespace litecheck::kernels {

Result<Interpreter> Interpreter::prepare(const Model& model, const Settings& settings) {
  LITECHECK_TRY(validate(model, settings.limits));
  LITECHECK_REQUIRE(std::ranges::none_of(model.tensors, &Tensor::is_variable),
                    "variable tensors are not supported");
  Interpreter interpreter(model);

  for (size_t step = 0; step < model.operators.size(); ++step) {
    const Node node(model, step);
    Result<Eval> eval = prepare_node(node, *settings.kernels, settings.rounding);
    LITECHECK_TRY(eval);
    interpreter.evals_.push_back(std::move(*eval));
    interpreter.inputs_.resize(std::max(interpreter.inputs_.size(), node.input_count()));
    interpreter.outputs_.resize(std::max(interpreter.outputs_.size(), node.output_count()));
  }
  return interpreter;
}

std::span<uint8_t> Interpreter::bytes_of(int32_t tensor, std::span<uint8_t> arena) const {
  return arena.subspan(plan_.offsets[static_cast<size_t>(tensor)],
                       model_->tensor(tensor).byte_size());
}

EvalStatus Interpreter::invoke(std::span<uint8_t> arena) {
  if (arena.size() < plan_.size) return std::unexpected("the arena is too small");
  if (reinterpret_cast<uintptr_t>(arena.data()) % kArenaAlignment != 0) {
    return std::unexpected("the arena is not aligned to 16 bytes");
  }
  // Under ASan a kernel can touch its own operands and nothing else in the arena.
  ASAN_POISON_MEMORY_REGION(arena.data(), plan_.size);
  EvalStatus status;
  for (size_t step = 0; step < evals_.size() && status; ++step) {
    status = invoke_operator(step, arena);
  }
  ASAN_UNPOISON_MEMORY_REGION(arena.data(), plan_.size);
  return status;
}

EvalStatus Interpreter::invoke_operator(size_t step, std::span<uint8_t> arena) {
  const Operator& op = model_->operators[step];
  const auto open = [&](int32_t index) {
    const std::span<uint8_t> bytes = bytes_of(index, arena);
    ASAN_UNPOISON_MEMORY_REGION(bytes.data(), bytes.size());
    return bytes.data();
  };
  const auto close = [&](int32_t index) {
    if (index == kAbsent || model_->tensor(index).is_constant) return;
    const std::span<uint8_t> bytes = bytes_of(index, arena);
    ASAN_POISON_MEMORY_REGION(bytes.data(), bytes.size());
  };
  std::ranges::transform(op.inputs, inputs_.begin(), [&](int32_t index) -> const void* {
    if (index == kAbsent) return nullptr;
    const Tensor& tensor = model_->tensor(index);
    return tensor.is_constant ? tensor.data.bytes().data() : open(index);
  });
  std::ranges::transform(op.outputs, outputs_.begin(), open);
  const EvalStatus status = evals_[step](
      {std::span(inputs_).first(op.inputs.size()), std::span(outputs_).first(op.outputs.size())});
  std::ranges::for_each(op.inputs, close);
  std::ranges::for_each(op.outputs, close);
  return status;
}

Result<std::vector<Buffer>> run_model(const Model& model, const Settings& settings) {
  Result<Interpreter> interpreter = Interpreter::prepare(model, settings);
  LITECHECK_TRY(interpreter);
  // Not zeros, so that an output that is never written stands out.
  std::vector<uint8_t> arena(interpreter->arena_size(), 0xA5);
  for (const int32_t index : model.inputs) {
    const Tensor& input = model.tensor(index);
    LITECHECK_REQUIRE(input.data.size() == input.byte_size(), "an input has {} bytes, not {}",
                      input.data.size(), input.byte_size());
    std::ranges::copy(input.data.bytes(), interpreter->bytes_of(index, arena).begin());
  }
  const EvalStatus status = interpreter->invoke(arena);
  LITECHECK_REQUIRE(status, "{}", status.error());

  std::vector<Buffer> outputs;
  outputs.reserve(model.outputs.size());
  for (const int32_t index : model.outputs) {
    const Tensor& output = model.tensor(index);
    outputs.push_back(output.is_constant ? output.data
                                         : Buffer::copy_of(interpreter->bytes_of(index, arena)));
  }
  return outputs;
}

}  // namespace litecheck::kernels
