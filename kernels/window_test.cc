#include "kernels/window.h"

#include <bit>

#include "model/test_support.h"

namespace litecheck::kernels {
namespace {

TEST(Window, TheOddCellOfPaddingGoesLast) {
  const WindowAxis axis = plan_axis({.input = 4, .filter = 3, .stride = 2}, Padding::SAME).value();
  EXPECT_EQ(std::tuple(axis.output, axis.pad_before, axis.pad_after), std::tuple(2, 0, 1));
}

TEST(Window, SizesNearTheTopOfInt32DoNotOverflow) {
  const WindowAxis axis = plan_axis({INT32_MAX, INT32_MAX, INT32_MAX - 1}, Padding::SAME).value();
  EXPECT_EQ(std::tuple(axis.output, axis.pad_before, axis.pad_after),
            std::tuple(2, INT32_MAX / 2, INT32_MAX / 2));
  EXPECT_THAT(plan_axis({5, 3, 1, 1 << 30}, Padding::SAME), FailsWith("past int32"));
}

TEST(Window, RefusesWhatHasNoOutput) {
  EXPECT_THAT(plan_axis({5, 3, 0}, Padding::SAME), FailsWith("stride 0"));
  EXPECT_THAT(plan_axis({5, 0, 1}, Padding::SAME), FailsWith("filter extent 0"));
  EXPECT_THAT(plan_axis({2, 3, 1}, Padding::VALID), FailsWith("does not fit"));
  EXPECT_THAT(plan_axis({5, 3, 1}, std::bit_cast<Padding>(int8_t{2})),
              FailsWith("unknown padding"));
}

}  // namespace
}  // namespace litecheck::kernels
