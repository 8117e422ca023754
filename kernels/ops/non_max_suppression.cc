#include <cmath>

#include "kernels/kernel.h"
#include "kernels/operands.h"
#include "kernels/suppression.h"

// V5 is V4 with a sigma for its last input, and the kept scores for its second output.
namespace litecheck::kernels::non_max_suppression_ops {
namespace {

using suppression::Box;
using suppression::Candidate;

enum Input : uint8_t { kBoxes, kScores, kLimit, kIouThreshold, kScoreThreshold, kSigma };

class Suppress {
 public:
  Suppress(size_t boxes, size_t limit) : limit_(limit), boxes_(boxes), candidates_(boxes) {}

  EvalStatus operator()(const Operands& operands) {
    const bool is_v5 = operands.inputs.size() > kSigma;
    const suppression::Settings settings{
        .limit = limit_,
        // An overlap of just the threshold suppresses.
        .overlap_limit = std::nextafter(*operands.input<float>(kIouThreshold), -INFINITY),
        .sigma = is_v5 ? *operands.input<float>(kSigma) : 0,
        .score_floor = *operands.input<float>(kScoreThreshold)};
    if (settings.sigma < 0) return std::unexpected("sigma is negative");

    size_t count = 0;
    for (size_t i = 0; i < boxes_.size(); ++i) {
      // Either pair of opposite corners may be given.
      const float* corners = operands.input<float>(kBoxes) + 4 * i;
      boxes_[i] = {std::min(corners[0], corners[2]), std::min(corners[1], corners[3]),
                   std::max(corners[0], corners[2]), std::max(corners[1], corners[3])};
      const float score = operands.input<float>(kScores)[i];
      if (score > settings.score_floor) candidates_[count++] = {i, 0, score};
    }
    const auto kept = suppression::keep_best(std::span(candidates_).first(count), boxes_, settings);
    for (size_t i = 0; i < limit_; ++i) {
      const Candidate chosen = i < kept.size() ? kept[i] : Candidate{};
      operands.output<int32_t>()[i] = static_cast<int32_t>(chosen.box);
      if (is_v5) operands.output<float>(1)[i] = chosen.score;
    }
    *operands.output<int32_t>(is_v5 ? 2 : 1) = static_cast<int32_t>(kept.size());
    return {};
  }

 private:
  size_t limit_;
  std::vector<Box> boxes_;
  std::vector<Candidate> candidates_;
};

Status check_operand(const Tensor& tensor, DataType type, const Shape& shape) {
  LITECHECK_TRY(check_activation_of(tensor, type));
  LITECHECK_REQUIRE(tensor.shape == shape, "an operand's shape is {}, not {}",
                    shape_text(tensor.shape), shape_text(shape));
  return {};
}

Result<Eval> prepare_suppression(const Node& node, Rounding /*rounding*/) {
  using enum DataType;
  const bool is_v5 = node.code() == OpCode::NON_MAX_SUPPRESSION_V5;
  LITECHECK_REQUIRE(node.output_count() == (is_v5 ? 3U : 2U), "the number of outputs is wrong");
  const int32_t boxes = node.input(kBoxes).shape.empty() ? 0 : node.input(kBoxes).shape[0];
  LITECHECK_TRY(check_operand(node.input(kBoxes), FLOAT32, {boxes, 4}));
  LITECHECK_TRY(check_operand(node.input(kScores), FLOAT32, {boxes}));
  for (size_t i = kLimit; i < node.input_count(); ++i)
    LITECHECK_TRY(check_operand(node.input(i), i == kLimit ? INT32 : FLOAT32, {}));
  const int32_t limit = node.input(kLimit).data.as<int32_t>()[0];
  LITECHECK_REQUIRE(limit >= 0, "max_output_size is negative");
  LITECHECK_TRY(check_operand(node.output(), INT32, {limit}));
  if (is_v5) LITECHECK_TRY(check_operand(node.output(1), FLOAT32, {limit}));
  LITECHECK_TRY(check_operand(node.output(is_v5 ? 2 : 1), INT32, {}));
  return Suppress(static_cast<size_t>(boxes), static_cast<size_t>(limit));
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr Operand kData = kDataOperand;
  constexpr auto kOutputs = OperandList::Repeats::kOutput;
  return {
      {OpCode::NON_MAX_SUPPRESSION_V4,
       {{kData, kData, kConstantIndices, kData, kData}, kOutputs},
       kFloatOnly,
       prepare_suppression},
      {OpCode::NON_MAX_SUPPRESSION_V5,
       {{kData, kData, kConstantIndices, kData, kData, kData}, kOutputs},
       kFloatOnly,
       prepare_suppression},
  };
}

}  // namespace litecheck::kernels::non_max_suppression_ops
