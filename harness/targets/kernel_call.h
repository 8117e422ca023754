#pragma once

#include "harness/targets/declaration.h"
#include "kernels/plan.h"

// From a model of one operator to a call of a user's kernel, wherever that runs.
namespace litecheck::harness {

// Refuses a model that our Prepare does, or that has no kernel-level call.
Result<kernels::Plan> lower(const Subgraph& graph);

// The type that a kernel declares to get this call.
DataType declared_type(const kernels::Params& params);
// Whether its output is of another type than its input, or it has int4 weights on int16. A kernel
// gets such a call only if its preconditions ask for it.
bool is_unusual_form(const kernels::Params& params);

// In the order of litecheck_buffers, up to the scratch or the last that is there. The plan and the
// model must outlive them.
std::vector<Piece> pieces_of(const Node& node, const kernels::Plan& plan, size_t scratch_bytes);
// Whether the first operand is the second too.
bool has_same_operand(const Node& node);
// Whether a kernel that may work in place can do so in this call.
bool allows_in_place(const kernels::Params& params);

// The file for a kernel-level worker, which cannot work out a shape that is left open.
Buffer write_with_known_shapes(Subgraph graph);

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
  // `buffers` has one for each pointer of litecheck_buffers.
  virtual Outcome call(size_t kernel, const kernels::Params& params,
                       std::span<uint8_t* const> buffers) = 0;
};

// A model that the library cannot be asked about is kNotTried. Whoever gives a name has seen that
// the case meets that kernel's preconditions.
Outcome run_kernel(const Subgraph& graph, const BufferLayout& layout,
                   const Declaration& declaration, std::string_view name, KernelLibrary& library);

}  // namespace litecheck::harness
