#include "cases/spec/choices.h"

#include <gtest/gtest.h>

#include <set>

namespace litecheck::cases {
namespace {

TEST(Choices, ASeriesGivesEveryAnswerInTurn) {
  for (uint64_t first = 0; first < 256; first += 8) {
    std::set<int32_t> heights;
    std::set<int32_t> widths;
    for (uint64_t index = first; index < first + 8; ++index) {
      SeededChoices choices(7, index);
      heights.insert(choices.between(1, 8));
      widths.insert(choices.between(1, 8));
    }
    EXPECT_EQ(heights.size(), 8U) << first;
    EXPECT_EQ(widths.size(), 8U) << first;
  }
}

TEST(Choices, AnswersInTurnStillMeetInEveryCombination) {
  std::set<std::array<int32_t, 3>> met;
  for (uint64_t index = 0; index < 2000; ++index) {
    SeededChoices choices(7, index);
    std::array<int32_t, 3> answers{};
    for (int32_t& answer : answers) answer = choices.between(1, 4);
    met.insert(answers);
  }
  EXPECT_EQ(met.size(), 4U * 4 * 4);
}

}  // namespace
}  // namespace litecheck::cases
