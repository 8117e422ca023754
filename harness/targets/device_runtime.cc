#include "harness/targets/device_runtime.h"

#include "harness/targets/device_image.h"
#include "harness/targets/runtime_call.h"

namespace litecheck::harness {
namespace {

// As in litecheck_device.c.
constexpr size_t kArenaPatternBytes = 251;
constexpr double kSampleBytes = 256;
constexpr double kSampleTensors = 4;
constexpr double kMoreSampleTensors = 32;

// Above this, a 32-bit device's reckoning of its arena might wrap.
constexpr size_t kMostTensorBytes = 64 << 20;

Outcome lacks_memory(const Declaration& declaration) {
  return {.kind = Outcome::Kind::kNotTried,
          .detail = std::format("it does not fit in the {} bytes of the device's memory",
                                declaration.memory_bytes)};
}

Outcome wrong_form() {
  return {.kind = Outcome::Kind::kGarbled, .detail = "the device's reply has the wrong form"};
}

std::optional<uint32_t> only_word(const Frame& reply) {
  if (reply.blobs.size() != 1 || reply.blobs[0].size() != sizeof(uint32_t)) return std::nullopt;
  return reply.blobs[0].as<uint32_t>()[0];
}

class RuntimeOnDevice {
 public:
  RuntimeOnDevice(const Declaration& declaration, const Exchange& exchange,
                  uint64_t most_output_bytes)
      : declaration_(declaration),
        exchange_(exchange),
        most_output_bytes_(most_output_bytes),
        image_(declaration.memory_bytes) {}

  Outcome run(const Subgraph& graph, const Frame& request, const BufferLayout& layout) {
    const Subgraph* readable = validate(graph, {}) ? &graph : nullptr;
    const ByteSpan file = request.blobs[0].bytes();
    const std::expected<size_t, Outcome> arena_size = ask_for_arena(tensor_totals(file, readable));
    if (!arena_size) return arena_size.error();
    const std::vector<Piece> pieces =
        runtime_pieces(file, *arena_size, std::span(request.blobs).subspan(1), readable);
    const auto call = [&](std::span<uint8_t* const> addresses) {
      Outcome outcome = invoke(image_request(pieces, addresses));
      for (const std::vector<Feed>& feeds : graph.later_feeds) {
        if (outcome.kind != Outcome::Kind::kDone) break;
        Outcome later = invoke(again_request(feeds));
        if (later.kind != Outcome::Kind::kDone) return later;
        outcome.shapes.append_range(later.shapes);
        outcome.outputs.append_range(later.outputs);
      }
      return outcome;
    };
    const Outcome outcome = run_guarded(readable, pieces, {}, layout, image_, std::cref(call));
    return outcome.kind == Outcome::Kind::kNotTried ? lacks_memory(declaration_) : outcome;
  }

 private:
  std::expected<size_t, Outcome> ask_for_arena(TensorTotals totals) {
    if (totals.bytes > kMostTensorBytes) return std::unexpected(lacks_memory(declaration_));
    const std::array words{static_cast<uint32_t>(totals.bytes),
                           static_cast<uint32_t>(totals.count)};
    const std::expected<Frame, Outcome> reply = exchange_({kArenaTag, {Buffer::copy_of(words)}});
    if (!reply) return std::unexpected(reply.error());
    const std::optional<uint32_t> size = only_word(*reply);
    if (reply->tag != kDoneTag || !size) return std::unexpected(wrong_form());
    return *size;
  }

  Frame image_request(std::span<const Piece> pieces, std::span<uint8_t* const> addresses) {
    const std::span<uint8_t> image = image_.bytes();
    std::vector<uint32_t> places;
    size_t arena_start = image.size();
    for (const auto& [piece, address] : std::views::zip(pieces, addresses)) {
      if (piece.role == Piece::Role::kAbsent) continue;
      const auto offset = static_cast<uint32_t>(address - image.data());
      if (piece.role == Piece::Role::kScratch) {
        arena_start = offset;
      } else {
        places.append_range(std::array{offset, static_cast<uint32_t>(piece.size)});
      }
    }
    const size_t arena_size = pieces[1].size;
    before_arena_ = image.first(arena_start);
    after_arena_ = image.subspan(arena_start + arena_size);
    const std::array bounds{static_cast<uint32_t>(arena_start),
                            static_cast<uint32_t>(arena_start + arena_size),
                            static_cast<uint32_t>(image.size())};
    return {kImageRunTag,
            {Buffer::copy_of(bounds), Buffer::copy_of(before_arena_),
             Buffer::copy_of(image.subspan(arena_start, std::min(arena_size, kArenaPatternBytes))),
             Buffer::copy_of(after_arena_), Buffer::copy_of(places)}};
  }

