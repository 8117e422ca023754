#include "model/detection_options.h"

#include <flatbuffers/flexbuffers.h>

#include "model/number_map.h"
#include "model/test_support.h"

namespace litecheck {
namespace {

constexpr DetectionOptions kSsdOptions{.classes = 90,
                                       .max_detections = 10,
                                       .classes_per_detection = 1,
                                       .score_threshold = -0.25F,
                                       .iou_threshold = 0.6F,
                                       .scales = {10, 9, 5, 4}};

TEST(DetectionOptions, ReadBackWithAndWithoutTheLaterOnes) {
  DetectionOptions options = kSsdOptions;
  EXPECT_EQ(read_detection_options(write_detection_options(options).bytes()), options);
  EXPECT_EQ(options.class_limit(), 100);
  options.is_regular = true;
  options.detections_per_class = -70000;
  EXPECT_EQ(read_detection_options(write_detection_options(options).bytes()), options);
}

TEST(DetectionOptions, RefuseACountThatPassesInt32) {
  flexbuffers::Builder builder;
  builder.Map([&] { builder.Int("max_detections", int64_t{1} << 32); });
  builder.Finish();
  EXPECT_THAT(read_detection_options(builder.GetBuffer()), FailsWith("does not fit int32"));
}

TEST(NumberMap, HasEveryKindOfNumberAndNothingElse) {
  flexbuffers::Builder builder;
  builder.Map([&] {
    builder.Int("int", -3);
    builder.UInt("unsigned", 200);
    builder.Bool("bool", true);
    builder.IndirectInt("far int", -70000);
    builder.IndirectUInt("far unsigned", 40000);
    builder.IndirectDouble("far double", 0.1);
    builder.String("text", "7");
    builder.Null("null");
  });
  builder.Finish();
  EXPECT_EQ(read_number_map(builder.GetBuffer()), NumberMap({{"int", -3},
                                                             {"unsigned", 200},
                                                             {"bool", 1},
                                                             {"far int", -70000},
                                                             {"far unsigned", 40000},
                                                             {"far double", 0.1}}));
}

TEST(NumberMap, RefusesWhatIsCutOffOrOutOfOrder) {
  const Buffer whole = write_detection_options(kSsdOptions);
  for (size_t cut = 1; cut <= whole.size(); ++cut)
    EXPECT_FALSE(read_number_map(Buffer::copy_of(whole.bytes().subspan(cut)).bytes())) << cut;
  // The buffer starts with the key "num_classes".
  std::vector<uint8_t> bytes(std::from_range, whole.bytes());
  bytes[0] = 'a';
  EXPECT_THAT(read_number_map(bytes), FailsWith("out of order"));
}

}  // namespace
}  // namespace litecheck
