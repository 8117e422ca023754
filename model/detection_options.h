#pragma once

#include <array>
#include <optional>

#include "model/buffer.h"
#include "model/result.h"

namespace litecheck {

// The custom options of TFLite_Detection_PostProcess, as the file has them.
struct DetectionOptions {
  int32_t classes = 0;
  int32_t max_detections = 0;
  int32_t classes_per_detection = 0;
  // Regular suppression works on each class apart, and fast suppression on each box's best score.
  bool is_regular = false;
  std::optional<int32_t> detections_per_class{};
  float score_threshold = 0;
  float iou_threshold = 0;
  // What a box's encoding is divided by: y, x, height, width.
  std::array<float, 4> scales{};

  [[nodiscard]] int32_t class_limit() const { return detections_per_class.value_or(100); }

  friend bool operator==(const DetectionOptions&, const DetectionOptions&) = default;
};

// A number that is left out reads as 0, as in the runtimes.
Result<DetectionOptions> read_detection_options(ByteSpan bytes);
Buffer write_detection_options(const DetectionOptions& options);

}  // namespace litecheck
