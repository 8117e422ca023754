#include "kernels/interpreter.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>

namespace litecheck::kernels {

Result<Interpreter> Interpreter::prepare(const Subgraph& graph, const Settings& settings) {
  LITECHECK_TRY(validate(graph, settings.limits));
  LITECHECK_REQUIRE(std::ranges::none_of(graph.tensors, &Tensor::is_variable),
                    "variable tensors are not supported");
  Interpreter interpreter(graph);

  for (size_t step = 0; step < graph.operators.size(); ++step) {
    const Node node(graph, step);
    Result<Prepared> prepared = prepare_node(node, *settings.kernels, settings.rounding);
    LITECHECK_TRY(prepared);
    interpreter.evals_.push_back(std::move(prepared->eval));
    interpreter.fallbacks_ += prepared->fell_back;
    interpreter.inputs_.resize(std::max(interpreter.inputs_.size(), node.input_count()));
    interpreter.outputs_.resize(std::max(interpreter.outputs_.size(), node.output_count()));
  }
  return interpreter;
}

std::span<uint8_t> Interpreter::bytes_of(int32_t tensor, std::span<uint8_t> arena) const {
  return arena.subspan(plan_.offsets[static_cast<size_t>(tensor)],
                       graph_->tensor(tensor).byte_size());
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
  const Operator& op = graph_->operators[step];
  const auto open = [&](int32_t index) {
    const std::span<uint8_t> bytes = bytes_of(index, arena);
    ASAN_UNPOISON_MEMORY_REGION(bytes.data(), bytes.size());
    return bytes.data();
  };
  const auto close = [&](int32_t index) {
    if (index == kAbsent || graph_->tensor(index).is_constant) return;
    const std::span<uint8_t> bytes = bytes_of(index, arena);
    ASAN_POISON_MEMORY_REGION(bytes.data(), bytes.size());
  };
  std::ranges::transform(op.inputs, inputs_.begin(), [&](int32_t index) -> const void* {
    if (index == kAbsent) return nullptr;
    const Tensor& tensor = graph_->tensor(index);
    return tensor.is_constant ? tensor.data.bytes().data() : open(index);
  });
  std::ranges::transform(op.outputs, outputs_.begin(), open);
  const EvalStatus status = evals_[step](
      {std::span(inputs_).first(op.inputs.size()), std::span(outputs_).first(op.outputs.size())});
  std::ranges::for_each(op.inputs, close);
  std::ranges::for_each(op.outputs, close);
  return status;
}

Result<std::vector<Buffer>> Interpreter::run() {
  const Subgraph& graph = *graph_;
  // Not zeros, so that an output that is never written stands out.
  std::vector<uint8_t> arena(arena_size(), 0xA5);
  for (const int32_t index : graph.inputs) {
    const Tensor& input = graph.tensor(index);
    LITECHECK_REQUIRE(input.data.size() == input.byte_size(), "an input has {} bytes, not {}",
                      input.data.size(), input.byte_size());
    std::ranges::copy(input.data.bytes(), bytes_of(index, arena).begin());
  }
  const EvalStatus status = invoke(arena);
  LITECHECK_REQUIRE(status, "{}", status.error());

  std::vector<Buffer> outputs;
  outputs.reserve(graph.outputs.size());
  for (const int32_t index : graph.outputs) {
    const Tensor& output = graph.tensor(index);
    outputs.push_back(output.is_constant ? output.data : Buffer::copy_of(bytes_of(index, arena)));
  }
  return outputs;
}

Result<std::vector<Buffer>> run_graph(const Subgraph& graph, const Settings& settings) {
  return Interpreter::prepare(graph, settings).and_then(&Interpreter::run);
}

Outcome outcome_of(const Subgraph& graph, const Settings& settings) {
  Result<Interpreter> interpreter = Interpreter::prepare(graph, settings);
  Result<std::vector<Buffer>> outputs = interpreter.and_then(&Interpreter::run);
  if (!outputs) return {.kind = Outcome::Kind::kRefused, .detail = outputs.error()};
  Outcome outcome = Outcome::done(graph, std::move(*outputs));
  outcome.fell_back = interpreter->fell_back();
  return outcome;
}

}  // namespace litecheck::kernels
