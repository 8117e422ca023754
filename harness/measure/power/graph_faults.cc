#include "harness/measure/power/graph_faults.h"

#include <algorithm>
#include <cfloat>
#include <ranges>

#include "harness/measure/power/rewrite.h"
#include "model/walker.h"

namespace litecheck::harness::power {
namespace planted_graphs {
namespace {

using enum OpCode;

template <bool (*rewrite)(Model&)>
std::optional<Outcome> rewritten(Model model, const Subgraph& bound) {
  if (!rewrite(model)) return std::nullopt;
  return run_model(std::move(model), bound);
}

template <LinkRule* rule>
std::optional<Outcome> linked(Model model, const Subgraph& bound) {
  if (!apply_to_links(model, rule)) return std::nullopt;
  return run_model(std::move(model), bound);
}

bool has_weights(OpCode code) {
  return is_among(code, {CONV_2D, DEPTHWISE_CONV_2D, FULLY_CONNECTED});
}

bool fits_in(const Tensor& a, const Tensor& b) {
  return are_alike(a, b) && a.shape == b.shape && a.open_axes == b.open_axes;
}

Operator reshaping_op(Subgraph& graph, int32_t input, int32_t output) {
  Shape shape = graph.tensor(output).shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if ((graph.tensor(output).open_axes >> axis & 1) != 0) shape[axis] = -1;
  }
  return {.code = RESHAPE, .inputs = {input, add_indices(graph, shape)}, .outputs = {output}};
}

// The operator computes a result of that shape, whose bytes are then taken for the declared one.
void compute_as(Subgraph& graph, size_t position, Shape shape) {
  const int32_t declared = graph.operators[position].outputs[0];
  Tensor computed = graph.tensor(declared);
  computed.shape = std::move(shape);
  const int32_t index = graph.operators[position].outputs[0] = add_tensor(graph, computed);
  insert_op(graph, position + 1, reshaping_op(graph, index, declared));
}

// From that operator on, whatever reads `victim` finds the bytes of `result` there.
bool overwrite(Subgraph& graph, size_t position, int32_t victim, int32_t result) {
  std::vector<int32_t*> reads;
  for (Operator& op : graph.operators | std::views::drop(position + 1)) {
    for (int32_t& index : op.inputs) {
      if (index == victim) reads.push_back(&index);
    }
  }
  if (reads.empty()) return false;
  Tensor spoiled = graph.tensor(victim);
  spoiled.data = {};
  const int32_t index = add_tensor(graph, std::move(spoiled));
  for (int32_t* read : reads) *read = index;
  insert_op(graph, position + 1, reshaping_op(graph, result, index));
  return true;
}

bool clamp_for_all_readers(const Link& link) {
  Activation* field = activation_field(link.first());
  const Activation clamp = clamp_of(link.second().code);
  if (field == nullptr || *field != Activation::NONE || clamp == Activation::NONE ||
      read_count(link.graph, link.middle()) == 1)
    return false;
  *field = clamp;
  return true;
}

bool add_before_activation(const Link& link) {
  if (!has_weights(link.first().code) || link.second().code != ADD || !link.is_private())
    return false;
  const Tensor& addend = link.graph.tensor(link.second().inputs[1 - link.operand]);
  const bool is_bias =
      addend.is_constant && addend.type == DataType::FLOAT32 &&
      (addend.shape.empty() || std::cmp_equal(addend.count(), addend.shape.back()));
  const Activation activation = activation_of(link.first());
  if (!is_bias || activation == Activation::NONE ||
      activation_of(link.second()) != Activation::NONE)
    return false;
  *activation_field(link.first()) = Activation::NONE;
  link.second() = arithmetic_op(ADD, link.second().inputs, link.result(), activation);
  return true;
}

bool pool_ignores_pad(const Link& link) {
  if (!link.joins({PAD}, {MAX_POOL_2D}) || !link.is_private()) return false;
  const Tensor& padded = link.graph.tensor(link.middle());
  const Tensor& pads = link.graph.tensor(link.first().inputs[1]);
  if (!pads.is_constant) return false;
  const std::vector<int64_t> counts = to_integers(pads);
  if (counts[0] + counts[1] + counts[6] + counts[7] > 0) return false;
  const int32_t lowest = add_constant(link.graph, {padded.type, {1}, padded.quantization},
                                      std::array<double, 1>{-FLT_MAX});
  link.first().code = PADV2;
  link.first().inputs.resize(2);
  link.first().inputs.push_back(lowest);
  return true;
}

bool drop_saturation(const Link& link) {
  if (!link.joins({QUANTIZE}, {QUANTIZE, DEQUANTIZE})) return false;
  if (link.graph.tensor(link.source()).type == DataType::FLOAT32 &&
      link.second().code == DEQUANTIZE) {
    link.second() = copying_op(link.source(), link.result());
  } else {
    link.middle() = link.source();
  }
  return true;
}

bool compose_backwards(const Link& link) {
  if (!link.joins({TRANSPOSE}, {TRANSPOSE}) || link.operand != 0) return false;
  Subgraph& graph = link.graph;
  const Tensor& first = graph.tensor(link.first().inputs[1]);
  const Tensor& second = graph.tensor(link.second().inputs[1]);
  if (!first.is_constant || !second.is_constant) return false;
  const std::vector<int64_t> outer = to_integers(second);
  const auto wrapped = [rank = std::ssize(outer)](int64_t axis) {
    return static_cast<size_t>((axis + rank) % rank);
  };
  Shape order;
  Shape shape;
  for (const int64_t inner : to_integers(first)) {
    const size_t axis = wrapped(outer[wrapped(inner)]);
    order.push_back(static_cast<int32_t>(axis));
    shape.push_back(graph.tensor(link.source()).shape[axis]);
  }
  link.second().inputs = {link.source(), add_indices(graph, order)};
  compute_as(graph, link.to, shape);
  return true;
}

bool rejoin_as_reshape(const Link& link) {
  if (!link.joins({UNPACK}, {CONCATENATION}) || link.first().outputs != link.second().inputs ||
      !are_alike(link.graph.tensor(link.source()), link.graph.tensor(link.result())))
    return false;
  link.second() = reshaping_op(link.graph, link.source(), link.result());
  return true;
}

bool lose_first_offset(const Link& link) {
  const std::initializer_list<OpCode> cuts{SLICE, STRIDED_SLICE, SPLIT, SPLIT_V};
  const auto data_of = [](const Operator& op) -> size_t { return op.code == SPLIT ? 1 : 0; };
  if (!link.joins(cuts, cuts) || link.operand != data_of(link.second())) return false;
  Subgraph& graph = link.graph;
  const int32_t whole = link.first().inputs[data_of(link.first())];
  const Tensor part = graph.tensor(link.middle());
  if (part.rank() != graph.tensor(whole).rank() || part.open_axes != 0) return false;
  const int32_t corner = link.middle() = add_tensor(graph, part);
  insert_op(graph, link.to,
            {.code = SLICE,
             .inputs = {whole, add_indices(graph, Shape(part.shape.size())),
                        add_indices(graph, part.shape)},
             .outputs = {corner}});
  return true;
}

bool propagate_constant(const Link& link) {
  if (link.first().inputs.size() != 1 ||
      !is_among(link.second().code, {ADD, SUB, MUL, DIV, MINIMUM, MAXIMUM}))
    return false;
  const Tensor& constant = link.graph.tensor(link.source());
  if (!constant.is_constant || constant.type != DataType::FLOAT32 || !constant.sparsity.empty() ||
      !fits_in(constant, link.graph.tensor(link.middle())))
    return false;
  const auto is_all = [values = constant.data.as<float>()](float value) {
    return std::ranges::count(values, value) == std::ssize(values);
  };
  if (!is_all(0) && !is_all(1)) return false;
  link.middle() = link.source();
  return true;
}

bool normalize_last_axis(const Link& link) {
  if (!link.joins({RSQRT}, {MUL})) return false;
  Subgraph& graph = link.graph;
  const int32_t data = link.second().inputs[1 - link.operand];
  const Operator* sum = producer_of(graph, link.source());
  if (sum == nullptr || sum->code != SUM) return false;
  const Operator* square = producer_of(graph, sum->inputs[0]);
  if (square == nullptr || square->code != SQUARE || square->inputs[0] != data ||
      graph.tensor(sum->inputs[1]).count() < 2)
    return false;
  link.second() = {.code = L2_NORMALIZATION, .inputs = {data}, .outputs = {link.result()}};
  return true;
}

bool bypass_reshape(const Link& link) {
  if (!link.joins({RESHAPE}, {SOFTMAX, LOG_SOFTMAX, L2_NORMALIZATION})) return false;
  link.middle() = link.source();
  compute_as(link.graph, link.to, link.graph.tensor(link.source()).shape);
  return true;
}

bool work_in_place_on_view(const Link& link) {
  Subgraph& graph = link.graph;
  return link.joins({RESHAPE, SQUEEZE, EXPAND_DIMS}, {ADD, SUB, MUL, DIV, TANH, SOFTMAX}) &&
         link.is_private() && producer_of(graph, link.source()) != nullptr &&
         fits_in(graph.tensor(link.middle()), graph.tensor(link.result())) &&
         overwrite(graph, link.to, link.source(), link.result());
}

bool show_operand_for_sum(const Link& link) {
  Subgraph& graph = link.graph;
  const auto shown = std::ranges::find(graph.outputs, link.middle());
  if (link.first().code != ADD || shown == graph.outputs.end() ||
      !fits_in(graph.tensor(link.source()), graph.tensor(*shown)))
    return false;
  *shown = link.source();
  return true;
}

bool share_bias_with_weights(Model& model) {
  Subgraph& graph = model.main();
  std::map<std::pair<OpCode, int32_t>, int32_t> biases;
  bool has_changed = false;
  for (Operator& op : graph.operators) {
    if (!has_weights(op.code) || !graph.tensor(op.inputs[1]).is_constant) continue;
    op.inputs.resize(3, kAbsent);
    const int32_t own = op.inputs[2];
    int32_t packed = biases.try_emplace({op.code, op.inputs[1]}, own).first->second;
    if (packed == own) continue;
    // Its codes, at this operator's scale.
    if (packed != kAbsent && own != kAbsent && graph.tensor(packed).is_constant) {
      packed = add_constant(graph, graph.tensor(own),
                            to_doubles(graph.tensor(packed).type, graph.tensor(packed).data));
    }
    op.inputs[2] = packed;
    has_changed = true;
  }
  return has_changed;
}

bool spill_unread_result(Model& model) {
  Subgraph& graph = model.main();
  const auto is_unread = [&](int32_t index) {
    return read_count(graph, index) == 0 && !std::ranges::contains(graph.outputs, index);
  };
  for (Operator& op : graph.operators) {
    for (size_t i = 1; i < op.outputs.size(); ++i) {
      int32_t& live = op.outputs[i - 1];
      int32_t& unread = op.outputs[i];
      if (is_unread(live) || !is_unread(unread) ||
          !fits_in(graph.tensor(live), graph.tensor(unread)))
        continue;
      std::swap(live, unread);
      return true;
    }
  }
  return false;
}

std::optional<Outcome> keep_first_weights(Model model, const Subgraph& bound) {
  Subgraph& graph = model.main();
  const auto op = std::ranges::find_if(graph.operators, [&](const Operator& one) {
    return (has_weights(one.code) || one.code == BATCH_MATMUL) &&
           producer_of(graph, one.inputs[1]) != nullptr;
  });
  if (op == graph.operators.end() || bound.later_feeds.empty()) return std::nullopt;
  Model probe = model;
  probe.main().outputs = {op->inputs[1]};
  Outcome seen = run_model(std::move(probe), bound);
  if (seen.kind != Outcome::Kind::kDone) return seen;
  const Tensor& weights = graph.tensor(op->inputs[1]);
  const int32_t kept = add_tensor(
      graph, {weights.type, seen.shapes[0], weights.quantization, seen.outputs[0], true});
  op->inputs[1] = kept;
  return run_model(std::move(model), bound);
}

std::optional<Outcome> keep_first_sizes(Model model, const Subgraph& bound) {
  if (model.main().operators.size() == 1 || bound.later_feeds.empty()) return std::nullopt;
  Outcome outcome = run_model(std::move(model), bound);
  bool has_grown = false;
  for (size_t i = 0; i < outcome.outputs.size(); ++i) {
    const size_t room = outcome.outputs[i % bound.outputs.size()].size();
    std::vector<uint8_t> bytes(std::from_range, outcome.outputs[i].bytes());
    std::ranges::fill(bytes | std::views::drop(room), uint8_t{0});
    has_grown |= bytes.size() > room;
    outcome.outputs[i] = Buffer::copy_of(bytes);
  }
  return has_grown ? std::optional(outcome) : std::nullopt;
}

bool forget_variable_names(Model& model) {
  std::set<std::string> names;
  for (Subgraph& graph : model.subgraphs) {
    for (Operator& op : graph.operators) {
      if (auto* handle = op.options.AsVarHandleOptions())
        names.insert(std::exchange(handle->container, {}) + std::exchange(handle->shared_name, {}));
    }
  }
  return names.size() > 1;
}

bool lose_computed_start(Model& model) {
  bool has_changed = false;
  for (const Operator& call : model.main().operators) {
    if (call.code != CALL_ONCE) continue;
    Subgraph& graph = model.subgraphs[static_cast<size_t>(called_subgraphs(call).at(0))];
    for (Operator& op : graph.operators) {
      if (op.code != ASSIGN_VARIABLE || graph.tensor(op.inputs[1]).is_constant) continue;
      const Tensor& value = graph.tensor(op.inputs[1]);
      op.inputs[1] = add_constant(graph, value, std::vector<double>(value.count()));
      has_changed = true;
    }
  }
  return has_changed;
}

bool branch_over_operand(Model& model) {
  Subgraph& graph = model.main();
  for (size_t position = 0; position < graph.operators.size(); ++position) {
    const Operator& op = graph.operators[position];
    if (op.code != IF || op.inputs.size() < 2 || op.outputs.empty()) continue;
    const Tensor& operand = graph.tensor(op.inputs[1]);
    if (!operand.is_constant && fits_in(operand, graph.tensor(op.outputs[0])) &&
        overwrite(graph, position, op.inputs[1], op.outputs[0]))
      return true;
  }
  return false;
}

std::optional<Outcome> loop_in_constants(Model model, const Subgraph& bound) {
  Subgraph& graph = model.main();
  const auto loop = std::ranges::find(graph.operators, WHILE, &Operator::code);
  if (loop == graph.operators.end() || bound.later_feeds.empty() || has_state(model))
    return std::nullopt;
  const size_t shown = graph.outputs.size();
  graph.outputs.append_range(loop->outputs);
  Outcome all{Outcome::Kind::kDone};
  Subgraph once = bound;
  once.later_feeds.clear();
  for (const std::vector<Feed>& feeds : feeds_of(bound)) {
    for (const auto& [index, feed] : std::views::zip(once.inputs, feeds)) {
      once.tensor(index).shape = feed.shape;
      once.tensor(index).data = feed.data;
    }
    Outcome one = run_model(model, once);
    if (one.kind != Outcome::Kind::kDone) return one;
    all.shapes.append_range(one.shapes | std::views::take(shown));
    all.outputs.append_range(one.outputs | std::views::take(shown));
    for (size_t i = 0; i < loop->inputs.size(); ++i) {
      Tensor& start = graph.tensor(loop->inputs[i]);
      if (start.is_constant && start.shape == one.shapes[shown + i])
        start.data = one.outputs[shown + i];
    }
  }
  return all;
}

constexpr auto kFaults = std::to_array<GraphFault>({
    {"G01", "A clamp is fused into an operator whose result has other readers",
     "pytorch/executorch#17430", linked<clamp_for_all_readers>},
    {"G02", "A constant ADD is folded into a bias, across the activation", "Samsung/ONE#7746",
     linked<add_before_activation>},
    {"G03", "A PAD of zeros becomes the padding of MAX_POOL_2D", "onnx/optimizer#318",
     linked<pool_ignores_pad>},
    {"G04", "QUANTIZE and the next conversion merge, and lose the saturation", "Vela 6cc8a344",
     linked<drop_saturation>},
    {"G05", "Two TRANSPOSEs are composed in the wrong order", "Samsung/ONE#8662",
     linked<compose_backwards>},
    {"G06", "UNPACK and CONCATENATION become a RESHAPE, whatever their axes",
     "tensorflow/tensorflow#116190", linked<rejoin_as_reshape>},
    {"G07", "A slice or split of another loses the first one's offset", "Vela 00a05c0a",
     linked<lose_first_offset>},
    {"G08", "A function of a constant 0 or 1 is taken for that constant", "google/XNNPACK#11085",
     linked<propagate_constant>},
    {"G09", "SQUARE, SUM, RSQRT and MUL become L2_NORMALIZATION, whatever the axes",
     "tensorflow/tensorflow#127026", linked<normalize_last_axis>},
    {"G10", "A softmax or a norm runs along the rows from before a RESHAPE", "Vela 7647b0fe",
     linked<bypass_reshape>},
    {"G11", "Work in place on a view spoils a tensor that is read later",
     "google-ai-edge/LiteRT#8928", linked<work_in_place_on_view>},
    {"G12", "A sum that is read and is an output comes back as its operand",
     "google-ai-edge/LiteRT#8599", linked<show_operand_for_sum>},
    {"G13", "Shared weights are packed once, with the first operator's bias", "Vela 3c07c97e",
     rewritten<share_bias_with_weights>},
    {"G14", "A result that nothing reads is written over the one before it",
     "tensorflow/tflite-micro#712", rewritten<spill_unread_result>},
    {"G15", "Computed weights are kept from the first invocation", "tensorflow/tensorflow#31205",
     keep_first_weights},
    {"G16", "After a resize, results past their first size are lost", "LiteRT 4fb3c34f8",
     keep_first_sizes},
    {"G17", "Variables lose their names, and become one", "Vela 0426fe9d",
     rewritten<forget_variable_names>},
    {"G18", "What CALL_ONCE computes gets no memory, and reads as 0",
     "tensorflow/tflite-micro#3698", rewritten<lose_computed_start>},
    {"G19", "A branch of IF overwrites an operand that is read later",
     "tensorflow/tflite-micro#853", rewritten<branch_over_operand>},
    {"G20", "WHILE counts in its constant operands, and next starts from there", "Vela ba95ca6d",
     loop_in_constants},
});

}  // namespace
}  // namespace planted_graphs

std::span<const GraphFault> graph_faults() { return planted_graphs::kFaults; }

}  // namespace litecheck::harness::power
