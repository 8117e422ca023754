#include "cases/generate/generator.h"
#include "cases/named/named_case.h"
#include "kernels/interpreter.h"
#include "oracle/compare.h"

namespace litecheck::cases {
namespace {

// The oracle takes such weights in slices, and the kernels do not.
void expect_slices_to_fit(OpCode op, DataType type, const std::map<std::string_view, int>& knobs) {
  Spec spec(op, type);
  for (const auto& [parameter, ignored] : example_spec(op, type).entries()) {
    if (knobs.contains(parameter->name)) spec.set(*parameter, knobs.at(parameter->name));
  }
  const Trial trial = build(spec, {.seed = 1, .pattern = Pattern::kSmall}).value();
  ASSERT_GT(trial.node().input(1).count(), 1U << 20);
  ASSERT_TRUE(oracle::has_one_answer(trial.expectation.tier)) << trial.expectation.reason;
  std::vector<Buffer> outputs = kernels::run_graph(trial.graph).value();
  EXPECT_EQ(oracle::compare(trial.expectation, outputs).wrong, 0U);

  std::vector<double> values = to_doubles(trial.node().output().type, outputs[0]);
  std::ranges::reverse(values);
  outputs[0] = from_doubles(trial.node().output().type, values);
  EXPECT_GT(oracle::compare(trial.expectation, outputs).wrong, values.size() / 4);
}

TEST(LargeWeights, AreJudgedInEveryForm) {
  for (const DataType type : {FLOAT32, INT8, INT4, kHybrid}) {
    SCOPED_TRACE(type_name(type));
    expect_slices_to_fit(
        OpCode::FULLY_CONNECTED, type,
        {{"depth", 1001}, {"output_channels", 1051}, {"rows", 2}, {"per_channel", 1}});
  }
  expect_slices_to_fit(
      OpCode::CONV_2D, INT8,
      {{"channels", 1001}, {"output_channels", 1051}, {"input_w", 2}, {"per_channel", 1}});
}

}  // namespace
}  // namespace litecheck::cases
