#include "cases/shrink/causes.h"

#include <gmock/gmock.h>

#include <set>

#include "cases/generate/generator.h"
#include "cases/shrink/splitting.h"
#include "model/file_io.h"

namespace litecheck::cases {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

struct Fault {
  std::string conditions;
  VariantResult result = VariantResult::kFailsGrossly;
  // It shows for one set of values in so many.
  uint64_t rarity = 1;
};

// The conditions of each cause that is found for a target which has exactly these faults.
// `precedent` is what another type has shown to fail every time.
std::vector<std::string> causes_for(OpCode op, const std::vector<Fault>& faults,
                                    const std::string& precedent = "") {
  const Series series{1, op, DataType::INT8};
  const Spec example = describe(generate(series, 0).value());
  std::vector<std::pair<Conditions, Fault>> rules;
  rules.reserve(faults.size());
  for (const Fault& fault : faults) {
    rules.emplace_back(parse_conditions(fault.conditions, example).value(), fault);
  }
  std::vector<uint64_t> failed;
  std::vector<Spec> passes;
  FailureSample sample{
      .failures = {},
      .passes = {},
      .recreate = [&](size_t failure) { return generate(series, failed[failure]).value(); },
      .run =
          [&](const Trial& trial) {
            const Spec spec = describe(trial);
            const size_t luck =
                std::hash<std::string_view>{}(as_text(trial.node().input(0).data.bytes()));
            for (const auto& [conditions, fault] : rules) {
              if (all_hold(conditions, spec) && luck % fault.rarity == 0) return fault.result;
            }
            return VariantResult::kPasses;
          }};
  for (uint64_t index = 0; index < 600; ++index) {
    const Trial trial = generate(series, index).value();
    const VariantResult result = sample.run(trial);
    if (result == VariantResult::kPasses) {
      passes.push_back(describe(trial));
    } else {
      failed.push_back(index);
      sample.failures.push_back({describe(trial), result == VariantResult::kFailsGrossly});
    }
  }
  sample.passes = passes;
  sample.series = series;
  std::vector<Precedent> precedents;
  if (!precedent.empty())
    precedents.push_back({parse_conditions(precedent, example).value(), {}, 1, true});
  sample.precedents = precedents;

  std::vector<std::string> texts;
  size_t members = 0;
  for (const Cause& cause : find_causes(sample)) {
    texts.push_back(to_text(cause.conditions));
    for (const Conditions& alternative : cause.alternatives)
      texts.back() += std::format("[{}]", to_text(alternative));
    members += cause.members.size();
    for (const size_t member : cause.members) {
      EXPECT_TRUE(all_hold(cause.conditions, sample.failures[member].spec));
    }
    EXPECT_TRUE(cause.smallest && sample.run(*cause.smallest) != VariantResult::kPasses &&
                input_values(cause.smallest->graph) <= 40);
  }
  EXPECT_EQ(members, failed.size());
  return texts;
}

constexpr OpCode kDepthwise = OpCode::DEPTHWISE_CONV_2D;

TEST(Causes, NamesATailThoughTheSimplestCaseHasOne) {
  EXPECT_THAT(causes_for(OpCode::MAX_POOL_2D, {{"channels % 16 != 0"}}),
              ElementsAre("channels % 16 != 0"));
}

TEST(Causes, NamesTheConditionsOfOneFault) {
  for (const char* conditions :
       {"padding = SAME and dilation_w > 1", "activation != NONE", "bias != present",
        "padding = VALID", "batch > 1 and input_zero_point < 0",
        "channels > 8 and channels % 8 != 0", "depth_multiplier = 1 and stride_h > 1",
        "per_channel = true", "multiplier > 1"}) {
    EXPECT_THAT(causes_for(kDepthwise, {{conditions}}), ElementsAre(conditions));
  }
}

TEST(Causes, AFaultOnEitherAxisIsOneCause) {
  EXPECT_THAT(causes_for(kDepthwise, {{"padding = SAME and dilation_h > 1 and filter_h > 1"},
                                      {"padding = SAME and dilation_w > 1 and filter_w > 1"}}),
              ElementsAre("padding = SAME and dilation > 1 and filter_size > 1"));
}

TEST(Causes, AFaultWithSeveralSmallestFormsIsOneCause) {
  EXPECT_THAT(causes_for(OpCode::RELU6, {{"rescales = true"}}), ElementsAre("rescales = true"));
  EXPECT_THAT(causes_for(OpCode::DIV, {{"broadcast = true"}}), ElementsAre("broadcast = true"));
}

TEST(Causes, AFaultOfEitherOperandIsOneCauseWithAlternatives) {
  EXPECT_THAT(causes_for(OpCode::SUB, {{"left_zero_point = -128"}, {"right_zero_point = -128"}}),
              ElementsAre(testing::AllOf(testing::HasSubstr("[left_zero_point = -128]"),
                                         testing::HasSubstr("[right_zero_point = -128]"))));
}

TEST(Causes, ABoundLiesWhereFailuresStop) {
  for (const char* conditions :
       {"stride_h > 1 and channels < 17", "largest_result >= 1024", "terms > 24"})
    EXPECT_THAT(causes_for(kDepthwise, {{conditions}}),
                ElementsAre(testing::AnyOf(conditions, "taps > 24")));
}

TEST(Causes, ARareFaultGetsNoConditionsThatChanceSuggests) {
  EXPECT_THAT(causes_for(OpCode::MAX_POOL_2D, {{.conditions = "", .rarity = 40}}), ElementsAre(""));
}

TEST(Causes, ARareFaultDoesNotSwallowACertainOne) {
  EXPECT_THAT(causes_for(OpCode::MAX_POOL_2D, {{"batch > 1"}, {.conditions = "", .rarity = 30}}),
              UnorderedElementsAre("batch > 1", ""));
}

TEST(Causes, AGrossFaultIsKeptApartFromASubtleOneOfTheSameSize) {
  EXPECT_THAT(
      causes_for(OpCode::MAX_POOL_2D, {{"batch > 2"}, {"batch > 1", VariantResult::kFailsSubtly}}),
      UnorderedElementsAre("batch > 2", testing::StartsWith("batch ")));
}

TEST(Causes, AFaultThatTheSimplestScalesShowDoesNotHideAnother) {
  EXPECT_THAT(causes_for(kDepthwise, {{"batch > 1"}, {"multiplier >= 1"}}),
              UnorderedElementsAre("batch > 1", testing::StartsWith("multiplier >= ")));
}

TEST(Causes, TwoFaultsAreTwoCauses) {
  const std::vector<std::pair<std::string, std::string>> pairs{
      {"activation != NONE", "padding = SAME and dilation_w > 1"},
      {"batch > 1", "depth_multiplier > 1"},
      {"stride_w > 1", "output_zero_point != 0"},
      {"padding = SAME and input_zero_point != 0", "padding = SAME and dilation_h > 1"},
      {"padding = VALID", "batch > 1"},
      {"channels > 8 and channels % 8 != 0", "batch > 1"},
      {"input_zero_point != 0", "output_zero_point != 0"},
      {"depth_multiplier = 1 and channels % 8 = 0", "activation = RELU6"}};
  for (const auto& [first, second] : pairs) {
    EXPECT_THAT(causes_for(kDepthwise, {{first}, {second}}), UnorderedElementsAre(first, second));
  }
}

TEST(Causes, APrecedentIsTakenOnlyIfItAccountsForTheFailuresAndTheirRate) {
  // The search itself would leave out what holds for every case.
  const std::string wordy = "batch > 1 and channels > 0";
  EXPECT_THAT(causes_for(kDepthwise, {{"batch > 1"}}, wordy), ElementsAre(wordy));
  EXPECT_THAT(causes_for(kDepthwise, {{"batch > 1"}}, "batch > 2"), ElementsAre("batch > 1"));
  EXPECT_THAT(causes_for(kDepthwise, {{"batch > 1"}}, "channels > 0"), ElementsAre("batch > 1"));
}

TEST(Causes, FailuresThatLieInTwoPlacesAreSplit) {
  const Series series{1, kDepthwise, DataType::INT8};
  std::vector<Spec> specs;
  specs.reserve(600);
  for (uint64_t index = 0; index < 600; ++index)
    specs.push_back(describe(generate(series, index).value()));
  const auto split_of = [&](const std::function<bool(const Spec&, size_t)>& fails) {
    CampaignCases cases;
    for (size_t i = 0; i < specs.size(); ++i)
      (fails(specs[i], i) ? cases.failing : cases.passing).push_back(&specs[i]);
    return find_split(cases).transform(
        [](const auto& sides) { return std::set{to_text(sides[0]), to_text(sides[1])}; });
  };
  const Conditions sides = parse_conditions("batch > 1 and activation = RELU6", specs[0]).value();
  EXPECT_EQ(split_of([&](const Spec& spec, size_t) {
              return sides[0].holds(spec) || sides[1].holds(spec);
            }),
            (std::set<std::string>{"batch > 1", "activation = RELU6"}));
  EXPECT_EQ(split_of([](const Spec&, size_t i) { return Random(i).below(10) == 0; }), std::nullopt);
}

TEST(Causes, AFaultInValuesDoesNotHideOneInShapes) {
  EXPECT_THAT(causes_for(OpCode::DIV, {{"smallest_result < 0.5"}, {"right_broadcast = true"}}),
              UnorderedElementsAre("smallest_result < 0.5", "right_broadcast = true"));
}

TEST(Causes, ARoundingFaultEverywhereDoesNotHideAGrossOne) {
  EXPECT_THAT(causes_for(kDepthwise, {{"stride_h > 1"}, {"", VariantResult::kFailsSubtly}}),
              UnorderedElementsAre("stride_h > 1", ""));
}

}  // namespace
}  // namespace litecheck::cases
