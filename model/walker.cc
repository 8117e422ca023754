#include "model/walker.h"

#include <algorithm>
#include <ranges>

#include "model/file_io.h"
#include "model/node.h"

namespace litecheck {
namespace {

constexpr size_t kToTheEnd = SIZE_MAX;
// What takes about as long as reading or writing one element.
constexpr double kTermsPerElement = 4;

bool is_product(OpCode code) {
  using enum OpCode;
  return std::ranges::contains(
      std::array{FULLY_CONNECTED, BATCH_MATMUL, CONV_2D, DEPTHWISE_CONV_2D, TRANSPOSE_CONV}, code);
}

std::vector<size_t> last_uses_in(const Subgraph& graph) {
  std::vector<size_t> last(graph.tensors.size());
  for (size_t step = 0; step < graph.operators.size(); ++step) {
    for (const auto* list : {&graph.operators[step].inputs, &graph.operators[step].outputs}) {
      for (const int32_t index : *list) {
        if (index != kAbsent) last[static_cast<size_t>(index)] = step;
      }
    }
  }
  for (const int32_t index : graph.outputs) last[static_cast<size_t>(index)] = kToTheEnd;
  return last;
}

// The values of one run of a subgraph. Each is dropped after its last use.
class Activations {
 public:
  Activations(const Subgraph& graph, uint64_t& live_bytes, const Limits& limits)
      : graph_(graph), live_bytes_(live_bytes), limits_(limits) {}
  Activations(const Activations&) = delete;
  Activations& operator=(const Activations&) = delete;
  ~Activations() {
    for (const auto& [index, value] : values_) live_bytes_ -= value.feed.data.size();
  }

  Status store(std::span<const int32_t> indices, Values values) {
    LITECHECK_REQUIRE(indices.size() == values.size(), "{} values are passed where {} are due",
                      values.size(), indices.size());
    for (auto&& [index, value] : std::views::zip(indices, values)) {
      const DataType type = graph_.tensor(index).type;
      LITECHECK_REQUIRE(value.type == type, "a value of {} is passed to a tensor of {}",
                        type_name(value.type), type_name(type));
      drop(index);
      live_bytes_ += value.feed.data.size();
      values_.emplace(index, std::move(value));
    }
    LITECHECK_REQUIRE(live_bytes_ <= limits_.tensor_bytes,
                      "the tensors grow past the limit of {} bytes (see --max-tensor-bytes)",
                      limits_.tensor_bytes);
    return {};
  }

  void drop(int32_t index) {
    if (const auto entry = values_.extract(index)) live_bytes_ -= entry.mapped().feed.data.size();
  }

  [[nodiscard]] const Value* find(int32_t index) const {
    const auto entry = values_.find(index);
    return entry == values_.end() ? nullptr : &entry->second;
  }

  // Constants included.
  [[nodiscard]] Result<Values> read(std::span<const int32_t> indices) const {
    Values values;
    for (const int32_t index : indices) {
      LITECHECK_REQUIRE(index != kAbsent, "an operand is missing");
      const Value* value = find(index);
      const Tensor& tensor = graph_.tensor(index);
      LITECHECK_REQUIRE(value != nullptr || (tensor.has_data() && tensor.sparsity.empty()),
                        "a variable or sparse tensor is passed on as it is");
      values.push_back(value != nullptr ? *value : Value::of(tensor));
    }
    return values;
  }

