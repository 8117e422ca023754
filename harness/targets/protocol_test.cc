#include "harness/targets/protocol.h"

#include "harness/targets/serve.h"
#include "model/test_support.h"

namespace litecheck::harness {
namespace {

using namespace std::string_literals;

Frame example() { return {5, {Buffer::copy_of("LCK1"s), Buffer{}}}; }

TEST(Protocol, AFrameIsLaidOutAsDocumented) {
  EXPECT_EQ(encode(example()), "LCK1\5\0\0\0\2\0\0\0\4\0\0\0LCK1\0\0\0\0"s);
}

TEST(Protocol, FramesAreFoundInPiecesOfAnySize) {
  const std::string stream = "log LCK" + encode(example()) + "L" + encode({1}) + "LC";
  for (size_t piece = 1; piece <= stream.size(); ++piece) {
    FrameReader reader;
    std::vector<Frame> frames;
    for (size_t start = 0; start < stream.size(); start += piece) {
      reader.feed(std::string_view(stream).substr(start, piece));
      while (const std::optional<Frame> frame = reader.next(100).value()) frames.push_back(*frame);
    }
    EXPECT_EQ(frames, (std::vector{example(), Frame{1}}));
    EXPECT_EQ(reader.take_rest(), "log LCKLLC");
  }
}

TEST(Protocol, AbsurdSizesAreRefusedBeforeTheBytesArrive) {
  FrameReader reader;
  reader.feed("LCK1\0\0\0\0\xff\xff\xff\xff"s);
  EXPECT_THAT(reader.next(1 << 20), FailsWith("4294967295 blobs"));
}

TEST(Protocol, RepliesOfTheWrongFormAreGarbled) {
  const Buffer three = Buffer::copy_of("abc"s);
  for (const Frame& reply :
       {Frame{3}, Frame{kRefusedTag}, Frame{kDoneTag, {three}}, Frame{kDoneTag, {three, three}}}) {
    EXPECT_EQ(from_reply(reply).kind, Outcome::Kind::kGarbled);
  }
}

TEST(Protocol, TheServerRefusesWhatItDoesNotKnow) {
  for (const Frame& request :
       {Frame{99}, Frame{kRunTag}, Frame{kAgainTag}, Frame{kRunTag, {Buffer::copy_of("junk"s)}}}) {
    EXPECT_EQ(Server(repeating([](const Subgraph&) { return Outcome{}; })).answer(request).tag,
              kRefusedTag);
  }
}

}  // namespace
}  // namespace litecheck::harness
