#include <filesystem>
#include <format>

#include "harness/cli/tests/cli.h"

// The tool against a script that behaves as libFuzzer does when a failure will not come back.
namespace litecheck::fuzz {
namespace {

constexpr const char* kRunStandIn =
    "litecheck-fuzz run --targets parsers --fuzzers stand-in --corpus corpus --work work --json "
    "report.json ";
constexpr const char* kErrorLine =
    "==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x60";

class StandInFuzzer : public harness::Cli {
 protected:
  // `fuzzing` runs in fork mode, with $prefix for the artifacts. `replaying` runs on $count inputs.
  void install(std::string_view fuzzing, std::string_view replaying = ":") {
    folder_.write("stand-in/fuzz_parsers", std::format(R"(#!/bin/sh
count=0
for word; do
  case $word in
    -artifact_prefix=*) prefix=${{word#*=}} ;;
    -fork=*) forks=yes ;;
    -*) ;;
    *) count=$((count + 1)) ;;
  esac
done
if [ "$forks" ]; then
  echo '#9: cov: 5 ft: 6 corp: 2 exec/s: 9 oom/timeout/crash: 0/0/0 time: 0s'
  {}
  echo 'INFO: exiting: 0 time: 1s'
else
  {}
fi
)",
                                                       fuzzing, replaying));
    std::filesystem::permissions(folder_.path() / "stand-in/fuzz_parsers",
                                 std::filesystem::perms::owner_all);
    folder_.write("corpus/parsers/seeds/first", "one");
  }

  static std::string leaving(std::string_view kind) {
    return std::format("printf seen >\"${{prefix}}{}-5ee9\"; echo '{}' >&2", kind, kErrorLine);
  }

  harness::CliResult run(int seconds) {
    return shell(std::format("{} --seconds {}", kRunStandIn, seconds));
  }

  void expect_kept_with_its_log(const harness::CliResult& result, std::string_view kind) {
    EXPECT_EQ(result.status, 1) << result.out << result.errors;
    EXPECT_EQ(result.report["exit_status"], 1);
    ASSERT_EQ(result.findings().size(), 1U) << result.out;
    const harness::Json& finding = result.findings()[0];
    EXPECT_EQ(finding["kind"], kind);
    EXPECT_EQ(finding["repeats"], false);
    EXPECT_EQ(folder_.read(finding["reproducer"]), "seen");
    EXPECT_THAT(folder_.read(finding["log"]), testing::HasSubstr(kErrorLine));
    EXPECT_THAT(result.out, testing::HasSubstr(kErrorLine));
  }
};

TEST_F(StandInFuzzer, ThatNeverFailsPasses) {
  install(":");
  EXPECT_EQ(run(1).status, 0);
}

TEST_F(StandInFuzzer, AFailureThatDoesNotRepeatIsAFindingAndRetiresOnlyAfterThat) {
  using Names = std::pair<std::string_view, std::string_view>;
  for (const auto& [prefix, kind] : {Names{"crash", "crash"}, Names{"timeout", "timeout"},
                                     Names{"leak", "leak"}, Names{"oom", "out of memory"}}) {
    SCOPED_TRACE(kind);
    install(leaving(prefix));
    expect_kept_with_its_log(run(1), kind);
    const harness::CliResult later = run(0);
    EXPECT_EQ(later.status, 0) << later.out;
    EXPECT_THAT(later.out, testing::HasSubstr("1 inputs that an earlier run reported pass now"));
    EXPECT_EQ(folder_.read(std::format("work/passing-now/parsers/{}-5ee9", prefix)), "seen");
  }
}

TEST_F(StandInFuzzer, AReportedInputThatTheFuzzerFailsOnAgainIsAFindingAgain) {
  install(leaving("crash"));
  expect_kept_with_its_log(run(1), "crash");
  expect_kept_with_its_log(run(1), "crash");
}

TEST_F(StandInFuzzer, WhatAKilledRunSawIsAFindingOfTheNext) {
  install(leaving("crash") + "; exec sleep 5");
  shell(
      std::format("({} --seconds 9 & tool=$!; for i in $(seq 600); do [ -s "
                  "work/failures/parsers.log ] && break; sleep 0.05; done; kill -9 $tool; wait)",
                  kRunStandIn));
  ASSERT_FALSE(std::filesystem::exists(folder_.path() / "report.json"));
  expect_kept_with_its_log(run(0), "crash");
}

