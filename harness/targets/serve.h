#pragma once

#include <functional>

#include "harness/targets/protocol.h"
#include "model/validate.h"

namespace litecheck::harness {

// Runs a bound subgraph in this process.
using Runner = std::function<Outcome(const Subgraph&)>;

// The file's main subgraph, bound to the inputs.
Result<Subgraph> graph_with_inputs(ByteSpan file, std::span<const Buffer> inputs,
                                   const Limits& limits);

// Makes one more invocation of the model that it was loaded with.
using Invoker = std::function<Outcome(std::span<const Feed> feeds)>;
using Loader = std::function<Invoker(const Model& model)>;
// For a runner that keeps nothing: it is given the whole sequence so far, each time.
Loader repeating(Runner run);

// The target's side of the exec: protocol.
class Server {
 public:
  explicit Server(Loader load, const Limits& limits = {})
      : load_(std::move(load)), limits_(limits) {}

  Frame answer(const Frame& request);

 private:
  Result<std::vector<Feed>> load(const Frame& request);

  Loader load_;
  Limits limits_;
  // Of the last run request.
  Subgraph main_;
  Invoker invoke_;
};

// Speaks the exec: protocol on standard input and output, until the input ends.
Status serve_frames(const std::function<Frame(const Frame&)>& reply_to, const Limits& limits = {});

}  // namespace litecheck::harness
