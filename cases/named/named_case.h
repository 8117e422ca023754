#pragma once

#include <gtest/gtest.h>

#include "kernels/interpreter.h"

// Conformance cases whose expected values are worked out on paper, in the comment beside each.
namespace litecheck::cases {

using enum schema::DataType;
using Values = std::vector<double>;

Tensor real(Shape shape, const Values& values);
Tensor whole(DataType type, Shape shape, const Values& values);
Tensor coded(DataType type, Shape shape, const Values& codes, float scale = 1,
             int64_t zero_point = 0);
// A vector of values that a double may not hold.
Tensor int64s(const std::vector<int64_t>& values);
Tensor constant(Tensor tensor);
// A constant int32 vector.
Tensor indices(const Values& values);

// A printed seed must mean the same cases under any compiler, so each op has one of these beside
// its named cases. Change the number when, and only when, the op's cases are meant to change: the
// test that fails prints the line to paste.
struct PinnedDigest {
  PinnedDigest(OpCode op, uint64_t digest) noexcept;
};

template <typename Options>
Operator with_options(OpCode code, Options options) {
  Operator op{code};
  op.options.Set(std::move(options));
  return op;
}

// Runs on each built-in kernel set. Outputs are given with the values that they must have.
class NamedCase : public testing::TestWithParam<const kernels::KernelSet*> {
 public:
  // After a run of the whole suite, each op must have had a case.
  static void TearDownTestSuite();

 protected:
  // The kernels must give exactly these values, and the oracle must allow them.
  static void expect_outputs(const Operator& op, const std::vector<Tensor>& inputs,
                             const std::vector<Tensor>& outputs,
                             kernels::Rounding rounding = kernels::Rounding::kDouble);
  // The kernels must refuse with this in the reason, and the oracle must not have an answer.
  static void expect_refusal(const Operator& op, const std::vector<Tensor>& inputs,
                             const std::vector<Tensor>& outputs, const std::string& reason);
};

}  // namespace litecheck::cases
