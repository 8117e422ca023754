#pragma once

#include "model/node.h"

// Weights that are narrower than their op's data calls for: int4 ones, and codes on float data.
namespace litecheck {

// Names the cases that have 8-bit weights on float32 data, as int4 names those with int4 weights.
// It is not in the format, and no tensor has it.
inline constexpr auto kHybrid = static_cast<DataType>(63);

inline bool is_hybrid(const Tensor& data, const Tensor& weights) {
  return data.type == DataType::FLOAT32 &&
         TypeSet{DataType::INT8, DataType::UINT8, DataType::INT4}.contains(weights.type);
}

inline bool has_narrow_weights(const Tensor& data, const Tensor& weights) {
  return weights.type == DataType::INT4 || is_hybrid(data, weights);
}

// The narrow weights that LiteRT or TFLite Micro takes in an op, beside int8 on float32.
struct WeightForms {
  // The types of data that may have int4 weights.
  TypeSet int4_data{};
  // Before int8, converters put the same signed bytes in a uint8 tensor.
  bool has_uint8 = false;
  // Of int4 on float32.
  bool has_blocks = false;

  // For operands that have narrow weights.
  [[nodiscard]] bool contains(const Tensor& data, const Tensor& weights) const;
};
WeightForms weight_forms(OpCode code);

// The option of FULLY_CONNECTED and BATCH_MATMUL; false for any other op.
bool asks_for_asymmetric_inputs(const Node& node);

// int4 values lie two to a byte, the first in the low half, with no padding between rows.
constexpr int8_t int4_at(const uint8_t* bytes, size_t index) {
  const int nibble = bytes[index / 2] >> (index % 2 * 4) & 0xF;
  return static_cast<int8_t>((nibble ^ 8) - 8);
}

// An int4 tensor as an int8 one with the same values. Any other comes back as it is.
Tensor unpacked(Tensor tensor);
// Values as the data of an int4 tensor. They saturate.
Buffer pack_int4(std::span<const int8_t> codes);

// Whether DEQUANTIZE reads it as stored weights: int4, or 8 bits with more than one scale.
inline bool is_int4_or_by_channel(const Tensor& tensor) {
  return tensor.quantization.block_size == 0 &&
         (tensor.type == DataType::INT4 ||
          (tensor.is_quantized() && element_size(tensor.type) == 1 &&
           tensor.quantization.scales.size() > 1));
}

// How many elements in a row share a scale, if the tensor's quantization is sound. The scales
// repeat where axes come before the quantized one.
size_t scale_run(const Tensor& tensor);

}  // namespace litecheck
