#include <cmath>

#include "cases/named/derivation.h"
#include "cases/named/named_case.h"
#include "model/weight_form.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kGatherDigest(OpCode::GATHER, 0x926c33cec1d688fb);
const PinnedDigest kGatherNdDigest(OpCode::GATHER_ND, 0x053bd978916245c8);
const PinnedDigest kEmbeddingLookupDigest(OpCode::EMBEDDING_LOOKUP, 0xff358525ed8c252a);

const Derivation kEmbeddingBound({OpCode::EMBEDDING_LOOKUP},
                                 [](const Node& node, const std::vector<double>& results) {
                                   const bool dequantizes =
                                       node.output().type != node.input(1).type;
                                   return for_each_result(results, [&](size_t /*i*/, double y) {
                                     return dequantizes ? kU * std::abs(y) : 0;
                                   });
                                 });

Operator gather(int32_t axis, int32_t batch_dims = 0) {
  return with_options(OpCode::GATHER,
                      schema::GatherOptionsT{.axis = axis, .batch_dims = batch_dims});
}

Tensor two_rows() { return real({2, 3}, {1, 2, 3, 4, 5, 6}); }

TEST_P(NamedCase, GatherPutsTheIndicesShapeInThePlaceOfItsAxis) {
  expect_outputs(gather(0), {two_rows(), whole(INT64, {}, {1})}, {real({3}, {4, 5, 6})});
  expect_outputs(gather(-1), {two_rows(), whole(INT16, {2, 1}, {2, 0})},
                 {real({2, 2, 1}, {3, 1, 6, 4})});
  expect_outputs(gather(1), {two_rows(), whole(INT32, {0}, {})}, {real({2, 0}, {})});
}

TEST_P(NamedCase, GatherGivesEachBatchItsOwnIndices) {
  const Tensor positions = whole(INT32, {2, 1}, {2, 0});
  expect_outputs(gather(1, 1), {two_rows(), positions}, {real({2, 1}, {3, 4})});
  // A negative count is from the rank of the indices.
  expect_outputs(gather(1, -1), {two_rows(), positions}, {real({2, 1}, {3, 4})});
  expect_refusal(gather(0, 1), {two_rows(), positions}, {real({2, 1}, {})}, "batch_dims");
}

TEST_P(NamedCase, GatherNdTakesElementsOrSlices) {
  expect_outputs({OpCode::GATHER_ND}, {two_rows(), whole(INT32, {2, 2}, {1, 0, 0, 2})},
                 {real({2}, {4, 3})});
  expect_outputs({OpCode::GATHER_ND}, {two_rows(), whole(INT32, {1}, {1})}, {real({3}, {4, 5, 6})});
}

TEST_P(NamedCase, LookupsRefuseAnIndexOutOfRange) {
  for (const double index : {-1.0, 3.0, 0x1p32})
    expect_refusal(gather(1), {two_rows(), whole(INT64, {}, {index})}, {real({2}, {})},
                   "out of range");
  // As an offset, (0, 3) would still be inside the table.
  expect_refusal({OpCode::GATHER_ND}, {two_rows(), whole(INT32, {2}, {0, 3})}, {real({}, {})},
                 "out of range");
  expect_refusal({OpCode::EMBEDDING_LOOKUP}, {whole(INT32, {1}, {2}), two_rows()},
                 {real({1, 3}, {})}, "out of range");
}

Tensor as_int4(Tensor table) {
  table.type = INT4;
  table.data = pack_int4(table.data.as<int8_t>());
  return table;
}

TEST_P(NamedCase, EmbeddingLookupScalesARowByItsOwnScale) {
  const Operator op{OpCode::EMBEDDING_LOOKUP};
  const Tensor rows = whole(INT32, {2}, {1, 0});
  expect_outputs(op, {rows, two_rows()}, {real({2, 3}, {4, 5, 6, 1, 2, 3})});
  Tensor table = coded(INT8, {2, 3}, {1, 2, 3, -8, 7, -1});
  table.quantization = {.scales = {10, 0.5}, .zero_points = {0, 0}};
  const Tensor expected = real({2, 3}, {-4, 3.5, -0.5, 10, 20, 30});
  expect_outputs(op, {rows, table}, {expected});
  // In int4 the second row starts in the middle of a byte.
  expect_outputs(op, {rows, constant(as_int4(table))}, {expected});
  // The bytes of a uint8 table are signed.
  table.type = UINT8;
  expect_outputs(op, {rows, table}, {expected});
}

TEST_P(NamedCase, EmbeddingLookupScalesInt4ByBlock) {
  Tensor table = constant(as_int4(coded(INT8, {2, 4}, {0, 0, 0, 0, 1, 2, 3, -4})));
  table.quantization = {.scales = {1, 1, 2, 0.25}, .zero_points = {0, 0, 0, 0}, .block_size = 2};
  expect_outputs({OpCode::EMBEDDING_LOOKUP}, {whole(INT32, {1}, {1}), table},
                 {real({1, 4}, {2, 4, 0.75, -1})});
}

}  // namespace
}  // namespace litecheck::cases
