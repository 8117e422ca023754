#include "cases/generate/generator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>

#include "cases/generate/coverage.h"
#include "cases/spec/condition.h"
#include "cases/spec/quantization_spec.h"
#include "model/case_file.h"

namespace litecheck::cases {
namespace {

using oracle::Tier;
using oracle::TierSet;

template <typename Check>
void for_each_series(TierSet tiers, Check check) {
  for (const OpCases& op : all_ops()) {
    for (const DataType type : op.types().list()) {
      SCOPED_TRACE(op_name(op.code) + ' ' + type_name(type));
      check(Series{1, op.code, type, tiers});
    }
  }
}

TEST(Generator, ReachesEveryTier) {
  int edges = 0;  // Not every op has an edge.
  for_each_series(TierSet::all(), [&](const Series& series) {
    std::map<Tier, int> counts;
    for (uint64_t index = 0; index < 400 && (index < 40 || counts.size() < 4); ++index)
      ++counts[generate(series, index).value().expectation.tier];
    // In a type that converters never write for the op, every judged case is an edge.
    const Result<Trial> simplest =
        build(Spec(series.op, series.type), {.pattern = Pattern::kSmall});
    ASSERT_TRUE(simplest) << simplest.error();
    const bool is_written = !simplest->expectation.reason.contains("converters leave in float");
    EXPECT_GT(counts[is_written ? Tier::kTypical : Tier::kEdge], 0);
    EXPECT_GT(counts[Tier::kExtreme], 0);
    EXPECT_GT(counts[Tier::kMalformed], 0);
    edges += counts[Tier::kEdge];
  });
  EXPECT_GT(edges, 1000);
}

bool has_stale_depth_multiplier(const Node& node) {
  const auto* options = node.options<schema::DepthwiseConv2DOptionsT>();
  return options != nullptr && oracle::check(node) &&
         int64_t{options->depth_multiplier} * node.input(0).shape[3] != node.output().shape[3];
}

// A reproducer must reach its target as it was when it failed.
TEST(Generator, ACaseOfAnyTierReadsBackFromItsFile) {
  for_each_series(TierSet::all(), [](const Series& series) {
    for (uint64_t index = 0; index < 60; ++index) {
      SCOPED_TRACE(index);
      const Trial trial = generate(series, index).value();
      const Buffer bytes = write_case(case_of(trial.graph));
      Result<ModelFile> file = read_model(bytes.bytes());
      ASSERT_TRUE(file) << file.error();
      if (file->deviations.erase("a stale depth multiplier was worked out from the shapes") > 0) {
        ASSERT_FALSE(oracle::has_one_answer(trial.expectation.tier));
        continue;
      }
      ASSERT_THAT(file->deviations, testing::IsEmpty());
      const Result<Case> read = to_case(std::move(*file));
      ASSERT_TRUE(read) << read.error();
      ASSERT_EQ(write_case(*read), bytes);
      const Trial again = oracle::make_trial(bound_sequence(*read));
      ASSERT_EQ(again.expectation.tier, trial.expectation.tier) << again.expectation.reason;
      ASSERT_EQ(describe(again).entries().size(), describe(trial).entries().size());

      Subgraph inferred = trial.graph;
      if (!oracle::infer_shapes(inferred, 0)) continue;
      set_version(inferred);
      for (const int32_t output : inferred.outputs)
        ASSERT_EQ(trial.graph.tensor(output).shape, inferred.tensor(output).shape);
      ASSERT_EQ(trial.graph.operators[0].version, inferred.operators[0].version);
    }
  });
}

// Kernels keep their extents in arrays of a fixed size.
TEST(Generator, DrawsRanksAboveSixAsExtreme) {
  int count = 0;
  for (uint64_t index = 0; index < 3000; ++index)
    count += generate({1, OpCode::RELU, DataType::FLOAT32, {Tier::kExtreme}}, index)
                 .value()
                 .node()
                 .output()
                 .rank() > 6;
  EXPECT_GT(count, 0);
}

TEST(Generator, DrawsAStaleDepthMultiplierAsExtreme) {
  const Series series{
      1, OpCode::DEPTHWISE_CONV_2D, DataType::INT8, {Tier::kExtreme, Tier::kMalformed}};
  int stale = 0;
  for (uint64_t index = 0; index < 1000; ++index) {
    stale += has_stale_depth_multiplier(generate(series, index).value().node());
  }
  EXPECT_GT(stale, 0);
}

// How many of a default run's cases meet the conditions.
int count_cases(const Series& series, std::string_view text) {
  const Result<Conditions> conditions =
      parse_conditions(text, example_spec(series.op, series.type));
  EXPECT_TRUE(conditions) << conditions.error();
  int count = 0;
  for (uint64_t index = 0; conditions && index < 2000; ++index)
    count += all_hold(*conditions, describe(generate(series, index).value()));
  return count;
}

TEST(Generator, ReachesRareFormsInASmallShare) {
  using enum DataType;
  for (const auto& [op, type, conditions] :
       std::to_array<std::tuple<OpCode, DataType, std::string_view>>({
           {OpCode::ADD, INT16, "pot_scale_int16 = true and pot_scales = exact"},
           {OpCode::SUB, INT16, "pot_scale_int16 = true and pot_scales = near"},
           {OpCode::SUB, INT16, "pot_scale_int16 = true and pot_scales = no"},
           {OpCode::ADD, FLOAT32, "constant_value = zero and left_constant = true"},
           {OpCode::MUL, INT8, "constant_value = one and ranks_differ = true"},
           {OpCode::DIV, FLOAT32, "constant_value = minus_one and right_constant = true"},
           {OpCode::RELU, INT8, "elements = 0"},
           {OpCode::CONCATENATION, FLOAT32, "empty_operand = true and elements > 0"},
           {OpCode::LOGISTIC, FLOAT32, "largest_input >= 1e27"},
           {OpCode::TANH, FLOAT32, "largest_input < 1e-12 and largest_input > 0"},
           {OpCode::ADD, FLOAT32, "infinite_input = true"},
           {OpCode::SOFTMAX, FLOAT32, "infinite_input = true"},
           {OpCode::PADV2, FLOAT32, "infinite_input = true"},
           {OpCode::MUL, INT16, "output_type = uint8"},
           {OpCode::FULLY_CONNECTED, UINT8, "output_type = int16"},
           {OpCode::FULLY_CONNECTED, INT8, "bias_is_row = true"},
           {OpCode::FULLY_CONNECTED, INT8, "weight_minus_128 = true"},
           {OpCode::FULLY_CONNECTED, INT16, "narrow_bias = true and depth > 516"},
           {OpCode::BATCH_MATMUL, INT16, "right_is_int8 = true"},
       })) {
    EXPECT_THAT(count_cases({1, op, type}, conditions),
                testing::AllOf(testing::Ge(3), testing::Le(400)))
        << op_name(op) << ": " << conditions;
  }
}

TEST(Generator, DrawsNanOnlyWhereItIsJudged) {
  Series series{1, OpCode::ADD, DataType::FLOAT32};
  EXPECT_EQ(count_cases(series, "nan_input = true"), 0);
  series.criteria.judges_nan = true;
  EXPECT_GT(count_cases(series, "nan_input = true"), 50);
}

TEST(Generator, DataFitsHalfPrecisionWhenAskedTo) {
  for_each_series(TierSet::judged(), [](Series series) {
    if (series.type != DataType::FLOAT32) return;
    series.criteria.is_half_precision = true;
    for (uint64_t index = 0; index < 100; ++index) {
      const Trial trial = generate(series, index).value();
      for (const Tensor& tensor : trial.graph.tensors) {
        if (tensor.type != DataType::FLOAT32) continue;
        for (const float value : tensor.data.as<float>()) {
          if (value == 0 || std::isinf(value)) continue;
          const float steps = std::ldexp(value, 10 - std::ilogb(value));
          ASSERT_TRUE(std::abs(value) >= 0x1p-14 && std::abs(value) <= 65504 &&
                      steps == std::trunc(steps))
              << value;
        }
      }
    }
  });
}

// LiteRT refuses three powers of two unless the coarser operand's is the output's.
TEST(Generator, PowerOfTwoSumsAreOfTheFormThatLiteRtShifts) {
  for (uint64_t index = 0; index < 4000; ++index) {
    const Trial trial = generate({1, OpCode::ADD, DataType::INT16}, index).value();
    const Node node = trial.node();
    const std::array exponents{std::log2(node.input(0).scale()), std::log2(node.input(1).scale()),
                               std::log2(node.output().scale())};
    const auto is_whole = [](float exponent) {
      return std::abs(std::remainder(exponent, 1.0F)) < 1e-3F;
    };
    if (!node.options<schema::AddOptionsT>()->pot_scale_int16 ||
        !std::ranges::all_of(exponents, is_whole))
      continue;
    EXPECT_EQ(std::round(std::max(exponents[0], exponents[1])), std::round(exponents[2])) << index;
  }
}

// Worked out from op_version.cc.
TEST(Generator, VersionsGoByOptionsAndRanksAsWellAsTypes) {
  using enum DataType;
  for (const auto& [op, type, text, version] :
       std::to_array<std::tuple<OpCode, DataType, std::string_view, int32_t>>({
           {OpCode::ADD, INT16, "pot_scale_int16 = false", 3},
           {OpCode::ADD, INT16, "pot_scale_int16 = true", 1},
           {OpCode::SUB, INT16, "pot_scale_int16 = false", 5},
           {OpCode::SUB, FLOAT32, "broadcast = true and rank > 4", 3},
           {OpCode::MUL, UINT8, "multiplier > 1.001", 3},
           {OpCode::MUL, INT8, "multiplier < 0.999", 2},
           {OpCode::CONV_2D, INT8, "groups > 1", 6},
           {OpCode::CONV_2D, FLOAT32, "groups = 1 and dilation > 1", 1},
           {OpCode::CONV_2D, INT16, "", 8},
           {OpCode::DEPTHWISE_CONV_2D, UINT8, "dilation > 1", 2},
           {OpCode::FULLY_CONNECTED, INT16, "", 11},
           {OpCode::FULLY_CONNECTED, INT8, "bias = left_out", 6},
           {OpCode::FULLY_CONNECTED, INT8, "bias = absent and keeps_rank = false", 4},
           {OpCode::TRANSPOSE_CONV, FLOAT32, "activation != NONE", 4},
           {OpCode::TRANSPOSE_CONV, FLOAT32, "activation = NONE and bias = present", 3},
           {OpCode::RELU, UINT8, "", 2},
           {OpCode::TRANSPOSE, INT16, "rank = 6", 6},
           {OpCode::PAD, INT8, "rank = 5", 4},
           {OpCode::RESIZE_BILINEAR, INT8, "grid = aligned_corners", 2},
           {OpCode::RESIZE_NEAREST_NEIGHBOR, INT8, "grid = aligned_corners", 3},
           {OpCode::QUANTIZE, INT8, "output_type = int16", 2},
           {OpCode::QUANTIZE, INT16, "output_type = int8", 1},
       })) {
    const Conditions conditions = parse_conditions(text, example_spec(op, type)).value();
    std::set<int32_t> versions;
    for (uint64_t index = 0; index < 200; ++index) {
      const Trial trial = generate({1, op, type}, index).value();
      if (all_hold(conditions, describe(trial))) versions.insert(trial.graph.operators[0].version);
    }
    EXPECT_THAT(versions, testing::ElementsAre(version)) << op_name(op) << ": " << text;
  }
}

TEST(Generator, MostResultsAreNotSaturated) {
  for_each_series(TierSet::judged(), [](const Series& series) {
    int saturating = 0;
    for (uint64_t index = 0; index < 200; ++index) {
      const Trial trial = generate(series, index).value();
      ASSERT_TRUE(oracle::has_one_answer(trial.expectation.tier));
      saturating += 2 * trial.expectation.saturated > trial.node().output().count();
    }
    EXPECT_LT(saturating, 50);
  });
}

TEST(Coverage, CountsThePairsOfUnsaturatedCases) {
  const Series series{1, OpCode::RELU, DataType::INT8};
  PairCoverage first;
  PairCoverage rest;
  Spec spec(series.op, series.type);
  spec.set(kMultiplier, 1024);
  spec.set(kInput.zero_point, -128);
  first.add(build(spec, {.pattern = Pattern::kUniform}).value(), series.type);
  EXPECT_EQ(first.summary(series.op, series.type).reached, 0U);

  // Rank, extent, the input's scale and zero point, the multiplier and the output's zero point.
  first.add(build(Spec(series.op, series.type), {.pattern = Pattern::kSmall}).value(), series.type);
  const CoverageSummary one = first.summary(series.op, series.type);
  EXPECT_EQ(one.reached, 6U * 5 / 2);
  EXPECT_EQ(std::ranges::count(one.missed, "rank = 2 with last extent % 8 = 0"), 1);

  for (uint64_t index = 0; index < 2000; ++index)
    rest.add(generate(series, index).value(), series.type);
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
      for (const auto& [parameter, value] : spec.entries()) {
        if (parameter->kind != Parameter::Kind::kCount) continue;
        ASSERT_GE(value, parameter->may_be_zero ? 0 : parameter->simplest) << parameter->name;
      }
      ASSERT_EQ(rebuild(spec, trial.graph).value().graph, trial.graph) << index;
    }
  });
}

}  // namespace
}  // namespace litecheck::cases
