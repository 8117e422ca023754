#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/outcome.h"
#include "model/result.h"
#include "model/validate.h"

// The frames of the exec: protocol, as docs/targets.md lays them down.
namespace litecheck::harness {

struct Frame {
  uint32_t tag;
  std::vector<Buffer> blobs{};

  friend bool operator==(const Frame&, const Frame&) = default;
};

// Requests.
inline constexpr uint32_t kRunTag = 0;
inline constexpr uint32_t kHelloTag = 1;
// For a device that has declared kernels.
inline constexpr uint32_t kScratchTag = 2;
inline constexpr uint32_t kCallTag = 3;
inline constexpr uint32_t kAgainTag = 4;
// For a device that has declared a runtime. litecheck_device.c describes them.
inline constexpr uint32_t kArenaTag = 0x10;
inline constexpr uint32_t kImageRunTag = 0x11;
// Spoken only between litecheck and its own workers: a batch of generated cases; and a run followed
// by a blob for each `again` request, encoded, then by the number of those, and by a
// layout that a kernel's name may follow.
inline constexpr uint32_t kBatchTag = 0x100;
inline constexpr uint32_t kPlacedRunTag = 0x101;
// Spoken only to litecheck's own shims. The first ends the process that serves, for a new one. The
// second has a model with a subgraph for each of several cases, and then for each: the indices of
// its inputs, those of its outputs, and its inputs. The reply has an encoded reply for each, or for
// some at the start.
inline constexpr uint32_t kRenewTag = 0x102;
inline constexpr uint32_t kBundleTag = 0x103;
// Replies.
inline constexpr uint32_t kDoneTag = 0;
inline constexpr uint32_t kRefusedTag = 1;
// As done, but the delegate or kernel set under test handed the model to other kernels.
inline constexpr uint32_t kFellBackTag = 2;
// The process that had the request has died, and another has taken its place. The blob is an int32:
// its exit status, or its signal negated.
inline constexpr uint32_t kDiedTag = 3;
// From a device that has run out of memory, with the bytes that the outputs take.
inline constexpr uint32_t kNoRoomTag = 0x10;
// From litecheck's own workers: two encoded replies, with aligned buffers and with moved ones.
inline constexpr uint32_t kMovedTag = 0x200;
// From the same: this plus an Outcome::Kind that only a worker can see, and its detail.
inline constexpr uint32_t kWorkerOutcomeTag = 0x100;

std::string encode(const Frame& frame);

// Finds frames in a stream that arrives in pieces of any size.
class FrameReader {
 public:
  void feed(std::string_view bytes);

  // The next whole frame, if there is one yet. Refuses one that claims over `max_bytes`, after
  // which the stream is out of step.
  Result<std::optional<Frame>> next(uint64_t max_bytes);

  // The bytes that `next` has found between frames.
  std::string take_log();
  [[nodiscard]] bool is_inside_frame() const { return frame_.has_value(); }
  // What is left when the stream ends: the log, and the start of a frame's magic.
  std::string take_rest();

 private:
  [[nodiscard]] uint32_t peek_u32(size_t offset) const;
  void skip_to_magic();

  std::string pending_;
  size_t position_ = 0;
  std::string log_;
  // The frame that is being read.
  std::optional<Frame> frame_;
  uint32_t blob_count_ = 0;
  uint64_t frame_bytes_ = 0;
};

// For a bound subgraph, and the file that it is the main one of; without a file, one is written.
Frame run_request(const Subgraph& graph, const Buffer& file = {});
Frame again_request(std::span<const Feed> feeds);
// The reverse, for a model whose main subgraph this is.
Result<std::vector<Feed>> read_feeds(const Frame& again, const Subgraph& graph,
                                     const Limits& limits);
// A run request for all of the subgraph's invocations at once, with the buffers' layout.
Frame placed_request(Frame run, const Subgraph& graph, const BufferLayout& layout,
                     std::string_view kernel);
struct PlacedRun {
  // The model, then its inputs.
  std::span<const Buffer> blobs;
  std::vector<Frame> agains;
  BufferLayout layout;
  std::string_view kernel{};
};
Result<PlacedRun> read_placed_request(const Frame& request);

// For bound subgraphs that are invoked once.
Frame bundle_request(std::span<const Subgraph* const> graphs);
std::vector<Outcome> from_bundle_reply(const Frame& reply);

Frame refusal(std::string_view reason);
Frame to_reply(const Outcome& outcome);
// Garbled, with what is wrong, unless `to_reply` could have made it.
Outcome from_reply(Frame reply);

}  // namespace litecheck::harness
