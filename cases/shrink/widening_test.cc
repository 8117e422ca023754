#include "cases/shrink/widening.h"

#include <gtest/gtest.h>

#include <cmath>

#include "cases/generate/generator.h"

namespace litecheck::cases {
namespace {

Conditions of_a_convolution(std::string_view text) {
  return parse_conditions(text, example_spec(OpCode::CONV_2D, DataType::INT8)).value();
}

// A case with the values that `equations` name.
Spec convolution_with(std::string_view equations) {
  Spec spec = example_spec(OpCode::CONV_2D, DataType::INT8);
  for (const Condition& one : of_a_convolution(equations)) spec.set(*one.parameter, one.value);
  return spec;
}

TEST(Widening, MovesTheBoundsThatACaseBreaksAndDropsTheRest) {
  const Conditions narrow =
      of_a_convolution("padding = SAME and batch > 1 and channels > 63 and multiplier < 0.5");
  const Spec miss =
      convolution_with("padding = VALID and batch = 2 and channels = 40 and multiplier = 2");
  EXPECT_EQ(to_text(widened_for(miss, narrow, 4)),
            "batch > 1 and channels > 10 and multiplier < 8");
  EXPECT_EQ(to_text(widened_for(miss, narrow, HUGE_VAL)), "batch > 1");
}

TEST(Widening, TwoFormsShareWhatAllOfTheirCasesMeet) {
  const Spec one = convolution_with("batch = 2 and channels = 20 and stride_w = 2");
  const Spec other = convolution_with("batch = 1 and channels = 40 and stride_w = 3");
  const Conditions first = of_a_convolution("channels > 16 and batch > 1");
  const Conditions second = of_a_convolution("channels > 8 and stride_w > 1");
  EXPECT_EQ(to_text(shared_conditions(first, second, std::array{&one, &other})),
            "channels > 8 and stride_w > 1");
}

TEST(Widening, ConditionsLieWithinLooserOnes) {
  const Conditions outer = of_a_convolution("channels > 8");
  EXPECT_TRUE(lies_within(of_a_convolution("channels = 9 and batch > 1"), outer));
  EXPECT_TRUE(lies_within(of_a_convolution("channels > 8"), outer));
  EXPECT_FALSE(lies_within(of_a_convolution("channels >= 8"), outer));
  EXPECT_FALSE(lies_within(of_a_convolution("batch > 8"), outer));
}

}  // namespace
}  // namespace litecheck::cases
