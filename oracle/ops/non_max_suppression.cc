#include <cfloat>

#include "oracle/suppression.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// V5 is V4 with a sigma for its last input, and the kept scores for its second output.
namespace litecheck::oracle::non_max_suppression_ops {
namespace {

using suppression::Box;
using suppression::Candidate;

enum Input : uint8_t { kBoxes, kScores, kLimit, kIouThreshold, kScoreThreshold, kSigma };

bool is_v5(const Node& node) { return node.code() == OpCode::NON_MAX_SUPPRESSION_V5; }

double scalar(const Node& node, Input input) {
  return node.has_input(input) ? node.input(input).data.as<float>()[0] : 0;
}

Result<Inferred> check_suppression(const Node& node) {
  using enum DataType;
  LITECHECK_REQUIRE(node.output_count() == (is_v5(node) ? 3U : 2U),
                    "an output is missing, or there is one too many");
  for (size_t i = 0; i < node.input_count(); ++i) {
    LITECHECK_TRY(require_activation(node.input(i), {i == kLimit ? INT32 : FLOAT32}));
    LITECHECK_REQUIRE(i < kLimit || node.input(i).rank() == 0, "a limit is no scalar");
  }
  const Shape& scores = node.input(kScores).shape;
  LITECHECK_REQUIRE(scores.size() == 1 && node.input(kBoxes).shape == Shape({scores[0], 4}),
                    "there are not four coordinates and one score for each box");
  // LiteRT overwrites the outputs' types.
  for (size_t i = 0; i < node.output_count(); ++i) {
    const Tensor& output = node.output(i);
    LITECHECK_REQUIRE(
        output.type == (is_v5(node) && i == 1 ? FLOAT32 : INT32) && !output.is_quantized(),
        "{}an output of another type", kNotJudged);
  }
  const Result<Shape> shape = require_extents(to_integers(node.input(kLimit)));
  LITECHECK_TRY(shape);
  Inferred inferred{std::vector(node.output_count() - 1, *shape), std::max<double>(scores[0], 1)};
  inferred.output_shapes.emplace_back();
  return inferred;
}

// Either pair of opposite corners may be given.
std::vector<Box> boxes_of(const Node& node) {
  const std::span<const float> corners = node.input(kBoxes).data.as<float>();
  std::vector<Box> boxes(corners.size() / 4);
  for (size_t i = 0; i < boxes.size(); ++i) {
    for (size_t axis = 0; axis < 2; ++axis) {
      const double one = corners[4 * i + axis];
      const double other = corners[4 * i + axis + 2];
      boxes[i][axis] = {smaller(one, other), larger(one, other)};
    }
  }
  return boxes;
}

suppression::Contest contest_of(const Node& node, std::span<const Box> boxes) {
  const double iou_threshold = scalar(node, kIouThreshold);
  // At the threshold itself LiteRT suppresses, and TensorFlow does not.
  suppression::Contest contest{
      .boxes = boxes,
      .candidates = {},
      .limit = node.output().count(),
      .score_floor = scalar(node, kScoreThreshold),
      .overlap_limit = {std::nextafter(iou_threshold, -kInfinity), iou_threshold},
      .sigma = scalar(node, kSigma)};
  for (const double score : node.input(kScores).data.as<float>()) {
    const double flushed = std::abs(score) < FLT_MIN ? 0 : score;
    contest.candidates.push_back(
        {contest.candidates.size(), 0, {std::min(score, flushed), std::max(score, flushed)}});
  }
  return contest;
}

// Places past the count hold 0, on purpose: a later GATHER reads them.
RealOutputs follow_suppression(const Node& node, std::span<const Buffer> outputs) {
  suppression::Shown shown;
  if (!outputs.empty()) {
    shown.count = outputs.back().as<int32_t>()[0];
    shown.distance = [&](size_t place, const Candidate& candidate) {
      const bool is_named = std::cmp_equal(outputs[0].as<int32_t>()[place], candidate.box);
      return suppression::Shown::Distance{is_named ? 0.0 : 1.0};
    };
  }
  const std::vector<Box> boxes = boxes_of(node);
  const std::vector<Candidate> kept = suppression::keep_best(contest_of(node, boxes), shown);
  const std::vector<double> zeros(node.output().count());
  RealOutput indices{zeros};
  RealOutput scores{zeros, zeros};
  for (size_t place = 0; place < kept.size(); ++place) {
    const auto [low, high] = kept[place].score;
    indices.values[place] = static_cast<double>(kept[place].box);
    scores.values[place] = (low + high) / 2;
    scores.errors[place] = low == high ? 0 : (high - low) / 2;
  }
  RealOutputs results = only(std::move(indices));
  if (is_v5(node)) results.push_back(std::move(scores));
  results.push_back({.values = {static_cast<double>(kept.size())}});
  return results;
}

Allowance allow_suppression(const Node& node, size_t output) {
  if (output > 0) return {};
  Standing standing = suppression::rate_boxes(boxes_of(node));
  standing.extreme_if(!Interval{0, 1}.contains(scalar(node, kIouThreshold)),
                      "an overlap threshold outside 0..1");
  standing.extreme_if(has_denormal(node.input(kScoreThreshold)), "a denormal threshold");
  const double sigma = scalar(node, kSigma);
  if (sigma == 0) return {.standing = standing};
  standing.extreme_if(!Interval{0x1p-20, 0x1p60}.contains(sigma), "a sigma outside 2^-20..2^60");
  // A weight raises a negative score, so the order would depend on when a kernel applies it.
  const double threshold = scalar(node, kScoreThreshold);
  for (const float score : node.input(kScores).data.as<float>()) {
    standing.extreme_if(score > threshold && (score < 0 || std::isinf(score)),
                        "soft suppression of a negative or infinite score");
  }
  return {.standing = standing};
}

Rule row(OpCode code, std::initializer_list<Operand> inputs) {
  return {.code = code,
          .operands = {inputs, OperandList::Repeats::kOutput},
          .types = kFloatOnly,
          .check = check_suppression,
          .evaluate = [](const Node& node) { return follow_suppression(node, {}); },
          .allow = allow_suppression,
          // The score threshold is minus infinity by default.
          .traits = {.takes_infinity = true},
          .follow = follow_suppression};
}

}  // namespace

std::vector<Rule> rows() {
  constexpr Operand kData = kDataOperand;
  return {
      row(OpCode::NON_MAX_SUPPRESSION_V4, {kData, kData, kConstantIndices, kData, kData}),
      row(OpCode::NON_MAX_SUPPRESSION_V5, {kData, kData, kConstantIndices, kData, kData, kData}),
  };
}

}  // namespace litecheck::oracle::non_max_suppression_ops
