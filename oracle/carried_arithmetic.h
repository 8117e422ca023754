#pragma once

#include <span>
#include <vector>

#include "oracle/bounds.h"
#include "oracle/interval_arithmetic.h"

// For an op of several stages, whose kernels round after each: the interval that holds a correct
// kernel's value is carried from stage to stage. All values are in real units.
namespace litecheck::oracle {

// The values that a tensor can hold.
struct ValueGrid {
  explicit ValueGrid(const Tensor& tensor);
  // int16 codes.
  explicit ValueGrid(double step_size);

  // Those that lie in the interval once it is clamped to the range.
  [[nodiscard]] Interval stored(Interval value) const;

  // 0 for floats.
  double step = 0;
  Interval range = kAllNumbers;
};

// Real weights in rows, each with an optional bias.
struct WeightRows {
  // The weights have one scale or none, and multiply values that lie on `input`.
  WeightRows(const Tensor& stored, const Tensor* stored_bias, const ValueGrid& input);

  std::vector<double> weights;
  double largest;
  // The step of an integer sum of products, and of its bias; 0 on floats.
  double unit;
  std::vector<double> bias;
};

// What a weight is multiplied by: anything within `error` of `centre`.
struct Factor {
  double centre;
  double error;
};

class CarriedArithmetic {
 public:
  // The types of the op's data and weights tell which arithmetic it has.
  CarriedArithmetic(const Tensor& data, const Tensor& weights, const Precision& precision);

  [[nodiscard]] bool is_integer() const { return is_integer_; }
  [[nodiscard]] const Precision& precision() const { return precision_; }
  // False once a value has overflowed or was no number. Later results then mean nothing.
  [[nodiscard]] bool is_defined() const { return is_defined_; }

  std::vector<Factor> factors(std::span<const Interval> values);
  // For one vector that a hybrid kernel quantizes before it multiplies.
  std::vector<Factor> quantized_factors(std::span<const Interval> values);

  // One row, which is as long as `values`, times those, plus its bias. On floats, this is part of a
  // sum of `terms` terms. An integer sum that may pass its accumulator may be anything that fits.
  Interval dot(const WeightRows& rows, size_t row, std::span<const Factor> values, size_t terms);

  // Adds the error of a float sum, whose terms' magnitudes add up to `magnitude`. Integers have
  // none.
  Interval summed(Interval value, double magnitude, size_t terms);
  // Adds the error of taking an integer in steps of `unit` to steps of `step`. Floats have none.
  Interval rescaled(Interval value, double unit, double step);
  // The same for what `dot` has given.
  Interval rescaled_sum(Interval sum, const WeightRows& rows, double step);

 private:
  const Precision& precision_;
  bool is_integer_;
  bool is_hybrid_;
  // 16x8, with an accumulator of 48 bits.
  bool is_wide_;
  bool is_defined_ = true;
};

}  // namespace litecheck::oracle
