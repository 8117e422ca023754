#include <cmath>

#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"
#include "model/detection_options.h"
#include "oracle/values.h"

// NON_MAX_SUPPRESSION_V4 and V5, and TFLite_Detection_PostProcess.
namespace litecheck::cases::detection_ops {
namespace {

using Values = std::vector<double>;

constexpr Parameter kBoxes = or_zero(lanes_parameter("boxes"));
constexpr Parameter kMaxDetections = or_zero(count_parameter("max_detections"));

// Of NON_MAX_SUPPRESSION, whose thresholds are data.
enum SuppressionInput : uint8_t { kCorners, kScores, kLimit, kIouInput, kScoreInput, kSigma };
constexpr Parameter kThresholdsAreInputs = flag_parameter("thresholds_are_inputs");
constexpr Parameter kSoft = flag_parameter("soft", Use::kData);
constexpr Parameter kFlatBox = flag_parameter("flat_box", Use::kData);

// Of TFLite_Detection_PostProcess.
constexpr Parameter kClasses = lanes_parameter("classes");
constexpr Parameter kBackground = flag_parameter("background");
constexpr Parameter kRegular = flag_parameter("regular");
constexpr Parameter kClassesPerDetection = count_parameter("classes_per_detection");
// With 0 the option is left out.
constexpr Parameter kDetectionsPerClass = count_parameter("detections_per_class", Use::kKnob, 0);
// Values after the four of a box, which the op steps over.
constexpr Parameter kKeypointValues = count_parameter("keypoint_values", Use::kKnob, 0);
constexpr Parameter kAnchorsAreInput = flag_parameter("anchors_are_input");
// Whether one of the scores and the boxes is float32, and the other uint8.
constexpr Parameter kMixedTypes = flag_parameter("mixed_types");
constexpr Parameter kIouThreshold = real_parameter("iou_threshold");
constexpr Parameter kScoreThreshold = real_parameter("score_threshold");
constexpr Parameter kNegativeThreshold = flag_parameter("negative_threshold");
constexpr std::array kBoxScales{real_parameter("y_scale"), real_parameter("x_scale"),
                                real_parameter("h_scale"), real_parameter("w_scale")};
constexpr QuantizationKnobs kScoreCodes{real_parameter("score_scale"),
                                        zero_point_parameter("score_zero_point")};
constexpr QuantizationKnobs kAnchorCodes{real_parameter("anchor_scale"),
                                         zero_point_parameter("anchor_zero_point")};

// Boxes on a grid often overlap by exactly a quarter or a half.
constexpr std::array kOverlapLimits{0.5, 0.5, 0.25, 0.1, 0.3, 0.45, 0.6, 0.75, 0.9, 1.0};

// One of `levels` values from 0 up to 1.
double fraction(Random& random, uint64_t levels = 1 << 20) {
  return static_cast<double>(random.below(levels)) / static_cast<double>(levels);
}

// The y, x, height and width of each. They gather around a few objects, as a detector's do.
Values draw_boxes(size_t count, Random& random) {
  const uint64_t levels = random.below(3) == 0 ? 4 : 1 << 20;
  const size_t objects = 1 + random.below(std::max<size_t>(count / 2, 1));
  const double scatter = random.below(2) == 0 ? 0.125 : 0.25;
  Values boxes(4 * count);
  for (size_t box = 0; box < count; ++box) {
    const size_t object = box < objects ? box : random.below(objects);
    const bool is_copy = random.below(12) == 0;
    for (size_t i = 0; i < 4; ++i) {
      const double part = fraction(random, levels);
      const double fresh = i < 2 ? part : 0.125 + part / 2;
      const double moved = boxes[4 * object + i] + (is_copy ? 0 : part * scatter);
      boxes[4 * box + i] = object == box ? fresh : moved;
    }
  }
  return boxes;
}

// Few levels give many ties, as a quantized model does. Negative scores are logits.
Values draw_scores(size_t count, bool may_be_negative, Random& random) {
  const uint64_t levels = std::array<uint64_t, 5>{2, 8, 256, 1 << 20, 1 << 20}[random.below(5)];
  const double lowest = may_be_negative ? -1 : 0;
  Values scores(count);
  for (double& score : scores) score = 1 - (1 - lowest) * fraction(random, levels);
  return scores;
}

void store(Tensor& tensor, Values values) {
  if (tensor.is_quantized()) {
    for (double& value : values)
      value = std::round(value / tensor.scale()) + oracle::origin_of(tensor);
  }
  tensor.data = from_doubles(tensor.type, values);
}

void draw_counts(Choices& choices, Spec& spec) {
  const bool is_huge = choices.theme() == Theme::kHuge;
  const int32_t boxes = is_huge              ? choices.between(70'000, 90'000)
                        : choices.percent(2) ? choices.between(129, 600)
                                             : draw_channels(choices);
  spec.set(kBoxes, boxes);
  // The limit cuts the selection short, meets it, or leaves slots over.
  const int32_t few = choices.between(1, 6);
  spec.set(kMaxDetections,
           is_huge ? 3 : std::min(choices.pick({few, few, 10, boxes, boxes + 1}), 40));
}

void draw_suppression(Choices& choices, Spec& spec) {
  draw_counts(choices, spec);
  spec.set(kThresholdsAreInputs, choices.percent(25));
}

Values draw_corners(size_t count, Random& random) {
  Values corners = draw_boxes(count, random);
  const double unit = random.below(4) == 0 ? 320 : 1;
  const bool flips = random.below(4) == 0;
  const bool flattens = random.below(16) == 0;
  for (size_t box = 0; box < count; ++box) {
    for (size_t i = 4 * box; i < 4 * box + 2; ++i) {
      const double centre = unit * corners[i];
      double half = unit * corners[i + 2] / 2;
      if (flips && random.below(3) == 0) half = -half;
      if (flattens && random.below(4) == 0) half = 0;
      corners[i] = centre - half;
      corners[i + 2] = centre + half;
    }
  }
  return corners;
}

void draw_suppression_data(Subgraph& graph, Random& random) {
  std::vector<Tensor>& inputs = graph.tensors;
  const bool is_v5 = graph.operators.front().code == OpCode::NON_MAX_SUPPRESSION_V5;
  const bool is_soft = is_v5 && random.below(3) != 0;
  const size_t count = inputs[kScores].count();
  const Values scores = draw_scores(count, !is_soft && random.below(5) == 0, random);
  store(inputs[kCorners], draw_corners(count, random));
  store(inputs[kScores], scores);
  const double overlap_limit = kOverlapLimits[random.below(kOverlapLimits.size())];
  store(inputs[kIouInput], {random.below(40) == 0 ? 0 : overlap_limit});
  // A score of just the threshold does not count.
  const double met = scores.empty() ? 0 : scores[random.below(count)];
  const std::array floors{-oracle::kInfinity, 0.0, 0.0, 0.05, 0.3, met, met};
  store(inputs[kScoreInput], {floors[random.below(floors.size())]});
  const std::array sigmas{0.01, 0.1, 0.25, 0.5, 0.5, 2.0};
  if (is_v5) store(inputs[kSigma], {is_soft ? sigmas[random.below(sigmas.size())] : 0});
}

Layout lay_out_suppression(const Spec& spec) {
  const bool is_v5 = spec.op() == OpCode::NON_MAX_SUPPRESSION_V5;
  Layout layout{{.code = spec.op()}};
  layout.add_input(Content::kActivation, {.shape = {spec.whole(kBoxes), 4}});
  layout.add_input(Content::kActivation, {.shape = {spec.whole(kBoxes)}});
  add_indices(layout, {}, {spec.get(kMaxDetections)});
  for (int scalars = is_v5 ? 3 : 2; scalars > 0; --scalars)
    layout.add_input(Content::kActivation, {.is_constant = !spec.flag(kThresholdsAreInputs)});
  layout.outputs.assign(is_v5 ? 3 : 2, {.type = DataType::INT32});
  if (is_v5) layout.outputs[1].type = DataType::FLOAT32;
  layout.draw_data = draw_suppression_data;
  return layout;
}

void describe_suppression(const Node& node, Spec& spec) {
  spec.set(kBoxes, node.input(kScores).count());
  spec.set(kMaxDetections, node.output().count());
  spec.set(kThresholdsAreInputs, !node.input(kIouInput).is_constant);
  if (node.has_input(kSigma)) {
    const std::span<const float> sigma = node.input(kSigma).data.as<float>();
    spec.set(kSoft, !sigma.empty() && sigma[0] > 0);
  }
  const std::span<const float> corners = node.input(kCorners).data.as<float>();
  bool has_flat_box = false;
  for (size_t i = 0; i < corners.size(); i += 4)
    has_flat_box |= corners[i] == corners[i + 2] || corners[i + 1] == corners[i + 3];
  spec.set(kFlatBox, has_flat_box);
}

double draw_scale(Choices& choices, int32_t lowest_exponent, int32_t highest_exponent) {
  const double scale = choices.magnitude(lowest_exponent, highest_exponent);
  return choices.percent(25) ? std::ldexp(1, std::ilogb(scale)) : scale;
}

void draw_detection(Choices& choices, Spec& spec) {
  draw_counts(choices, spec);
  const int32_t classes = choices.percent(25) ? draw_channels(choices) : choices.between(1, 4);
  spec.set(kClasses, std::clamp(3000 / spec.whole(kBoxes), 1, classes));
  spec.set(kBackground, choices.percent(60));
  spec.set(kRegular, choices.percent(45));
  spec.set(kClassesPerDetection, choices.option(15, 30) ? choices.between(2, 4) : 1);
  spec.set(kDetectionsPerClass, choices.pick({0, 0, 1, 2, 3, 5, 100}));
  spec.set(kKeypointValues, choices.option(15, 40) ? choices.pick({1, 2, 4, 12}) : 0);
  spec.set(kAnchorsAreInput, choices.percent(10));
  spec.set(kMixedTypes, choices.percent(10));
  spec.set(kIouThreshold, kOverlapLimits[choices.below(kOverlapLimits.size())]);
  spec.set(kScoreThreshold, choices.pick({0.0, 1e-8, 0.125, 0.25, 0.3, 0.5, 0.5, 0.875}));
  spec.set(kNegativeThreshold, choices.percent(10) && spec.get(kScoreThreshold) > 0);
  // The usual ones would hide a swap of the axes.
  const bool is_usual = !choices.option(50, 90);
  for (size_t i = 0; i < kBoxScales.size(); ++i)
    spec.set(kBoxScales[i], is_usual ? (i < 2 ? 10 : 5) : draw_scale(choices, 0, 4));

  const bool is_plain = choices.percent(50);
  spec.set(kScoreCodes.scale, is_plain ? 0x1p-8 : draw_scale(choices, -8, -5));
  spec.set(kScoreCodes.zero_point, is_plain ? 0 : choices.between(0, 140));
  if (!spec.is_quantized()) return;
  spec.set(kInput.scale, draw_scale(choices, -6, -3));
  spec.set(kInput.zero_point,
           choices.percent(15) ? choices.pick({0, 128, 255}) : choices.between(60, 200));
  spec.set(kAnchorCodes.scale, draw_scale(choices, -8, -6));
  spec.set(kAnchorCodes.zero_point, choices.percent(40) ? choices.between(1, 60) : 0);
}

void draw_detection_data(const DetectionOptions& options, Subgraph& graph, Random& random) {
  Tensor& encodings = graph.tensors[0];
  Tensor& scores = graph.tensors[1];
  Tensor& anchors = graph.tensors[2];
  store(anchors, draw_boxes(anchors.count() / 4, random));

  // With no reach each box is its anchor.
  const double reach = std::array{0.0, 0.1, 0.3, 0.3, 1.5}[random.below(5)];
  const auto length = static_cast<size_t>(encodings.shape.back());
  Values values(encodings.count());
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t column = i % length;
    values[i] = (2 * fraction(random) - 1) * (column < 4 ? reach * options.scales[column] : 8);
  }
  store(encodings, std::move(values));

