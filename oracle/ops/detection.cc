#include "model/detection_options.h"
#include "oracle/bounds.h"
#include "oracle/ranking.h"
#include "oracle/suppression.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// TFLite_Detection_PostProcess decodes boxes from their anchors, and then suppresses among them.
namespace litecheck::oracle::detection_ops {
namespace {

using suppression::Box;
using suppression::Candidate;

enum Input : uint8_t { kEncodings, kScores, kAnchors };
enum Output : uint8_t { kKeptBoxes, kKeptClasses, kKeptScores, kKeptCount };

constexpr TypeSet kInputTypes{DataType::FLOAT32, DataType::UINT8};

Status require_options(const DetectionOptions& options) {
  LITECHECK_REQUIRE(options.max_detections != 0 && options.classes != 0,
                    "{}this op with no detections or no classes", kNotJudged);
  LITECHECK_REQUIRE(
      std::min({options.max_detections, options.classes, options.classes_per_detection,
                options.is_regular ? options.class_limit() : 1}) > 0,
      "a count in the options is not positive");
  LITECHECK_REQUIRE(options.iou_threshold > 0 && options.iou_threshold <= 1,
                    "the overlap threshold is not above 0 and at most 1");
  LITECHECK_REQUIRE(std::ranges::all_of(options.scales, [](float scale) { return scale > 0; }),
                    "{}a box scale that is not positive", kNotJudged);
  return {};
}

Result<Inferred> check_detection(const Node& node) {
  LITECHECK_REQUIRE(node.output_count() == 4, "there are not four outputs");
  const Result<DetectionOptions> options = read_detection_options(node.custom_options());
  LITECHECK_TRY(options);
  LITECHECK_TRY(require_options(*options));
  LITECHECK_TRY(require_activation(node.input(kEncodings)));
  LITECHECK_TRY(require_activation(node.input(kScores), kInputTypes));
  LITECHECK_TRY(require_activation(node.input(kAnchors), {node.input(kEncodings).type}));
  // LiteRT overwrites the outputs' types.
  for (size_t i = 0; i < node.output_count(); ++i) {
    LITECHECK_REQUIRE(node.output(i).type == DataType::FLOAT32, "{}an output of another type",
                      kNotJudged);
  }
  const Shape& encodings = node.input(kEncodings).shape;
  const Shape& scores = node.input(kScores).shape;
  const Shape& anchors = node.input(kAnchors).shape;
  LITECHECK_REQUIRE(encodings.size() == 3 && scores.size() == 3 && anchors.size() == 2,
                    "an input has the wrong rank");
  LITECHECK_REQUIRE(encodings[0] == 1 && scores[0] == 1, "{}more or less than one batch",
                    kNotJudged);
  const int32_t boxes = encodings[1];
  const int32_t background = scores[2] - options->classes;
  LITECHECK_REQUIRE(encodings[2] >= 4 && scores[1] == boxes && (background == 0 || background == 1),
                    "a box does not have four values, and a score for each class");
  LITECHECK_REQUIRE(anchors[0] >= boxes && anchors[1] >= 4, "a box has no anchor");
  LITECHECK_REQUIRE(anchors == Shape({boxes, 4}), "{}anchors to spare", kNotJudged);
  LITECHECK_TRY(require_elements(node.input(kEncodings)));
  const Result<Shape> slots =
      require_extents({1, int64_t{options->max_detections} * options->classes_per_detection});
  LITECHECK_TRY(slots);
  const double rivals = static_cast<double>(boxes) * (options->is_regular ? scores[2] : 1);
  return Inferred{{{1, (*slots)[1], 4}, *slots, *slots, {1}}, (rivals + scores[2]) / 4};
}

// A real value, and how far off a kernel may have it once it is in float32.
struct Reading {
  double value;
  double error;
};

// An input, whose last axis is its rows.
class Table {
 public:
  explicit Table(const Tensor& tensor)
      : values_(real_values(tensor)), length_(static_cast<size_t>(tensor.shape.back())) {
    // As for DEQUANTIZE. A scale that is a power of two leaves nothing to round.
    const double step = step_of(tensor);
    if (step != std::ldexp(1, std::ilogb(step))) rounding_ = 2 * kFloatUlp;
    offset_ = origin_of(tensor) * step;
  }

  [[nodiscard]] size_t rows() const { return values_.size() / length_; }
  [[nodiscard]] size_t length() const { return length_; }
  [[nodiscard]] Reading at(size_t row, size_t column) const {
    const double value = values_[row * length_ + column];
    const double magnitude = std::abs(value);
    return {value, rounding_ * (magnitude + offset_) + (magnitude < kFloatFlush ? magnitude : 0)};
  }

