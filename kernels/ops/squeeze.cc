#include "kernels/gather.h"
#include "kernels/operands.h"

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

}  // namespace

std::vector<Kernel> rows() {
  return {{OpCode::SQUEEZE, kOneInput, kNumericTypes, prepare_squeeze}};
}

}  // namespace litecheck::kernels::squeeze_ops
