#pragma once

#include "harness/measure/power/fault.h"
#include "harness/measure/power/layer.h"

// Faults that were written without a look at the generator, each in one op and type. Keep them so:
// one that is missed calls for a better generator, and never for an easier fault.
namespace litecheck::harness::power {

// For the tables, beside the types of fault.h.
using DataType::BOOL, DataType::COMPLEX64, DataType::FLOAT16, DataType::INT4, DataType::INT64;

struct BlindFault {
  std::string_view id;
  OpCode op;
  DataType type;
  std::string_view mistake;
  void (*alter)(Layer& layer);
};

std::span<const BlindFault> blind_arithmetic_faults();
std::span<const BlindFault> blind_layer_faults();
std::span<const BlindFault> blind_moving_faults();
std::string_view blind_needs(std::string_view id);

// Whether an index lies after the last whole vector.
constexpr bool is_in_tail(size_t index, size_t count, size_t lanes) {
  return index >= count / lanes * lanes;
}

}  // namespace litecheck::harness::power
