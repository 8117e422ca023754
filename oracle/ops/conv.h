#pragma once

#include "oracle/window.h"

namespace litecheck::oracle::conv_ops {

// For any valid convolution. A transposed one has the window of the convolution that it undoes,
// which slides over its output.
struct ConvGeometry {
  Shape image;
  Slides slides;
  Activation activation;
};
ConvGeometry conv_geometry(const Node& node);

}  // namespace litecheck::oracle::conv_ops
