#pragma once

#include "cases/spec/choices.h"
#include "model/model.h"

namespace litecheck::cases {

// Makes one hostile change to a model of one operator: to an option, a scale, a zero point, a
// type, a shape, the list of operands or a value. Some cases get hostile inputs as well. It knows
// nothing of the op, and the oracle says what tier the result is. The model still passes
// `validate`, with data in every input. If the oracle finds the operator valid, its stored
// shapes are right: a change that rules that out is taken back, and another is tried.
void damage(Subgraph& graph, Choices& choices);

// Values that arithmetic on sizes, and on scales, tends to get wrong.
int32_t hostile_integer(Choices& choices);
float hostile_float(Choices& choices);

}  // namespace litecheck::cases
