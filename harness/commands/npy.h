#pragma once

#include "model/result.h"
#include "model/tensor.h"

namespace litecheck::harness {

// The data for `input` from a .npy file, known by its magic, or from raw little-endian bytes. An
// array must have the input's type, and its shape apart from extents of 1. Either byte order and
// either storage order will do.
Result<Buffer> read_input_data(ByteSpan file, const Tensor& input);

}  // namespace litecheck::harness
