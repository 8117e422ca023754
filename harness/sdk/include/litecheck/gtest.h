// A GoogleTest matcher for one output. Link with litecheck::sdk and GTest::gmock. C++14 or later.
//
//   EXPECT_THAT(output, litecheck::IsAllowedOutputOf(model, input));
//   EXPECT_THAT(second, litecheck::IsAllowedOutputOf(case_file).AtIndex(1));
//
// Each argument is a contiguous container, such as a vector, a string or a span, and is not copied.
#ifndef LITECHECK_GTEST_H
#define LITECHECK_GTEST_H

#include <gmock/gmock.h>
#include <litecheck/judge.h>

#include <array>
#include <ostream>
#include <vector>

namespace litecheck {

class AllowedOutputMatcher {
 public:
  using is_gtest_matcher = void;

  template <typename Model, typename... Inputs>
  explicit AllowedOutputMatcher(const Model* model, const Inputs*... inputs)
      : model_(BytesOf(*model)), inputs_{BytesOf(*inputs)...} {}

  AllowedOutputMatcher AtIndex(size_t index) const {
    AllowedOutputMatcher other = *this;
    other.index_ = index;
    return other;
  }

  template <typename Output>
  bool MatchAndExplain(const Output& output, std::ostream* explanation) const {
    std::array<char, 512> message{};
    const litecheck_verdict verdict =
        litecheck_judge(model_, inputs_.data(), inputs_.size(), index_, BytesOf(output),
                        message.data(), message.size());
    // Under Not(), a mere mismatch would let the test pass.
    if (verdict == LITECHECK_NOT_JUDGED) ADD_FAILURE() << "not judged: " << message.data();
    if (explanation != nullptr) *explanation << message.data();
    return verdict == LITECHECK_RIGHT;
  }

  void DescribeTo(std::ostream* text) const { *text << "lies within the oracle's intervals"; }
  void DescribeNegationTo(std::ostream* text) const { *text << "leaves the oracle's intervals"; }

 private:
  template <typename Container>
  static litecheck_bytes BytesOf(const Container& values) {
    return {values.data(), values.size() * sizeof *values.data()};
  }

  litecheck_bytes model_;
  std::vector<litecheck_bytes> inputs_;
  size_t index_ = 0;
};

template <typename Model, typename... Inputs>
AllowedOutputMatcher IsAllowedOutputOf(const Model& model, const Inputs&... inputs) {
  return AllowedOutputMatcher(&model, &inputs...);
}

}  // namespace litecheck

#endif  // LITECHECK_GTEST_H
