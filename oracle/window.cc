#include "oracle/window.h"

#include "oracle/rule.h"

namespace litecheck::oracle {
namespace {

Status require_slide(const Slide& slide) {
  LITECHECK_REQUIRE(slide.padding == Padding::SAME || slide.padding == Padding::VALID,
                    "the padding is neither SAME nor VALID");
  LITECHECK_REQUIRE(slide.filter >= 1, "the filter is empty");
  LITECHECK_REQUIRE(slide.stride >= 1, "a stride is below 1");
  LITECHECK_REQUIRE(slide.dilation >= 1, "a dilation is below 1");
  LITECHECK_REQUIRE(slide.span() < (int64_t{1} << 31), "the dilated filter spans 2^31 or more");
  if (slide.padding == Padding::SAME || slide.span() <= slide.input) return {};
  // The runtimes divide input + stride - span by the stride, toward zero.
  LITECHECK_REQUIRE(slide.span() >= slide.input + 2 * slide.stride,
                    "{}a VALID filter that leaves an empty output", kNotJudged);
  return fail("with VALID padding the filter is larger than the input");
}

}  // namespace

int32_t Slide::outputs() const {
  const int64_t starts = padding == Padding::SAME ? input : input - span() + 1;
  return static_cast<int32_t>((starts + stride - 1) / stride);
}

Result<Shape> require_slides(const Shape& input, const Slides& slides, int32_t output_channels) {
  LITECHECK_REQUIRE(element_count(input) > 0 && output_channels > 0, "{}this op on an empty tensor",
                    kNotJudged);
  LITECHECK_TRY(require_slide(slides.height));
  LITECHECK_TRY(require_slide(slides.width));
  return Shape{input[0], slides.height.outputs(), slides.width.outputs(), output_channels};
}

void rate_slides(const Slides& slides, Standing& standing) {
  for (const Slide& slide : {slides.height, slides.width}) {
    standing.extreme_if(std::max({slide.span(), slide.stride, slide.dilation}) > INT16_MAX,
                        "a window past the 16-bit fields of the runtimes");
    standing.edge_if(slide.span() > slide.input + slide.stride, "a filter well past the input");
    standing.edge_if(slide.stride > 1 && slide.dilation > 1, "a stride together with a dilation");
  }
}

}  // namespace litecheck::oracle
