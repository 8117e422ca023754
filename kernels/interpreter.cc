#include "kernels/interpreter.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>

namespace litecheck::kernels {

Result<Interpreter> Interpreter::prepare(const Subgraph& graph, const Settings& settings) {
  LITECHECK_TRY(validate(graph, settings.limits));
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

void Interpreter::reset_variables(std::span<uint8_t> arena) const {
  for (const int32_t index : plan_.variables) {
    const Tensor& variable = graph_->tensor(index);
    // Wider codes have no zero point.
    const bool has_zero_point = variable.is_quantized() && element_size(variable.type) == 1;
    std::ranges::fill(bytes_of(index, arena),
                      static_cast<uint8_t>(has_zero_point ? variable.zero_point() : 0));
  }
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

void Interpreter::reset() {
  // Not zeros, so that an output that is never written stands out.
  kept_arena_.assign(arena_size(), 0xA5);
  reset_variables(kept_arena_);
}

Result<std::vector<Buffer>> Interpreter::run_once(std::span<const Buffer> inputs) {
  const Subgraph& graph = *graph_;
  LITECHECK_REQUIRE(inputs.size() == graph.inputs.size(), "the model has {} inputs and got {}",
                    graph.inputs.size(), inputs.size());
  if (kept_arena_.empty()) reset();
  const std::span<uint8_t> arena = kept_arena_;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::span<uint8_t> place = bytes_of(graph.inputs[i], arena);
    LITECHECK_REQUIRE(inputs[i].size() == place.size(), "an input has {} bytes, not {}",
                      inputs[i].size(), place.size());
    std::ranges::copy(inputs[i].bytes(), place.begin());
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

Result<std::vector<Buffer>> Interpreter::run() {
  const Subgraph& graph = *graph_;
  std::vector<Buffer> inputs;
  inputs.reserve(graph.inputs.size());
  for (const int32_t index : graph.inputs) inputs.push_back(graph.tensor(index).data);
  reset();
  Result<std::vector<Buffer>> outputs = run_once(inputs);
  LITECHECK_TRY(outputs);
  for (const std::vector<Feed>& feeds : graph.later_feeds) {
    LITECHECK_REQUIRE(feeds.size() == inputs.size(), "the model has {} inputs and got {}",
                      inputs.size(), feeds.size());
    for (size_t i = 0; i < feeds.size(); ++i) {
      LITECHECK_REQUIRE(feeds[i].shape == graph.tensor(graph.inputs[i]).shape,
                        "an input cannot be resized between invocations");
      inputs[i] = feeds[i].data;
    }
    const Result<std::vector<Buffer>> later = run_once(inputs);
    LITECHECK_TRY(later);
    outputs->append_range(*later);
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
