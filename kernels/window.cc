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

  WindowAxis axis{sweep.input, sweep.filter, sweep.stride, sweep.dilation, 0, 0, 0};
  if (padding == Padding::VALID) {
    LITECHECK_REQUIRE(reach <= sweep.input, "a VALID filter that spans {} does not fit in {}",
                      reach, sweep.input);
    axis.output = static_cast<int32_t>((sweep.input - reach) / sweep.stride + 1);
    return axis;
  }
  LITECHECK_REQUIRE(padding == Padding::SAME, "unknown padding {}", static_cast<int>(padding));
  axis.output = (sweep.input - 1) / sweep.stride + 1;
  const auto total = static_cast<int32_t>(
      std::max<int64_t>(int64_t{axis.output - 1} * sweep.stride + reach - sweep.input, 0));
  axis.pad_before = total / 2;
  axis.pad_after = total - total / 2;
  return axis;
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
