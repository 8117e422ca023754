#pragma once

#include "cases/spec/op_cases.h"

// Any op whose axes, sizes or paddings are mostly constants may get them as inputs. A converter
// then cannot know its output's shape, and marks that as open.
namespace litecheck::cases {

void draw_run_time_shapes(Choices& choices, Spec& spec);
// Before the layout is assembled.
void lay_out_run_time_shapes(const Spec& spec, Layout& layout);
// Once the outputs have their shapes.
void open_outputs(const Spec& spec, Subgraph& graph);
void describe_run_time_shapes(const Node& node, Spec& spec);

}  // namespace litecheck::cases
