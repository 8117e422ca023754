#pragma once

#include "kernels/simd/depthwise_layout.h"

namespace litecheck::kernels::simd {

// Has the members of a Stager, for floats whose pixels fill their blocks. Tiles then read the input
// where it lies, and a pixel of zeros in place of padding.
class InPlace {
 public:
  InPlace(const Params& params, const Buffers& buffers, const DepthwiseLayout& layout)
      : width_(params.window.width),
        channels_(params.input_channels),
        columns_(layout.columns),
        input_(static_cast<const float*>(buffers.input)),
        zeros_(in_scratch<float>(buffers, layout.at.zeros)) {
    std::fill_n(zeros_, channels_, 0.0F);
  }

  const float** list_sources(int64_t row, int64_t first_site, const float** sources) const {
    const float* pixels = input_ + row * width_.input * channels_;
    for (int64_t term = 0; term < columns_.count; ++term) {
      for (int64_t site = first_site; site < first_site + kSites; ++site) {
        const int64_t x = column_of(site, term);
        *sources++ = x >= 0 && x < width_.input ? pixels + x * channels_ : zeros_;
      }
    }
    return sources;
  }

  [[nodiscard]] Strip strip_from(int64_t site) const {
    const int64_t step = kSites * width_.stride;
    const int64_t room = width_.input - 1 - column_of(site + kSites - 1, columns_.count - 1);
    const bool meets_padding = column_of(site, 0) < 0 || room < 0;
    return {.tiles = meets_padding ? 1 : room / step + 1, .step = step * channels_};
  }

 private:
  [[nodiscard]] int64_t column_of(int64_t site, int64_t term) const {
    return site * width_.stride - width_.pad_before + (columns_.first + term) * width_.dilation;
  }

  WindowAxis width_;
  int64_t channels_;
  UsedTaps columns_;
  const float* input_;
  float* zeros_;
};

}  // namespace litecheck::kernels::simd
