#include "model/transpose_bias.h"

#include <cstring>

namespace litecheck {
namespace {

// As the runtime numbers them, which is not as the format does.
constexpr int32_t kRuntimeSame = 1;
constexpr int32_t kRuntimeValid = 2;

}  // namespace

std::optional<schema::TransposeConvOptionsT> read_transpose_bias_options(ByteSpan bytes) {
  std::array<int32_t, 4> fields{};
  if (bytes.size() < 3 * sizeof(int32_t)) return std::nullopt;
  std::memcpy(fields.data(), bytes.data(), std::min(bytes.size(), sizeof(fields)));
  const auto [padding, stride_w, stride_h, activation] = fields;
  if ((padding != kRuntimeSame && padding != kRuntimeValid) || activation != 0) return std::nullopt;
  return schema::TransposeConvOptionsT{
      .padding = padding == kRuntimeSame ? Padding::SAME : Padding::VALID,
      .stride_w = stride_w,
      .stride_h = stride_h};
}

Buffer write_transpose_bias_options(const schema::TransposeConvOptionsT& options) {
  return Buffer::copy_of(std::array{options.padding == Padding::SAME ? kRuntimeSame : kRuntimeValid,
                                    options.stride_w, options.stride_h});
}

}  // namespace litecheck
