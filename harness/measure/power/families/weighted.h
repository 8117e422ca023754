#pragma once

#include "harness/measure/power/plain_kernel.h"

namespace litecheck::harness::power {

// The quantized convolutions, and FULLY_CONNECTED as one over a batch of single pixels.
class Weighted : public WindowKernel {
 public:
  void prepare() override {
    const Tensor& input = tensor(data_input());
    const Tensor& filter = tensor(1);
    const Shape& shape = node->output().shape;
    input_offset = -zero_point_of(input);
    filter_offset = -zero_point_of(filter);
    channels = at(filter.shape, is(OpCode::DEPTHWISE_CONV_2D) ? 3 : 0);
    if (is(OpCode::FULLY_CONNECTED)) {
      input_depth = depth = at(filter.shape, 1);
      batches = divide(element_count(input.shape), depth);
      prepare_output(
          node->options_or_defaults<schema::FullyConnectedOptionsT>().fused_activation_function);
    } else {
      input_depth = at(input.shape, 3);
      depth = is(OpCode::DEPTHWISE_CONV_2D) ? 1 : at(filter.shape, 3);
      if (is(OpCode::CONV_2D)) read_options(options<schema::Conv2DOptionsT>());
      if (is(OpCode::DEPTHWISE_CONV_2D)) read_options(options<schema::DepthwiseConv2DOptionsT>());
      if (is(OpCode::TRANSPOSE_CONV)) {
        // Its padding is that of the convolution that it undoes.
        read_options(options<schema::TransposeConvOptionsT>());
        prepare_window(shape, input.shape);
        for (Axis* axis : {&height, &width}) std::swap(axis->input, axis->output);
      } else {
        prepare_window(input.shape, shape);
      }
    }
    channels_per_group = divide(channels, divide(input_depth, depth));
    trap_if(filter.quantization.scales.empty(), "null read");
    for (const float scale : filter.quantization.scales)
      scales.push_back(make_scale(multiplier(scale_of(input), scale, scale_of(node->output()))));
    is_wide = input.type == DataType::INT16 &&
              !(node->has_input(bias_input()) && tensor(bias_input()).type == DataType::INT32);
  }

  void eval() override {
    for (Place place; place.batch < batches; ++place.batch) {
      for (place.y = 0; place.y < height.output; ++place.y) {
        for (place.x = 0; place.x < width.output; ++place.x) eval_pixel(place);
      }
    }
  }

 protected:
  struct Place {
    int64_t batch = 0;
    int64_t y = 0;
    int64_t x = 0;
  };
  // Stands for a position in the padding.
  static constexpr int64_t kOutside = -1;

  [[nodiscard]] size_t data_input() const { return is(OpCode::TRANSPOSE_CONV) ? 2 : 0; }
  [[nodiscard]] size_t bias_input() const { return is(OpCode::TRANSPOSE_CONV) ? 3 : 2; }

  [[nodiscard]] virtual double multiplier(double input, double filter, double result) const {
    return input * filter / result;
  }
  [[nodiscard]] virtual int64_t taps(const Axis& axis) const { return axis.filter; }
  [[nodiscard]] virtual int64_t source(const Axis& axis, int64_t position, int64_t tap) const {
    int64_t found = position * axis.stride - axis.pad + tap * axis.dilation;
    if (is(OpCode::TRANSPOSE_CONV)) {
      const int64_t spread = position + axis.pad - tap;
      found = spread % axis.stride == 0 ? spread / axis.stride : kOutside;
    }
    return found >= 0 && found < axis.input ? found : kOutside;
  }
  [[nodiscard]] virtual int64_t filter_index(int64_t channel, int64_t tap) const {
    if (is(OpCode::DEPTHWISE_CONV_2D)) return tap * channels + channel;
    return (channel * height.filter * width.filter + tap) * depth;
  }
  // Sums of 8-bit and 16-bit products are exact in double.
  [[nodiscard]] virtual double dot(std::span<const double> values,
                                   std::span<const double> weights) const {
    double sum = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      sum += (values[i] + static_cast<double>(input_offset)) *
             (weights[i] + static_cast<double>(filter_offset));
    }
    return sum;
  }
  [[nodiscard]] virtual bool reads_padding() const { return false; }
  [[nodiscard]] virtual double dot_with_padding(int64_t /*filter_index*/) const { return 0; }
  [[nodiscard]] virtual int64_t bias(Place /*place*/, int64_t channel) const {
    return node->has_input(bias_input()) ? inputs[bias_input()][channel] : 0;
  }
  [[nodiscard]] virtual Scale scale_for(int64_t channel) const {
    return at(scales, scales.size() == 1 ? 0 : channel);
  }
  [[nodiscard]] int64_t rescale(int64_t value, Scale scale) const override {
    // Fixed point has no room for a 48-bit sum times a 31-bit mantissa.
    if (is_wide && arithmetic <= Arithmetic::kSingle)
      return kernels::rescale_wide(value, scale.fixed);
    return WindowKernel::rescale(value, scale);
  }
  [[nodiscard]] virtual int64_t output_index(Place place) const {
    return ((place.batch * height.output + place.y) * width.output + place.x) * channels;
  }

  virtual void eval_pixel(Place place) {
    contacts_.clear();
    for (int64_t row = 0; row < taps(height); ++row) {
      const int64_t y = source(height, place.y, row);
      for (int64_t column = 0; column < taps(width); ++column) {
        const int64_t x = source(width, place.x, column);
        const bool is_outside = y == kOutside || x == kOutside;
        if (is_outside && !reads_padding()) continue;
        contacts_.emplace_back(row * width.filter + column,
                               is_outside ? kOutside : pixel(place.batch, y, x));
      }
    }
    const int64_t first_output = output_index(place);
    for (int64_t channel = 0; channel < channels; ++channel) {
      const int64_t group_start = divide(channel, channels_per_group) * depth;
      double sum = 0;
      for (const auto& [tap, from] : contacts_) {
        sum +=
            from == kOutside
                ? dot_with_padding(filter_index(channel, tap))
                : dot(slice(inputs[data_input()].values, from * input_depth + group_start, depth),
                      slice(inputs[1].values, filter_index(channel, tap), depth));
      }
      const int64_t accumulator =
          static_cast<int64_t>(std::clamp(sum, -0x1p60, 0x1p60)) + bias(place, channel);
      output.set(first_output + channel, encode(rescale(accumulator, scale_for(channel))));
    }
  }

  int64_t input_depth = 0;
  // Of one group.
  int64_t depth = 0;
  int64_t channels = 0;
  int64_t channels_per_group = 0;
  int64_t input_offset = 0;
  int64_t filter_offset = 0;
  std::vector<Scale> scales;
  // Whether the accumulator has 64 bits.
  bool is_wide = false;

 private:
  template <typename Options>
  void read_options(const Options& options) {
    const Shape& filter = tensor(1).shape;
    height = {.filter = at(filter, 1), .stride = options.stride_h, .padding = options.padding};
    width = {.filter = at(filter, 2), .stride = options.stride_w, .padding = options.padding};
    if constexpr (requires { options.dilation_h_factor; }) {
      height.dilation = options.dilation_h_factor;
      width.dilation = options.dilation_w_factor;
    }
    prepare_output(options.fused_activation_function);
  }

  // Each tap with the pixel that it lies on.
  std::vector<std::pair<int64_t, int64_t>> contacts_;
};

}  // namespace litecheck::harness::power
