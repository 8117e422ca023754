#pragma once

#include "oracle/coordinates.h"
#include "oracle/rule.h"

// An op that only moves data says where each output element comes from, and nothing else.

namespace litecheck::oracle {

// For each element of an output, its place among those of the op's data operands, one after
// another.
using Sources = std::vector<int64_t>;
// In place of a source: the stored value that stands for 0.
inline constexpr int64_t kZero = -1;
using IndexMap = Sources(const Node& node, size_t output);

// For an op that changes only the shape.
IndexMap in_order;

// `source(at)` gives a position in input 0 for one in the output. One that lies outside it takes
// `outside`.
template <typename Source>
Sources sources_by_position(const Node& node, Source source, int64_t outside = kZero) {
  const Shape& shape = node.input(0).shape;
  Sources sources;
  sources.reserve(node.output().count());
  for_each_position(node.output().shape, [&](const Coordinates& at) {
    const int64_t index = index_of(shape, source(at));
    sources.push_back(index < 0 ? outside : index);
  });
  return sources;
}

RealOutputs move_data(const Node& node, IndexMap* map);

template <IndexMap* Map>
Rule mover(OpCode code, const OperandList& operands, TypeSet types, Rule::Check check) {
  return {code,
          operands,
          types,
          check,
          [](const Node& node) { return move_data(node, Map); },
          [](const Node& /*node*/, size_t /*output*/) { return Allowance{}; },
          kMovesData};
}

}  // namespace litecheck::oracle
