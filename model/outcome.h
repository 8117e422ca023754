#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/buffer_layout.h"

namespace litecheck {

// What came of running one model on a target.
struct Outcome {
  enum class Kind : uint8_t {
    kDone,
    kRefused,
    kCrash,
    kTimeout,
    kGarbled,
    kNotRun,    // The run was interrupted, or the target could not be started again.
    kNotTried,  // There is no way to ask this target: it has no such kernel, or too little memory.
    // It broke a rule about its buffers. Up to a colon, the detail is alike for all such cases.
    kOverrun,
    kUnwritten,
    kChangedInput,
    kMemoryDependent,
  };

  Kind kind;
  std::vector<Shape> shapes{};
  std::vector<Buffer> outputs{};
  // The reason for a refusal, or what went wrong.
  std::string detail{};
  // What the target wrote while it had this model.
  std::string log{};
  // Where the harness placed the buffers, for a target whose buffers it owns.
  std::optional<BufferLayout> layout{};
  // Whether the delegate or kernel set that the target names handed the model to other kernels.
  bool fell_back = false;
  // Where the harness calls a kernel again with its buffers moved: what came of that, if it
  // differs.
  std::shared_ptr<const Outcome> moved{};

  // The named kernel of a plug-in that was called, if any.
  std::string kernel{};

  // An answer in the shapes that the model declares.
  static Outcome done(const Subgraph& graph, std::vector<Buffer> outputs) {
    Outcome outcome{.kind = Kind::kDone, .outputs = std::move(outputs)};
    outcome.shapes.reserve(outcome.outputs.size());
    for (size_t run = 0; run < graph.invocation_count(); ++run) {
      for (const int32_t index : graph.outputs) outcome.shapes.push_back(graph.tensor(index).shape);
    }
    return outcome;
  }
};

}  // namespace litecheck
