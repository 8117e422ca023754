#pragma once

#include <vector>

#include "model/model.h"
#include "model/reader.h"

namespace litecheck {

// A model whose graph inputs carry their data.
struct Case {
  Model model;
  // What some target returned for each graph output; empty if nothing is recorded.
  std::vector<Buffer> recorded{};
  // The one right answer, for a case that was held to it bit for bit; else empty.
  std::vector<Buffer> wanted{};
  // Where a kernel's buffers lay, in the harness's own form; empty if nothing is recorded.
  Buffer layout{};

  friend bool operator==(const Case&, const Case&) = default;
};

// Gives each graph input its bytes, which must have the declared size.
Status feed_inputs(Model& model, std::span<const Buffer> inputs);

// From the entries `litecheck/input/N`, `litecheck/output/N`, `litecheck/wanted/N` and
// `litecheck/layout`.
Result<Case> to_case(ModelFile file);
Buffer write_case(const Case& test);

}  // namespace litecheck
