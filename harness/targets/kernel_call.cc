#include "harness/targets/kernel_call.h"

#include "model/node.h"
#include "model/validate.h"

namespace litecheck::harness {
namespace {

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

}  // namespace

Result<kernels::Plan> lower(const Subgraph& graph) {
  LITECHECK_REQUIRE(graph.operators.size() == 1, "a kernel runs one operator, not a whole model");
  const kernels::Kernel* row = kernels::reference_kernels().find(only_node(graph).code());
  LITECHECK_REQUIRE(row != nullptr && row->plan != nullptr, "{} has no kernel-level call",
                    op_name(only_node(graph).code()));
  LITECHECK_TRY(validate(graph, kLargestLimits));
  Result<kernels::Plan> plan = kernels::plan_node(only_node(graph), kernels::Rounding::kDouble);
  LITECHECK_REQUIRE(plan, "litecheck's Prepare stops it before any kernel: {}", plan.error());
  // A kernel is declared by its input's type, and takes the output's for granted.
  LITECHECK_REQUIRE(plan->params.output.type == plan->params.input.type,
                    "a kernel-level call has no form whose output is of another type");
  return plan;
}

CallPieces pieces_of(const Node& node, const kernels::Plan& plan, size_t scratch_bytes) {
  CallPieces pieces{Piece::input(node, 0),
                    Piece::input(node, 1),
                    Piece::input(node, 2),
                    channel_piece("mantissas", BufferLayout::kMantissas, plan.mantissas),
                    channel_piece("shifts", BufferLayout::kShifts, plan.shifts),
                    channel_piece("filter scales", BufferLayout::kScales, plan.filter_scales),
                    Piece::output(node.output()),
                    Piece::scratch("scratch", scratch_bytes)};
  if (plan.params.output_channels > 0) {
    pieces[1].name = "filter";
    pieces[2].name = "bias";
  }
  return pieces;
}

Outcome run_kernel(const Subgraph& graph, const BufferLayout& layout,
                   const Declaration& declaration, KernelLibrary& library) {
  const Result<kernels::Plan> plan = lower(graph);
  if (!plan) return not_tried(plan.error());
  const Node node = only_node(graph);
  const DeclaredKernel* kernel = declaration.find(node.code(), node.input(0).type);
  if (kernel == nullptr) return not_tried("it declares no kernel for this op and type");
  const auto index = static_cast<size_t>(kernel - declaration.kernels.data());

  std::expected<size_t, Outcome> scratch_bytes =
      kernel->has_scratch != 0 ? library.scratch_bytes(index, plan->params) : 0;
  if (!scratch_bytes) return std::move(scratch_bytes.error());
  if (*scratch_bytes > kMaxScratchBytes) {
    return {.kind = Outcome::Kind::kRefused,
            .detail = std::format("it asks for {} bytes of scratch, over 1 GiB", *scratch_bytes)};
  }
  const bool has_same_operand = node.has_input(1) && &node.input(0) == &node.input(1);
  const auto call = [&](std::span<uint8_t* const> placed) {
    std::array<uint8_t*, std::tuple_size_v<CallPieces>> buffers{};
    std::ranges::copy(placed, buffers.begin());
    // As in an interpreter. In place it would lie on the output, which no kernel has declared.
    if (has_same_operand && std::ranges::count(buffers, buffers[0]) == 1) buffers[1] = buffers[0];
    return library.call(index, plan->params, buffers);
  };
  return run_guarded(&graph, pieces_of(node, *plan, *scratch_bytes), kernel->needs(*scratch_bytes),
                     layout, library.memory(), std::cref(call));
}

}  // namespace litecheck::harness
