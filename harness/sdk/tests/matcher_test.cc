#include <gtest/gtest-spi.h>
#include <litecheck/gtest.h>

#include "model/case_file.h"
#include "model/writer.h"

namespace litecheck {
namespace {

using Codes = std::vector<int8_t>;
using testing::Not;

// Halves its input, so an odd code falls on a tie.
Subgraph halving_relu(const Codes& input) {
  const auto tensor = [&](float scale) {
    return Tensor{
        DataType::INT8, {static_cast<int32_t>(input.size())}, Quantization::per_tensor(scale, 0)};
  };
  Subgraph graph = single_op_graph({.code = OpCode::RELU}, {tensor(1)}, {tensor(2)});
  graph.tensors[0].data = Buffer::copy_of(input);
  return graph;
}

TEST(Matcher, AllowsEitherSideOfATieAndNothingElse) {
  const Codes input{-8, 4, 5};
  const Buffer file = write_model(halving_relu(input));
  const ByteSpan graph = file.bytes();
  EXPECT_THAT((Codes{0, 2, 2}), IsAllowedOutputOf(graph, input));
  EXPECT_THAT((Codes{0, 2, 3}), IsAllowedOutputOf(graph, input));
  EXPECT_THAT((Codes{0, 2}), Not(IsAllowedOutputOf(graph, input)));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT((Codes{0, 3, 3}), IsAllowedOutputOf(graph, input)),
                          "element 1: got 3, allowed 2..2");
}

TEST(Matcher, TakesTheInputsOfACaseFile) {
  const Buffer file = write_case(case_of(halving_relu({6})));
  EXPECT_THAT(Codes{3}, IsAllowedOutputOf(file.bytes()));
  EXPECT_THAT(Codes{6}, Not(IsAllowedOutputOf(file.bytes())));
}

TEST(Matcher, HoldsACaseFileToItsWantedAnswer) {
  Case tie = case_of(halving_relu({5}));
  tie.invocations[0].wanted = {Buffer::copy_of(Codes{3})};
  const Buffer file = write_case(tie);
  EXPECT_THAT(Codes{3}, IsAllowedOutputOf(file.bytes()));
  EXPECT_THAT(Codes{2}, Not(IsAllowedOutputOf(file.bytes())));
}

TEST(Matcher, WhatItCannotJudgeFailsEvenWhenNegated) {
  const Buffer file = write_case(case_of(halving_relu({6})));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(Codes{3}, Not(IsAllowedOutputOf(file.bytes()).AtIndex(1))),
                          "no output 1");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(Codes{3}, Not(IsAllowedOutputOf(std::string("text")))),
                          "not judged");
}

}  // namespace
}  // namespace litecheck
