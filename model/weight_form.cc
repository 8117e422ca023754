#include "model/weight_form.h"

namespace litecheck {

bool WeightForms::contains(const Tensor& data, const Tensor& weights) const {
  const bool is_int4 = weights.type == DataType::INT4;
  if (weights.quantization.block_size != 0)
    return has_blocks && is_int4 && data.type == DataType::FLOAT32;
  if (weights.type == DataType::UINT8) return has_uint8 && weights.quantization.scales.size() == 1;
  return !is_int4 || int4_data.contains(data.type);
}

WeightForms weight_forms(OpCode code) {
  using enum DataType;
  constexpr TypeSet kAnySigned{INT8, INT16, FLOAT32};
  if (code == OpCode::FULLY_CONNECTED)
    return {.int4_data = kAnySigned, .has_uint8 = true, .has_blocks = true};
  if (code == OpCode::CONV_2D) return {.int4_data = kAnySigned, .has_uint8 = true};
  if (code == OpCode::DEPTHWISE_CONV_2D) return {.int4_data = {INT8}};
  return {};
}

bool asks_for_asymmetric_inputs(const Node& node) {
  if (node.code() == OpCode::BATCH_MATMUL)
    return node.options_or_defaults<schema::BatchMatMulOptionsT>().asymmetric_quantize_inputs;
  return node.code() == OpCode::FULLY_CONNECTED &&
         node.options_or_defaults<schema::FullyConnectedOptionsT>().asymmetric_quantize_inputs;
}

Tensor unpacked(Tensor tensor) {
  if (tensor.type != DataType::INT4) return tensor;
  const ByteSpan bytes = tensor.data.bytes();
  tensor.type = DataType::INT8;
  tensor.data = Buffer::make<int8_t>(std::min(tensor.count(), 2 * bytes.size()),
                                     [&](std::span<int8_t> codes) {
                                       for (size_t i = 0; i < codes.size(); ++i)
                                         codes[i] = int4_at(bytes.data(), i);
                                     });
  return tensor;
}

Buffer pack_int4(std::span<const int8_t> codes) {
  const auto nibble = [&](size_t i) {
    return i < codes.size() ? std::clamp<int>(codes[i], -8, 7) & 0xF : 0;
  };
  return Buffer::make<uint8_t>((codes.size() + 1) / 2, [&](std::span<uint8_t> bytes) {
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = static_cast<uint8_t>(nibble(2 * i) | nibble(2 * i + 1) << 4);
  });
}

size_t scale_run(const Tensor& tensor) {
  const Quantization& quantization = tensor.quantization;
  if (quantization.block_size != 0) return static_cast<size_t>(quantization.block_size);
  if (quantization.scales.size() == 1) return tensor.count();
  return static_cast<size_t>(
      element_count(std::span(tensor.shape).subspan(static_cast<size_t>(quantization.axis) + 1)));
}

}  // namespace litecheck
