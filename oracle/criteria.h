#pragma once

namespace litecheck::oracle {

// How the user has changed what counts as right. The defaults change nothing.
struct Criteria {
  // --precision float16: the target may compute and store floats in half precision.
  bool is_half_precision = false;
  // --ieee: NaN inputs are judged too.
  bool judges_nan = false;
  // --tolerance: a quantized value within this many steps of the real result also passes.
  double tolerance = 0;

  friend bool operator==(const Criteria&, const Criteria&) = default;
};

}  // namespace litecheck::oracle
