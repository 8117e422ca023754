#pragma once

#include "harness/screen.h"
#include "kernels/interpreter.h"

namespace litecheck::harness {

Runner kernel_runner(const kernels::Settings& settings);

Result<Model> model_with_inputs(ByteSpan file, std::span<const Buffer> inputs,
                                const Limits& limits);

// The reply to one request of the exec: protocol.
Frame answer(const Frame& request, const Runner& run, const Limits& limits);

// Speaks the exec: protocol on standard input and output, until the input ends.
Status serve_frames(const std::function<Frame(const Frame&)>& reply_to, const Limits& limits);
Status serve(const Runner& run, const Limits& limits = {});

}  // namespace litecheck::harness
