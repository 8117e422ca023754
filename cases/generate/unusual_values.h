#pragma once

#include <optional>

#include "cases/spec/op_cases.h"

// Values that ordinary data lacks, put into a case whose tensors have been filled.
namespace litecheck::cases {

struct UnusualValues {
  // Floats are scaled until the largest of an operand has this exponent.
  std::optional<int32_t> exponent{};
  // An infinity or NaN, which takes the place of some floats, as in a mask.
  std::optional<float> non_finite{};
  // Converters keep int8 weights within -127..127, but other tools do not.
  bool has_lowest_weights = false;
};

UnusualValues draw_unusual_values(Choices& choices, const Spec& spec);

// `contents` are those of the first tensors. For a target of half precision, all floats then fit
// it.
void put_unusual_values(const UnusualValues& unusual, const oracle::Criteria& criteria,
                        std::span<const Content> contents, Subgraph& graph, Random& random);

}  // namespace litecheck::cases
