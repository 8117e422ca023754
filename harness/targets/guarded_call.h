#pragma once

#include <functional>

#include "harness/targets/memory.h"
#include "kernels/kernel.h"
#include "model/outcome.h"

// Runs a kernel in buffers that the harness owns. The first call has them all aligned; the second
// has them moved as a BufferLayout says, among other bytes. The outcome is that of the first call,
// with the second's if that differs; or it says which rule the kernel broke.
namespace litecheck::harness {

enum class InPlace : uint8_t { kNever, kMay, kMust };

// What a kernel declares; see litecheck_kernel.
struct MemoryNeeds {
  size_t scratch_bytes = 0;
  size_t alignment = 1;
  size_t over_read = 0;
  InPlace in_place = InPlace::kNever;
};

// One buffer that a call takes.
struct Piece {
  enum class Role : uint8_t { kAbsent, kInput, kOutput, kScratch, kState };

  Role role = Role::kAbsent;
  std::string_view name{};
  BufferLayout::Slot slot = BufferLayout::kInput;
  size_t size = 0;
  // Also the least alignment.
  size_t element_size = 1;
  // An input's value.
  const uint8_t* data = nullptr;
  // Its place among the model's inputs, if later invocations give it other values.
  std::optional<size_t> feed{};
  // What each byte of a state is before the first invocation.
  uint8_t first_byte = 0;

  static Piece input(std::string_view name, BufferLayout::Slot slot, ByteSpan bytes,
                     size_t element_size) {
    return {Role::kInput, name, slot, bytes.size(), element_size, bytes.data()};
  }
  // The node's input, which may be absent.
  static Piece input(const Node& node, size_t index);
  static Piece output(const Tensor& tensor);
  static Piece state(std::string_view name, const Tensor& tensor);
  static Piece scratch(std::string_view name, size_t size, size_t alignment = 8);
};

// Gets an address for each piece, in order. Outputs that are pieces are left out of its outcome.
using PlacedCall = std::function<Outcome(std::span<uint8_t* const> addresses)>;

// In place, the first output lies on the first piece. If a piece is an output, there is a call for
// each of the graph's invocations. If none is, `graph` may be null.
Outcome run_guarded(const Subgraph* graph, std::span<const Piece> pieces, const MemoryNeeds& needs,
                    const BufferLayout& layout, Memory& memory, const PlacedCall& call);

// The same for a model of one operator, on its operands and scratch, in this process's fenced
// memory and the model's own layout.
using KernelCall =
    std::function<kernels::EvalStatus(const kernels::Operands&, std::span<uint8_t> scratch)>;
Outcome run_guarded(const Subgraph& graph, const MemoryNeeds& needs, const KernelCall& call);

}  // namespace litecheck::harness
