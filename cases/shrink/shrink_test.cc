#include "cases/shrink/shrink.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "cases/generate/generator.h"

namespace litecheck::cases {
namespace {

using testing::ElementsAre;

template <typename T>
DescribedTrial squeeze_of(DataType type, const std::vector<T>& values) {
  const auto count = static_cast<int32_t>(values.size());
  return DescribedTrial(oracle::make_trial(single_op_graph(
      {OpCode::SQUEEZE}, {{.type = type, .shape = {1, count}, .data = Buffer::copy_of(values)}},
      {{.type = type, .shape = {count}}})));
}

template <typename T>
std::vector<T> input_of(const DescribedTrial& described) {
  return std::ranges::to<std::vector>(described.trial.node().input(0).data.as<T>());
}

// The input after shrinking, for a fault that needs the bytes of its second element.
template <typename T>
std::vector<T> shrunk_around_second(DataType type, const std::vector<T>& values) {
  return input_of<T>(shrink_values(squeeze_of(type, values), [&](const DescribedTrial& variant) {
    return Buffer::copy_of(std::array{input_of<T>(variant)[1]}) ==
           Buffer::copy_of(std::array{values[1]});
  }));
}

TEST(Shrinking, KeepsAnInt64ThatNoDoubleHolds) {
  constexpr int64_t kOdd = (int64_t{1} << 60) + 1;
  EXPECT_THAT(shrunk_around_second<int64_t>(DataType::INT64, {INT64_MAX, kOdd, INT64_MIN}),
              ElementsAre(0, kOdd, 0));
}

TEST(Shrinking, GivesABoolNoValueButFalseAndTrue) {
  const auto is_mixed = [](const DescribedTrial& variant) {
    const std::vector<uint8_t> values = input_of<uint8_t>(variant);
    EXPECT_LE(std::ranges::max(values), 1);
    return values[1] != 0 && values[2] == 0;
  };
  EXPECT_THAT(
      input_of<uint8_t>(shrink_values(squeeze_of<uint8_t>(DataType::BOOL, {1, 1, 0}), is_mixed)),
      ElementsAre(0, 1, 0));
}

TEST(Shrinking, KeepsTheInfinityOrNanThatIsNeededAndNoOther) {
  EXPECT_THAT(shrunk_around_second<float>(DataType::FLOAT32, {NAN, -INFINITY, INFINITY}),
              ElementsAre(0, -INFINITY, 0));
  const float signalling = std::numeric_limits<float>::signaling_NaN();
  EXPECT_EQ(
      Buffer::copy_of(shrunk_around_second<float>(DataType::FLOAT32, {INFINITY, signalling, NAN})),
      Buffer::copy_of(std::vector<float>{0, signalling, 0}));
}

TEST(Shrinking, SimplifiesFloat16Values) {
  EXPECT_THAT(shrunk_around_second<uint16_t>(DataType::FLOAT16, {0x7BFF, 0x0001, 0xC123}),
              ElementsAre(0, 0x0001, 0));
}

TEST(Shrinking, SimplifiesEachPartOfAComplexNumber) {
  const auto has_a_large_part = [](const DescribedTrial& variant) {
    return std::ranges::any_of(variant.trial.expectation.outputs[0].exact,
                               [](double part) { return part > 100; });
  };
  const DescribedTrial failing(oracle::make_trial(single_op_graph(
      {OpCode::IMAG},
      {{DataType::COMPLEX64, {3}, {}, Buffer::copy_of(std::array<float, 6>{1, 2, 3, 4, 5, 678})}},
      {{.shape = {3}}})));
  EXPECT_THAT(
      input_of<float>(shrink_values(shrink_knobs(failing, has_a_large_part), has_a_large_part)),
      ElementsAre(0, 700));
}

TEST(Shrinking, KeepsATensorEmptyIfTheFaultNeedsThat) {
  const auto is_empty = [](const DescribedTrial& variant) {
    return input_values(variant.trial.graph) == 0;
  };
  const DescribedTrial smallest =
      shrink_values(shrink_knobs(squeeze_of<float>(DataType::FLOAT32, {}), is_empty), is_empty);
  EXPECT_THAT(smallest.trial.node().input(0).shape, ElementsAre(0));
}

TEST(Shrinking, ReachesOneElementInEveryTypeOfAComparison) {
  for (const DataType type : find_op(OpCode::GREATER)->types().list()) {
    SCOPED_TRACE(type_name(type));
    const auto has_a_true_result = [](const DescribedTrial& variant) {
      return std::ranges::contains(variant.trial.expectation.outputs[0].exact, 1.0);
    };
    int shrunk = 0;
    for (uint64_t index = 0; index < 10; ++index) {
      const DescribedTrial drawn(generate({1, OpCode::GREATER, type}, index).value());
      if (!has_a_true_result(drawn)) continue;
      EXPECT_EQ(input_values(shrink_knobs(drawn, has_a_true_result).trial.graph), 2U);
      ++shrunk;
    }
    EXPECT_GE(shrunk, 5);
  }
}

}  // namespace
}  // namespace litecheck::cases
