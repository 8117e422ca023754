#include "cases/named/named_case.h"

#include "model/test_support.h"
#include "oracle/judge.h"

namespace litecheck::cases {
namespace {

Model model_of(const Operator& op, const std::vector<Tensor>& inputs, std::vector<Tensor> outputs) {
  for (Tensor& output : outputs) output.data = {};
  return single_op_model(op, inputs, std::move(outputs));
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

Tensor constant(Tensor tensor) {
  tensor.is_constant = true;
  return tensor;
}

void NamedCase::expect_outputs(const Operator& op, const std::vector<Tensor>& inputs,
                               const std::vector<Tensor>& outputs, kernels::Rounding rounding) {
  const Model model = model_of(op, inputs, outputs);
  const Result<std::vector<Buffer>> results = kernels::run_model(model, {GetParam(), rounding});
  ASSERT_TRUE(results) << results.error();
  std::vector<Buffer> expected;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& output = outputs[i];
    EXPECT_EQ(to_doubles(output.type, (*results)[i]), to_doubles(output.type, output.data));
    expected.push_back(output.data);
  }
  const oracle::Expectation expectation = oracle::expect(Node(model));
  ASSERT_TRUE(oracle::has_one_answer(expectation.tier)) << expectation.reason;
  EXPECT_EQ(oracle::judge(expectation, expected).wrong, 0U);
}

void NamedCase::expect_refusal(const Operator& op, const std::vector<Tensor>& inputs,
                               const std::vector<Tensor>& outputs, const std::string& reason) {
  const Model model = model_of(op, inputs, outputs);
  EXPECT_THAT(kernels::run_model(model, {GetParam()}), FailsWith(reason));
  EXPECT_FALSE(oracle::has_one_answer(oracle::expect(Node(model)).tier));
}

INSTANTIATE_TEST_SUITE_P(Kernels, NamedCase, testing::ValuesIn(all_sets()),
                         [](const auto& set) { return std::string(set.param->name); });

}  // namespace litecheck::cases
