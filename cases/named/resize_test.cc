#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kResizeBilinearDigest(OpCode::RESIZE_BILINEAR, 0x0d64007ded85ba33);
const PinnedDigest kResizeNearestNeighborDigest(OpCode::RESIZE_NEAREST_NEIGHBOR,
                                                0xf20a58eb8bc750bd);

TEST_P(NamedCase, ResizeSamplesOnEachGrid) {
  const std::vector inputs{real({1, 1, 2, 1}, {0, 12}), indices({1, 4})};
  // Positions 0, 1/2, 1, 3/2; then -1/4, 1/4, 3/4, 5/4.
  expect_outputs({OpCode::RESIZE_BILINEAR}, inputs, {real({1, 1, 4, 1}, {0, 6, 12, 12})});
  expect_outputs(with_options(OpCode::RESIZE_BILINEAR,
                              schema::ResizeBilinearOptionsT{.half_pixel_centers = true}),
                 inputs, {real({1, 1, 4, 1}, {0, 3, 9, 12})});
  // Positions 0, 1/2 and 1 are rounded with aligned corners, and not cut.
  expect_outputs(with_options(OpCode::RESIZE_NEAREST_NEIGHBOR,
                              schema::ResizeNearestNeighborOptionsT{.align_corners = true}),
                 {inputs[0], indices({1, 3})}, {real({1, 1, 3, 1}, {0, 12, 12})});
}

}  // namespace
}  // namespace litecheck::cases
