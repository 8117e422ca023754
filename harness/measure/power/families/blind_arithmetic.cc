// Curves, arithmetic, logic and reductions.

#include <cmath>
#include <numbers>

#include "harness/measure/power/families/blind.h"

namespace litecheck::harness::power {
namespace {

using enum OpCode;

double wrapped(double whole, double modulus) {
  return whole - modulus * std::floor(whole / modulus + 0.5);
}

double as_float(double value, size_t /*index*/) { return static_cast<float>(value); }

// Each result becomes `change(result, input)`.
void map_with_input(Layer& l, double (*change)(double y, double x)) {
  l.map_results([&, x = l.values()](double y, size_t i) { return change(y, x[i]); });
}

// Each result becomes `change(result, left, right)`.
void map_with_operands(Layer& l, double (*change)(double y, double a, double b)) {
  l.map_results([&, a = l.stretched(0), b = l.stretched(1)](double y, size_t i) {
    return change(y, a[i], b[i]);
  });
}

// The output's steps for a curve of each quantized input, unrounded.
Numbers steps_of(Layer& l, double (*curve)(double x)) {
  Numbers steps = l.values();
  for (double& x : steps)
    x = curve((x - static_cast<double>(l.in().zero_point())) * l.in().scale()) / l.out().scale();
  return steps;
}

bool reduces_last_axis(Layer& l) {
  return std::ranges::any_of(l.values(1),
                             [&](double axis) { return axis == -1 || axis == l.in().rank() - 1; });
}

constexpr BlindFault kFaults[]{
    {"B01", ABS, INT8, "Equal scales skip the change of zero point",
     [](Layer& l) {
       if (l.in().scale() == l.out().scale()) l.out().quantization = l.in().quantization;
     }},
    {"B02", SQUARE, FLOAT32, "An overlapping last vector squares in place again",
     [](Layer& l) {
       l.map_results([n = l.in().count()](double y, size_t i) {
         return n % 4 != 0 && i + 4 >= n && !is_in_tail(i, n, 4) ? y * y : y;
       });
     }},
    {"B03", SQRT, FLOAT32, "Multiplies by the inverse root, so 0 gives NaN",
     [](Layer& l) {
       map_with_input(l, [](double y, double x) { return x == 0 ? double{NAN} : y; });
     }},
    {"B04", RSQRT, FLOAT32, "Refines its estimate to 16 bits only",
     [](Layer& l) {
       l.map_results([](double y, size_t) {
         int exponent = 0;
         const double mantissa = std::round(std::frexp(y, &exponent) * 0x1p16);
         return std::isfinite(y) ? std::ldexp(mantissa, exponent - 16) : y;
       });
     }},
    {"B05", EXP, INT8, "Its table wraps past the highest code",
     [](Layer& l) {
       l.map_results(
           [&, steps = steps_of(l, [](double x) { return std::exp(x); })](double y, size_t i) {
             const double code = std::round(steps[i]) + static_cast<double>(l.out().zero_point());
             return code > 127 && code < 0x1p31 ? wrapped(code, 256) : y;
           });
     }},
    {"B06", LOG, INT8, "Its table truncates",
     [](Layer& l) {
       l.map_results(
           [&, steps = steps_of(l, [](double x) { return std::log(x); })](double y, size_t i) {
             const double code = std::trunc(steps[i]) + static_cast<double>(l.out().zero_point());
             return std::isfinite(code) ? code : y;
           });
     }},
    {"B07", SIN, FLOAT32, "Clamps its argument to 8192",
     [](Layer& l) { l.map(0, [](double x, size_t) { return std::clamp(x, -8192.0, 8192.0); }); }},
    {"B08", COS, FLOAT32, "Reduces its argument by a float32 turn",
     [](Layer& l) {
       l.map(0, [](double x, size_t) { return std::fmod(x, 2.0 * std::numbers::pi_v<float>); });
     }},
    {"B09", ELU, INT8, "Its table starts at -127",
     [](Layer& l) { l.map(0, [](double x, size_t) { return std::max(x, -127.0); }); }},
    {"B10", GELU, FLOAT32, "Ignores `approximate`",
     [](Layer& l) { l.options<schema::GeluOptionsT>().approximate = false; }},
    {"B11", CEIL, FLOAT32, "Goes through int32",
     [](Layer& l) {
       l.map_results([](double y, size_t) { return std::abs(y) >= 0x1p31 ? -0x1p31 : y; });
     }},
    {"B12", FLOOR, FLOAT32, "Takes 1 from a negative whole number too",
     [](Layer& l) {
       map_with_input(l, [](double y, double x) { return x < 0 && x == y ? y - 1 : y; });
     }},
    {"B13", ROUND, FLOAT32, "The tail rounds ties away from zero",
     [](Layer& l) {
       l.map(0, [n = l.in().count()](double x, size_t i) {
         return is_in_tail(i, n, 4) ? std::round(x) : x;
       });
     }},
    {"B14", SIGN, FLOAT32, "Gives -1 for -0",
     [](Layer& l) {
       map_with_input(l, [](double y, double x) { return std::signbit(x) ? -1 : y; });
     }},
    {"B15", CAST, FLOAT32, "Makes a bool by way of an integer",
     [](Layer& l) {
       if (l.out().type == BOOL) l.map(0, [](double x, size_t) { return std::trunc(x); });
     }},
    {"B16", LOG_SOFTMAX, FLOAT32, "Does not subtract the row's maximum",
     [](Layer& l) {
       const Numbers x = l.values();
       std::vector<float> sums(x.size());
       for (size_t i = 0; i < x.size(); ++i)
         sums[i / l.row()] += std::exp(static_cast<float>(x[i]));
       l.map_results([&](double y, size_t i) {
         const double log = std::log(sums[i / l.row()]);
         return std::isfinite(log) ? y : x[i] - log;
       });
     }},
    {"B17", L2_NORMALIZATION, FLOAT32, "Has no floor under the norm",
     [](Layer& l) {
       const Numbers x = l.values();
       Numbers sums(x.size());
       for (size_t i = 0; i < x.size(); ++i) sums[i / l.row()] += x[i] * x[i];
       l.map_results([&](double, size_t i) { return x[i] * std::pow(sums[i / l.row()], -0.5); });
     }},
    {"B18", ADD_N, FLOAT32, "Drops the inputs left over from fours",
     [](Layer& l) {
       if (l.op().inputs.size() > 4) l.op().inputs.resize(l.op().inputs.size() / 4 * 4);
     }},
    {"B19", CUMSUM, INT32, "Ignores `exclusive` in reverse",
     [](Layer& l) {
       auto& options = l.options<schema::CumsumOptionsT>();
       if (options.reverse) options.exclusive = false;
     }},
    {"B20", FLOOR_DIV, INT32, "Takes 1 from an exact negative quotient too",
     [](Layer& l) {
       map_with_operands(
           l, [](double y, double a, double b) { return y < 0 && y * b == a ? y - 1 : y; });
     }},
    {"B21", FLOOR_MOD, INT32, "Corrects the sign only of a negative dividend",
     [](Layer& l) {
       map_with_operands(l,
                         [](double y, double a, double b) { return a > 0 && y < 0 ? y - b : y; });
     }},
    {"B22", POW, INT32, "Computes in float32", [](Layer& l) { l.map_results(as_float); }},
    {"B23", EQUAL, INT64, "Compares the low 32 bits",
     [](Layer& l) {
       l.narrow(0);
       l.narrow(1);
     }},
    {"B24", NOT_EQUAL, FLOAT32, "Compares bits, so -0 differs from 0",
     [](Layer& l) {
       map_with_operands(l, [](double y, double a, double b) {
         return std::signbit(a) != std::signbit(b) ? 1 : y;
       });
     }},
    {"B25", GREATER_EQUAL, INT8, "Equal scales compare codes, whatever the zero points",
     [](Layer& l) {
       if (l.in(0).scale() == l.in(1).scale()) l.in(1).quantization = l.in(0).quantization;
     }},
    {"B26", LESS, INT32, "Takes the sign of a difference that wraps",
     [](Layer& l) {
       map_with_operands(
           l, [](double, double a, double b) { return wrapped(a - b, 0x1p32) < 0 ? 1.0 : 0.0; });
     }},
    {"B27", LESS_EQUAL, FLOAT32, "Swaps a scalar on the left, and loses equality",
     [](Layer& l) {
       if (l.in(0).count() == 1 && l.in(1).count() > 1) l.op().code = LESS;
     }},
    {"B28", LOGICAL_AND, BOOL, "Takes a column on the right for a scalar",
     [](Layer& l) {
       if (l.row(1) == 1 && l.row(0) > 1) l.shuffle(1, [](size_t) { return size_t{0}; });
     }},
    {"B29", LOGICAL_OR, BOOL, "The vector loop adds bytes, and gives 2",
     [](Layer& l) {
       std::vector<uint8_t> bytes(std::from_range, l.result_bytes().bytes());
       const Numbers a = l.stretched(0);
       const Numbers b = l.stretched(1);
       for (size_t i = 0; !is_in_tail(i, bytes.size(), 16); ++i)
         bytes[i] = a[i] != 0 && b[i] != 0 ? 2 : bytes[i];
       l.result_bytes() = Buffer::copy_of(bytes);
     }},
    {"B30", LOGICAL_NOT, BOOL, "Copies the tail after its last word",
     [](Layer& l) {
       l.map_results([n = l.in().count()](double y, size_t i) {
         return n > 8 && is_in_tail(i, n, 8) ? 1 - y : y;
       });
     }},
    {"B31", ARG_MIN, INT8, "A path for rows of 16 takes the last of equals",
     [](Layer& l) {
       const size_t n = l.row();
       if (n < 16 || !reduces_last_axis(l)) return;
       l.shuffle(0, [n](size_t i) { return i / n * n + (n - 1 - i % n); });
       l.map_results([n](double y, size_t) { return static_cast<double>(n - 1) - y; });
     }},
    {"B32", REDUCE_MIN, INT16, "Starts from int8's highest code",
     [](Layer& l) { l.map_results([](double y, size_t) { return std::min(y, 127.0); }); }},
    {"B33", REDUCE_PROD, INT64, "Multiplies in 32 bits",
     [](Layer& l) { l.map_results([](double y, size_t) { return wrapped(y, 0x1p32); }); }},
    {"B34", REDUCE_ANY, BOOL, "Skips a row's tail after vectors of 16",
     [](Layer& l) {
       const size_t n = l.row();
       if (n < 16 || !reduces_last_axis(l)) return;
       l.map(0, [n](double x, size_t i) { return is_in_tail(i % n, n, 16) ? 0 : x; });
     }},
    {"B35", REDUCE_ALL, BOOL, "Counts the true values in 8 bits",
     [](Layer& l) {
       if (l.in().count() >= 256 * l.out().count())
         l.map_results([](double, size_t) { return 0.0; });
     }},
    {"B36", COMPLEX_ABS, COMPLEX64, "Divides by the larger part, so 0 gives NaN",
     [](Layer& l) { l.map_results([](double y, size_t) { return y == 0 ? double{NAN} : y; }); }},
};

}  // namespace

std::span<const BlindFault> blind_arithmetic_faults() { return kFaults; }

}  // namespace litecheck::harness::power
