#include "model/text.h"
#include "plugin_fixture.h"

namespace litecheck::harness {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;

class Rounding : public PluginFixture {
 protected:
  void build_rule(const std::string& rule) {
    build("harness/sdk/tests/plugins/rounding_kernels.c", "-DRULE=" + upper_case(rule));
  }

  // From "OP type" to the rule's full name, or to the verdict where there is no one rule.
  std::map<std::string, std::string> named(const std::string& options, int status = 0) {
    const CliResult result = litecheck("rounding --cases 150 " + options);
    EXPECT_EQ(result.status, status) << result.out << result.errors;
    std::map<std::string, std::string> rules;
    for (const Json& cell : result.report.at("cells")) {
      rules[cell["op"].get<std::string>() + ' ' + cell["type"].get<std::string>()] =
          cell["fits"].size() == 1 ? cell["fits"][0] : cell["rule"];
    }
    return rules;
  }
};

TEST_F(Rounding, EachRuleIsNamedRaisesNoAlarmAndIsHeldToItself) {
  for (const std::string rule : {"double", "single", "float32", "float64", "multiplier16"}) {
    SCOPED_TRACE(rule);
    build_rule(rule);
    const bool is_q31 = rule == "double" || rule == "single";
    for (const auto& [cell, name] : named("--target plugin:plugin.so")) {
      EXPECT_EQ(name, is_q31 && cell == "FULLY_CONNECTED int16" ? "multiplier16" : rule) << cell;
    }
    const CliResult held = litecheck("check --target plugin:plugin.so --cases 100 --match " + rule);
    EXPECT_EQ(held.status, 0) << held.out;
    EXPECT_GT(held.report["compared"], 90);
    const CliResult other = litecheck(
        "check --target plugin:plugin.so --ops FULLY_CONNECTED --cases 40 --match "
        "float64:ties-even");
    EXPECT_THAT(kinds(other), testing::AllOf(Contains("inexact"), Each("inexact")));
  }
}

TEST_F(Rounding, AMultiplierFormedInFloatIsToldApartAndReplays) {
  build_rule("double_from_float");
  const std::string target = " --target plugin:plugin.so --ops RELU --types int8 ";
  EXPECT_EQ(named(target)["RELU int8"], "double:float-multiplier");
  EXPECT_EQ(litecheck("check --cases 200" + target).status, 0);
  const CliResult held = litecheck("check --cases 200 --match Double" + target);
  ASSERT_THAT(kinds(held), Contains("inexact"));
  const Json finding = held.findings()[0];
  EXPECT_THAT(finding["detail"].get<std::string>(), HasSubstr("where the rule double gives"));
  EXPECT_EQ(finding["input_values"], 1);
  EXPECT_EQ(shell(finding["replay"]).status, 1);

  for (const std::string& cases :
       {finding["reproducer"].get<std::string>(),
        std::string("--ops RELU --types int8 --cases 100 --match double")}) {
    must_run("litecheck export --out test.c " + cases);
    must_run("gcc test.c ./plugin.so -lm -o test");
    build_rule("double_from_float");
    EXPECT_EQ(shell("./test").status, 1) << cases;
    build_rule("double");
    EXPECT_EQ(shell("./test").status, 0) << cases;
  }
}

TEST_F(Rounding, TheBuiltInKernelsFollowTheRuleThatTheyAreGiven) {
  for (const std::string rule : {"double", "single"}) {
    const CliResult held =
        litecheck(std::format("check --cases 40 --rounding {0} --match {0}", rule));
    EXPECT_EQ(held.status, 0) << held.out;
    EXPECT_EQ(named("--ops ADD --types int8 --rounding " + rule)["ADD int8"], rule);
    const CliResult paired = litecheck(
        "check --target simd --match reference --ops RELU6,DIV --cases 100 --rounding " + rule);
    EXPECT_EQ(paired.status, 0) << paired.out;
  }
}

TEST_F(Rounding, TheRealRuntimesAreNamed) {
  const std::string cells = " --ops FULLY_CONNECTED,DEPTHWISE_CONV_2D --types int8,int16";
  auto rules = named("--target tflm --known " + source("harness/known/tflm.toml") + cells);
  EXPECT_EQ(rules["DEPTHWISE_CONV_2D int8"], "double");
  EXPECT_EQ(rules["DEPTHWISE_CONV_2D int16"], "multiplier16");
  EXPECT_EQ(named("--target tflm --ops RELU6 --types int16", 1)["RELU6 int16"], "none");
  EXPECT_EQ(named("--target litert:xnnpack --ops DEPTHWISE_CONV_2D --types int8 --known " +
                  source("harness/known/litert-xnnpack.toml"))["DEPTHWISE_CONV_2D int8"],
            "float32");
}

TEST_F(Rounding, ATargetIsHeldToAnotherWhereThatOneIsRight) {
  const std::string check = "check --ops RELU6,MUL --types int8 --cases 40 --jobs 1 --match tflm";
  const CliResult same = litecheck(check);
  EXPECT_EQ(same.status, 0) << same.out;
  EXPECT_GT(same.report["compared"], 35);
  EXPECT_LT(same.report["compared"], 70);  // Its RELU6 does not rescale.
  EXPECT_THAT(kinds(litecheck(check + " --rounding single")), Contains("inexact"));
}

TEST_F(Rounding, WhatCannotBeComparedIsNoPass) {
  expect_usage_error("check --match triple", "--match takes");
  expect_usage_error("check --match exec:false --ops RELU", "did not start");
  const CliResult unmatched = litecheck("check --match double --ops RESHAPE --cases 5");
  EXPECT_EQ(unmatched.status, 2);
  EXPECT_THAT(unmatched.out, HasSubstr("compared no case"));
  EXPECT_THAT(litecheck("check --match double --ops RELU,TANH --types int8 --cases 5").out,
              HasSubstr("not matched: TANH int8"));
  expect_usage_error("rounding --ops RESHAPE", "nothing to name");
}

}  // namespace
}  // namespace litecheck::harness
