#include <cmath>

#include "cases/named/answers.h"
#include "cases/named/derivation.h"
#include "model/detection_options.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kDetectionDigest(OpCode::TFLite_Detection_PostProcess, 0x02ba4fdbfeb53511);

double dequantizing(const Tensor& tensor, double value) {
  if (!tensor.is_quantized()) return std::abs(value) < 0x1p-126 ? 0x1p-126 : 0;
  return 2 * kU * (std::abs(value) + static_cast<double>(tensor.zero_point()) * step(tensor));
}

// The largest bound of any end of a box that lies at `y`.
double corner_bound(const Node& node, const Values& encodings, const Values& anchors, size_t axis,
                    double y) {
  const auto scales = read_detection_options(node.custom_options()).value().scales;
  const auto length = static_cast<size_t>(node.input(0).shape[2]);
  double bound = 0;
  for (size_t box = 0; box < anchors.size() / 4; ++box) {
    const double offset = encodings[box * length + axis];
    const double growth = encodings[box * length + axis + 2];
    const double place = anchors[4 * box + axis];
    const double size = anchors[4 * box + axis + 2];
    const double shift = offset / scales[axis] * size;
    const double z = growth / scales[axis + 2];
    const double half = std::exp(z) * size / 2;
    if (std::abs(std::abs(y - place - shift) - half) > 1e-12 * (std::abs(y) + half)) continue;
    const double carried =
        dequantizing(node.input(2), place) +
        dequantizing(node.input(0), offset) * size / scales[axis] +
        dequantizing(node.input(2), size) * (std::abs(offset) / scales[axis] + std::exp(z) / 2) +
        dequantizing(node.input(0), growth) * half / scales[axis + 2];
    const double rounded = 3 * std::abs(place) + 6 * std::abs(shift) + (7 + 2 * std::abs(z)) * half;
    bound = std::max(bound, rounded * kU + carried * 1.001 + 0x1p-126);
  }
  return bound;
}

const Derivation kDetectionBound({OpCode::TFLite_Detection_PostProcess},
                                 [](const Node& node, const Values& results) {
                                   if (results.size() != node.output().count())
                                     return for_each_result(results, [&](size_t, double y) {
                                       return dequantizing(node.input(1), y);
                                     });
                                   const Values encodings = oracle::real_values(node.input(0));
                                   const Values anchors = oracle::real_values(node.input(2));
                                   return for_each_result(results, [&](size_t i, double y) {
                                     return corner_bound(node, encodings, anchors, i % 2, y);
                                   });
                                 });

constexpr DetectionOptions kTwoClasses{.classes = 2,
                                       .max_detections = 3,
                                       .classes_per_detection = 1,
                                       .score_threshold = 2,
                                       .iou_threshold = 0.5,
                                       .scales = {8, 4, 2, 1}};

Operator detect(const DetectionOptions& options) {
  return {.code = OpCode::TFLite_Detection_PostProcess,
          .custom_options = write_detection_options(options)};
}

// Three boxes that are their anchors. The first two overlap by 3/5, and the last lies apart.
constexpr std::array<std::array<double, 4>, 3> kAnchorCorners{
    {{0, 0, 2, 4}, {0, 1, 2, 5}, {0, 8, 2, 10}}};
std::vector<Tensor> anchored(const Values& scores) {
  return {real({1, 3, 4}, Values(12)),
          real({1, 3, static_cast<int32_t>(scores.size() / 3)}, scores),
          constant(real({3, 4}, {1, 2, 2, 4, 1, 3, 2, 4, 1, 9, 2, 2}))};
}

struct DetectionSlot {
  size_t box;
  double label;
  double score;
};

std::vector<Tensor> detections(const std::vector<DetectionSlot>& filled, double count,
                               int32_t slots = 3, double rest = 0) {
  Values corners;
  Values labels;
  Values scores;
  for (const auto& [box, label, score] : filled) {
    corners.append_range(kAnchorCorners[box]);
    labels.push_back(label);
    scores.push_back(score);
  }
  corners.resize(4 * static_cast<size_t>(slots), rest);
  labels.resize(static_cast<size_t>(slots), rest);
  scores.resize(static_cast<size_t>(slots), rest);
  return {real({1, slots, 4}, corners), real({1, slots}, labels), real({1, slots}, scores),
          real({1}, {count})};
}

