#include "cases/graphs/shrink_graph.h"

#include <ranges>

#include "cases/generate/data.h"
#include "cases/graphs/cut.h"
#include "cases/graphs/prune.h"
#include "cases/ops/registry.h"
#include "model/walker.h"
#include "oracle/values.h"

namespace litecheck::cases {
namespace {

constexpr int kMaxRounds = 4;
// Larger graphs are only cut at their two ends.
constexpr size_t kMaxEditedOperators = 40;

int32_t add_tensor(Subgraph& graph, Tensor tensor) {
  graph.tensors.push_back(std::move(tensor));
  return static_cast<int32_t>(graph.tensors.size() - 1);
}

void redirect_readers(Subgraph& graph, int32_t from, int32_t to) {
  for (Operator& op : graph.operators) std::ranges::replace(op.inputs, from, to);
}

// So that they are still needed once the operator is cut.
void expose_operands(Subgraph& graph, size_t step) {
  const std::set<int32_t> changing = changing_tensors(graph);
  for (const int32_t index : graph.operators[step].inputs) {
    if (changing.contains(index) && !std::ranges::contains(graph.inputs, index) &&
        !std::ranges::contains(graph.outputs, index))
      graph.outputs.push_back(index);
  }
}

// The first operand that is not constant; or kAbsent.
int32_t main_operand(const Subgraph& graph, const Operator& op) {
  const auto found = std::ranges::find_if(op.inputs, [&](int32_t index) {
    return index != kAbsent && !graph.tensor(index).is_constant;
  });
  return found == op.inputs.end() || op.outputs.size() != 1 || is_control(op.code) ? kAbsent
                                                                                   : *found;
}

void bypass(Case& test, size_t step) {
  Subgraph& graph = test.model.main();
  const Operator& op = graph.operators[step];
  const int32_t source = main_operand(graph, op);
  if (source == kAbsent) return;
  redirect_readers(graph, op.outputs[0], source);
  std::erase(graph.outputs, op.outputs[0]);
}

void make_sum(Subgraph& graph, size_t step, int32_t left, int32_t right) {
  Operator& op = graph.operators[step];
  const Tensor like = graph.tensor(left);
  graph.tensor(op.outputs[0]) = {like.type, like.shape, like.quantization};
  op = {.code = OpCode::ADD, .inputs = {left, right}, .outputs = op.outputs};
  op.options.Set(schema::AddOptionsT{.pot_scale_int16 = false});
  set_version(graph, step);
}

// Adding 2 is no identity that a runtime could drop.
void make_shift(Subgraph& graph, size_t step, int32_t source) {
  const Tensor like = graph.tensor(source);
  const Buffer two = from_doubles(like.type, std::array{oracle::origin_of(like) + 2});
  make_sum(graph, step, source, add_tensor(graph, {like.type, {1}, like.quantization, two, true}));
}

// What an ADD reads that takes an operator's place.
enum class Addends : uint8_t { kFirst, kSecond, kBoth, kNewInput };

void make_plain(Case& test, const Trace& trace, size_t step, Addends addends) {
  Subgraph& graph = test.model.main();
  const Operator op = graph.operators[step];
  const auto changes = [&](size_t i) {
    return i < op.inputs.size() && op.inputs[i] != kAbsent &&
           !graph.tensor(op.inputs[i]).is_constant &&
           kArithmeticTypes.contains(graph.tensor(op.inputs[i]).type);
  };
  if (main_operand(graph, op) == kAbsent || (op.code == OpCode::ADD && !(changes(0) && changes(1))))
    return;
  if (addends == Addends::kFirst && changes(0)) make_shift(graph, step, op.inputs[0]);
  if (addends == Addends::kSecond && changes(1)) make_shift(graph, step, op.inputs[1]);
  if (addends == Addends::kBoth && changes(0) && changes(1))
    make_sum(graph, step, op.inputs[0], op.inputs[1]);
  const Tensor& result = trace[0].tensor(op.outputs[0]);
  if (addends != Addends::kNewInput || !kArithmeticTypes.contains(result.type)) return;
  graph.inputs.push_back(add_tensor(graph, {result.type, result.shape, result.quantization}));
  for (auto&& [invocation, values] : std::views::zip(test.invocations, trace)) {
    invocation.shapes.push_back(values.tensor(op.outputs[0]).shape);
    invocation.inputs.push_back(values.tensor(op.outputs[0]).data);
  }
  make_shift(graph, step, graph.inputs.back());
}

Buffer resized(const Tensor& tensor, const Shape& shape) {
  Tensor smaller{tensor.type, shape, tensor.quantization};
  carry_over(tensor, smaller, Content::kActivation, {});
  return smaller.data;
}

// In the inputs, and in the constants that hold data; on one axis from the last, or on any.
void replace_extent(Case& test, int32_t from, int32_t to, std::optional<size_t> distance) {
  const auto replaced = [&](Shape shape) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == from &&
          distance.value_or(shape.size() - 1 - axis) == shape.size() - 1 - axis)
        shape[axis] = to;
    }
    return shape;
  };
  Subgraph& graph = test.model.main();
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    Tensor& input = graph.tensor(graph.inputs[i]);
    for (Invocation& invocation : test.invocations) {
      const Tensor old{input.type, invocation.shapes[i], input.quantization, invocation.inputs[i]};
      if (!is_numeric(old.type) || old.count() == 0) return;
      invocation.shapes[i] = replaced(old.shape);
      invocation.inputs[i] = resized(old, invocation.shapes[i]);
    }
    input.shape = test.invocations[0].shapes[i];
  }
  for (Tensor& tensor : graph.tensors) {
    const bool holds_data =
        tensor.type == DataType::FLOAT32 || (is_numeric(tensor.type) && tensor.is_quantized());
    if (!tensor.is_constant || !holds_data || !tensor.sparsity.empty() ||
        tensor.quantization.scales.size() > 1 || tensor.count() == 0)
      continue;
    tensor.data = resized(tensor, replaced(tensor.shape));
    tensor.shape = replaced(tensor.shape);
  }
}

