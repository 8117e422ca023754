#include "model/detection_options.h"

#include <flatbuffers/flexbuffers.h>

#include <cmath>

#include "model/number_map.h"

namespace litecheck {
namespace {

constexpr std::array kBoxScaleKeys{"y_scale", "x_scale", "h_scale", "w_scale"};

}  // namespace

Result<DetectionOptions> read_detection_options(ByteSpan bytes) {
  Result<NumberMap> numbers = read_number_map(bytes);
  LITECHECK_TRY(numbers);
  bool counts_fit = true;
  const auto count = [&](const char* key) {
    const double value = (*numbers)[key];
    counts_fit = counts_fit && std::abs(value) <= INT32_MAX;
    return counts_fit ? static_cast<int32_t>(value) : 0;
  };
  const auto real = [&](const char* key) { return static_cast<float>((*numbers)[key]); };
  DetectionOptions options{.classes = count("num_classes"),
                           .max_detections = count("max_detections"),
                           .classes_per_detection = count("max_classes_per_detection"),
                           .is_regular = count("use_regular_nms") != 0,
                           .score_threshold = real("nms_score_threshold"),
                           .iou_threshold = real("nms_iou_threshold")};
  if (numbers->contains("detections_per_class"))
    options.detections_per_class = count("detections_per_class");
  std::ranges::transform(kBoxScaleKeys, options.scales.begin(), real);
  LITECHECK_REQUIRE(counts_fit, "a count in the custom options does not fit int32");
  return options;
}

Buffer write_detection_options(const DetectionOptions& options) {
  flexbuffers::Builder builder;
  const size_t start = builder.StartMap();
  builder.Int("num_classes", options.classes);
  builder.Int("max_detections", options.max_detections);
  builder.Int("max_classes_per_detection", options.classes_per_detection);
  // Old converters write neither of these two.
  if (options.is_regular || options.detections_per_class)
    builder.Bool("use_regular_nms", options.is_regular);
  if (options.detections_per_class)
    builder.Int("detections_per_class", *options.detections_per_class);
  builder.Float("nms_score_threshold", options.score_threshold);
  builder.Float("nms_iou_threshold", options.iou_threshold);
  for (size_t i = 0; i < kBoxScaleKeys.size(); ++i)
    builder.Float(kBoxScaleKeys[i], options.scales[i]);
  builder.EndMap(start);
  builder.Finish();
  return Buffer::copy_of(builder.GetBuffer());
}

}  // namespace litecheck
