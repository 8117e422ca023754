#pragma once

#include "harness/targets/declaration.h"
#include "kernels/plan.h"

// From a model of one operator to a call of a user's kernel, wherever that runs.
namespace litecheck::harness {

// Refuses a model that our Prepare does, or that has no kernel-level call.
Result<kernels::Plan> lower(const Subgraph& graph);

// In the order of litecheck_buffers. The plan and the model must outlive them.
using CallPieces = std::array<Piece, 8>;
CallPieces pieces_of(const Node& node, const kernels::Plan& plan, size_t scratch_bytes);

// The far end of the call. `kernel` is an index into the declaration.
class KernelLibrary {
 public:
  KernelLibrary() = default;
  KernelLibrary(const KernelLibrary&) = delete;
  KernelLibrary& operator=(const KernelLibrary&) = delete;
  virtual ~KernelLibrary() = default;

  virtual Memory& memory() = 0;
  virtual std::expected<size_t, Outcome> scratch_bytes(size_t kernel,
                                                       const kernels::Params& params) = 0;
  virtual Outcome call(size_t kernel, const kernels::Params& params,
                       std::span<uint8_t* const> buffers) = 0;
};

// A model that the library cannot be asked about is kNotTried.
Outcome run_kernel(const Subgraph& graph, const BufferLayout& layout,
                   const Declaration& declaration, KernelLibrary& library);

}  // namespace litecheck::harness
