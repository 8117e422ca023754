#include "harness/measure/bench/layers.h"

#include "cases/spec/choices.h"

namespace litecheck::bench {
namespace {

using enum schema::DataType;

Tensor blank(DataType type, Shape shape, float scale) {
  Tensor tensor{type, std::move(shape)};
  const int64_t zero_point = type == UINT8 ? 120 : type == INT8 ? -8 : 0;
  if (holds_codes(type)) tensor.quantization = Quantization::per_tensor(scale, zero_point);
  return tensor;
}

// Within 100 steps of the real value 0, and never on it, so that it can be a divisor.
Tensor with_data(Tensor tensor, cases::Choices& choices) {
  std::vector<double> values(tensor.count());
  for (double& value : values) {
    value = choices.between(1, 100);
    if (choices.percent(50)) value = -value;
    value = tensor.type == FLOAT32 ? value / 13 : value + static_cast<double>(tensor.zero_point());
  }
  tensor.data = from_doubles(tensor.type, values);
  return tensor;
}

void add_weights(const Layer& layer, int32_t channels, std::vector<Tensor>& inputs,
                 cases::Choices& choices) {
  const bool is_per_channel = layer.type == INT8 || layer.type == INT16;
  Tensor filter =
      blank(is_per_channel ? INT8 : layer.type, {1, layer.filter, layer.filter, channels}, 0.004F);
  if (is_per_channel) {
    filter.quantization = {.scales = {}, .zero_points = {}, .axis = 3};
    for (int32_t channel = 0; channel < channels; ++channel) {
      filter.quantization.scales.push_back(static_cast<float>(choices.magnitude(-9, -7)));
      filter.quantization.zero_points.push_back(0);
    }
  }
  Tensor bias{layer.type == FLOAT32 ? FLOAT32 : layer.type == INT16 ? INT64 : INT32, {channels}};
  for (const float scale : filter.quantization.scales) {
    bias.quantization.scales.push_back(scale * inputs[0].scale());
    bias.quantization.zero_points.push_back(0);
  }
  for (Tensor* constant : {&filter, &bias}) {
    constant->is_constant = true;
    inputs.push_back(with_data(*constant, choices));
  }
}

}  // namespace

std::span<const Layer> common_layers() {
  using enum schema::OpCode;
  static const std::vector<Layer> kLayers{
      {"depthwise 3x3, 112x112x32", DEPTHWISE_CONV_2D, FLOAT32, {1, 112, 112, 32}, 3},
      {"depthwise 3x3, 112x112x32", DEPTHWISE_CONV_2D, INT8, {1, 112, 112, 32}, 3},
      {"depthwise 3x3, 112x112x32", DEPTHWISE_CONV_2D, INT16, {1, 112, 112, 32}, 3},
      {"depthwise 3x3, 14x14x512", DEPTHWISE_CONV_2D, FLOAT32, {1, 14, 14, 512}, 3},
      {"depthwise 3x3, 14x14x512", DEPTHWISE_CONV_2D, INT8, {1, 14, 14, 512}, 3},
      {"average pool 3x3 stride 2, 56x56x64", AVERAGE_POOL_2D, FLOAT32, {1, 56, 56, 64}, 3, 2},
      {"average pool 3x3 stride 2, 56x56x64", AVERAGE_POOL_2D, INT8, {1, 56, 56, 64}, 3, 2},
      {"max pool 3x3 stride 2, 112x112x64", MAX_POOL_2D, FLOAT32, {1, 112, 112, 64}, 3, 2},
      {"max pool 3x3 stride 2, 112x112x64", MAX_POOL_2D, INT8, {1, 112, 112, 64}, 3, 2},
      {"L2 pool 3x3 stride 2, 56x56x64", L2_POOL_2D, FLOAT32, {1, 56, 56, 64}, 3, 2},
      {"RELU6, 2^20", RELU6, FLOAT32, {1 << 20}},
      {"RELU6, 2^20", RELU6, INT8, {1 << 20}},
      {"DIV, 2^20", DIV, FLOAT32, {1 << 20}},
      {"DIV, 2^20", DIV, UINT8, {1 << 20}}};
  return kLayers;
}

std::span<const Layer> odd_layers() {
  using enum schema::OpCode;
  static const std::vector<Layer> kLayers{
      {"depthwise 5x5 stride 2, 37x23x19", DEPTHWISE_CONV_2D, FLOAT32, {1, 37, 23, 19}, 5, 2},
      {"depthwise 5x5 stride 2, 37x23x19", DEPTHWISE_CONV_2D, INT8, {1, 37, 23, 19}, 5, 2},
      {"depthwise 3x3, 48x48x8", DEPTHWISE_CONV_2D, INT8, {1, 48, 48, 8}, 3},
      {"depthwise 3x3 times 8, 49x40x1", DEPTHWISE_CONV_2D, UINT8, {1, 49, 40, 1}, 3, 1, 8},
      {"depthwise 3x3, 3x3x250", DEPTHWISE_CONV_2D, INT16, {1, 3, 3, 250}, 3},
      {"average pool 7x7 stride 7, 7x7x1001", AVERAGE_POOL_2D, UINT8, {1, 7, 7, 1001}, 7, 7},
      {"average pool 2x2 stride 2, 31x33x3", AVERAGE_POOL_2D, FLOAT32, {1, 31, 33, 3}, 2, 2},
      {"max pool 2x2 stride 2, 27x27x24", MAX_POOL_2D, INT8, {1, 27, 27, 24}, 2, 2},
      {"max pool 5x5, 13x13x77", MAX_POOL_2D, INT16, {1, 13, 13, 77}, 5},
      {"L2 pool 3x3, 9x11x5", L2_POOL_2D, FLOAT32, {1, 9, 11, 5}, 3},
      {"RELU, 1001", RELU, INT16, {1001}},
      {"RELU6, 10007", RELU6, FLOAT32, {10007}},
      {.name = "DIV, 999x3 by 3", .op = DIV, .type = FLOAT32, .shape = {999, 3}, .divisor = {3}},
      {.name = "DIV, 61x67 by 61x1",
       .op = DIV,
       .type = UINT8,
       .shape = {61, 67},
       .divisor = {61, 1}},
      {"DIV, 4099", DIV, INT32, {4099}}};
  return kLayers;
}

Subgraph model_of(const Layer& layer) {
  cases::SeededChoices choices(1);
  Operator op{layer.op};
  std::vector<Tensor> inputs{with_data(blank(layer.type, layer.shape, 0.1F), choices)};
  Tensor output = blank(layer.type, layer.shape, 0.17F);
  if (layer.filter > 0) {
    output.shape[1] = (layer.shape[1] + layer.stride - 1) / layer.stride;
    output.shape[2] = (layer.shape[2] + layer.stride - 1) / layer.stride;
    output.shape[3] *= layer.depth_multiplier;
  }
  if (layer.op == OpCode::DEPTHWISE_CONV_2D) {
    op.options.Set(schema::DepthwiseConv2DOptionsT{.stride_w = layer.stride,
                                                   .stride_h = layer.stride,
                                                   .depth_multiplier = layer.depth_multiplier});
    add_weights(layer, output.shape[3], inputs, choices);
  } else if (layer.filter > 0) {
    op.options.Set(schema::Pool2DOptionsT{.stride_w = layer.stride,
                                          .stride_h = layer.stride,
                                          .filter_width = layer.filter,
                                          .filter_height = layer.filter});
    output.quantization = inputs[0].quantization;
  } else if (layer.op == OpCode::DIV) {
    op.options.Set(schema::DivOptionsT{});
    const Shape& shape = layer.divisor.empty() ? layer.shape : layer.divisor;
    inputs.push_back(with_data(blank(layer.type, shape, 0.1F), choices));
  }
  return single_op_graph(std::move(op), std::move(inputs), {std::move(output)});
}

}  // namespace litecheck::bench
