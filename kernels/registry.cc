#include <vector>

#include "kernels/half_kernel.h"
#include "kernels/narrow_weights.h"
#include "kernels/plan.h"
#include "kernels_families.h"
#include "model/half_ops.h"
#include "model/sparse.h"
#include "model/storage.h"

namespace litecheck::kernels {
namespace {

Status check_row(const Kernel& kernel, const Node& node) {
  LITECHECK_REQUIRE(kernel.operands.fits(node), "an operand is missing, or there is one too many");
  if (const auto form = unreadable_operand(node)) return fail("{} is not supported", *form);
  LITECHECK_REQUIRE(kernel.operands.has_its_constants(node), "its indices must be constants");
  const DataType type = node.input(kernel.operands.data_index()).type;
  LITECHECK_REQUIRE(kernel.types.contains(type), "{} is not supported", type_name(type));
  return {};
}

Result<Prepared> prepare_half(const Node& node, const KernelSet& set, Rounding rounding) {
  const Kernel* kernel = reference_kernels().find(node.code());
  LITECHECK_REQUIRE(kernel != nullptr && kernel->operands.fits(node) && has_matching_floats(node),
                    "{}: these operands are not supported in float16", op_name(node.code()));
  auto wide = std::make_shared<const Subgraph>(float32_form(node));
  Result<Prepared> prepared = prepare_node(only_node(*wide), set, rounding);
  if (prepared) prepared->eval = bind_half(node, std::move(wide), std::move(prepared->eval));
  return prepared;
}

Result<Prepared> prepare_sparse(const Node& node, const KernelSet& set, Rounding rounding) {
  auto dense = std::make_shared<const Subgraph>(with_dense_weights(node));
  Result<Prepared> prepared = prepare_node(only_node(*dense), set, rounding);
  LITECHECK_TRY(prepared);
  prepared->eval = [dense, eval = std::move(prepared->eval)](const Operands& operands) {
    const std::array<const void*, 3> inputs{operands.input<void>(0),
                                            only_node(*dense).input(1).data.bytes().data(),
                                            operands.input<void>(2)};
    return eval({std::span(inputs).first(operands.inputs.size()), operands.outputs});
  };
  return prepared;
}

}  // namespace

const Kernel* KernelSet::find(OpCode code) const {
  const auto kernel = std::ranges::find(kernels, code, &Kernel::code);
  return kernel == kernels.end() ? nullptr : &*kernel;
}

const KernelSet& reference_kernels() {
  static const std::vector<Kernel> kRows = rows_of_all_families();
  static const KernelSet kSet{"reference", kRows};
  return kSet;
}

Result<Prepared> prepare_node(const Node& node, const KernelSet& set, Rounding rounding) {
  if (has_sparse_weights(node)) return prepare_sparse(node, set, rounding);
  if (is_half_node(node)) return prepare_half(node, set, rounding);
  for (const KernelSet* provider = &set; provider != nullptr; provider = provider->fallback) {
    const Kernel* kernel = provider->find(node.code());
    if (kernel == nullptr) continue;
    Result<Eval> eval =
        check_row(*kernel, node).and_then([&] { return kernel->prepare(node, rounding); });
    LITECHECK_REQUIRE(eval, "{}: {}", op_name(node.code()), eval.error());
    if (*eval) return Prepared{std::move(*eval), provider != &set};
  }
  return fail("there is no kernel for {}", op_name(node.code()));
}

Result<Plan> plan_node(const Node& node, Rounding rounding) {
  const Kernel* kernel = reference_kernels().find(node.code());
  LITECHECK_REQUIRE(kernel != nullptr && kernel->plan != nullptr, "{} has no kernel-level call",
                    op_name(node.code()));
  LITECHECK_TRY(check_row(*kernel, node));
  const Tensor& data = node.input(kernel->operands.data_index());
  LITECHECK_REQUIRE(kCallTypes.contains(data.type), "{} has no kernel-level call in {}",
                    op_name(node.code()), type_name(data.type));
  const std::optional<size_t> weights = kernel->operands.find(Role::kWeights);
  LITECHECK_REQUIRE(!weights || data.count() > 0, "{} has no kernel-level call on an empty tensor",
                    op_name(node.code()));
  const Tensor* second = node.optional_input(1);
  if (!weights || second == nullptr || !has_narrow_weights(data, *second))
    return kernel->plan(node, rounding);
  LITECHECK_REQUIRE(!is_hybrid(data, *second), "{} has no kernel-level call in hybrid",
                    op_name(node.code()));
  LITECHECK_TRY(kernel->prepare(node, rounding));
  Result<Plan> plan =
      kernel->plan(only_node(with_wide_weights(node, /*is_on_floats=*/false)), rounding);
  if (plan) plan->params.second.type = LITECHECK_INT4;
  return plan;
}

}  // namespace litecheck::kernels
