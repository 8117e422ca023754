#include <cmath>
#include <utility>

#include "kernels/index_operands.h"
#include "kernels/operands.h"
#include "kernels/plan.h"

namespace litecheck::kernels::concatenation_ops {
namespace {

// What one input gives to each row of the output.
struct Piece {
  size_t bytes;
  bool rescales = false;
  int32_t zero_point = 0;
  double scale_ratio = 1;
};

struct ConcatenationPlan {
  std::vector<Piece> pieces;
  int64_t rows;
  int32_t output_zero_point;
};

Result<ConcatenationPlan> plan_concatenation(const Node& node) {
  const auto options = node.options_or_defaults<schema::ConcatenationOptionsT>();
  LITECHECK_REQUIRE(options.fused_activation_function == Activation::NONE,
                    "it takes no fused activation");
  const Tensor& output = node.output();
  LITECHECK_TRY(check_activation(output));
  const Result<size_t> axis = resolve_axis(options.axis, output);
  LITECHECK_TRY(axis);

  ConcatenationPlan plan{.pieces = {},
                         .rows = element_count(std::span(output.shape).first(*axis)),
                         .output_zero_point = zero_point_of(output)};
  int64_t joined_extent = 0;
  for (size_t i = 0; i < node.input_count(); ++i) {
    const Tensor& input = node.input(i);
    LITECHECK_TRY(check_activation_of(input, output.type));
    LITECHECK_REQUIRE(input.rank() == output.rank(), "input {} differs from the output in rank", i);
    for (size_t other = 0; other < input.shape.size(); ++other) {
      LITECHECK_REQUIRE(other == *axis || input.shape[other] == output.shape[other],
                        "input {} differs from the output on axis {}", i, other);
    }
    joined_extent += input.shape[*axis];
    const Status same = check_same_quantization(input, output, 0);
    if (output.type != DataType::UINT8) LITECHECK_TRY(same);
    const auto count = static_cast<size_t>(element_count(std::span(input.shape).subspan(*axis)));
    plan.pieces.push_back({.bytes = count * element_size(input.type),
                           .rescales = !same,
                           .zero_point = zero_point_of(input),
                           .scale_ratio = static_cast<double>(input.scale()) / output.scale()});
  }
  LITECHECK_REQUIRE(joined_extent == output.shape[*axis],
                    "the inputs join to an extent of {}, not {}", joined_extent,
                    output.shape[*axis]);
  if (output.count() == 0) plan.rows = 0;
  return plan;
}

void concatenate(const ConcatenationPlan& plan, const Operands& operands) {
  auto* output = operands.output<uint8_t>();
  for (size_t row = 0; row < static_cast<size_t>(plan.rows); ++row) {
    for (size_t i = 0; i < plan.pieces.size(); ++i) {
      const Piece& piece = plan.pieces[i];
      const uint8_t* input = operands.input<uint8_t>(i) + row * piece.bytes;
      if (!piece.rescales) {
        output = std::copy_n(input, piece.bytes, output);
        continue;
      }
      output = std::transform(input, input + piece.bytes, output, [&](uint8_t code) {
        const double steps = std::round((code - piece.zero_point) * piece.scale_ratio);
        return static_cast<uint8_t>(std::clamp(steps + plan.output_zero_point, 0.0, 255.0));
      });
    }
  }
}

Result<Eval> bind_concatenation(Result<ConcatenationPlan> plan) {
  LITECHECK_TRY(plan);
  return [plan = std::move(*plan)](const Operands& operands) {
    concatenate(plan, operands);
    return EvalStatus{};
  };
}

Result<Eval> prepare_concatenation(const Node& node, Rounding /*rounding*/) {
  return bind_concatenation(plan_concatenation(node));
}

Result<Plan> plan_concatenation_call(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(plan_concatenation(node));
  LITECHECK_REQUIRE(node.input_count() <= LITECHECK_MAX_PARTS,
                    "a kernel-level call joins at most {} inputs", LITECHECK_MAX_PARTS);
  const Shape& shape = node.output().shape;
  const size_t axis =
      resolve_axis(node.options_or_defaults<schema::ConcatenationOptionsT>().axis, node.output())
          .value();
  Plan plan = plan_one_input(node);
  plan.params.axis = static_cast<int32_t>(axis);
  plan.params.rows = saturate_to_int32(element_count(std::span(shape).first(axis)));
  plan.params.depth = saturate_to_int32(element_count(std::span(shape).subspan(axis + 1)));
  plan.params.part_count = static_cast<int32_t>(node.input_count());
  for (size_t i = 0; i < node.input_count(); ++i) {
    const litecheck_tensor part = tensor_of(&node.input(i));
    plan.params.parts[i] = {part.shape[axis], part.scale, part.zero_point};
    if (i > 0) plan.bindings.push_back({slot::kParts + i, i});
  }
  return plan;
}

Result<Eval> prepare_pack(const Node& node, Rounding /*rounding*/) {
  const auto options = node.options_or_defaults<schema::PackOptionsT>();
  const Tensor& output = node.output();
  const Result<size_t> axis = resolve_axis(options.axis, output);
  LITECHECK_TRY(axis);
  LITECHECK_REQUIRE(std::cmp_equal(options.values_count, node.input_count()) &&
                        output.shape[*axis] == options.values_count,
                    "values_count and the new extent must be the number of inputs");
  Shape part = output.shape;
  part.erase(part.begin() + static_cast<ptrdiff_t>(*axis));
  for (size_t i = 0; i < node.input_count(); ++i) {
    LITECHECK_TRY(check_moved(node.input(i), output));
    LITECHECK_REQUIRE(node.input(i).shape == part, "input {} does not have the shape {}", i,
                      shape_text(part));
  }
  const Piece piece{.bytes = size_between(part, *axis) * element_size(output.type)};
  return bind_concatenation(
      ConcatenationPlan{.pieces = std::vector(node.input_count(), piece),
                        .rows = piece.bytes == 0 ? 0 : element_count(std::span(part).first(*axis)),
                        .output_zero_point = 0});
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr OperandList kManyInputs{{kDataOperand}, OperandList::Repeats::kLastInput};
  return {
      {OpCode::CONCATENATION, kManyInputs, kNumericTypes, prepare_concatenation,
       plan_concatenation_call},
      {OpCode::PACK, kManyInputs, kNumericTypes, prepare_pack},
  };
}

}  // namespace litecheck::kernels::concatenation_ops
