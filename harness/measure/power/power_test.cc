#include <gmock/gmock.h>

#include <cstdlib>

#include "harness/judge/judge.h"
#include "harness/measure/power/diagnosis.h"
#include "harness/measure/power/search.h"

namespace litecheck::harness::power {
namespace {

constexpr uint64_t kDefaultCases = 2000;

const Fault& fault_named(std::string_view id) {
  return *std::ranges::find(catalog().faults, id, &Fault::id);
}

// Otherwise a fault would seem found when only its plain kernel is wrong.
TEST(Power, ThePlainKernelsRaiseNoAlarmInAnyTier) {
  EXPECT_THAT(false_alarms(1, 6000, oracle::TierSet::all()), testing::IsEmpty());
}

TEST(Power, ADefaultRunFindsEveryFaultWhereItIsExpected) {
  for (const Fault& fault : catalog().faults) {
    SCOPED_TRACE(fault.id);
    const std::optional<Sighting> sighting = search_by_default(fault, 1, kDefaultCases);
    ASSERT_TRUE(sighting);
    const std::vector<cases::Series> all = series_of(fault, 1);
    const cases::Series& series = all[sighting->series];
    const oracle::Trial trial = default_trial(fault, series, (sighting->cases - 1) / all.size());
    const cases::Conditions needs =
        cases::parse_conditions(fault.needs, cases::example_spec(series.op, series.type)).value();
    EXPECT_TRUE(cases::all_hold(needs, cases::describe(trial)));
    if (!fault.is_blind()) continue;
    // The case must fail by the mistake alone.
    Fault mended = fault;
    mended.alter = [](Layer&) {};
    EXPECT_TRUE(judge(trial, run_planted(mended, trial.graph)).is_right());
  }
}

// They stand for wrong answers, and a search stops before it has shown them many cases.
TEST(Power, BlindFaultsDoNotCrashInAnyTier) {
  for (const Fault& fault : catalog().faults) {
    if (!fault.is_blind()) continue;
    cases::Series series = series_of(fault, 1)[0];
    series.tiers = oracle::TierSet::all();
    for (uint64_t index = 0; index < 25; ++index) {
      const Outcome outcome = run_planted(fault, default_trial(fault, series, index).graph);
      EXPECT_NE(outcome.kind, Outcome::Kind::kCrash) << fault.id << " case " << index;
    }
  }
}

TEST(Power, AServedFaultWorksOutOpenExtents) {
  for (const char* id : {"F22", "B57"}) {
    const Fault& fault = fault_named(id);
    Subgraph graph = default_trial(fault, series_of(fault, 1)[0], 0).graph;
    const Outcome wanted = run_planted(fault, graph);
    Tensor& output = graph.tensor(graph.outputs[0]);
    ASSERT_GT(output.count(), 1U) << id;
    std::ranges::fill(output.shape, 1);
    output.open_axes = static_cast<uint8_t>((1U << output.shape.size()) - 1);
    const Outcome served = run_stored(fault, graph);
    EXPECT_EQ(served.kind, Outcome::Kind::kDone) << id;
    EXPECT_EQ(served.shapes, wanted.shapes) << id;
    EXPECT_TRUE(served.outputs == wanted.outputs) << id;
  }
}

TEST(Power, LegalRoundingIsNoFindingUntilARuleIsNamed) {
  for (const Fault& fault : catalog().faults) {
    if (fault.rule.empty()) continue;
    EXPECT_FALSE(search_by_default(held_to({}, fault), 1, 150)) << fault.id;
  }
}

TEST(Power, ThePlainKernelsFollowTheRulesThatTheirFaultsBreak) {
  for (const auto& [plain, faulty] :
       {std::pair("weighted", "F37"), {"weighted", "F38"}, {"unary", "S08"}}) {
    Fault mended = fault_named(faulty);
    mended.make = std::ranges::find(catalog().plain, plain, &Fault::id)->make;
    EXPECT_FALSE(search_by_default(mended, 1, 300)) << faulty;
  }
  EXPECT_FALSE(search_by_default(held_to("multiplier16", fault_named("F39")), 1, 300));
}

TEST(Power, TheUniformBaselineFindsAGrossFaultButPassesOneStep) {
  EXPECT_TRUE(search_uniformly(fault_named("F19"), 1, 100));
  EXPECT_FALSE(search_uniformly(fault_named("F18"), 1, 100));
}

TEST(Power, ACampaignGivesASmallReproducerAndTheTrueConditions) {
  const Fault& fault = fault_named("F05");
  const cases::Series series = series_of(fault, 1)[0];
  const Diagnosis diagnosis = diagnose({&fault}, series, 300, LITECHECK_POWER).value();
  EXPECT_THAT(diagnosis.input_values, testing::ElementsAre(testing::Le(16)));
  EXPECT_TRUE(are_true(diagnosis.all_forms(), fault, series, 300));
  // Too wide, and too narrow.
  EXPECT_FALSE(are_true({cases::Conditions{}}, fault, series, 300));
  EXPECT_FALSE(are_true({}, fault, series, 300));
}

TEST(Power, TheProgramFailsWhenAFaultIsMissed) {
  const auto status = [](const std::string& arguments) {
    // NOLINTNEXTLINE(bugprone-command-processor): the line is our own.
    const int ending = std::system(("'" LITECHECK_POWER "' --seeds 1 " + arguments).c_str());
    return WEXITSTATUS(ending);
  };
  EXPECT_EQ(status("--cases 100 F22"), 0);
  EXPECT_EQ(status("--cases 1 X16"), 1);
  EXPECT_EQ(status("F99"), 2);
}

}  // namespace
}  // namespace litecheck::harness::power
