#pragma once

#include <optional>
#include <vector>

#include "model/buffer_layout.h"
#include "model/model.h"
#include "model/reader.h"

namespace litecheck {

// One run of a model's main subgraph. Each list is in the order of its inputs or its outputs.
struct Invocation {
  // Where one differs from the previous invocation's, that input is resized.
  std::vector<Shape> shapes;
  std::vector<Buffer> inputs;
  // What some target returned; empty if nothing is recorded.
  std::vector<Buffer> recorded{};
  // The one right answer, for a case that was held to it bit for bit; else empty.
  std::vector<Buffer> wanted{};

  friend bool operator==(const Invocation&, const Invocation&) = default;
};

// A model, and the one or more invocations that are made of it in turn, with its state kept.
struct Case {
  Model model;
  std::vector<Invocation> invocations;
  // Where a kernel's buffers lay.
  std::optional<BufferLayout> layout{};

  friend bool operator==(const Case&, const Case&) = default;
};

// A case of one bound subgraph.
Case case_of(Subgraph graph);
// The main subgraph, bound to one invocation's inputs. Other tensors keep their stored shapes.
Subgraph bound_graph(const Case& test, size_t invocation);
// The same, bound to all of them.
Subgraph bound_sequence(const Case& test);

// Gives each input its bytes, which must have the declared size.
Status feed_inputs(Subgraph& graph, std::span<const Buffer> inputs);

// From the metadata entries that docs/case-files.md lists.
Result<Case> to_case(ModelFile file, const Limits& limits = {});
// `metadata` is what else the file should hold. Any entries of litecheck's own in it are dropped.
Buffer write_case(const Case& test, Metadata metadata = {});

}  // namespace litecheck
