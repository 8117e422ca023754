#include "cases/generator.h"

#include <gtest/gtest.h>

#include <map>

#include "cases/coverage.h"
#include "cases/quantization_spec.h"
#include "model/case_file.h"

namespace litecheck::cases {
namespace {

using oracle::Tier;
using oracle::TierSet;

template <typename Check>
void for_each_series(TierSet tiers, Check check) {
  for (const OpCases& op : all_ops()) {
    for (const DataType type : op.types) {
      SCOPED_TRACE(op_name(op.code) + ' ' + type_name(type));
      check(Series{1, op.code, type, tiers});
    }
  }
}

// A printed seed must mean the same cases under any compiler. Change the number when, and only
// when, the generator is meant to change.
TEST(Generator, ASeedGivesTheSameCasesEverywhere) {
  uint64_t digest = 0;
  for_each_series(TierSet::all(), [&](const Series& series) {
    for (uint64_t index = 0; index < 30; ++index) {
      const Model model = generate(series, index).value().model;
      for (const Tensor& tensor : model.tensors) {
        digest = combine_seeds({digest, tensor.count(), std::bit_cast<uint32_t>(tensor.scale())});
        for (const uint8_t byte : tensor.data.bytes()) digest = digest * 31 + byte;
      }
    }
  });
  EXPECT_EQ(digest, 9173835345848277165U);
}

TEST(Generator, ReachesEveryTier) {
  int edges = 0;  // Not every op has an edge.
  for_each_series(TierSet::all(), [&](const Series& series) {
    std::map<Tier, int> counts;
    for (uint64_t index = 0; index < 400; ++index)
      ++counts[generate(series, index).value().expectation.tier];
    EXPECT_GT(counts[Tier::kTypical], 0);
    EXPECT_GT(counts[Tier::kExtreme], 0);
    EXPECT_GT(counts[Tier::kMalformed], 0);
    edges += counts[Tier::kEdge];
  });
  EXPECT_GT(edges, 1000);
}

TEST(Generator, MostResultsAreNotSaturated) {
  for_each_series(TierSet::judged(), [](const Series& series) {
    int saturating = 0;
    for (uint64_t index = 0; index < 200; ++index) {
      const Trial trial = generate(series, index).value();
      ASSERT_TRUE(oracle::has_one_answer(trial.expectation.tier));
      saturating += 2 * trial.expectation.saturated > Node(trial.model).output().count();
    }
    EXPECT_LT(saturating, 50);
  });
}

TEST(Coverage, CountsThePairsOfUnsaturatedCases) {
  static_assert(std::is_trivially_copyable_v<PairCoverage>);
  const Series series{1, OpCode::RELU, DataType::INT8};
  PairCoverage first;
  PairCoverage rest;
  Spec spec(series.op, series.type);
  spec.set(kMultiplier, 1024);
  spec.set(kInput.zero_point, -128);
  first.add(build(spec, {.pattern = Pattern::kUniform}).value());
  EXPECT_EQ(first.summary(series.op, series.type).reached, 0U);

  // Rank, extent, the input's scale and zero point, the multiplier and the output's zero point.
  first.add(build(Spec(series.op, series.type), {.pattern = Pattern::kSmall}).value());
  const CoverageSummary one = first.summary(series.op, series.type);
  EXPECT_EQ(one.reached, 6U * 5 / 2);
  EXPECT_EQ(std::ranges::count(one.missed, "rank = 2 with last extent % 8 = 0"), 1);

  for (uint64_t index = 0; index < 2000; ++index) rest.add(generate(series, index).value());
  const CoverageSummary all = (first |= rest).summary(series.op, series.type);
  EXPECT_EQ(all.reachable, one.reachable);
  EXPECT_EQ(all.missed, std::vector<std::string>{});
}

// Shrinking starts from this, and known failures need the same parameters in every case.
TEST(Describe, NamesTheKnobsThatBuildTheCaseAgain) {
  for_each_series(TierSet::judged(), [](const Series& series) {
    const size_t parameters = describe(generate(series, 0).value()).entries().size();
    for (uint64_t index = 0; index < 100; ++index) {
      const Trial trial = generate(series, index).value();
      const Spec spec = describe(trial);
      ASSERT_EQ(spec.entries().size(), parameters);
      ASSERT_EQ(rebuild(spec, trial.model).value().model, trial.model) << index;
    }
  });
}

}  // namespace
}  // namespace litecheck::cases
