#pragma once

#include "cases/spec/op_cases.h"

// An op's float16 cases are its float32 ones, with other types. See model/half_ops.h.
namespace litecheck::cases {

// The spec whose data a float16 or complex64 case is drawn with. Any other stays as it is.
Spec as_float32(const Spec& spec);

// Each is the row's own function, extended to float16.
void draw_with_half(const OpCases& row, Choices& choices, Spec& spec);
Layout lay_out_with_half(const OpCases& row, const Spec& spec);
void describe_with_half(const OpCases& row, const Node& node, Spec& spec);
int32_t version_with_half(const OpCases& row, const Node& node);

}  // namespace litecheck::cases
