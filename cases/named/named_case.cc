#include "cases/named/named_case.h"

#include <set>

#include "cases/ops/registry.h"
#include "kernels/sets/kernel_sets.h"
#include "model/test_support.h"
#include "oracle/compare.h"

namespace litecheck::cases {
namespace {

std::set<OpCode>& ops_with_named_cases() {
  static std::set<OpCode> ops;
  return ops;
}

Subgraph model_of(const Operator& op, const std::vector<Tensor>& inputs,
                  std::vector<Tensor> outputs) {
  for (Tensor& output : outputs) output.data = {};
  return single_op_graph(op, inputs, std::move(outputs));
}

std::vector<const kernels::KernelSet*> all_sets() {
  std::vector<const kernels::KernelSet*> sets;
  for (const kernels::KernelSet& set : kernels::kernel_sets()) sets.push_back(&set);
  return sets;
}

}  // namespace

Tensor whole(DataType type, Shape shape, const Values& values) {
  return {type, std::move(shape), {}, from_doubles(type, values)};
}

Tensor real(Shape shape, const Values& values) { return whole(FLOAT32, std::move(shape), values); }

Tensor coded(DataType type, Shape shape, const Values& codes, float scale, int64_t zero_point) {
  return {type, std::move(shape), Quantization::per_tensor(scale, zero_point),
          from_doubles(type, codes)};
}

Tensor int64s(const std::vector<int64_t>& values) {
  return {INT64, {static_cast<int32_t>(values.size())}, {}, Buffer::copy_of(values)};
}

Tensor constant(Tensor tensor) {
  tensor.is_constant = true;
  return tensor;
}

Tensor indices(const Values& values) {
  return constant(whole(INT32, {static_cast<int32_t>(values.size())}, values));
}

void NamedCase::TearDownTestSuite() {
  const testing::TestSuite& suite = *testing::UnitTest::GetInstance()->current_test_suite();
  if (suite.test_to_run_count() < suite.total_test_count()) return;
  for (const OpCases& op : all_ops())
    EXPECT_TRUE(ops_with_named_cases().contains(op.code))
        << op_name(op.code) << " has no named case";
}

void NamedCase::expect_outputs(const Operator& op, const std::vector<Tensor>& inputs,
                               const std::vector<Tensor>& outputs, kernels::Rounding rounding) {
  ops_with_named_cases().insert(op.code);
  const Subgraph graph = model_of(op, inputs, outputs);
  const Result<std::vector<Buffer>> results = kernels::run_graph(graph, {GetParam(), rounding});
  ASSERT_TRUE(results) << results.error();
  std::vector<Buffer> expected;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& output = outputs[i];
    EXPECT_EQ(to_doubles(output.type, (*results)[i]), to_doubles(output.type, output.data));
    expected.push_back(output.data);
  }
  const oracle::Expectation expectation = oracle::expect(only_node(graph));
  ASSERT_TRUE(oracle::has_one_answer(expectation.tier)) << expectation.reason;
  EXPECT_EQ(oracle::compare(expectation, expected).wrong, 0U);
}

void NamedCase::expect_refusal(const Operator& op, const std::vector<Tensor>& inputs,
                               const std::vector<Tensor>& outputs, const std::string& reason) {
  const Subgraph graph = model_of(op, inputs, outputs);
  EXPECT_THAT(kernels::run_graph(graph, {GetParam()}), FailsWith(reason));
  EXPECT_FALSE(oracle::has_one_answer(oracle::expect(only_node(graph)).tier));
}

INSTANTIATE_TEST_SUITE_P(Kernels, NamedCase, testing::ValuesIn(all_sets()),
                         [](const auto& set) { return std::string(set.param->name); });

}  // namespace litecheck::cases
