#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/buffer.h"
#include "model/types.h"

namespace litecheck {

using Shape = std::vector<int32_t>;

// No scales means not quantized. Values are as the file has them, so they may be absurd.
struct Quantization {
  std::vector<float> scales;
  std::vector<int64_t> zero_points;
  int32_t axis = 0;
  // If not 0, there is a scale for each run of this many elements along the last axis.
  int32_t block_size = 0;

  static Quantization per_tensor(float scale, int64_t zero_point) {
    return {.scales = {scale}, .zero_points = {zero_point}};
  }
  friend bool operator==(const Quantization&, const Quantization&) = default;
};

// One level of the tree in which a sparse constant keeps its stored elements, outermost first.
struct SparseLevel {
  // The axis of the tensor that it runs along, and whether it does so inside a block.
  int32_t axis = 0;
  bool is_in_block = false;
  int32_t extent = 0;
  // Both are empty for a dense level. Otherwise parent p has the positions in `indices` from
  // segments[p] up to segments[p + 1].
  std::vector<int32_t> segments{};
  std::vector<int32_t> indices{};

  friend bool operator==(const SparseLevel&, const SparseLevel&) = default;
};

// Saturates at INT64_MAX. Extents must not be negative.
inline int64_t element_count(std::span<const int32_t> shape) {
  int64_t count = 1;
  for (const int32_t extent : shape) {
    if (__builtin_mul_overflow(count, int64_t{extent}, &count)) count = INT64_MAX;
  }
  return count;
}
std::string shape_text(std::span<const int32_t> shape);

struct Tensor {
  DataType type = DataType::FLOAT32;
  Shape shape{};
  Quantization quantization{};
  // A constant's value, or the value that a case feeds to a graph input.
  Buffer data{};
  bool is_constant = false;
  bool is_variable = false;
  std::string name{};
  // A bit for each axis whose extent is known only at run time. For those a file stores 1, unless
  // the tensor is a graph input.
  uint8_t open_axes = 0;
  // Empty unless it is a sparse constant, whose data is then the stored elements alone.
  std::vector<SparseLevel> sparsity{};

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  [[nodiscard]] size_t count() const { return static_cast<size_t>(element_count(shape)); }
  [[nodiscard]] size_t byte_size() const { return (count() * type_info(type).bits + 7) / 8; }
  [[nodiscard]] bool has_data() const { return is_constant || data.size() == byte_size(); }
  // Whether its values are codes that stand for scale * (code - zero point).
  [[nodiscard]] bool is_quantized() const {
    return !quantization.scales.empty() && type_info(type).may_be_quantized;
  }
  // The first channel's; 1 and 0 where there is none.
  [[nodiscard]] float scale() const {
    return quantization.scales.empty() ? 1.0F : quantization.scales.front();
  }
  [[nodiscard]] int64_t zero_point() const {
    return quantization.zero_points.empty() ? 0 : quantization.zero_points.front();
  }

  friend bool operator==(const Tensor&, const Tensor&) = default;
};

// Stored values as doubles, without dequantizing. The type must have values; see `value_size`.
std::vector<double> to_doubles(DataType type, const Buffer& data);
// The elements of an int32 or int64 tensor that has data.
std::vector<int64_t> to_integers(const Tensor& tensor);
// One of those values, in full.
std::string element_text(DataType type, const Buffer& data, size_t index);
// The reverse of `to_doubles`. Integer types saturate and take NaN as 0.
Buffer from_doubles(DataType type, std::span<const double> values);

}  // namespace litecheck