  values = draw_scores(scores.count(), options.score_threshold < 0, random);
  // Mostly a few classes of a box pass the threshold, and some meet it exactly.
  const uint64_t faint_eighths = random.below(8);
  for (double& value : values) {
    if (random.below(8) < faint_eighths) value /= 16;
    if (random.below(16) == 0) value = options.score_threshold;
  }
  store(scores, std::move(values));
}

DetectionOptions options_of(const Spec& spec) {
  const auto real = [&](const Parameter& knob) { return static_cast<float>(spec.get(knob)); };
  DetectionOptions options{
      .classes = spec.whole(kClasses),
      .max_detections = spec.whole(kMaxDetections),
      .classes_per_detection = spec.whole(kClassesPerDetection),
      .is_regular = spec.flag(kRegular),
      .score_threshold = (spec.flag(kNegativeThreshold) ? -1.0F : 1.0F) * real(kScoreThreshold),
      .iou_threshold = real(kIouThreshold)};
  if (spec.whole(kDetectionsPerClass) > 0)
    options.detections_per_class = spec.whole(kDetectionsPerClass);
  std::ranges::transform(kBoxScales, options.scales.begin(), real);
  return options;
}

Layout lay_out_detection(const Spec& spec) {
  const DetectionOptions options = options_of(spec);
  const int32_t boxes = spec.whole(kBoxes);
  Layout layout{{.code = spec.op(), .custom_options = write_detection_options(options)}};
  layout.add_input(Content::kActivation,
                   make_tensor(spec, kInput, {1, boxes, 4 + spec.whole(kKeypointValues)}));
  Tensor scores{.shape = {1, boxes, options.classes + spec.whole(kBackground)}};
  if (spec.is_quantized() != spec.flag(kMixedTypes)) {
    scores.type = DataType::UINT8;
    scores.quantization = Quantization::per_tensor(static_cast<float>(spec.get(kScoreCodes.scale)),
                                                   spec.whole(kScoreCodes.zero_point));
  }
  layout.add_input(Content::kActivation, std::move(scores));
  Tensor anchors = make_tensor(spec, kAnchorCodes, {boxes, 4});
  anchors.is_constant = !spec.flag(kAnchorsAreInput);
  layout.add_input(Content::kActivation, std::move(anchors));
  layout.outputs.resize(4);
  layout.draw_data = std::bind_front(draw_detection_data, options);
  return layout;
}

void describe_detection(const Node& node, Spec& spec) {
  const DetectionOptions options = read_detection_options(node.custom_options()).value();
  const Tensor& encodings = node.input(0);
  const Tensor& scores = node.input(1);
  spec.set(kBoxes, encodings.shape[1]);
  spec.set(kMaxDetections, options.max_detections);
  spec.set(kClasses, options.classes);
  spec.set(kBackground, scores.shape[2] > options.classes);
  spec.set(kRegular, options.is_regular);
  spec.set(kClassesPerDetection, options.classes_per_detection);
  spec.set(kDetectionsPerClass, std::max(options.detections_per_class.value_or(0), 0));
  spec.set(kKeypointValues, encodings.shape[2] - 4);
  spec.set(kAnchorsAreInput, !node.input(2).is_constant);
  spec.set(kMixedTypes, scores.type != encodings.type);
  spec.set(kIouThreshold, options.iou_threshold);
  spec.set(kScoreThreshold, std::abs(options.score_threshold));
  spec.set(kNegativeThreshold, options.score_threshold < 0);
  for (size_t i = 0; i < kBoxScales.size(); ++i) spec.set(kBoxScales[i], options.scales[i]);
  spec.set(kScoreCodes.scale, oracle::step_of(scores));
  spec.set(kScoreCodes.zero_point, oracle::origin_of(scores));
  describe_quantization(encodings, kInput, spec);
  describe_quantization(node.input(2), kAnchorCodes, spec);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::NON_MAX_SUPPRESSION_V4, draw_suppression, lay_out_suppression, describe_suppression,
       first_version},
      {OpCode::NON_MAX_SUPPRESSION_V5, draw_suppression, lay_out_suppression, describe_suppression,
       first_version},
      {OpCode::TFLite_Detection_PostProcess, draw_detection, lay_out_detection, describe_detection,
       first_version},
  };
}

}  // namespace litecheck::cases::detection_ops