TEST_P(NamedCase, DetectionDecodesABoxFromItsAnchor) {
  // The anchor is 2 high and 6 wide, around (1, 3). The encoding, (4, -2, 0, 0) and a value for a
  // keypoint, moves it by 4/8 of its height and -2/4 of its width. Class 0 follows the background.
  DetectionOptions options = kTwoClasses;
  options.max_detections = 1;
  expect_outputs(
      detect(options),
      {coded(UINT8, {1, 1, 5}, {108, 96, 100, 100, 255}, 0.5, 100),
       coded(UINT8, {1, 1, 3}, {200, 10, 22}, 0.25, 2),
       constant(coded(UINT8, {1, 4}, {3, 7, 5, 13}, 0.5, 1))},
      {real({1, 1, 4}, {1, -3, 3, 3}), real({1, 1}, {1}), real({1, 1}, {5}), real({1}, {1})});
}

TEST_P(NamedCase, FastDetectionSuppressesAcrossClasses) {
  // The last box has a score of just the threshold.
  const std::vector<Tensor> inputs = anchored({9, 3, 4, 8, 1, 2});
  expect_outputs(detect(kTwoClasses), inputs, detections({{0, 0, 9}, {2, 1, 2}}, 2));
  // Further classes of a box need not reach the threshold, and the count is of boxes.
  DetectionOptions options = kTwoClasses;
  options.classes_per_detection = 2;
  expect_outputs(detect(options), inputs,
                 detections({{0, 0, 9}, {0, 1, 3}, {2, 1, 2}, {2, 0, 1}}, 2, 6));
}

TEST_P(NamedCase, RegularDetectionSuppressesWithinAClass) {
  DetectionOptions options = kTwoClasses;
  options.is_regular = true;
  const std::vector<Tensor> inputs = anchored({9, 3, 4, 8, 1, 2});
  expect_outputs(detect(options), inputs, detections({{0, 0, 9}, {1, 1, 8}, {2, 1, 2}}, 3));
  options.detections_per_class = 1;
  expect_outputs(detect(options), inputs, detections({{0, 0, 9}, {1, 1, 8}}, 2));
}

TEST_P(NamedCase, DetectionRefusesOptionsThatDoNotFit) {
  const std::vector<Tensor> inputs = anchored(Values(12));
  expect_refusal(detect(kTwoClasses), inputs, detections({}, 0), "a score for each class");
  expect_refusal({OpCode::TFLite_Detection_PostProcess}, inputs, detections({}, 0), "FlexBuffers");
}

TEST(Detection, TakesEitherOfEqualBoxesAndEqualClasses) {
  const auto is_right = [](const std::vector<DetectionSlot>& filled) {
    return is_right_answer(detect(kTwoClasses), anchored({7, 0, 7, 7, 0, 7}),
                           detections(filled, static_cast<double>(filled.size())));
  };
  EXPECT_TRUE(is_right({{0, 0, 7}, {2, 1, 7}}));
  EXPECT_TRUE(is_right({{2, 1, 7}, {1, 1, 7}}));
  EXPECT_TRUE(is_right({{1, 0, 7}, {2, 1, 7}}));
  EXPECT_FALSE(is_right({{0, 1, 7}, {2, 1, 7}}));
  EXPECT_FALSE(is_right({{0, 0, 7}, {1, 0, 7}, {2, 1, 7}}));
  EXPECT_FALSE(is_right({{2, 1, 7}, {2, 1, 7}}));
  EXPECT_FALSE(is_right({{0, 0, 7}}));
}

TEST(Detection, JudgesSpareSlotsOnlyWhereRuntimesClearThem) {
  const std::vector<Tensor> inputs = anchored({9, 0, 0, 0, 0, 0});
  DetectionOptions regular = kTwoClasses;
  regular.is_regular = true;
  for (const double rest : {-7.0, 0x1p127, HUGE_VAL, std::nan("")}) {
    const std::vector<Tensor> outputs = detections({{0, 0, 9}}, 1, 3, rest);
    EXPECT_TRUE(is_right_answer(detect(kTwoClasses), inputs, outputs)) << rest;
    EXPECT_FALSE(is_right_answer(detect(regular), inputs, outputs)) << rest;
  }
}

}  // namespace
}  // namespace litecheck::cases