 private:
  std::vector<double> values_;
  size_t length_;
  double rounding_ = 0;
  double offset_ = 0;
};

struct DecodedBoxes {
  std::vector<Box> boxes;
  Standing standing;
};

// An encoding and an anchor each hold y, x, height and width. Along one axis the ends are
//   place + shift -+ half,  with shift = offset / scale * size  and  half = exp(z) * size / 2.
// The shift takes three roundings, as a kernel may multiply by a reciprocal. So z takes two, which
// exp turns into 2|z|u; exp itself is within 4u, and its product rounds once. The two sums add 2u
// of the place and the shift, and u of the half. One more u each covers products of errors, and
// whatever underflows on the way while |z| <= 50.
DecodedBoxes decode(const Node& node, const DetectionOptions& options) {
  const Table encodings(node.input(kEncodings));
  const Table anchors(node.input(kAnchors));
  DecodedBoxes decoded{std::vector<Box>(anchors.rows()), {}};
  for (size_t box = 0; box < anchors.rows(); ++box) {
    for (size_t axis = 0; axis < 2; ++axis) {
      const Reading place = anchors.at(box, axis);
      const Reading size = anchors.at(box, axis + 2);
      const Reading offset = encodings.at(box, axis);
      const Reading growth = encodings.at(box, axis + 2);
      const double stride = size.value / options.scales[axis];
      const double shift = offset.value * stride;
      const double z = growth.value / options.scales[axis + 2];
      const double reach = std::exp(z) / 2;
      const double half = reach * size.value;
      const double rounding = kFloatUlp * (3 * std::abs(place.value) + 6 * std::abs(shift) +
                                           (7 + 2 * std::abs(z)) * half);
      const double carried =
          place.error + offset.error * stride +
          size.error * ((std::abs(offset.value) + offset.error) / options.scales[axis] + reach) +
          half * std::expm1(growth.error / options.scales[axis + 2]);
      const double centre = place.value + shift;
      decoded.boxes[box][axis] = {centre - half, centre + half, rounding + carried + kFloatFlush};
      decoded.standing.extreme_if(size.value < 0, "an anchor of negative size");
      decoded.standing.extreme_if(std::abs(z) > 50 || std::abs(offset.value) > 0x1p60,
                                  "an encoding that may overflow");
    }
  }
  return decoded;
}

class Detector {
 public:
  // Without outputs to follow, the slots that a kernel need not write are 0.
  Detector(const Node& node, std::span<const Buffer> shown)
      : options_(read_detection_options(node.custom_options()).value()),
        boxes_(decode(node, options_).boxes),
        scores_(node.input(kScores)),
        keys_(rank_keys(node.input(kScores))),
        classes_(static_cast<size_t>(options_.classes)),
        stride_(options_.is_regular ? 1 : static_cast<size_t>(options_.classes_per_detection)),
        is_following_(!shown.empty()) {
    for (size_t i = 0; i < shown_.size(); ++i) {
      shown_[i] = is_following_ ? to_doubles(DataType::FLOAT32, shown[i])
                                : std::vector<double>(node.output(i).count());
    }
  }

  // Both runtimes clear the slots up to max_detections after regular suppression. Any other slot
  // without a detection they leave as it was, so it may hold anything.
  [[nodiscard]] RealOutputs results() const {
    suppression::Shown shown{.count = shown_[kKeptCount][0]};
    if (is_following_) shown.distance = std::bind_front(&Detector::distance, this);
    const std::vector<Candidate> kept = suppression::keep_best(contest(), shown);

    RealOutputs outputs;
    for (const std::vector<double>& values : shown_)
      outputs.push_back({values, std::vector<double>(values.size())});
    outputs[kKeptCount].values[0] = static_cast<double>(kept.size());
    const auto cleared = static_cast<size_t>(options_.is_regular ? options_.max_detections : 0);
    for (size_t slot = kept.size(); slot < cleared; ++slot) put(outputs, slot, {}, 0, {});
    for (size_t place = 0; place < kept.size(); ++place) {
      size_t slot = place * stride_;
      const size_t box = kept[place].box;
      for (const size_t label : labels_of(place, kept[place]))
        put(outputs, slot++, boxes_[box], label, score(box, label));
    }
    return outputs;
  }

 private:
  // A row may start with a score for the background.
  [[nodiscard]] size_t first_class() const { return scores_.length() - classes_; }
  [[nodiscard]] Reading score(size_t box, size_t label) const {
    return scores_.at(box, first_class() + label);
  }
  [[nodiscard]] std::span<const RankKey> class_keys(size_t box) const {
    return std::span(keys_).subspan(box * scores_.length() + first_class(), classes_);
  }

