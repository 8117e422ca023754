#pragma once

#include <optional>

#include "model/model.h"

// The options of MediaPipe's Convolution2DTransposeBias, which are the bytes of a C struct: the
// padding, the stride in width and the stride in height, as int32s.
namespace litecheck {

// None if they are short, the padding is unknown, or a fourth field asks for an activation.
std::optional<schema::TransposeConvOptionsT> read_transpose_bias_options(ByteSpan bytes);
Buffer write_transpose_bias_options(const schema::TransposeConvOptionsT& options);

}  // namespace litecheck
