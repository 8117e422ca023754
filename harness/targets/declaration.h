#pragma once

#include <litecheck/target.h>

#include "harness/targets/guarded_call.h"
#include "harness/targets/protocol.h"

namespace litecheck::harness {

// As it travels in the reply to hello.
struct DeclaredKernel {
  OpCode op;
  int32_t type;
  uint32_t has_scratch;
  uint32_t alignment;
  uint32_t over_read;
  uint32_t in_place;

  [[nodiscard]] DataType data_type() const { return static_cast<DataType>(type); }
  [[nodiscard]] MemoryNeeds needs(size_t scratch_bytes) const {
    return {scratch_bytes, std::max(alignment, 1U), over_read, static_cast<InPlace>(in_place)};
  }
};

// A whole runtime on a device.
struct DeclaredRuntime {
  bool runs_again;
  // What it wants for a small model, for one with larger tensors, and for one with more of them.
  std::array<uint32_t, 3> sample_arenas;
};

// What a target says of itself. Most say nothing, and are sent models.
struct Declaration {
  enum class Host : uint8_t {
    kUnknown,
    kPluginWorker,  // litecheck's own code around a plug-in: it runs batches, and places buffers.
    kDevice,        // litecheck_device.c: it takes calls in an image of its memory.
  } host = Host::kUnknown;
  // None for a whole runtime.
  std::vector<DeclaredKernel> kernels{};
  // Of a device.
  uint32_t memory_bytes = 0;
  std::optional<DeclaredRuntime> runtime{};
  // The GPU or other accelerator that it runs on, if it names one.
  std::string adapter{};

  [[nodiscard]] bool is_kernel_level() const { return !kernels.empty(); }
  [[nodiscard]] std::string_view level() const { return is_kernel_level() ? "kernel" : "model"; }
  // Null if there is none.
  [[nodiscard]] const DeclaredKernel* find(OpCode op, DataType type) const;
  // Whether cases of the op and type are worth sending.
  [[nodiscard]] bool covers(OpCode op, DataType type) const {
    return !is_kernel_level() || find(op, type) != nullptr;
  }
};

// Refuses a plug-in of another version, or one that declares something impossible.
Result<Declaration> declaration_of(const litecheck_target& plugin);

// A plug-in worker's reply to hello, which passes on why there is no declaration.
Frame hello_reply(const Result<Declaration>& declaration);
// From any target's reply to hello.
Result<Declaration> read_declaration(const Frame& reply);

}  // namespace litecheck::harness
