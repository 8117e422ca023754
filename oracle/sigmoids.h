#pragma once

#include <cmath>

// The logistic function and tanh. Runtimes approximate them with tables, polynomials or fixed
// point, each in its own way, so the budgets are empirical.
namespace litecheck::oracle {

struct Sigmoid {
  double (*function)(double x);
  // Its range ends at 1.
  double lowest;
  double int16_steps;
};

inline constexpr Sigmoid kLogistic{[](double x) { return 1 / (1 + std::exp(-x)); }, 0, 8};
inline constexpr Sigmoid kTanh{[](double x) { return std::tanh(x); }, -1, 16};

// Of 1, in either float format. Rounding x costs under one more, as |x f'(x)| is below 1/2.
inline constexpr double kSigmoidUlps = 8;

}  // namespace litecheck::oracle
