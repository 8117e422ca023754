#pragma once

#include "model/model.h"
#include "model/result.h"

namespace litecheck::harness {

// One or more frames for `input`, from a .npy file, known by its magic, or from raw little-endian
// bytes. An array has the input's type, or holds floats to be quantized. Its shape is the input's,
// apart from extents that are 1 or open, and may have a first axis of frames. Either byte order and
// either storage order will do.
Result<std::vector<Feed>> read_input_frames(ByteSpan file, const Tensor& input);

}  // namespace litecheck::harness
