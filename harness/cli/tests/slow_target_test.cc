#include "harness/cli/tests/cli.h"
#include "harness/commands/check.h"
#include "harness/commands/graphs.h"
#include "harness/commands/turns.h"

// The `slow` target sleeps over each case, so there is a most that it can do in a given time.
namespace litecheck::harness {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class SlowTarget : public Cli {
 protected:
  // A default run's, but for the time that it is fitted to.
  RunSettings fitted_settings() {
    const std::string name = "exec:exec '" LITECHECK_BIN_DIR "/planted_target' slow";
    RunSettings settings{.target = choose_target(name, {}, {}).value(),
                         .reproducer_folder = folder_.path(),
                         .time_if_slow = Seconds{1}};
    settings.pace = std::make_shared<Pace>(settings.target.speed);
    return settings;
  }
};

TEST_F(SlowTarget, GetsEveryOpFirstAndShowsFindingsAsTheyCome) {
  // It interrupts the run at its 300th case.
  const CliResult result = litecheck("check --jobs 1" + planted("slow interrupt always wrong"));
  EXPECT_THAT(result.out, HasSubstr("fitted to --time 270; --cases 2000 runs it in full"));
  EXPECT_LT(result.out.find("found    RELU6 float32 mismatch"), result.out.find("cause 1 of"));
  std::set<std::string> ops;
  std::set<std::string> reached;
  for (const Json& cell : result.report["cells"]) {
    ops.insert(cell["op"].get<std::string>());
    if (cell["cases"] > 0) reached.insert(cell["op"].get<std::string>());
  }
  EXPECT_EQ(reached, ops);
}

TEST_F(SlowTarget, HasItsCasesFittedAndIsToldHowToRepeatThem) {
  const CheckPlan plan{.selection = {.series = {{1, OpCode::ADD, DataType::INT8}}, .cases = 2000}};
  const Report report = check(plan, fitted_settings(), [] {}).value();
  const uint64_t cases = report.total().cases;
  EXPECT_LT(cases, 100U);
  EXPECT_EQ(report.exit_status(), 0);
  EXPECT_THAT(report.remarks.lines(),
              Contains(HasSubstr(std::format("--cases {} repeats", cases))));
}

TEST_F(SlowTarget, HasItsGraphsFitted) {
  Report report;
  ASSERT_TRUE(check_graphs({.count = 2000, .seed = 1}, fitted_settings(), report));
  EXPECT_LT(report.total().cases, 100U);
  EXPECT_THAT(report.remarks.lines(),
              Contains(HasSubstr(std::format("--graphs {} repeats", report.total().cases))));
}

TEST_F(SlowTarget, HasABudgetForShrinking) {
  const std::string check =
      "check --ops MAX_POOL_2D --types float32 --cases 20 --jobs 1" + planted("slow wrong");
  const CliResult whole = litecheck(check + "--shrink-time 600");
  EXPECT_EQ(whole.report["cases"], 20);
  EXPECT_THAT(whole.out, HasSubstr("shrunk   MAX_POOL_2D float32 mismatch: to 2 input values"));
  EXPECT_EQ(conditions_of(whole.findings().at(0)), "batch > 1");
  EXPECT_FALSE(whole.findings().at(0).contains("note"));

  const CliResult cut = litecheck(check + "--shrink-time 0.3");
  EXPECT_THAT(cut.findings().at(0).value("note", ""),
              testing::AnyOf(HasSubstr("--shrink-time ran out"), HasSubstr("not shrunk")));
  EXPECT_EQ(shell(cut.findings().at(0)["replay"]).status, 1);
}

TEST_F(SlowTarget, IsNoneThatRunsOnThisProcessor) {
  const CliResult result = litecheck("check --ops RELU --types int8 --jobs 1" + planted(""));
  EXPECT_EQ(result.report["cases"], 2000);
  EXPECT_THAT(result.out, Not(HasSubstr("slow")));
  for (const char* name : {"simd", "litert:ref", "litert:builtin", "litert:xnnpack", "tflm"})
    EXPECT_EQ(choose_target(name, {}, {}).value().speed, Speed::kFast) << name;
}

TEST(Pace, IsNotSlowForAFewLongCases) {
  Pace pace(Speed::kUnknown);
  for (const double seconds : {5.0, 0.001, 0.002, 1.0, 0.001, 1.0, 0.001})
    pace.note(Seconds{seconds});
  EXPECT_TRUE(pace.is_known());
  EXPECT_FALSE(pace.is_slow());
}

TEST(Pace, LearnsFromRefusalsOnlyIfTheyAreSlow) {
  for (const double seconds : {0.001, 0.1}) {
    Pace pace(Speed::kUnknown);
    for (int i = 0; i < 20; ++i) pace.note(Seconds{seconds}, /*was_run=*/false);
    EXPECT_EQ(pace.is_known(), seconds == 0.1);
    EXPECT_EQ(pace.is_slow(), seconds == 0.1);
  }
}

TEST(Turns, ShareTheTimeOfASlowTargetAndFavourItsOwnType) {
  const RunSettings settings{.target = choose_target("litert:gpu", {}, {}).value(),
                             .time = Seconds{100},
                             .pace = std::make_shared<Pace>(Speed::kSlow)};
  Turns turns(settings);
  turns.add({1, OpCode::ADD, DataType::FLOAT32}, 2000);
  turns.add({1, OpCode::ADD, DataType::INT8}, 2000);
  turns.add({1, OpCode::CONV_2D, DataType::INT8}, 2000);
  std::array<uint64_t, 3> cases{};
  for (int i = 0; i < 710; ++i) {
    const Turns::Turn turn = turns.next().value();
    turns.charge(turn, Seconds{turn.series == 2 ? 10 : 1});
    cases.at(turn.series) += turn.count;
  }
  const auto about = [](uint64_t count) {
    return testing::AllOf(testing::Ge(count - 2), testing::Le(count + 2));
  };
  EXPECT_THAT(cases, ElementsAre(about(600), about(100), about(10)));
}

}  // namespace
}  // namespace litecheck::harness
