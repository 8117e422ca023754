#include "kernels/gather.h"
#include "kernels/index_operands.h"
#include "kernels/operands.h"
#include "model/complex.h"

namespace litecheck::kernels::squeeze_ops {
namespace {

Result<Eval> prepare_squeeze(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(check_moved(input, node.output()));
  const auto options = node.options_or_defaults<schema::SqueezeOptionsT>();
  constexpr int32_t kDropped = -1;
  Shape shape = input.shape;
  for (const int32_t stored : options.squeeze_dims) {
    const Result<size_t> axis = resolve_axis(stored, input);
    LITECHECK_TRY(axis);
    LITECHECK_REQUIRE(input.shape[*axis] == 1, "axis {} has an extent of {}, not 1", stored,
                      input.shape[*axis]);
    shape[*axis] = kDropped;
  }
  std::erase(shape, options.squeeze_dims.empty() ? 1 : kDropped);
  LITECHECK_TRY(check_shape(node.output(), shape));
  return bind_copy(node);
}

Result<Eval> prepare_expand_dims(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_moved(node.input(0), node.output()));
  const Result<int32_t> stored = read_one_index(node.input(1), /*allow_int64=*/true);
  LITECHECK_TRY(stored);
  LITECHECK_REQUIRE(node.output().rank() == node.input(0).rank() + 1,
                    "the output must have one more axis than the input");
  const Result<size_t> axis = resolve_axis(*stored, node.output());
  LITECHECK_TRY(axis);
  Shape shape = node.input(0).shape;
  shape.insert(shape.begin() + static_cast<ptrdiff_t>(*axis), 1);
  LITECHECK_TRY(check_shape(node.output(), shape));
  return bind_copy(node);
}

}  // namespace

std::vector<Kernel> rows() {
  return {{OpCode::SQUEEZE, kOneInput, kNumericAndComplex, prepare_squeeze},
          {OpCode::EXPAND_DIMS, kDataAndIndices, kNumericAndComplex, prepare_expand_dims}};
}

}  // namespace litecheck::kernels::squeeze_ops
