#pragma once

#include <cmath>

#include "harness/measure/power/plain_kernel.h"
#include "oracle/values.h"

namespace litecheck::harness::power {

// The RELUs, LEAKY_RELU and QUANTIZE, into a quantized type.
class Unary : public Kernel {
 public:
  void prepare() override {
    refuse_if(!node->output().is_quantized(), kNoKernel);
    input_zero_point = zero_point_of(tensor(0));
    const double ratio = multiplier(scale_of(tensor(0)), scale_of(node->output()));
    const bool leaks = is(OpCode::LEAKY_RELU);
    alpha_ = leaks ? node->options_or_defaults<schema::LeakyReluOptionsT>().alpha : 1;
    scale = make_scale(ratio);
    negative_scale_ = make_scale(ratio * std::abs(alpha_));
    prepare_output(leaks || is(OpCode::QUANTIZE) ? Activation::NONE
                                                 : oracle::relu_clamp(node->code()));
  }

  void eval() override {
    const bool is_float = tensor(0).type == DataType::FLOAT32;
    for (int64_t i = 0; i < count(); ++i) {
      output.set(i, is_float ? quantize(inputs[0].real(i) * scale.real) : convert(load(i)));
    }
  }

 protected:
  [[nodiscard]] virtual double multiplier(double input, double result) const {
    return input / result;
  }
  [[nodiscard]] virtual int64_t count() const { return inputs[0].size(); }
  [[nodiscard]] virtual int64_t load(int64_t index) const { return inputs[0][index]; }
  [[nodiscard]] virtual int64_t convert(int64_t code) const {
    const int64_t steps = code - input_zero_point;
    if (steps >= 0) return encode(rescale(steps, scale));
    return encode(rescale(alpha_ < 0 ? -steps : steps, negative_scale_));
  }
  [[nodiscard]] virtual int64_t quantize(double steps) const {
    return encode(std::isnan(steps) ? 0 : std::llround(std::clamp(steps, -0x1p40, 0x1p40)));
  }

  int64_t input_zero_point = 0;
  Scale scale{};

 private:
  double alpha_ = 1;
  Scale negative_scale_{};
};

// ADD, SUB, MUL, DIV, MINIMUM and MAXIMUM on integers.
class Binary : public Kernel {
 public:
  void prepare() override {
    const bool is_plain = tensor(0).type == DataType::INT32;
    const double left = is_plain ? 1 : scale_of(tensor(0));
    const double right = is_plain ? 1 : scale_of(tensor(1));
    const double result = is_plain ? 1 : scale_of(node->output());
    zero_points = {zero_point_of(tensor(0)), zero_point_of(tensor(1))};
    prepare_output(node->arithmetic_activation());
    if (is(OpCode::MUL) || is(OpCode::DIV)) {
      scale = make_scale((is(OpCode::MUL) ? left * right : left / right) / result);
      return;
    }
    const double common = 2 * std::max(left, right);
    input_scales_ = {make_scale(left / common), make_scale(right / common)};
    scale = make_scale(std::ldexp(common, -headroom()) / result);
  }

  void eval() override {
    const Shape shape = output_shape();
    const std::array shapes{operand_shape(0), operand_shape(1)};
    const std::array is_whole{shapes[0] == shape, shapes[1] == shape};
    const auto steps = [&](size_t side, int64_t i) {
      return inputs[side][is_whole[side] ? i : index_in(shapes[side], shape, i)] -
             zero_points[side];
    };
    for (int64_t i = 0, count = output.size(); i < count; ++i)
      output.set(i, encode(combine(steps(0, i), steps(1, i))));
  }

 protected:
  [[nodiscard]] virtual Shape operand_shape(size_t input) const { return tensor(input).shape; }
  // The bits by which the terms of a sum are shifted up.
  [[nodiscard]] virtual int headroom() const { return tensor(0).type == DataType::INT16 ? 15 : 20; }
  virtual void check_divisor(int64_t steps) const { refuse_if(steps == 0, "a divisor is zero"); }
  [[nodiscard]] virtual int64_t quotient(int64_t left, int64_t right) const {
    if (tensor(0).type == DataType::INT32) return divide(left, right);
    trap_if(right == 0, "division by zero");
    const double steps = scale.real * static_cast<double>(left) / static_cast<double>(right);
    return std::llround(std::clamp(steps, -0x1p40, 0x1p40));
  }
  // Operands and result are in steps.
  [[nodiscard]] virtual int64_t combine(int64_t left, int64_t right) const {
    if (is(OpCode::MINIMUM)) return std::min(left, right);
    if (is(OpCode::MAXIMUM)) return std::max(left, right);
    if (is(OpCode::MUL)) return rescale(left * right, scale);
    if (is(OpCode::DIV)) {
      check_divisor(right);
      return quotient(left, right);
    }
    if (is(OpCode::SUB)) right = -right;
    if (arithmetic == Arithmetic::kFloat32) return float_sum(left, right);
    return rescale(rescale(left << headroom(), input_scales_[0]) +
                       rescale(right << headroom(), input_scales_[1]),
                   scale);
  }

  std::array<int64_t, 2> zero_points{};
  Scale scale{};

 private:
  // A kernel that works in float32 scales each operand straight to the output's steps.
  [[nodiscard]] int64_t float_sum(int64_t left, int64_t right) const {
    const auto term = [&](int64_t steps, Scale own) {
      const double factor = std::ldexp(own.real * scale.real, headroom());
      return static_cast<float>(steps) * static_cast<float>(std::min(factor, 0x1p40));
    };
    return std::llrint(term(left, input_scales_[0]) + term(right, input_scales_[1]));
  }

  static int64_t index_in(const Shape& operand, const Shape& shape, int64_t output_index) {
    int64_t index = 0;
    int64_t stride = 1;
    auto whole = shape.rbegin();
    for (auto own = operand.rbegin(); own != operand.rend(); ++own, ++whole) {
      if (*own != 1) index += output_index % *whole * stride;
      output_index /= *whole;
      stride *= *own;
    }
    return index;
  }

  std::array<Scale, 2> input_scales_{};
};

// In float32 and 8 bits.
class Softmax : public Kernel {
 public:
  void prepare() override {
    length = tensor(0).shape.back();
    gain_ = scale_of(tensor(0)) * node->options_or_defaults<schema::SoftmaxOptionsT>().beta;
    prepare_output(Activation::NONE);
  }

  void eval() override {
    for (int64_t start = 0; start < inputs[0].size(); start += length) {
      const std::span<const double> row = slice(inputs[0].values, start, length);
      const double top = largest(row);
      double sum = 0;
      for (const double value : row) sum += weight((value - top) * gain_);
      for (int64_t i = 0; i < length; ++i) {
        const double part = weight((at(row, i) - top) * gain_);
        if (output.type == DataType::FLOAT32) {
          output.set(row_start(start) + i, part / sum);
        } else {
          output.set(row_start(start) + i, encode(share(part, sum)));
        }
      }
    }
  }

 protected:
  [[nodiscard]] virtual double largest(std::span<const double> row) const {
    return std::ranges::max(row);
  }
  [[nodiscard]] virtual int64_t row_start(int64_t start) const { return start; }
  // In 256ths.
  [[nodiscard]] virtual int64_t share(double part, double sum) const {
    return std::llround(256 * part / sum);
  }

  int64_t length = 0;

 private:
  // With the range of float32.
  static double weight(double exponent) { return exponent > 88 ? INFINITY : std::exp(exponent); }

  double gain_ = 0;
};

}  // namespace litecheck::harness::power