  // The reply is the usual one, followed by the image on both sides of the arena.
  Outcome invoke(const Frame& request) {
    std::expected<Frame, Outcome> reply = exchange_(request);
    if (!reply) return std::move(reply.error());
    if (reply->tag == kNoRoomTag) {
      const std::optional<uint32_t> bytes = only_word(*reply);
      if (!bytes) return wrong_form();
      if (*bytes <= most_output_bytes_) return lacks_memory(declaration_);
      return {.kind = Outcome::Kind::kGarbled,
              .detail = std::format("its outputs take {} bytes, far more than is due", *bytes)};
    }
    for (const std::span<uint8_t> part : {after_arena_, before_arena_}) {
      if (reply->blobs.empty() || reply->blobs.back().size() != part.size()) return wrong_form();
      std::ranges::copy(reply->blobs.back().bytes(), part.begin());
      reply->blobs.pop_back();
    }
    return from_reply(std::move(*reply));
  }

  const Declaration& declaration_;
  const Exchange& exchange_;
  uint64_t most_output_bytes_;
  Image image_;
  std::span<uint8_t> before_arena_;
  std::span<uint8_t> after_arena_;
};

// Takes the arena to be linear in the tensors' bytes and in their number. Those bytes count twice
// more: in the file, where a reproducer has its inputs and outputs too, and beside it.
double estimated_bytes(TensorTotals totals, const Declaration& declaration) {
  constexpr double kFileBytes = 512;
  constexpr double kFileBytesForATensor = 128;
  constexpr double kGuardBytesForAPlot = 3 * BufferLayout::kAtEnd;
  constexpr double kPlots = 4;
  const auto [small, larger, more_numerous] = declaration.runtime->sample_arenas;
  const auto bytes = static_cast<double>(totals.bytes);
  const auto count = static_cast<double>(totals.count);
  const double memory = declaration.memory_bytes;
  const double arena =
      small + (std::max(larger, small) - small) * (bytes - kSampleBytes) / (memory / 4) +
      (std::max(more_numerous, small) - small) * (count - kSampleTensors) / kMoreSampleTensors;
  const auto fence = static_cast<double>(Image(declaration.memory_bytes).bytes_for_a_fence());
  return std::max(arena, 0.0) + 2 * bytes + kFileBytes + kFileBytesForATensor * count +
         kPlots * (kGuardBytesForAPlot + fence);
}

}  // namespace

Outcome run_on_device_runtime(const Subgraph& graph, const Frame& run, uint64_t most_output_bytes,
                              const BufferLayout& layout, const Declaration& declaration,
                              const Exchange& exchange) {
  if (!graph.later_feeds.empty() && !declaration.runtime->runs_again) return cannot_run_again();
  return RuntimeOnDevice(declaration, exchange, most_output_bytes).run(graph, run, layout);
}

uint64_t max_runtime_case_bytes(const Declaration& declaration) {
  constexpr size_t kTensorsOfAnOp = 4;
  const auto sizes = std::views::iota(size_t{1}, size_t{declaration.memory_bytes});
  const auto fits = [&](size_t bytes) {
    return estimated_bytes({bytes, kTensorsOfAnOp}, declaration) <= declaration.memory_bytes;
  };
  return static_cast<uint64_t>(std::ranges::partition_point(sizes, fits) - sizes.begin());
}

bool has_room_for(const Case& test, const Declaration& declaration) {
  if (!declaration.runtime) return true;
  TensorTotals totals;
  for (const Subgraph& graph : test.model.subgraphs) totals.add(graph);
  size_t later_bytes = 0;
  for (const Invocation& later : test.invocations | std::views::drop(1)) {
    for (const Buffer& input : later.inputs) later_bytes += input.size();
  }
  return estimated_bytes(totals, declaration) + 2 * static_cast<double>(later_bytes) <=
         declaration.memory_bytes;
}

}  // namespace litecheck::harness
