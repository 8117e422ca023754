#include "kernels/window.h"

namespace litecheck::kernels {

Result<WindowAxis> plan_axis(Sweep sweep, Padding padding) {
  LITECHECK_REQUIRE(sweep.input > 0 && sweep.filter > 0,
                    "the input extent {} and the filter extent {} must be positive", sweep.input,
                    sweep.filter);
  LITECHECK_REQUIRE(sweep.stride > 0 && sweep.dilation > 0,
                    "the stride {} and the dilation {} must be positive", sweep.stride,
                    sweep.dilation);
  const int64_t reach = int64_t{sweep.filter - 1} * sweep.dilation + 1;
  LITECHECK_REQUIRE(reach <= INT32_MAX, "the dilated filter spans {} cells, past int32", reach);

  if (padding == Padding::VALID) {
    LITECHECK_REQUIRE(reach <= sweep.input, "a VALID filter that spans {} does not fit in {}",
                      reach, sweep.input);
    return WindowAxis{sweep, static_cast<int32_t>((sweep.input - reach) / sweep.stride + 1), 0, 0};
  }
  LITECHECK_REQUIRE(padding == Padding::SAME, "unknown padding {}", static_cast<int>(padding));
  const int32_t output = (sweep.input - 1) / sweep.stride + 1;
  const auto total = static_cast<int32_t>(
      std::max<int64_t>(int64_t{output - 1} * sweep.stride + reach - sweep.input, 0));
  return WindowAxis{sweep, output, total / 2, total - total / 2};
}

Result<Window> plan_window(int32_t batches, Sweep height, Sweep width, Padding padding) {
  LITECHECK_REQUIRE(batches > 0, "the input has no batch");
  const Result<WindowAxis> rows = plan_axis(height, padding);
  LITECHECK_TRY(rows);
  const Result<WindowAxis> columns = plan_axis(width, padding);
  LITECHECK_TRY(columns);
  return Window{batches, *rows, *columns};
}

}  // namespace litecheck::kernels
