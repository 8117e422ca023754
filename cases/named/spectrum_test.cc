#include <cmath>

#include "cases/named/derivation.h"
#include "cases/named/named_case.h"
#include "oracle/compare.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kRfft2DDigest(OpCode::RFFT2D, 0x8b04e3080d422c56);
const PinnedDigest kComplexAbsDigest(OpCode::COMPLEX_ABS, 0x5d4c93e989136f53);
const PinnedDigest kRealDigest(OpCode::REAL, 0x3ae283e5ac48d2b2);
const PinnedDigest kImagDigest(OpCode::IMAG, 0x63b2230b3a4e09b2);

const Derivation kRfft2dBound({OpCode::RFFT2D}, [](const Node& node, const Values& results) {
  const Values input = to_doubles(FLOAT32, node.input(0).data);
  const Values lengths = to_doubles(INT32, node.input(1).data);
  const auto height = static_cast<size_t>(node.input(0).shape.end()[-2]);
  const auto width = static_cast<size_t>(node.input(0).shape.back());
  Values sums(input.size() / height / width);
  for (size_t i = 0; i < input.size(); ++i) {
    const bool is_read = static_cast<double>(i / width % height) < lengths[0] &&
                         static_cast<double>(i % width) < lengths[1];
    if (is_read) sums[i / width / height] += std::abs(input[i]);
  }
  const double points = lengths[0] * lengths[1];
  return for_each_result(results, [&](size_t i, double) {
    return 12.001 * (std::log2(points) + 1) * kU * sums[i * sums.size() / results.size()] +
           16 * points * 0x1p-126;
  });
});

const Derivation kComplexAbsBound({OpCode::COMPLEX_ABS}, [](const Node&, const Values& results) {
  return for_each_result(results, [](size_t, double y) { return 3.251 * kU * y + 3 * 0x1p-126; });
});

// Real and imaginary parts take turns.
Tensor complex_of(Shape shape, const Values& parts) {
  return whole(COMPLEX64, std::move(shape), parts);
}

TEST_P(NamedCase, Rfft2dTurnsClockwise) {
  // Bin 1 is 1 + 2(-i) + 3(-1) + 4(i), and bin 2 is 1 - 2 + 3 - 4.
  expect_outputs({OpCode::RFFT2D}, {real({1, 4}, {1, 2, 3, 4}), indices({1, 4})},
                 {complex_of({1, 3}, {10, 0, -2, 2, -2, 0})});
  // The same down a column, which keeps all of its bins.
  expect_outputs({OpCode::RFFT2D}, {real({4, 1}, {1, 2, 3, 4}), indices({4, 1})},
                 {complex_of({4, 1}, {10, 0, -2, 2, -2, 0, -2, -2})});
}

TEST_P(NamedCase, Rfft2dCropsAndPadsEachSlice) {
  // The slices become [[1, 2], [0, 0]] and [[4, 7], [0, 0]]: both rows are a sum and a difference.
  expect_outputs({OpCode::RFFT2D}, {real({2, 1, 3}, {1, 2, 99, 4, 7, 99}), indices({2, 2})},
                 {complex_of({2, 2, 2}, {3, 0, -1, 0, 3, 0, -1, 0, 11, 0, -3, 0, 11, 0, -3, 0})});
  // This becomes [[5, 0]].
  expect_outputs({OpCode::RFFT2D}, {real({2, 1}, {5, 99}), indices({1, 2})},
                 {complex_of({1, 2}, {5, 0, 5, 0})});
}

TEST_P(NamedCase, Rfft2dRefusesOtherLengthsAndShapes) {
  const Tensor input = real({1, 3}, {1, 2, 3});
  expect_refusal({OpCode::RFFT2D}, {input, indices({1, 3})}, {complex_of({1, 2}, {})}, "power");
  expect_refusal({OpCode::RFFT2D}, {input, indices({1, 4})}, {complex_of({1, 4}, {})}, "shape");
  expect_refusal({OpCode::RFFT2D}, {input, indices({4})}, {complex_of({1, 3}, {})}, "two lengths");
}

TEST_P(NamedCase, ComplexAbsDoesNotLoseItsSquares) {
  // 3, 4 and 5, also where float32 cannot hold the squares.
  expect_outputs({OpCode::COMPLEX_ABS},
                 {complex_of({3}, {3, -4, -0x3p100, 0x4p100, 0x3p-100, 0x4p-100})},
                 {real({3}, {5, 0x5p100, 0x5p-100})});
}

TEST_P(NamedCase, RealAndImagTakeTurns) {
  const Tensor input = complex_of({2}, {1, -2, 3, -4});
  expect_outputs({OpCode::REAL}, {input}, {real({2}, {1, 3})});
  expect_outputs({OpCode::IMAG}, {input}, {real({2}, {-2, -4})});
  expect_refusal({OpCode::REAL}, {input}, {real({4}, {})}, "shape");
}

TEST_P(NamedCase, AComplexNumberIsMovedWhole) {
  expect_outputs({OpCode::TRANSPOSE},
                 {complex_of({2, 2}, {1, -1, 2, -2, 3, -3, 4, -4}), indices({1, 0})},
                 {complex_of({2, 2}, {1, -1, 3, -3, 2, -2, 4, -4})});
}

TEST(Rfft2d, AMismatchNamesThePart) {
  const Subgraph graph = single_op_graph({OpCode::RFFT2D}, {real({1, 2}, {1, 2}), indices({1, 2})},
                                         {{.type = COMPLEX64, .shape = {1, 2}}});
  const std::array outputs{from_doubles(COMPLEX64, Values{3, 0, -1, 7})};
  EXPECT_TRUE(oracle::mismatch_text(oracle::expect(only_node(graph)), outputs)
                  .starts_with("output 0 element 1, imaginary part: got 7,"));
}

}  // namespace
}  // namespace litecheck::cases
