#include <cmath>

#include "kernels/kernel.h"
#include "kernels/operands.h"
#include "kernels/suppression.h"
#include "model/detection_options.h"

namespace litecheck::kernels::detection_ops {
namespace {

using suppression::Box;
using suppression::Candidate;

enum Input : uint8_t { kEncodings, kScores, kAnchors };
enum Output : uint8_t { kKeptBoxes, kKeptClasses, kKeptScores, kKeptCount };

// How to read an input of float32 or uint8, whose last axis is its rows.
struct Rows {
  Input place;
  size_t length;
  bool is_quantized;
  float scale;
  int32_t zero_point;

  Rows(const Node& node, Input input)
      : place(input),
        length(static_cast<size_t>(node.input(input).shape.back())),
        is_quantized(node.input(input).is_quantized()),
        scale(node.input(input).scale()),
        zero_point(zero_point_of(node.input(input))) {}

  [[nodiscard]] float at(const Operands& operands, size_t row, size_t column) const {
    const size_t index = row * length + column;
    if (!is_quantized) return operands.input<float>(place)[index];
    return static_cast<float>(operands.input<uint8_t>(place)[index] - zero_point) * scale;
  }
};

class Detect {
 public:
  Detect(const Node& node, const DetectionOptions& options)
      : options_(options),
        encodings_(node, kEncodings),
        scores_(node, kScores),
        anchors_(node, kAnchors),
        slots_(node.output(kKeptScores).count()),
        boxes_(static_cast<size_t>(node.input(kAnchors).shape[0])),
        classes_(static_cast<size_t>(options.classes)),
        candidates_(boxes_.size() * (options.is_regular ? classes_.size() : 1)) {}

  EvalStatus operator()(const Operands& operands) {
    for (size_t box = 0; box < boxes_.size(); ++box) {
      const auto [top, bottom] = decode(operands, box, 0);
      const auto [left, right] = decode(operands, box, 1);
      if (top > bottom || left > right) return std::unexpected("a box has a negative size");
      boxes_[box] = {top, left, bottom, right};
    }
    const auto kept = suppression::keep_best(
        find_candidates(operands), boxes_,
        {.limit = static_cast<size_t>(options_.max_detections),
         .limit_per_label =
             options_.is_regular ? static_cast<size_t>(options_.class_limit()) : SIZE_MAX,
         .overlap_limit = options_.iou_threshold});

    std::fill_n(operands.output<float>(kKeptBoxes), 4 * slots_, 0.0F);
    std::fill_n(operands.output<float>(kKeptClasses), slots_, 0.0F);
    std::fill_n(operands.output<float>(kKeptScores), slots_, 0.0F);
    *operands.output<float>(kKeptCount) = static_cast<float>(kept.size());
    for (size_t i = 0; i < kept.size(); ++i) {
      if (options_.is_regular) {
        write(operands, i, kept[i]);
      } else {
        write_best_classes(operands, i, kept[i].box);
      }
    }
    return {};
  }

 private:
  // An encoding and an anchor each hold y, x, height and width.
  [[nodiscard]] std::pair<float, float> decode(const Operands& operands, size_t box,
                                               size_t axis) const {
    const float size = anchors_.at(operands, box, axis + 2);
    const float centre = encodings_.at(operands, box, axis) / options_.scales[axis] * size +
                         anchors_.at(operands, box, axis);
    const float half =
        0.5F * std::exp(encodings_.at(operands, box, axis + 2) / options_.scales[axis + 2]) * size;
    return {centre - half, centre + half};
  }

  // A row may start with a score for the background.
  [[nodiscard]] Candidate scored(const Operands& operands, size_t box, size_t label) const {
    return {box, label, scores_.at(operands, box, scores_.length - classes_.size() + label)};
  }

  std::span<Candidate> find_candidates(const Operands& operands) {
    size_t count = 0;
    const size_t labels = options_.is_regular ? classes_.size() : 1;
    for (size_t label = 0; label < labels; ++label) {
      for (size_t box = 0; box < boxes_.size(); ++box) {
        Candidate candidate = scored(operands, box, label);
        for (size_t other = labels; other < classes_.size(); ++other)
          candidate.score = std::max(candidate.score, scored(operands, box, other).score);
        if (candidate.score >= options_.score_threshold) candidates_[count++] = candidate;
      }
    }
    return std::span(candidates_).first(count);
  }

