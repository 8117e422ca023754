#include "cases/spec/condition.h"

#include "cases/generate/generator.h"
#include "cases/spec/window_spec.h"
#include "model/test_support.h"

namespace litecheck::cases {
namespace {

Spec example() {
  return describe(generate({0, OpCode::DEPTHWISE_CONV_2D, DataType::INT8}, 0).value());
}

TEST(Condition, ReadsWhatItWrites) {
  const std::string text =
      "padding = SAME and channels % 8 != 0 and multiplier < 0.25 and input_zero_point >= -3";
  EXPECT_EQ(to_text(parse_conditions(text, example()).value()), text);
}

TEST(Condition, ReadsWhatPeopleType) {
  EXPECT_EQ(
      to_text(parse_conditions(" Only when Padding==same AND\n  stride_w>1 ", example()).value()),
      "padding = SAME and stride_w > 1");
  EXPECT_EQ(to_text(parse_conditions("stride\u00A0>\u00A01", example()).value()), "stride > 1");
  EXPECT_TRUE(parse_conditions("", example()).value().empty());
}

TEST(Condition, ComparesRemainders) {
  const Conditions tail = parse_conditions("channels % 8 != 0 and channels > 8", example()).value();
  Spec spec = example();
  for (const auto& [channels, holds] : {std::pair{7, false}, {9, true}, {16, false}}) {
    spec.set(kChannels, channels);
    EXPECT_EQ(all_hold(tail, spec), holds) << channels;
  }
}

TEST(Condition, SaysWhatIsWrong) {
  EXPECT_THAT(parse_conditions("strid > 1", example()), FailsWith("no parameter 'strid'; it has"));
  EXPECT_THAT(parse_conditions("padding = FULL", example()), FailsWith("one of VALID, SAME"));
  EXPECT_THAT(parse_conditions("stride > 1 or batch > 1", example()), FailsWith("with 'and'"));
  EXPECT_THAT(parse_conditions("stride", example()), FailsWith("not a condition"));
  EXPECT_THAT(parse_conditions("stride % 0 = 1", example()), FailsWith("positive"));
}

}  // namespace
}  // namespace litecheck::cases