 private:
  const Subgraph& graph_;
  uint64_t& live_bytes_;
  const Limits& limits_;
  std::map<int32_t, Value> values_;
};

// The places of the inputs that the outputs at these places depend on.
std::set<size_t> inputs_behind(const Subgraph& graph, const std::set<size_t>& outputs) {
  std::set<int32_t> needed;
  for (const size_t place : outputs) {
    if (place < graph.outputs.size()) needed.insert(graph.outputs[place]);
  }
  for (const Operator& op : std::views::reverse(graph.operators)) {
    if (std::ranges::any_of(op.outputs, [&](int32_t index) { return needed.contains(index); }))
      needed.insert_range(op.inputs);
  }
  std::set<size_t> inputs;
  for (size_t place = 0; place < graph.inputs.size(); ++place) {
    if (needed.contains(graph.inputs[place])) inputs.insert(place);
  }
  return inputs;
}

// The places of the values that have a say in when a loop ends, in this pass or a later one.
std::set<size_t> deciding_values(const Subgraph& condition, const Subgraph& body) {
  constexpr int kMaxRounds = 16;
  std::set<size_t> places = inputs_behind(condition, {0});
  for (int round = 0; round < kMaxRounds; ++round) {
    const size_t before = places.size();
    places.insert_range(inputs_behind(body, places));
    if (places.size() == before) return places;
  }
  return {std::from_range, std::views::iota(size_t{0}, body.inputs.size())};
}

Value handle_named(const schema::VarHandleOptionsT& options) {
  const Feed name{{}, Buffer::copy_of(options.container + '\0' + options.shared_name)};
  return {name, name, DataType::RESOURCE};
}

}  // namespace

bool is_control(OpCode code) {
  using enum OpCode;
  return std::ranges::contains(
      std::array{VAR_HANDLE, READ_VARIABLE, ASSIGN_VARIABLE, CALL_ONCE, IF, WHILE}, code);
}

std::vector<int32_t*> subgraph_fields(Operator& op) {
  if (auto* once = op.options.AsCallOnceOptions()) return {&once->init_subgraph_index};
  if (auto* branches = op.options.AsIfOptions())
    return {&branches->then_subgraph_index, &branches->else_subgraph_index};
  if (auto* loop = op.options.AsWhileOptions())
    return {&loop->cond_subgraph_index, &loop->body_subgraph_index};
  return {};
}

std::vector<int32_t> called_subgraphs(Operator op) {
  std::vector<int32_t> called;
  for (const int32_t* field : subgraph_fields(op)) called.push_back(*field);
  return called;
}

bool has_state(const Model& model) {
  return std::ranges::any_of(model.subgraphs, [](const Subgraph& graph) {
    return std::ranges::any_of(graph.tensors, &Tensor::is_variable) ||
           std::ranges::contains(graph.operators, OpCode::ASSIGN_VARIABLE, &Operator::code);
  });
}

Values values_of(const Subgraph& graph, std::span<const Feed> feeds) {
  Values values;
  for (const auto& [index, feed] : std::views::zip(graph.inputs, feeds))
    values.push_back(Value::of(feed, graph.tensor(index).type));
  return values;
}

std::vector<std::vector<Feed>> feeds_of(const Subgraph& graph) {
  std::vector<std::vector<Feed>> feeds(1);
  for (const int32_t index : graph.inputs)
    feeds[0].push_back({graph.tensor(index).shape, graph.tensor(index).data});
  feeds.append_range(graph.later_feeds);
  return feeds;
}

Subgraph bound_layer(const Model& model, Place place, OperandValues operands,
                     Feed Value::* content) {
  Subgraph layer = cut_out(model.subgraphs[place.subgraph], place.op);
  for (const auto& [index, value] : std::views::zip(layer.operators[0].inputs, operands)) {
    if (value == nullptr) continue;
    Tensor& tensor = layer.tensor(index);
    tensor.shape = (value->*content).shape;
    tensor.data = (value->*content).data;
    tensor.open_axes = 0;
    // Runtimes fold what follows from constants, and delegates want their weights constant.
    tensor.is_constant = value->is_constant && !tensor.data.empty();
  }
  std::erase_if(layer.inputs, [&](int32_t index) { return layer.tensor(index).is_constant; });
  // The layer's file must store what the model's does, and an open extent is written as 1.
  for (const int32_t index : layer.outputs) {
    Tensor& output = layer.tensor(index);
    for (size_t axis = 0; axis < output.shape.size(); ++axis) {
      if (output.shape[axis] != 1) output.open_axes &= static_cast<uint8_t>(~(1U << axis));
    }
  }
  return layer;
}

Walker::Walker(const Model& model, const WalkLimits& limits, Hooks hooks)
    : model_(model), limits_(limits), hooks_(std::move(hooks)), keeps_state_(has_state(model)) {
  for (const Subgraph& graph : model.subgraphs) last_uses_.push_back(last_uses_in(graph));
}

Result<Values> Walker::invoke(size_t subgraph, Values inputs) {
  calls_ = 0;
  called_elements_ = 0;
  return run_subgraph(subgraph, std::move(inputs));
}

Result<Values> Walker::run_subgraph(size_t subgraph, Values inputs) {
  const Subgraph& graph = model_.subgraphs[subgraph];
  Activations tensors(graph, live_bytes_, limits_.tensors);
  LITECHECK_TRY(tensors.store(graph.inputs, std::move(inputs)));
  std::vector<const Value*> operands;
  for (size_t step = 0; step < graph.operators.size(); ++step) {
    const Operator& op = graph.operators[step];
    const Place place{subgraph, step};
    operands.clear();
    for (const int32_t index : op.inputs) operands.push_back(tensors.find(index));
    Result<Values> results =
        is_control(op.code) ? tensors.read(op.inputs) : compute(place, operands);
    if (results && is_control(op.code)) results = control(place, std::move(*results));
    LITECHECK_TRY(results);
    const Status stored = tensors.store(op.outputs, std::move(*results));
    has_met_limit_ = live_bytes_ > limits_.tensors.tensor_bytes;
    LITECHECK_TRY(stored);
    if (is_control(op.code) && hooks_.ran) hooks_.ran(place);
    for (const auto* list : {&op.inputs, &op.outputs}) {
      for (const int32_t index : *list) {
        if (index != kAbsent && last_uses_[subgraph][static_cast<size_t>(index)] == step)
          tensors.drop(index);
      }
    }
  }
  return tensors.read(graph.outputs);
}

Result<Values> Walker::call(int32_t subgraph, Values inputs) {
  LITECHECK_REQUIRE(subgraph >= 0 && std::cmp_less(subgraph, model_.subgraphs.size()),
                    "an operator calls subgraph {}, which is not there", subgraph);
  const bool may_go_on = ++calls_ <= limits_.calls && called_elements_ <= limits_.called_elements;
  has_met_limit_ = depth_ == kMaxCallDepth || !may_go_on;
  LITECHECK_REQUIRE(
      depth_ < kMaxCallDepth,
      "subgraph {} is called more than {} deep, which is the limit; a subgraph may be "
      "calling itself",
      subgraph, kMaxCallDepth);
  LITECHECK_REQUIRE(may_go_on,
                    "one invocation passes the limit of {} calls of subgraphs, or of {:g} elements "
                    "in them; a WHILE may never end",
                    limits_.calls, limits_.called_elements);
  ++depth_;
  Result<Values> outputs = run_subgraph(static_cast<size_t>(subgraph), std::move(inputs));
  --depth_;
  return outputs;
}

Result<Values> Walker::control(Place place, Values inputs) {
  const Node node(model_.subgraphs[place.subgraph], place.op);
  // What a loop or a variable holds changes, whatever it starts as.
  for (Value& input : inputs) input.is_constant = false;
  if (node.code() == OpCode::WHILE) {
    const auto* options = node.options<schema::WhileOptionsT>();
    LITECHECK_REQUIRE(options != nullptr, "WHILE has no options");
    return loop(*options, std::move(inputs));
  }
  if (node.code() == OpCode::IF) {
    const auto* options = node.options<schema::IfOptionsT>();
    LITECHECK_REQUIRE(options != nullptr && !inputs.empty(), "IF has no options or no condition");
    const Result<bool> is_then = decide(inputs.front(), 0);
    LITECHECK_TRY(is_then);
    inputs.erase(inputs.begin());
    return call(*is_then ? options->then_subgraph_index : options->else_subgraph_index,
                std::move(inputs));
  }
  if (node.code() != OpCode::CALL_ONCE) return access_variable(place, std::move(inputs));
  const auto* options = node.options<schema::CallOnceOptionsT>();
  LITECHECK_REQUIRE(options != nullptr, "CALL_ONCE has no options");
  if (initialized_.contains(options->init_subgraph_index)) return Values{};
  Result<Values> outputs = call(options->init_subgraph_index, std::move(inputs));
  initialized_.insert(options->init_subgraph_index);
  return outputs;
}

Result<Values> Walker::loop(const schema::WhileOptionsT& options, Values carried) {
  std::optional<std::set<size_t>> deciding;
  for (size_t passes = 0;; ++passes) {
    const Result<Values> condition = call(options.cond_subgraph_index, carried);
    LITECHECK_TRY(condition);
    LITECHECK_REQUIRE(condition->size() == 1, "a WHILE's condition has {} outputs, not one",
                      condition->size());
    const Result<bool> goes_on = decide(condition->front(), passes);
    LITECHECK_TRY(goes_on);
    if (!*goes_on) return carried;
    Result<Values> next = call(options.body_subgraph_index, carried);
    LITECHECK_TRY(next);
    for (Value& value : *next) value.is_constant = false;
    if (!deciding) {
      deciding =
          deciding_values(model_.subgraphs[static_cast<size_t>(options.cond_subgraph_index)],
                          model_.subgraphs[static_cast<size_t>(options.body_subgraph_index)]);
    }
    has_met_limit_ = !keeps_state_ && !condition->front().is_generated &&
                     next->size() == carried.size() &&
                     std::ranges::all_of(
                         *deciding, [&](size_t place) { return (*next)[place] == carried[place]; });
    LITECHECK_REQUIRE(!has_met_limit_,
                      "a WHILE never ends: pass {} changes nothing that its condition depends on",
                      passes + 1);
    carried = std::move(*next);
  }
}

Result<Values> Walker::compute(Place place, OperandValues operands) {
  Result<Values> results = hooks_.compute(place, operands);
  LITECHECK_TRY(results);
  const Node node(model_.subgraphs[place.subgraph], place.op);
  bool is_constant = node.code() != OpCode::CUSTOM && !operands.empty();
  bool is_generated = false;
  double elements = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!node.has_input(i)) continue;
    const Value* operand = operands[i];
    is_constant &= operand != nullptr ? operand->is_constant : node.input(i).is_constant;
    is_generated |= operand != nullptr && operand->is_generated;
    elements += static_cast<double>(
        element_count(operand != nullptr ? operand->feed.shape : node.input(i).shape));
  }
  for (size_t i = 0; i < std::min(results->size(), node.output_count()); ++i) {
    Value& result = (*results)[i];
    result.type = node.output(i).type;
    result.is_constant = is_constant;
    result.is_generated |= is_generated;
    elements += static_cast<double>(element_count(result.feed.shape));
  }
  // Each result of a product reads one output channel's weights.
  if (is_product(node.code()) && node.has_input(1) && !results->empty() &&
      !results->front().feed.shape.empty()) {
    const Shape& shape = results->front().feed.shape;
    const Shape& weights = operands[1] != nullptr ? operands[1]->feed.shape : node.input(1).shape;
    const size_t batches =
        node.code() == OpCode::BATCH_MATMUL && weights.size() > 2 ? weights.size() - 2 : 0;
    elements += static_cast<double>(element_count(shape)) *
                static_cast<double>(element_count(std::span(weights).subspan(batches))) /
                std::max(shape.back(), 1) / kTermsPerElement;
  }
  if (depth_ > 0) called_elements_ += elements;
  return results;
}

