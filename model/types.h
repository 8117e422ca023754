#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema_generated.h"

namespace litecheck {

using schema::DataType;

struct TypeInfo {
  enum class Kind : uint8_t { kOpaque, kFloat, kSigned, kUnsigned, kBool };

  DataType type;
  Kind kind;
  // 0 where elements have no fixed size.
  uint8_t bits;
  // Whether a scale means anything on a tensor of the type. See Tensor::is_quantized.
  bool may_be_quantized = false;
  // Whether `with_type` has a C++ type for it.
  bool is_numeric = false;
};

// Numeric types come first, in the order in which reports show them.
inline constexpr auto kTypeTable = [] {
  using enum DataType;
  using enum TypeInfo::Kind;
  return std::to_array<TypeInfo>({
      {.type = FLOAT32, .kind = kFloat, .bits = 32, .is_numeric = true},
      {.type = UINT8, .kind = kUnsigned, .bits = 8, .may_be_quantized = true, .is_numeric = true},
      {.type = INT8, .kind = kSigned, .bits = 8, .may_be_quantized = true, .is_numeric = true},
      {.type = INT16, .kind = kSigned, .bits = 16, .may_be_quantized = true, .is_numeric = true},
      {.type = INT32, .kind = kSigned, .bits = 32, .may_be_quantized = true, .is_numeric = true},
      {.type = INT64, .kind = kSigned, .bits = 64, .may_be_quantized = true, .is_numeric = true},
      {.type = BOOL, .kind = kBool, .bits = 8, .is_numeric = true},
      {.type = INT4, .kind = kSigned, .bits = 4, .may_be_quantized = true},
      {.type = FLOAT16, .kind = kFloat, .bits = 16},
      {.type = BFLOAT16, .kind = kFloat, .bits = 16},
      {.type = FLOAT64, .kind = kFloat, .bits = 64},
      {.type = UINT16, .kind = kUnsigned, .bits = 16},
      {.type = UINT32, .kind = kUnsigned, .bits = 32},
      {.type = UINT64, .kind = kUnsigned, .bits = 64},
      {.type = COMPLEX64, .kind = kFloat, .bits = 64},
      {.type = COMPLEX128, .kind = kOpaque, .bits = 128},
      {.type = INT2, .kind = kSigned, .bits = 2, .may_be_quantized = true},
      {.type = UINT4, .kind = kUnsigned, .bits = 4, .may_be_quantized = true},
      {.type = FLOAT8_E4M3FN, .kind = kOpaque, .bits = 8},
      {.type = FLOAT8_E5M2, .kind = kOpaque, .bits = 8},
      {.type = STRING, .kind = kOpaque, .bits = 0},
      {.type = RESOURCE, .kind = kOpaque, .bits = 0},
      {.type = VARIANT, .kind = kOpaque, .bits = 0},
  });
}();

// A number that the table lacks is opaque, and has no size.
constexpr const TypeInfo& type_info(DataType type) {
  static constexpr auto kByNumber = [] {
    std::array<TypeInfo, 256> rows{};
    for (const TypeInfo& row : kTypeTable) rows[static_cast<uint8_t>(row.type)] = row;
    return rows;
  }();
  return kByNumber[static_cast<uint8_t>(type)];
}

constexpr bool is_numeric(DataType type) { return type_info(type).is_numeric; }
constexpr bool is_float(DataType type) { return type_info(type).kind == TypeInfo::Kind::kFloat; }
// 0 where elements have no whole, known size.
constexpr size_t element_size(DataType type) { return type_info(type).bits / 8U; }

// Whether litecheck reads and writes the type's values. Tensors of other types are only carried.
constexpr bool has_values(DataType type) {
  return is_numeric(type) || type == DataType::FLOAT16 || type == DataType::COMPLEX64;
}
// An element of complex64 is two values: its real part, and then its imaginary part.
constexpr size_t value_size(DataType type) {
  return type == DataType::COMPLEX64 ? sizeof(float) : element_size(type);
}

// Whether it is one of the narrow types in which converters store quantized activations.
constexpr bool holds_codes(DataType type) {
  const TypeInfo& info = type_info(type);
  return info.may_be_quantized && (info.bits == 8 || info.bits == 16);
}

// Whether results of the type are exact bytes: a double cannot hold every int64, and a bool or a
// packed type has bit patterns that stand for no number.
constexpr bool is_exact(DataType type) {
  const TypeInfo& info = type_info(type);
  return info.kind == TypeInfo::Kind::kBool ||
         (!is_float(type) && (info.bits > 32 || info.bits < 8));
}

struct CodeRange {
  int32_t min;
  int32_t max;
};

// A float, or an integer of 32 bits or more, gets the range of int32.
constexpr CodeRange code_range(DataType type) {
  const TypeInfo& info = type_info(type);
  if (info.kind == TypeInfo::Kind::kBool) return {0, 1};
  if (is_float(type) || info.bits == 0 || info.bits >= 32) return {INT32_MIN, INT32_MAX};
  const int32_t lowest = info.kind == TypeInfo::Kind::kSigned ? -(1 << (info.bits - 1)) : 0;
  return {lowest, lowest + (1 << info.bits) - 1};
}

std::string type_name(DataType type);
std::optional<DataType> parse_type(std::string_view name);

// Calls `function(T{})` with the C++ type of a numeric type. A bool is a byte, as a file or a
// target may put any value there.
template <typename Function>
decltype(auto) with_type(DataType type, Function&& function) {
  switch (type) {
    case DataType::FLOAT32:
      return function(float{});
    case DataType::UINT8:
    case DataType::BOOL:
      return function(uint8_t{});
    case DataType::INT8:
      return function(int8_t{});
    case DataType::INT16:
      return function(int16_t{});
    case DataType::INT32:
      return function(int32_t{});
    case DataType::INT64:
      return function(int64_t{});
    default:
      std::abort();
  }
}

class TypeSet {
 public:
  constexpr TypeSet(std::initializer_list<DataType> types) {
    for (const DataType type : types) bits_ |= bit_of(type);
  }

  [[nodiscard]] constexpr bool contains(DataType type) const { return (bits_ & bit_of(type)) != 0; }
  [[nodiscard]] constexpr int size() const { return std::popcount(bits_); }
  // In the order of the table.
  [[nodiscard]] std::vector<DataType> list() const;

  friend constexpr TypeSet operator|(TypeSet a, TypeSet b) { return a.bits_ |= b.bits_, a; }
  friend constexpr TypeSet operator-(TypeSet a, TypeSet b) { return a.bits_ &= ~b.bits_, a; }
  friend bool operator==(TypeSet, TypeSet) = default;

 private:
  static constexpr uint64_t bit_of(DataType type) {
    return static_cast<uint8_t>(type) < 64 ? uint64_t{1} << static_cast<uint8_t>(type) : 0;
  }

  uint64_t bits_ = 0;
};

inline constexpr TypeSet kFloatOnly{DataType::FLOAT32};
inline constexpr TypeSet kQuantizedTypes{DataType::UINT8, DataType::INT8, DataType::INT16};
inline constexpr TypeSet kFloatAndQuantized = kFloatOnly | kQuantizedTypes;
inline constexpr TypeSet kArithmeticTypes = kFloatAndQuantized | TypeSet{DataType::INT32};
inline constexpr TypeSet kNumericTypes =
    kArithmeticTypes | TypeSet{DataType::INT64, DataType::BOOL};

}  // namespace litecheck
