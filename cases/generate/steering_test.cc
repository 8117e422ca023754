#include "cases/generate/steering.h"

#include <set>

#include "model/test_support.h"

namespace litecheck::cases {
namespace {

constexpr Series kSteered{1, OpCode::DEPTHWISE_CONV_2D, DataType::INT8};

Conditions steered_conditions(std::string_view text) {
  return parse_conditions(text, example_spec(kSteered.op, kSteered.type)).value();
}

TEST(Steering, MeetsConditionsThatDrawsSeldomDo) {
  for (const std::string_view text :
       {"channels = 37 and stride = 3 and padding = SAME and dilation = 1 and batch = 2",
        "channels % 64 = 5 and channels > 300", "taps > 4 and output_w > 20",
        "input_scale > 0.00024397 and input_scale < 0.00024431 and input_zero_point = -77",
        "largest_result > 1e6 and bias_is_input = true"}) {
    const Conditions conditions = steered_conditions(text);
    std::set<size_t> sizes;
    for (uint64_t index = 0; index < 8; ++index) {
      const Result<Trial> trial = generate_meeting(kSteered, index, conditions);
      ASSERT_TRUE(trial) << trial.error();
      EXPECT_TRUE(all_hold(conditions, describe(*trial))) << text;
      EXPECT_TRUE(oracle::has_one_answer(trial->expectation.tier));
      EXPECT_EQ(trial->graph, generate_meeting(kSteered, index, conditions).value().graph);
      sizes.insert(input_values(trial->graph));
    }
    EXPECT_GT(sizes.size(), 3U) << text;
  }
}

// In one of these a turn of the axis makes millions of elements.
TEST(Steering, SurvivesAGiantOnItsWay) {
  const Series series{1, OpCode::CONCATENATION, DataType::INT8};
  const Conditions conditions =
      parse_conditions("axes_after = 1 and rank <= 4 and elements <= 65535",
                       example_spec(series.op, series.type))
          .value();
  for (uint64_t index = 40; index < 80; ++index)
    EXPECT_TRUE(generate_meeting(series, index, conditions)) << index;
}

TEST(Steering, SaysWhenThereIsNoSuchCase) {
  for (const std::string_view text :
       {"stride > 2 and stride < 3", "channels % 4 = 4", "input_zero_point > 127",
        "padding = SAME and padding = VALID"})
    EXPECT_THAT(check_attainable(steered_conditions(text), kSteered.type), FailsWith("no value"));
  const Conditions apart = steered_conditions("stride = 1 and stride_w = 2");
  EXPECT_TRUE(check_attainable(apart, kSteered.type));
  EXPECT_THAT(generate_meeting(kSteered, 0, apart), FailsWith("case was found that meets"));
}

}  // namespace
}  // namespace litecheck::cases