TEST_F(StandInFuzzer, AJobThatWentDownWithoutAnInputIsAFinding) {
  for (const char* line :
       {kErrorLine, "#20: cov: 5 oom/timeout/crash: 0/0/1 time: 1s", "INFO: exiting: 9 time: 1s"}) {
    install(std::format("echo '{}'", line));
    const harness::CliResult result = run(1);
    EXPECT_EQ(result.status, 1) << line;
    EXPECT_THAT(result.out,
                testing::AllOf(testing::HasSubstr("left no input"), testing::HasSubstr(line)));
    EXPECT_EQ(run(0).status, 0);
  }
}

TEST_F(StandInFuzzer, AFailureOfSeveralInputsTogetherIsAFindingOfRunAndRepro) {
  install(":", std::format("[ $count -lt 3 ] || {{ echo '{}'; exit 1; }}", kErrorLine));
  folder_.write("corpus/parsers/seeds/second", "two");
  folder_.write("corpus/parsers/seeds/third", "three");
  const harness::CliResult result = run(0);
  EXPECT_EQ(result.status, 1);
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  EXPECT_EQ(result.findings()[0]["count"], 3);
  EXPECT_THAT(folder_.read(result.findings()[0]["log"]), testing::HasSubstr(kErrorLine));
  for (const std::string& inputs :
       {std::string("corpus"), result.findings()[0]["reproducer"].get<std::string>()}) {
    const harness::CliResult again = shell("litecheck-fuzz repro --fuzzers stand-in " + inputs);
    EXPECT_EQ(again.status, 1) << again.errors;
    EXPECT_THAT(again.out, testing::AllOf(testing::HasSubstr("FAIL  3 inputs in one process"),
                                          testing::HasSubstr(kErrorLine)));
  }
}

TEST_F(StandInFuzzer, ABatchThatOneOfItsInputsExplainsIsNoSecondFinding) {
  install(":", std::format("case \"$*\" in *second*) echo '{}'; exit 1 ;; esac", kErrorLine));
  folder_.write("corpus/parsers/seeds/second", "two");
  const harness::CliResult result = run(0);
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  EXPECT_EQ(result.findings()[0]["repeats"], true);
}

TEST_F(StandInFuzzer, AReportReplacesNoInputAndNoModel) {
  install(":");
  for (const char* file :
       {"corpus/parsers/seeds/first", "work/failures/parsers/crash-1", "mine.tflite"}) {
    folder_.write(file, "mine");
    EXPECT_EQ(shell(std::format("{} --seconds 0 --junit {}", kRunStandIn, file)).status, 2) << file;
    EXPECT_EQ(folder_.read(file), "mine");
  }
  EXPECT_EQ(shell(std::format("{} --seconds 0 --junit report.json", kRunStandIn)).status, 2);
  const harness::CliResult decoded =
      shell("litecheck-fuzz decode conformance mine.tflite ./mine.tflite");
  EXPECT_THAT(decoded.errors, testing::HasSubstr("would replace the input"));
  EXPECT_EQ(folder_.read("mine.tflite"), "mine");
}

TEST_F(StandInFuzzer, AnOptionDoesNotTakeTheNextOptionAsItsValue) {
  install(":");
  for (const char* words : {"--out --promote", "--junit= --promote", "--junit '' --promote"}) {
    const harness::CliResult result = shell(std::format("{} --seconds 0 {}", kRunStandIn, words));
    EXPECT_EQ(result.status, 2) << words;
    EXPECT_THAT(result.errors, testing::HasSubstr("needs a value"));
  }
}

TEST_F(StandInFuzzer, EachReportHasTheExitStatusThoughALaterOneCannotBeWritten) {
  install("mkdir -p findings/fuzz/report.txt/in-the-way");
  const harness::CliResult result = run(1);
  EXPECT_EQ(result.status, 2);
  EXPECT_EQ(result.report["exit_status"], 2);
  EXPECT_THAT(folder_.read("findings/fuzz/report.xml"), testing::HasSubstr("errors=\"1\""));
}

}  // namespace
}  // namespace litecheck::fuzz