  // Regular suppression runs on each class and merges the results by score. That is one contest in
  // which only boxes of one class meet.
  [[nodiscard]] suppression::Contest contest() const {
    suppression::Contest contest{
        .boxes = boxes_,
        .candidates = {},
        .limit = static_cast<size_t>(options_.max_detections),
        .limit_per_label =
            options_.is_regular ? static_cast<size_t>(options_.class_limit()) : SIZE_MAX,
        // A score of just the threshold counts.
        .score_floor = std::nextafter(double{options_.score_threshold}, -kInfinity),
        .overlap_limit = {options_.iou_threshold, options_.iou_threshold}};
    for (size_t label = 0; label < (options_.is_regular ? classes_ : 1); ++label) {
      for (size_t box = 0; box < boxes_.size(); ++box) {
        const auto [value, error] = score(box, options_.is_regular ? label : best_class(box));
        contest.candidates.push_back({box, label, {value - error, value + error}});
      }
    }
    return contest;
  }

  [[nodiscard]] size_t best_class(size_t box) const {
    const std::span<const RankKey> keys = class_keys(box);
    return static_cast<size_t>(std::ranges::max_element(keys) - keys.begin());
  }

  // The class in each slot that a detection fills.
  [[nodiscard]] std::vector<size_t> labels_of(size_t place, const Candidate& candidate) const {
    if (options_.is_regular) return {candidate.label};
    std::vector<size_t> labels =
        ranked(class_keys(candidate.box),
               std::span(shown_[kKeptClasses]).subspan(place * stride_, stride_));
    labels.resize(std::min(stride_, classes_));
    return labels;
  }

  // The outputs name no anchor, so it is told by its classes, its scores and then its corners.
  [[nodiscard]] suppression::Shown::Distance distance(size_t place,
                                                      const Candidate& candidate) const {
    double wrong_classes = 0;
    double score_gap = 0;
    size_t slot = place * stride_;
    for (const size_t label : labels_of(place, candidate)) {
      const auto [value, error] = score(candidate.box, label);
      wrong_classes += shown_[kKeptClasses][slot] == static_cast<double>(label) ? 0 : 1;
      score_gap += std::max(std::abs(shown_[kKeptScores][slot++] - value) - error, 0.0);
    }
    double corner_gap = 0;
    const double* corners = &shown_[kKeptBoxes][4 * place * stride_];
    for (size_t axis = 0; axis < 2; ++axis) {
      const suppression::Side& side = boxes_[candidate.box][axis];
      corner_gap += std::abs(corners[axis] - side.low) + std::abs(corners[axis + 2] - side.high);
    }
    return {wrong_classes, score_gap, corner_gap};
  }

  static void put(RealOutputs& outputs, size_t slot, const Box& box, size_t label, Reading score) {
    const auto set = [&](Output output, size_t index, Reading reading) {
      outputs[output].values[index] = reading.value;
      outputs[output].errors[index] = reading.error;
    };
    for (size_t axis = 0; axis < 2; ++axis) {
      set(kKeptBoxes, 4 * slot + axis, {box[axis].low, box[axis].error});
      set(kKeptBoxes, 4 * slot + axis + 2, {box[axis].high, box[axis].error});
    }
    set(kKeptClasses, slot, {static_cast<double>(label), 0});
    set(kKeptScores, slot, score);
  }

  DetectionOptions options_;
  std::vector<Box> boxes_;
  Table scores_;
  std::vector<RankKey> keys_;
  size_t classes_;
  // Slots from one detection to the next.
  size_t stride_;
  bool is_following_;
  std::array<std::vector<double>, 4> shown_;
};

RealOutputs follow_detection(const Node& node, std::span<const Buffer> shown) {
  return Detector(node, shown).results();
}

Allowance allow_detection(const Node& node, size_t output) {
  // A slot that is not written may hold an infinity.
  Allowance allowance{.always_saturates = true};
  if (output != kKeptBoxes) return allowance;
  const DetectionOptions options = read_detection_options(node.custom_options()).value();
  const DecodedBoxes decoded = decode(node, options);
  Standing& standing = allowance.standing;
  standing = decoded.standing;
  standing.add(suppression::rate_boxes(decoded.boxes));
  for (const float scale : options.scales)
    standing.extreme_if(scale < 0x1p-20F || scale > 0x1p20F, "a box scale outside 2^-20..2^20");
  for (const float threshold : {options.score_threshold, options.iou_threshold}) {
    standing.extreme_if(std::isnan(threshold) || std::fpclassify(threshold) == FP_SUBNORMAL,
                        "a threshold that is NaN or denormal");
  }
  standing.edge_if(options.classes_per_detection > (options.is_regular ? 1 : options.classes),
                   "slots that no detection can fill");
  return allowance;
}

}  // namespace

std::vector<Rule> rows() {
  return {
      {.code = OpCode::TFLite_Detection_PostProcess,
       .operands = {{kDataOperand, kDataOperand, kDataOperand}, OperandList::Repeats::kOutput},
       .types = kInputTypes,
       .check = check_detection,
       .evaluate = [](const Node& node) { return follow_detection(node, {}); },
       .allow = allow_detection,
       .follow = follow_detection},
  };
}

}  // namespace litecheck::oracle::detection_ops
