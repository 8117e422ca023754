#include "harness/targets/runtime_call.h"

#include <gtest/gtest.h>

namespace litecheck::harness {
namespace {

// Of a runtime that answers with what its arena held.
Outcome echo_the_arena(OpCode op) {
  constexpr size_t kArenaBytes = 16;
  Subgraph graph;
  graph.operators.push_back({.code = op});
  const std::array<uint8_t, 4> file{};
  const auto call = [](std::span<uint8_t* const> at) {
    return Outcome{.kind = Outcome::Kind::kDone,
                   .shapes = {{4}},
                   .outputs = {Buffer::copy_of(ByteSpan(at[1], kArenaBytes))}};
  };
  return run_guarded(&graph, runtime_pieces(file, kArenaBytes, {}, &graph), {}, {}, fenced_memory(),
                     call);
}

TEST(RuntimeCall, StaleBytesAreAFaultButInEmptyDetectionSlots) {
  EXPECT_EQ(echo_the_arena(OpCode::RELU).kind, Outcome::Kind::kMemoryDependent);
  const Outcome detections = echo_the_arena(OpCode::TFLite_Detection_PostProcess);
  EXPECT_EQ(detections.kind, Outcome::Kind::kDone);
  ASSERT_NE(detections.moved, nullptr);
  EXPECT_NE(detections.moved->outputs, detections.outputs);
}

}  // namespace
}  // namespace litecheck::harness
