#include "harness/cli/tests/cli.h"

namespace litecheck::harness {
namespace {

class NothingLost : public Cli {
 protected:
  static constexpr const char* kRelu = "check --ops RELU --types int8 --cases 5 --jobs 1 ";
};

TEST_F(NothingLost, NoOutputReplacesAModelOrAnInput) {
  const std::string file = litecheck(kRelu + planted("wrong always")).findings()[0]["reproducer"];
  const std::string bytes = folder_.read(file);
  folder_.write("known.toml", "# None yet.\n");
  ASSERT_EQ(shell("ln -s " + file + " link.json").status, 0);
  for (const std::string& arguments :
       {"replay findings --json " + file, "replay findings --html " + file,
        "export findings --out " + file, std::string("replay findings --json link.json"),
        std::string("replay findings --known known.toml --junit known.toml")}) {
    EXPECT_EQ(shell("litecheck " + arguments).status, 2) << arguments;
    EXPECT_EQ(folder_.read(file), bytes) << arguments;
    EXPECT_EQ(folder_.read("known.toml"), "# None yet.\n");
  }
}

TEST_F(NothingLost, AReportIsAddedToTheLogThatItNames) {
  folder_.write("log", "earlier\n");
  shell(std::format("(litecheck {} --json /dev/stderr >>log 2>&1)", kRelu));
  EXPECT_THAT(folder_.read("log"), testing::ContainsRegex("^earlier.*exit_status.*PASSED"));
}

TEST_F(NothingLost, AnOptionDoesNotTakeTheNextOne) {
  expect_usage_error(kRelu + std::string("--json= --target=exec:false"), "--json");
  expect_usage_error(kRelu + std::string("--junit --target=exec:false"), "--junit");
}

TEST_F(NothingLost, AReportThatCannotBeWrittenSpoilsNoOther) {
  const CliResult clean = litecheck(kRelu + std::string("--html /dev/full"));
  EXPECT_EQ(clean.status, 2);
  EXPECT_EQ(clean.report["exit_status"], 2);
  const CliResult failing = litecheck(kRelu + planted("wrong always") + "--html /dev/full");
  EXPECT_EQ(failing.status, 1);
  EXPECT_THAT(failing.out, testing::HasSubstr("FAIL  RELU int8"));
}

TEST_F(NothingLost, AKilledRunTakesItsTargetAlong) {
  // `timeout` starts a process group of its own.
  folder_.write("target.sh", "echo $$ >pid; exec sleep 999");
  folder_.write("run.sh",
                std::string("litecheck ") + kRelu +
                    "--target 'exec:timeout 999 sh target.sh; exit' --startup-timeout 900 &\n"
                    "until [ -s pid ]; do sleep 0.1; done\n"
                    "kill -KILL $!\n"
                    "while grep -qs ') [^Z]' /proc/$(cat pid)/stat; do sleep 0.1; done\n");
  EXPECT_EQ(shell("timeout 200 sh run.sh").status, 0);
}

TEST_F(NothingLost, EveryReproducerOfEveryTierFailsAgain) {
  for (const auto& [tier, fault] : {std::pair{"typical", "wrong"},
                                    {"edge", "wrong"},
                                    {"extreme", "exit"},
                                    {"malformed", "never-refuses"}}) {
    const CliResult result =
        litecheck(std::format("check --ops ADD,PAD,SPLIT,CONV_2D,MEAN --types int8 --cases 4 "
                              "--tiers {} {}",
                              tier, planted(std::string(fault) + " always")));
    EXPECT_GE(result.findings().size(), 3U) << tier;
    for (const Json& finding : result.findings()) {
      const CliResult again = shell(finding["replay"].get<std::string>() + " --json report.json");
      ASSERT_EQ(again.status, 1) << finding["replay"] << again.out << again.errors;
      EXPECT_EQ(again.findings()[0]["kind"], finding["kind"]);
    }
  }
}

}  // namespace
}  // namespace litecheck::harness
