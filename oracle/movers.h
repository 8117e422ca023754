#pragma once

#include "oracle/coordinates.h"
#include "oracle/validity.h"

// An op that only moves data says where each output element comes from, and nothing else.

namespace litecheck::oracle {

// For each element of an output, its place among those of the op's data operands, one after
// another. A map is not asked about an empty output.
using Sources = std::vector<int64_t>;
// In place of a source: the stored value that stands for 0.
inline constexpr int64_t kZero = -1;
using IndexMap = Sources(const Node& node, size_t output);

// For an op that changes only the shape.
IndexMap in_order;

// `source(at)` gives a position in input 0 for one in the output. One that lies outside it gives 0.
template <typename Source>
Sources sources_by_position(const Node& node, Source source) {
  const Shape& shape = node.input(0).shape;
  Sources sources;
  sources.reserve(node.output().count());
  for_each_position(node.output().shape, [&](const Coordinates& at) {
    const int64_t index = index_of(shape, source(at));
    sources.push_back(index < 0 ? kZero : index);
  });
  return sources;
}

// Adds `count` neighbours, from `first` on.
void append_run(Sources& sources, int64_t first, int64_t count);

RealOutputs move_data(const Node& node, IndexMap* map);

inline Allowance allow_nothing(const Node& /*node*/, size_t /*output*/) { return {}; }

// `allow` can only rate the case, as moved bytes get no bound.
template <IndexMap* Map>
Rule mover(OpCode code, const OperandList& operands, TypeSet types, Rule::Check check,
           decltype(Rule::allow) allow = allow_nothing) {
  return {code,  operands,  types, check, [](const Node& node) { return move_data(node, Map); },
          allow, kMovesData};
}

// As `require_indices`, of an operand of the given shape, of rank 1, and of one element.
Result<Indices> require_table(const Tensor& tensor, const Shape& shape, bool may_be_int64 = false);
Result<Indices> require_vector(const Tensor& tensor, bool may_be_int64 = false);
Result<int64_t> require_one_index(const Tensor& tensor, bool may_be_int64 = false);
// For indices that are read with the data.
Status require_index_type(const Tensor& tensor, TypeSet types);

// One output, whose extents must fit int32.
Result<Inferred> inferred_from(const Indices& extents);
inline Indices extents_of(const Tensor& tensor) { return {std::from_range, tensor.shape}; }

// How many elements one step along the axis before `axis` passes.
inline int64_t count_from(const Shape& shape, size_t axis) {
  return element_count(std::span(shape).subspan(axis));
}

}  // namespace litecheck::oracle