  void write(const Operands& operands, size_t slot, const Candidate& detection) const {
    const auto [top, left, bottom, right] = boxes_[detection.box];
    std::ranges::copy(std::array{top, left, bottom, right},
                      operands.output<float>(kKeptBoxes) + 4 * slot);
    operands.output<float>(kKeptClasses)[slot] = static_cast<float>(detection.label);
    operands.output<float>(kKeptScores)[slot] = detection.score;
  }

  void write_best_classes(const Operands& operands, size_t detection, size_t box) {
    for (size_t label = 0; label < classes_.size(); ++label)
      classes_[label] = scored(operands, box, label);
    const auto stride = static_cast<size_t>(options_.classes_per_detection);
    // Not a sort, which a NaN would lead astray.
    for (size_t place = 0; place < std::min(stride, classes_.size()); ++place) {
      const std::span<Candidate> rest = std::span(classes_).subspan(place);
      const auto best = std::ranges::max_element(rest, {}, &Candidate::score);
      std::rotate(rest.begin(), best, best + 1);
      write(operands, detection * stride + place, rest.front());
    }
  }

  DetectionOptions options_;
  Rows encodings_;
  Rows scores_;
  Rows anchors_;
  size_t slots_;
  std::vector<Box> boxes_;
  std::vector<Candidate> classes_;
  std::vector<Candidate> candidates_;
};

Status check_options(const DetectionOptions& options) {
  LITECHECK_REQUIRE(options.classes > 0 && options.max_detections > 0 &&
                        options.classes_per_detection > 0 &&
                        (!options.is_regular || options.class_limit() > 0),
                    "a count in the options is not positive");
  LITECHECK_REQUIRE(options.iou_threshold > 0 && options.iou_threshold <= 1,
                    "nms_iou_threshold must be above 0 and at most 1");
  for (const float scale : options.scales)
    LITECHECK_REQUIRE(scale > 0, "the box scale {} is not positive", scale);
  return {};
}

Status check_inputs(const Node& node, int32_t classes) {
  const Tensor& encodings = node.input(kEncodings);
  const Tensor& scores = node.input(kScores);
  const bool has_float_scores = scores.type == DataType::FLOAT32;
  LITECHECK_TRY(check_activation(encodings));
  LITECHECK_TRY(check_activation_of(scores, has_float_scores ? scores.type : DataType::UINT8));
  LITECHECK_TRY(check_activation_of(node.input(kAnchors), encodings.type));
  LITECHECK_REQUIRE(encodings.rank() == 3 && encodings.shape[0] == 1 && encodings.shape[1] > 0 &&
                        encodings.shape[2] >= 4,
                    "the encodings must be one batch of boxes, with 4 values or more for each");
  const int32_t boxes = encodings.shape[1];
  LITECHECK_REQUIRE(scores.rank() == 3 && scores.shape[0] == 1 && scores.shape[1] == boxes &&
                        (scores.shape[2] == classes || scores.shape[2] - 1 == classes),
                    "each box needs a score for each class, and at most one for the background");
  LITECHECK_REQUIRE(node.input(kAnchors).shape == Shape({boxes, 4}), "each box needs one anchor");
  return {};
}

Result<Eval> prepare_detection(const Node& node, Rounding /*rounding*/) {
  const Result<DetectionOptions> options = read_detection_options(node.custom_options());
  LITECHECK_TRY(options);
  LITECHECK_TRY(check_options(*options));
  LITECHECK_TRY(check_inputs(node, options->classes));
  LITECHECK_REQUIRE(node.output_count() == 4, "the number of outputs is wrong");
  int32_t slots = 0;
  LITECHECK_REQUIRE(
      !__builtin_mul_overflow(options->max_detections, options->classes_per_detection, &slots),
      "the outputs would be too large");
  const std::array<Shape, 4> shapes{{{1, slots, 4}, {1, slots}, {1, slots}, {1}}};
  for (size_t i = 0; i < shapes.size(); ++i) {
    LITECHECK_TRY(check_activation_of(node.output(i), DataType::FLOAT32));
    LITECHECK_TRY(check_shape(node.output(i), shapes[i]));
  }
  return Detect(node, *options);
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::TFLite_Detection_PostProcess,
       {{kDataOperand, kDataOperand, kDataOperand}, OperandList::Repeats::kOutput},
       {DataType::FLOAT32, DataType::UINT8},
       prepare_detection},
  };
}

}  // namespace litecheck::kernels::detection_ops
