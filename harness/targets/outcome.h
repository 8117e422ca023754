#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "harness/memory/buffer_layout.h"

namespace litecheck::harness {

using Seconds = std::chrono::duration<double>;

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
  // Set once it has been compared bit for bit under --match: how it differs, or "".
  std::optional<std::string> deviation{};
  // What it should then have given, if it differs.
  std::vector<Buffer> wanted{};

  // An answer in the shapes that the model declares.
  static Outcome done(const Model& model, std::vector<Buffer> outputs) {
    Outcome outcome{.kind = Kind::kDone, .outputs = std::move(outputs)};
    outcome.shapes.reserve(model.outputs.size());
    for (const int32_t index : model.outputs) outcome.shapes.push_back(model.tensor(index).shape);
    return outcome;
  }
};

}  // namespace litecheck::harness
