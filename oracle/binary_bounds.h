#pragma once

#include "oracle/rule.h"

// How far the ops that combine two broadcast operands may be from their real results.
namespace litecheck::oracle::binary_ops {

using Values = std::vector<double>;

// An operand's values, one for each element of the output.
Values stretched_operand(const Node& node, size_t input, double step);
Values real_operand(const Node& node, size_t input);

// Whether it goes from int16 to 8 bits.
bool narrows(const Node& node);

// Quantized sums and differences are formed on a grid: twice the larger scale, made finer by a left
// shift.
double larger_step(const Node& node);
int sum_shift(const Node& node);
// What bringing the operands to that grid costs, in real units.
Values sum_errors(const Node& node, const Values& left, const Values& right);
Values square_errors(const Node& node, const Values& left, const Values& right);

Allowance allow_sum(const Node& node);
Allowance allow_product(const Node& node);
Allowance allow_quotient(const Node& node);
Allowance allow_prelu(const Node& node);
Allowance allow_square(const Node& node);

// What a float32 power may lose.
double power_error(double base, double exponent);

// What converting the operands to float16 costs.
double half_sum_error(double left, double right);
double half_quotient_error(double left, double right);
double half_square_error(double left, double right);
double half_floor_quotient_error(double left, double right);
double half_remainder_error(double left, double right);
double half_power_error(double base, double exponent);

}  // namespace litecheck::oracle::binary_ops
