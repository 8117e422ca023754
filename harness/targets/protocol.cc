#include "harness/targets/protocol.h"

#include <cstring>
#include <utility>

#include "model/file_io.h"
#include "model/text.h"
#include "model/validate.h"
#include "model/writer.h"

namespace litecheck::harness {
namespace {

constexpr std::string_view kMagic = "LCK1";
constexpr size_t kHeaderBytes = 12;
constexpr size_t kLengthBytes = 4;
constexpr size_t kMaxReasonBytes = 1000;
// More than one read from a pipe gives.
constexpr size_t kLargestPiece = 1 << 17;

void append_u32(std::string& bytes, size_t value) {
  const auto word = static_cast<uint32_t>(value);
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

// What only a worker can see of the code that it calls.
bool is_workers_own(Outcome::Kind kind) {
  return kind == Outcome::Kind::kTimeout ||
         (kind >= Outcome::Kind::kNotTried && kind <= Outcome::Kind::kMemoryDependent);
}

Outcome garbled(std::string detail) {
  return {.kind = Outcome::Kind::kGarbled, .detail = std::move(detail)};
}

std::optional<Frame> decode(const Buffer& bytes) {
  FrameReader reader;
  reader.feed(as_text(bytes.bytes()));
  return reader.next(bytes.size()).value_or(std::nullopt);
}

Outcome from_two_replies(std::span<const Buffer> blobs) {
  std::vector<Outcome> outcomes;
  for (const Buffer& blob : blobs) {
    const std::optional<Frame> reply = decode(blob);
    if (reply && reply->tag != kMovedTag) outcomes.push_back(from_reply(*reply));
  }
  if (blobs.size() != 2 || outcomes.size() != 2 || outcomes[0].kind != Outcome::Kind::kDone ||
      outcomes[1].kind > Outcome::Kind::kRefused)
    return garbled("a reply for two calls has the wrong form");
  outcomes[0].moved = std::make_shared<const Outcome>(std::move(outcomes[1]));
  return std::move(outcomes[0]);
}

}  // namespace

std::string encode(const Frame& frame) {
  size_t size = kHeaderBytes;
  for (const Buffer& blob : frame.blobs) size += kLengthBytes + blob.size();
  std::string bytes;
  bytes.reserve(size);
  bytes += kMagic;
  append_u32(bytes, frame.tag);
  append_u32(bytes, frame.blobs.size());
  for (const Buffer& blob : frame.blobs) {
    append_u32(bytes, blob.size());
    bytes += as_text(blob.bytes());
  }
  return bytes;
}

void FrameReader::feed(std::string_view bytes) {
  pending_.erase(0, std::exchange(position_, 0));
  pending_ += bytes;
}

uint32_t FrameReader::peek_u32(size_t offset) const {
  uint32_t word = 0;
  std::memcpy(&word, &pending_[position_ + offset], sizeof word);
  return word;
}

void FrameReader::skip_to_magic() {
  const std::string_view rest = std::string_view(pending_).substr(position_);
  size_t start = rest.find(kMagic);
  if (start == std::string_view::npos) {
    // The last few bytes may be the start of a magic.
    start = rest.size() - std::min(rest.size(), kMagic.size() - 1);
    while (!kMagic.starts_with(rest.substr(start))) ++start;
  }
  log_ += rest.substr(0, start);
  position_ += start;
}

Result<std::optional<Frame>> FrameReader::next(uint64_t max_bytes) {
  const auto available = [this] { return pending_.size() - position_; };
  if (!frame_) {
    skip_to_magic();
    if (available() < kHeaderBytes) return std::nullopt;
    frame_ = Frame{peek_u32(4)};
    blob_count_ = peek_u32(8);
    frame_bytes_ = uint64_t{blob_count_} * kLengthBytes;
    position_ += kHeaderBytes;
  }
  LITECHECK_REQUIRE(blob_count_ <= 2 * kMaxTableCount && frame_bytes_ <= max_bytes,
                    "a frame claims {} blobs", blob_count_);
  while (frame_->blobs.size() < blob_count_) {
    if (available() < kLengthBytes) return std::nullopt;
    const size_t length = peek_u32(0);
    LITECHECK_REQUIRE(frame_bytes_ + length <= max_bytes,
                      "a frame claims a blob of {} bytes, far more than is due", length);
    if (available() < kLengthBytes + length) {
      // To grow by doubling would take up to three times the memory.
      pending_.reserve(position_ + length + kLargestPiece);
      return std::nullopt;
    }
    frame_->blobs.push_back(
        Buffer::copy_of(std::string_view(pending_).substr(position_ + kLengthBytes, length)));
    frame_bytes_ += length;
    position_ += kLengthBytes + length;
  }
  return std::exchange(frame_, std::nullopt);
}

std::string FrameReader::take_log() { return std::exchange(log_, {}); }

std::string FrameReader::take_rest() {
  if (!frame_) log_ += std::string_view(pending_).substr(position_);
  position_ = pending_.size();
  return take_log();
}

Frame run_request(const Subgraph& graph, const Buffer& file) {
  Frame request{kRunTag, {file.empty() ? write_model(graph) : file}};
  for (const int32_t index : graph.inputs) request.blobs.push_back(graph.tensor(index).data);
  return request;
}

Frame again_request(std::span<const Feed> feeds) {
  Frame request{kAgainTag};
  for (const Feed& feed : feeds)
    request.blobs.append_range(std::array{Buffer::copy_of(feed.shape), feed.data});
  return request;
}

Result<std::vector<Feed>> read_feeds(const Frame& again, const Subgraph& graph,
                                     const Limits& limits) {
  LITECHECK_REQUIRE(again.blobs.size() == 2 * graph.inputs.size(),
                    "the model has {} inputs, each takes two blobs, and the request has {}",
                    graph.inputs.size(), again.blobs.size());
  std::vector<Feed> feeds;
  uint64_t bytes = 0;
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    const Buffer& shape = again.blobs[2 * i];
    const Buffer& data = again.blobs[2 * i + 1];
    LITECHECK_REQUIRE(shape.size() % sizeof(int32_t) == 0, "a shape is no list of int32 values");
    const Tensor input{graph.tensor(graph.inputs[i]).type,
                       Shape(std::from_range, shape.as<int32_t>())};
    LITECHECK_TRY(account_for(input, limits, bytes));
    LITECHECK_REQUIRE(data.size() == input.byte_size(), "input {} needs {} bytes and has {}", i,
                      input.byte_size(), data.size());
    feeds.push_back({input.shape, data});
  }
  return feeds;
}

Frame placed_request(Frame run, const Subgraph& graph, const BufferLayout& layout,
                     std::string_view kernel) {
  run.tag = kPlacedRunTag;
  for (const std::vector<Feed>& feeds : graph.later_feeds)
    run.blobs.push_back(Buffer::copy_of(encode(again_request(feeds))));
  run.blobs.push_back(Buffer::copy_of(std::array<uint64_t, 1>{graph.later_feeds.size()}));
  std::string last(as_text(to_bytes(layout).bytes()));
  run.blobs.push_back(Buffer::copy_of(std::string_view(last.append(kernel))));
  return run;
}

Result<PlacedRun> read_placed_request(const Frame& request) {
  const std::span blobs(request.blobs);
  constexpr std::string_view kOwnUse = "this tag is for litecheck's own use";
  LITECHECK_REQUIRE(blobs.size() >= 3 && blobs.rbegin()[1].size() == sizeof(uint64_t), "{}",
                    kOwnUse);
  const uint64_t agains = blobs.rbegin()[1].as<uint64_t>()[0];
  const ByteSpan last = blobs.back().bytes();
  const Result<BufferLayout> layout =
      parse_layout(last.first(std::min(last.size(), sizeof(BufferLayout))));
  LITECHECK_REQUIRE(layout && agains <= blobs.size() - 3, "{}", kOwnUse);
  PlacedRun run{blobs.first(blobs.size() - 2 - agains),
                {},
                *layout,
                as_text(last.subspan(sizeof(BufferLayout)))};
  for (const Buffer& blob : blobs.subspan(run.blobs.size(), agains)) {
    std::optional<Frame> again = decode(blob);
    LITECHECK_REQUIRE(again, "{}", kOwnUse);
    run.agains.push_back(std::move(*again));
  }
  return run;
}

Frame bundle_request(std::span<const Subgraph* const> graphs) {
  Model model;
  model.subgraphs.reserve(graphs.size());
  Frame request{kBundleTag, {Buffer{}}};
  for (const Subgraph* graph : graphs) {
    model.subgraphs.push_back(*graph);
    request.blobs.push_back(Buffer::copy_of(graph->inputs));
    request.blobs.push_back(Buffer::copy_of(graph->outputs));
    for (const int32_t index : graph->inputs) request.blobs.push_back(graph->tensor(index).data);
  }
  request.blobs[0] = write_model(model);
  return request;
}

std::vector<Outcome> from_bundle_reply(const Frame& reply) {
  std::vector<Outcome> outcomes;
  for (const Buffer& blob : reply.blobs) {
    std::optional<Frame> one = decode(blob);
    if (reply.tag != kDoneTag || !one) break;
    outcomes.push_back(from_reply(std::move(*one)));
  }
  return outcomes;
}

Frame refusal(std::string_view reason) { return {kRefusedTag, {Buffer::copy_of(reason)}}; }

Frame to_reply(const Outcome& outcome) {
  if (outcome.moved) {
    Outcome aligned = outcome;
    aligned.moved.reset();
    return {kMovedTag,
            {Buffer::copy_of(encode(to_reply(aligned))),
             Buffer::copy_of(encode(to_reply(*outcome.moved)))}};
  }
  if (is_workers_own(outcome.kind)) {
    return {kWorkerOutcomeTag + static_cast<uint32_t>(outcome.kind),
            {Buffer::copy_of(outcome.detail)}};
  }
  if (outcome.kind != Outcome::Kind::kDone) return refusal(outcome.detail);
  Frame reply{outcome.fell_back ? kFellBackTag : kDoneTag};
  for (size_t i = 0; i < outcome.outputs.size(); ++i) {
    reply.blobs.push_back(Buffer::copy_of(outcome.shapes[i]));
    reply.blobs.push_back(outcome.outputs[i]);
  }
  return reply;
}

Outcome from_reply(Frame reply) {
  if (reply.tag == kMovedTag) return from_two_replies(reply.blobs);
  const uint32_t kind = reply.tag - kWorkerOutcomeTag;
  const bool is_from_worker = kind <= UINT8_MAX && is_workers_own(static_cast<Outcome::Kind>(kind));
  if (reply.tag == kRefusedTag || is_from_worker) {
    if (reply.blobs.size() != 1) {
      return garbled(std::format("a refusal has {} blobs, not one reason", reply.blobs.size()));
    }
    const std::string_view reason = trimmed(as_text(reply.blobs[0].bytes()));
    return {.kind = is_from_worker ? static_cast<Outcome::Kind>(kind) : Outcome::Kind::kRefused,
            .detail = printable_line(reason.substr(0, kMaxReasonBytes))};
  }
  if (reply.tag != kDoneTag && reply.tag != kFellBackTag)
    return garbled(std::format("a reply has the unknown tag {}", reply.tag));
  if (reply.blobs.size() % 2 != 0) {
    return garbled(
        std::format("a reply has {} blobs, where each output takes two", reply.blobs.size()));
  }
  Outcome outcome{.kind = Outcome::Kind::kDone, .fell_back = reply.tag == kFellBackTag};
  for (size_t i = 0; i < reply.blobs.size(); i += 2) {
    const Buffer& shape = reply.blobs[i];
    if (shape.size() % sizeof(int32_t) != 0 || shape.size() > 64 * sizeof(int32_t)) {
      return garbled(
          std::format("a shape of {} bytes is not a list of int32 extents", shape.size()));
    }
    outcome.shapes.emplace_back(shape.as<int32_t>().begin(), shape.as<int32_t>().end());
    outcome.outputs.push_back(std::move(reply.blobs[i + 1]));
  }
  return outcome;
}

}  // namespace litecheck::harness
