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

// The reply to one request of the exec: protocol.
Frame answer(const Frame& request, const Runner& run, const Limits& limits = {});

// Speaks the exec: protocol on standard input and output, until the input ends.
Status serve_frames(const std::function<Frame(const Frame&)>& reply_to, const Limits& limits = {});

}  // namespace litecheck::harness
