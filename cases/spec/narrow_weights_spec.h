#pragma once

#include "cases/spec/op_cases.h"

// The cases of the types hybrid and int4. Each is an ordinary case of its data's type, with the
// weights narrowed afterwards. The weights are input 1.
namespace litecheck::cases {

void draw_any_weights(decltype(OpCases::draw) ordinary, Choices& choices, Spec& spec);
Layout lay_out_any_weights(decltype(OpCases::lay_out) ordinary, const Spec& spec);
void describe_any_weights(decltype(OpCases::describe) ordinary, const Node& node, Spec& spec);

// The row of an op whose three functions know only its ordinary types.
template <auto kDraw, auto kLayOut, auto kDescribe>
OpCases with_any_weights(OpCode code, decltype(OpCases::version) version) {
  return {code, [](Choices& choices, Spec& spec) { draw_any_weights(kDraw, choices, spec); },
          [](const Spec& spec) { return lay_out_any_weights(kLayOut, spec); },
          [](const Node& node, Spec& spec) { describe_any_weights(kDescribe, node, spec); },
          version};
}

}  // namespace litecheck::cases