void count_up(Case& test, size_t input) {
  const Tensor& tensor = test.model.main().tensor(test.model.main().inputs[input]);
  if (tensor.type != DataType::FLOAT32 && !holds_codes(tensor.type)) return;
  double next = 0;
  for (Invocation& invocation : test.invocations) {
    std::vector<double> values(static_cast<size_t>(element_count(invocation.shapes[input])));
    for (double& value : values) value = oracle::origin_of(tensor) + 1 + std::fmod(next++, 9);
    invocation.inputs[input] = from_doubles(tensor.type, values);
  }
}

class GraphShrinker {
 public:
  GraphShrinker(Case test, const GraphProbes& probes)
      : best_(std::move(test)), probes_(probes), trace_(probes.trace(best_)) {}

  Case run() && {
    for (int round = 0; round < kMaxRounds && !trace_.empty() && std::exchange(has_gained_, false);
         ++round) {
      drop_invocations();
      cut_ends();
      if (size() > kMaxEditedOperators) continue;
      edit_operators();
      shrink_sizes();
    }
    for (size_t i = 0; !trace_.empty() && i < graph().inputs.size(); ++i)
      offer([&](Case& test) { count_up(test, i); });
    return std::move(best_);
  }

 private:
  [[nodiscard]] const Subgraph& graph() const { return best_.model.main(); }
  [[nodiscard]] size_t size() const { return graph().operators.size(); }

  bool offer(const std::function<void(Case&)>& edit) {
    Case test = best_;
    edit(test);
    if (test == best_) return false;
    prune(test);
    Subgraph& main = test.model.main();
    if (main.operators.empty() || test == best_) return false;
    Trace trace = probes_.trace(test);
    if (trace.empty()) return false;
    for (auto&& [stored, traced] : std::views::zip(main.tensors, trace[0].tensors)) {
      if (stored.shape == traced.shape || stored.open_axes != 0) continue;
      // Other subgraphs would keep the old shape.
      if (test.model.subgraphs.size() > 1) return false;
      stored.shape = traced.shape;
    }
    if (!probes_.fails(test)) return false;
    best_ = std::move(test);
    trace_ = std::move(trace);
    return has_gained_ = true;
  }

  void drop_invocations() {
    for (auto index = std::ssize(best_.invocations); index-- > 0 && best_.invocations.size() > 1;) {
      offer([&](Case& test) {
        test.invocations.erase(test.invocations.begin() + index);
        Subgraph& main = test.model.main();
        for (const auto& [input, shape] : std::views::zip(main.inputs, test.invocations[0].shapes))
          main.tensor(input).shape = shape;
      });
    }
  }

  void cut_ends() {
    for (size_t run = size() / 2; run > 0; run /= 2) {
      while (run < size() && offer([&](Case& test) { cut(test, trace_, size() - run, size()); })) {
      }
    }
    for (size_t run = size() / 2; run > 0; run /= 2) {
      while (run < size() && offer([&](Case& test) { cut(test, trace_, 0, run); })) {
      }
    }
  }

  void edit_operators() {
    for (auto i = std::ssize(graph().outputs); i-- > 0;) {
      offer([&](Case& test) {
        test.model.main().outputs.erase(test.model.main().outputs.begin() + i);
      });
    }
    for (size_t step = size(); step-- > 0;) {
      if (step >= size() || offer([&](Case& test) { cut(test, trace_, step, step + 1); })) continue;
      if (offer([&](Case& test) { bypass(test, step); })) continue;
      offer([&](Case& test) {
        expose_operands(test.model.main(), step);
        cut(test, trace_, step, step + 1);
      });
    }
    for (size_t step = size(); step-- > 0;) {
      using enum Addends;
      for (const Addends addends : {kFirst, kSecond, kBoth, kNewInput}) {
        if (step >= size() || offer([&](Case& test) { make_plain(test, trace_, step, addends); }))
          break;
      }
    }
  }

  void shrink_sizes() {
    if (best_.model.subgraphs.size() > 1) return;
    for (size_t input = 0; input < graph().inputs.size(); ++input) {
      const auto shape = [&]() -> const Shape& { return best_.invocations[0].shapes[input]; };
      for (size_t distance = 0; distance < shape().size(); ++distance) {
        const int32_t extent = shape()[shape().size() - 1 - distance];
        for (const int32_t smaller : {1, 2, 3}) {
          if (smaller >= extent ||
              offer([&](Case& test) { replace_extent(test, extent, smaller, distance); }) ||
              offer([&](Case& test) { replace_extent(test, extent, smaller, std::nullopt); }))
            break;
        }
      }
    }
  }

  Case best_;
  const GraphProbes& probes_;
  Trace trace_;
  bool has_gained_ = true;
};

}  // namespace

Case shrink_graph(Case test, const GraphProbes& probes) {
  return GraphShrinker(std::move(test), probes).run();
}

}  // namespace litecheck::cases
