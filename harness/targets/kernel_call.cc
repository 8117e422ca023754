#include "harness/targets/kernel_call.h"

#include "model/node.h"
#include "model/validate.h"
#include "model/writer.h"

namespace litecheck::harness {
namespace {

namespace slot = kernels::slot;

// Whoever read the model has applied the user's own limit.
constexpr Limits kLargestLimits{.tensor_bytes = uint64_t{2} << 30};
constexpr size_t kMaxScratchBytes = size_t{1} << 30;

Outcome not_tried(std::string reason) {
  return {.kind = Outcome::Kind::kNotTried, .detail = std::move(reason)};
}

template <typename T>
Piece channel_piece(std::string_view name, BufferLayout::Slot slot, const std::vector<T>& values) {
  if (values.empty()) return {};
  const ByteSpan bytes(reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(T));
  return Piece::input(name, slot, bytes, sizeof(T));
}

std::string_view slot_name(size_t place, const kernels::Params& params) {
  constexpr std::array<std::string_view, 3> kOfAGate{"input weights", "recurrent weights", "bias"};
  if (place >= slot::kParts) return "later input";
  if (place >= slot::kGates) return kOfAGate[(place - slot::kGates) % kOfAGate.size()];
  if (place == slot::kSecond) return params.output_channels > 0 ? "filter" : "second input";
  return place == slot::kInput ? "input" : place == slot::kBias ? "bias" : "time weights";
}

Piece bound_piece(const Node& node, kernels::Binding binding, const kernels::Params& params) {
  if (binding.slot == slot::kState) return Piece::state("state", node.input(binding.operand));
  if (binding.slot == slot::kCellState)
    return Piece::state("cell state", node.input(binding.operand));
  Piece piece = Piece::input(node, binding.operand);
  piece.name = slot_name(binding.slot, params);
  piece.slot = BufferLayout::input_slot(binding.slot);
  return piece;
}

// One set of parameters serves all invocations.
Status check_sequence(const Subgraph& graph, const kernels::Kernel& row) {
  LITECHECK_REQUIRE(graph.later_feeds.empty() || row.operands.find(litecheck::Role::kState),
                    "a kernel without state is called once");
  for (const std::vector<Feed>& feeds : graph.later_feeds) {
    for (const auto& [index, feed] : std::views::zip(graph.inputs, feeds))
      LITECHECK_REQUIRE(feed.shape == graph.tensor(index).shape,
                        "a kernel's input is never resized");
  }
  return {};
}

}  // namespace

Result<kernels::Plan> lower(const Subgraph& graph) {
  LITECHECK_REQUIRE(graph.operators.size() == 1, "a kernel runs one operator, not a whole model");
  const kernels::Kernel* row = kernels::reference_kernels().find(only_node(graph).code());
  LITECHECK_REQUIRE(row != nullptr && row->plan != nullptr, "{} has no kernel-level call",
                    op_name(only_node(graph).code()));
  LITECHECK_TRY(validate(graph, kLargestLimits));
  Result<kernels::Plan> plan = kernels::plan_node(only_node(graph), kernels::Rounding::kDouble);
  LITECHECK_REQUIRE(plan, "litecheck's Prepare stops it before any kernel: {}", plan.error());
  LITECHECK_TRY(check_sequence(graph, *row));
  return plan;
}

DataType declared_type(const kernels::Params& params) {
  return static_cast<DataType>(params.second.type == LITECHECK_INT4 ? params.second.type
                                                                    : params.input.type);
}

bool is_unusual_form(const kernels::Params& params) {
  return params.output.type != params.input.type ||
         (params.second.type == LITECHECK_INT4 && params.input.type != LITECHECK_INT8);
}

std::vector<Piece> pieces_of(const Node& node, const kernels::Plan& plan, size_t scratch_bytes) {
  static constexpr std::array<kernels::Binding, 3> kUsual{
      {{slot::kInput, 0}, {slot::kSecond, 1}, {slot::kBias, 2}}};
  std::vector<Piece> pieces(slot::kScratch + 1);
  for (const kernels::Binding& binding :
       plan.bindings.empty() ? std::span<const kernels::Binding>(kUsual) : plan.bindings) {
    pieces.resize(std::max(pieces.size(), binding.slot + 1));
    pieces[binding.slot] = bound_piece(node, binding, plan.params);
  }
  if (!plan.made_second.empty()) {
    pieces[slot::kSecond] = Piece::input("second input", BufferLayout::kSecond, plan.made_second,
                                         plan.made_second.size());
  }
  pieces[slot::kMantissas] = channel_piece("mantissas", BufferLayout::kMantissas, plan.mantissas);
  pieces[slot::kShifts] = channel_piece("shifts", BufferLayout::kShifts, plan.shifts);
  pieces[slot::kFilterScales] =
      channel_piece("filter scales", BufferLayout::kScales, plan.filter_scales);
  pieces[slot::kOutput] = Piece::output(node.output());
  pieces[slot::kScratch] = Piece::scratch("scratch", scratch_bytes);
  return pieces;
}

bool has_same_operand(const Node& node) {
  const OperandList& operands = kernels::reference_kernels().find(node.code())->operands;
  return node.code() != OpCode::CONCATENATION && node.has_input(1) &&
         operands[1].role != litecheck::Role::kIndices && &node.input(0) == &node.input(1);
}

bool allows_in_place(const kernels::Params& params) {
  return params.input.type == params.output.type && params.input.rank == params.output.rank &&
         std::ranges::equal(params.input.shape, params.output.shape);
}

Buffer write_with_known_shapes(Subgraph graph) {
  for (Tensor& tensor : graph.tensors) tensor.open_axes = 0;
  return write_model(graph);
}

Outcome run_kernel(const Subgraph& graph, const BufferLayout& layout,
                   const Declaration& declaration, std::string_view name, KernelLibrary& library) {
  Result<kernels::Plan> plan = lower(graph);
  if (!plan) return not_tried(plan.error());
  kernels::Params& params = plan->params;
  const Node node = only_node(graph);
  const std::optional<size_t> index = declaration.find(node.code(), declared_type(params), name);
  if (!index) return not_tried("it declares no kernel for this op and type");
  if (is_unusual_form(params) && declaration.label(*index).when.empty())
    return not_tried("a kernel gets this mix of types only if its preconditions ask for it");
  if (declaration.has_names()) params.kernel_index = static_cast<int32_t>(*index);
  const DeclaredKernel& kernel = declaration.kernels[*index];

  std::expected<size_t, Outcome> scratch_bytes =
      kernel.has_scratch != 0 ? library.scratch_bytes(*index, params) : 0;
  if (!scratch_bytes) return std::move(scratch_bytes.error());
  if (*scratch_bytes > kMaxScratchBytes) {
    return {.kind = Outcome::Kind::kRefused,
            .detail = std::format("it asks for {} bytes of scratch, over 1 GiB", *scratch_bytes)};
  }
  MemoryNeeds needs = kernel.needs(*scratch_bytes);
  if (needs.in_place == InPlace::kMay && !allows_in_place(params)) needs.in_place = InPlace::kNever;
  const bool is_same = has_same_operand(node);
  const auto call = [&](std::span<uint8_t* const> placed) {
    std::array<uint8_t*, slot::kCount> buffers{};
    std::ranges::copy(placed, buffers.begin());
    // As in an interpreter. In place it would lie on the output, which no kernel has declared.
    if (is_same && buffers[slot::kOutput] != buffers[slot::kInput])
      buffers[slot::kSecond] = buffers[slot::kInput];
    if (params.part_count > 0) buffers[slot::kParts] = buffers[slot::kInput];
    return library.call(*index, params, buffers);
  };
  return run_guarded(&graph, pieces_of(node, *plan, *scratch_bytes), needs, layout,
                     library.memory(), std::cref(call));
}

}  // namespace litecheck::harness
