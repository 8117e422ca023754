#include "cases/generate/comparands.h"

#include <gtest/gtest.h>

#include <set>

#include "cases/generate/generator.h"

namespace litecheck::cases {
namespace {

TEST(Comparands, AWideIntegerLandsOnItsPartnerOrBesideIt) {
  constexpr int64_t kOdd = (int64_t{1} << 60) + 1;
  Tensor left{
      .type = DataType::INT64, .shape = {400}, .data = Buffer::copy_of(std::vector<int64_t>(400))};
  Tensor right{.type = DataType::INT64, .data = Buffer::copy_of(std::array{kOdd})};
  Random random(1);
  bring_together(left, right, {400}, random);
  EXPECT_EQ(std::ranges::to<std::set>(left.data.as<int64_t>()),
            (std::set<int64_t>{0, kOdd - 1, kOdd, kOdd + 1}));
  EXPECT_EQ(right.data.as<int64_t>()[0], kOdd);
}

TEST(Comparands, ACodeLandsOnItsPartnersRealValue) {
  // The left stands for 3, which is the right's code 2.
  Tensor left{DataType::INT8,
              {},
              Quantization::per_tensor(1, 4),
              Buffer::copy_of(std::array<int8_t, 1>{7})};
  Tensor right{DataType::INT8,
               {400},
               Quantization::per_tensor(0.25, -10),
               Buffer::copy_of(std::vector<int8_t>(400, 99))};
  Random random(1);
  bring_together(left, right, {400}, random);
  EXPECT_EQ(std::ranges::to<std::set>(right.data.as<int8_t>()), (std::set<int8_t>{1, 2, 3, 99}));
}

TEST(Comparands, MostComparisonsNeedBothAnswers) {
  for (const DataType type : find_op(OpCode::GREATER)->types().list()) {
    int with_both = 0;
    for (uint64_t index = 0; index < 200; ++index) {
      const oracle::ExpectedOutput output =
          generate({1, OpCode::GREATER, type}, index).value().expectation.outputs[0];
      std::set<double> needed;
      for (size_t i = 0; i < output.exact.size(); ++i) {
        if (output.bounds[i] == 0) needed.insert(output.exact[i]);
      }
      with_both += needed.size() == 2;
    }
    EXPECT_GT(with_both, 120) << type_name(type);
  }
}

}  // namespace
}  // namespace litecheck::cases
