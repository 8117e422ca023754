#include "harness/commands/write_known/entry_set.h"

#include <gmock/gmock.h>

#include "cases/generate/generator.h"
#include "harness/triage/diagnosis.h"

namespace litecheck::harness {
namespace {

class Entries : public testing::Test {
 protected:
  static constexpr cases::Series kSeries{1, OpCode::MAX_POOL_2D, DataType::INT8};
  static constexpr ErrorSize kFar{.steps = 100};

  static cases::Conditions parsed(std::string_view text) {
    return cases::parse_conditions(text, cases::example_spec(kSeries.op, kSeries.type)).value();
  }

  // For a target that fails exactly under `fault`, and a finding that has these forms.
  void draft(std::string_view fault, const std::vector<std::string>& forms,
             std::optional<double> cap = {}) {
    const cases::Conditions failing = parsed(fault);
    for (uint64_t index = 0; index < 700; ++index) {
      cases::Spec spec = cases::describe(cases::generate(kSeries, index).value());
      if (cases::all_hold(failing, spec)) {
        entries_.add_failure(spec);
        failures_.push_back(std::move(spec));
      } else {
        entries_.add_pass(std::move(spec));
      }
    }
    finding_.diagnosis = std::make_shared<Diagnosis>(Diagnosis{"", failures_});
    for (const std::string& form : forms)
      entries_.add({{kSeries.op, kSeries.type, finding_.kind, parsed(form), cap}, 0, &finding_});
  }

  bool takes_in(std::string_view conditions, const ErrorSize& error = kFar,
                FailureKind kind = FailureKind::kMismatch) {
    const auto failure =
        std::ranges::find_if(failures_, std::bind_front(cases::all_hold, parsed(conditions)));
    return entries_.take_in(failures_.at(static_cast<size_t>(failure - failures_.begin())), {kind},
                            error) != nullptr;
  }

  [[nodiscard]] std::vector<std::string> forms() const {
    return {std::from_range, entries_.drafts() | std::views::transform([](const DraftEntry& one) {
                               return cases::to_text(one.entry.conditions);
                             })};
  }

  Finding finding_{};
  std::vector<cases::Spec> failures_;
  EntrySet entries_;
};

TEST_F(Entries, LoseAConditionThatAFailureBreaks) {
  draft("batch > 1", {"batch > 1 and activation != RELU6"});
  EXPECT_TRUE(takes_in("activation = RELU6"));
  EXPECT_THAT(forms(), testing::ElementsAre("batch > 1"));
}

TEST_F(Entries, AreNotWidenedOverManyPasses) {
  draft("batch > 1", {"batch > 1 and padding = SAME", "stride_w > 1 and padding = VALID"});
  failures_ = {cases::example_spec(kSeries.op, kSeries.type)};
  for (const cases::Condition& one : parsed("batch = 1 and stride_w = 1 and padding = SAME"))
    failures_[0].set(*one.parameter, one.value);
  const std::vector<std::string> before = forms();
  EXPECT_FALSE(takes_in("batch = 1"));
  EXPECT_EQ(forms(), before);
}

TEST_F(Entries, TakeInNoOtherKindOrSizeOfError) {
  draft("batch > 1", {"batch > 1 and padding = SAME"}, /*cap=*/2);
  EXPECT_FALSE(takes_in("padding = VALID", {.steps = 3}));
  EXPECT_FALSE(takes_in("padding = VALID", {.is_unbounded = true}, FailureKind::kCrash));
  EXPECT_TRUE(takes_in("padding = VALID", {.steps = 2}));
}

TEST_F(Entries, OfOneCauseAreJoinedWhereNothingPassesBetweenThem) {
  draft("batch > 1",
        {"batch > 1 and padding = SAME", "batch > 1 and stride_w > 1 and channels < 99999"});
  entries_.simplify();
  EXPECT_THAT(forms(), testing::Each("batch > 1"));
}

TEST_F(Entries, KeepTheConditionsThatPassesBearOut) {
  draft("stride_h > 1 and stride_w > 1", {"stride_h > 1 and stride_w > 1 and channels < 99999"});
  entries_.simplify();
  EXPECT_THAT(forms(), testing::ElementsAre("stride_h > 1 and stride_w > 1"));
}

}  // namespace
}  // namespace litecheck::harness
