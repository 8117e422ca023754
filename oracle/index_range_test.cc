#include "oracle/index_range.h"

#include <gmock/gmock.h>

namespace litecheck::oracle {
namespace {

using testing::ElementsAre;
using testing::Optional;

Tensor floats_of(Shape shape) { return {.shape = std::move(shape)}; }
Tensor indices_of(Shape shape, const Shape& values = {}) {
  return {.type = DataType::INT32, .shape = std::move(shape), .data = Buffer::copy_of(values)};
}

std::optional<Shape> limits_of(Operator op, std::vector<Tensor> inputs, size_t input) {
  return index_limits(only_node(single_op_graph(std::move(op), std::move(inputs), {Tensor{}})),
                      input);
}

TEST(IndexLimits, AreKnownBeforeTheIndicesHaveData) {
  Operator gather{OpCode::GATHER};
  gather.options.Set(schema::GatherOptionsT{.axis = -2});
  const Tensor table = floats_of({4, 5, 6});
  EXPECT_THAT(limits_of(gather, {table, indices_of({9})}, 1), Optional(ElementsAre(5)));
  EXPECT_THAT(limits_of({OpCode::GATHER_ND}, {table, indices_of({9, 2})}, 1),
              Optional(ElementsAre(4, 5)));
  EXPECT_THAT(limits_of({OpCode::EMBEDDING_LOOKUP}, {indices_of({9}), table}, 0),
              Optional(ElementsAre(4)));
  EXPECT_THAT(
      limits_of({OpCode::DYNAMIC_UPDATE_SLICE}, {table, floats_of({4, 1, 2}), indices_of({3})}, 2),
      Optional(ElementsAre(1, 5, 5)));
  EXPECT_THAT(limits_of({OpCode::SCATTER_ND},
                        {indices_of({9, 1}), floats_of({9, 3}), indices_of({2}, {7, 3})}, 0),
              Optional(ElementsAre(7)));
  EXPECT_THAT(
      limits_of({OpCode::ONE_HOT}, {indices_of({9}), indices_of({}, {8}), Tensor{}, Tensor{}}, 0),
      Optional(ElementsAre(8)));
}

TEST(IndexLimits, AreNothingForAnotherOperandOrAMalformedNode) {
  const Tensor table = floats_of({4});
  EXPECT_FALSE(limits_of({OpCode::GATHER}, {table, indices_of({9})}, 0));
  EXPECT_FALSE(limits_of({OpCode::TILE}, {table, indices_of({1})}, 1));
  EXPECT_FALSE(limits_of({OpCode::GATHER}, {table}, 1));
  EXPECT_FALSE(limits_of({OpCode::GATHER_ND}, {table, indices_of({9, 2})}, 1));
}

}  // namespace
}  // namespace litecheck::oracle