Result<Values> Walker::access_variable(Place place, Values inputs) {
  const Node node(model_.subgraphs[place.subgraph], place.op);
  if (node.code() == OpCode::VAR_HANDLE)
    return Values{handle_named(node.options_or_defaults<schema::VarHandleOptionsT>())};
  const bool assigns = node.code() == OpCode::ASSIGN_VARIABLE;
  LITECHECK_REQUIRE(inputs.size() == (assigns ? 2 : 1) && node.output_count() == (assigns ? 0 : 1),
                    "{} has an operand too few or too many", op_name(node.code()));
  LITECHECK_REQUIRE(inputs[0].type == DataType::RESOURCE, "{} has no handle", op_name(node.code()));
  const std::string name(as_text(inputs[0].feed.data.bytes()));
  if (assigns) {
    Value& variable = variables_[name];
    live_bytes_ += inputs[1].feed.data.size() - variable.feed.data.size();
    variable = std::move(inputs[1]);
    return Values{};
  }
  if (const auto variable = variables_.find(name); variable != variables_.end())
    return Values{variable->second};
  LITECHECK_REQUIRE(hooks_.stand_in, "a variable is read before anything has been assigned to it");
  return Values{hooks_.stand_in(place)};
}

Result<bool> Walker::decide(const Value& condition, size_t passes) const {
  LITECHECK_REQUIRE(condition.type == DataType::BOOL && condition.feed.data.size() == 1,
                    "a condition is {} {}, not one bool", type_name(condition.type),
                    shape_text(condition.feed.shape));
  return hooks_.decide ? hooks_.decide(condition, passes) : is_true(condition);
}

}  // namespace litecheck
