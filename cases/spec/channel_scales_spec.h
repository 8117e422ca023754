#pragma once

#include "cases/spec/op_cases.h"

// A first input that is stored as weights are: in 8 or 4 bits, with a scale for each index of an
// axis or one for all. These follow the ordinary functions, and leave other types alone.
namespace litecheck::cases {

void draw_channel_scales(Choices& choices, Spec& spec);
void lay_out_channel_scales(const Spec& spec, Layout& layout);
void describe_channel_scales(const Node& node, Spec& spec);

}  // namespace litecheck::cases
