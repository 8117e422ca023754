#include "model/case_file.h"

#include "model/test_support.h"

namespace litecheck {
namespace {

Buffer floats(const std::vector<float>& values) { return Buffer::copy_of(values); }

Subgraph relu_of_one() {
  return single_op_graph({OpCode::RELU}, {{.shape = {1}, .data = floats({-1})}}, {{.shape = {1}}});
}

Result<Case> case_with(Metadata metadata) {
  return to_case({case_of(relu_of_one()).model, std::move(metadata), {}});
}

TEST(CaseFile, NeedsEachInputAtItsSize) {
  EXPECT_THAT(case_with({}), FailsWith("litecheck/input/0"));
  EXPECT_THAT(case_with({{"litecheck/input/0", floats({1, 2})}}),
              FailsWith("needs 4 bytes and has 8"));
}

TEST(CaseFile, KeepsLaterInvocationsAndTheirShapes) {
  Case test = case_of(relu_of_one());
  test.invocations.push_back({{{2}}, {floats({3, -4})}, {floats({3, 0})}});
  test.invocations.push_back({{{2}}, {floats({5, 6})}});
  const ModelFile file = read_model(write_case(test).bytes()).value();
  EXPECT_THAT(std::views::keys(file.metadata) | std::ranges::to<std::vector>(),
              testing::ElementsAre("litecheck/input/0", "litecheck/step/1/input/0",
                                   "litecheck/step/1/output/0", "litecheck/step/1/shape/0",
                                   "litecheck/step/2/input/0"));
  const Case read = to_case(file).value();
  EXPECT_EQ(read.invocations, test.invocations);
  EXPECT_EQ(bound_graph(read, 2).tensor(0).shape, Shape{2});
  EXPECT_EQ(bound_graph(read, 2).tensor(0).data, floats({5, 6}));
}

TEST(CaseFile, OverlooksNoStepAndNoOutput) {
  const Metadata::value_type first{"litecheck/input/0", floats({1})};
  for (const char* name : {"litecheck/step/2/input/0", "litecheck/output/1"}) {
    EXPECT_THAT(case_with({first, {name, floats({1})}}), FailsWith("belongs to no input")) << name;
  }
  EXPECT_THAT(case_with({first, {"litecheck/step/1/output/0", floats({1})}}),
              FailsWith("litecheck/step/1/input/0"));
  EXPECT_THAT(case_with({first, {"litecheck/step/1/shape/0", Buffer::copy_of(std::array{-1})}}),
              FailsWith("negative"));
}

}  // namespace
}  // namespace litecheck
