#include "harness/plugin/device.h"

#include "harness/plugin/kernel_call.h"

namespace litecheck::harness {
namespace {

constexpr uint32_t kNoBuffer = UINT32_MAX;

// The plots lie one after another.
class Image final : public Memory {
 public:
  explicit Image(size_t capacity) : capacity_(capacity) {}

  bool lend(std::span<Plot> plots) override {
    size_t size = 0;
    for (const Plot& plot : plots) size += plot.room;
    if (size > capacity_) return false;
    bytes_.resize(size);
    uint8_t* next = bytes_.data();
    for (Plot& plot : plots) {
      if (plot.room > 0) plot.base = std::exchange(next, next + plot.room);
    }
    return true;
  }

  std::span<uint8_t> bytes() { return bytes_; }

 private:
  size_t capacity_;
  std::vector<uint8_t> bytes_;
};

class Device final : public KernelLibrary {
 public:
  Device(size_t memory_bytes, const Exchange& exchange)
      : image_(memory_bytes), exchange_(exchange) {}

  Memory& memory() override { return image_; }

  std::expected<size_t, Outcome> scratch_bytes(size_t /*kernel*/,
                                               const kernels::Params& params) override {
    auto size = ask({kScratchTag, {Buffer::copy_of(std::array{params})}}, sizeof(uint32_t));
    if (!size) return std::unexpected(std::move(size.error()));
    return size->as<uint32_t>()[0];
  }

  Outcome call(size_t /*kernel*/, const kernels::Params& params,
               std::span<uint8_t* const> buffers) override {
    const std::span<uint8_t> bytes = image_.bytes();
    std::vector<uint32_t> offsets;
    for (const uint8_t* buffer : buffers) {
      offsets.push_back(buffer == nullptr ? kNoBuffer
                                          : static_cast<uint32_t>(buffer - bytes.data()));
    }
    std::expected<Buffer, Outcome> after = ask(
        {kCallTag,
         {Buffer::copy_of(std::array{params}), Buffer::copy_of(offsets), Buffer::copy_of(bytes)}},
        bytes.size());
    if (!after) return std::move(after.error());
    std::ranges::copy(after->bytes(), bytes.begin());
    return {Outcome::Kind::kDone};
  }

 private:
  // The reply's one blob.
  std::expected<Buffer, Outcome> ask(const Frame& request, size_t size) {
    std::expected<Frame, Outcome> reply = exchange_(request);
    if (!reply) return std::unexpected(std::move(reply.error()));
    if (reply->tag == kRefusedTag) return std::unexpected(from_reply(std::move(*reply)));
    if (reply->tag == kDoneTag && reply->blobs.size() == 1 && reply->blobs[0].size() == size) {
      return reply->blobs[0];
    }
    return std::unexpected(Outcome{.kind = Outcome::Kind::kGarbled,
                                   .detail = "the device's reply has the wrong form"});
  }

  Image image_;
  const Exchange& exchange_;
};

}  // namespace

Outcome run_on_device(const Model& model, const BufferLayout& layout,
                      const Declaration& declaration, const Exchange& exchange) {
  Device device(declaration.memory_bytes, exchange);
  return run_kernel(model, layout, declaration, device);
}

uint64_t max_case_bytes(const Declaration& declaration) {
  // Eight plots, each with two guards and its rounding.
  constexpr uint64_t kGuardBytes = 8 * 3 * BufferLayout::kAtEnd;
  if (declaration.host != Declaration::Host::kDevice) return UINT64_MAX;
  return (declaration.memory_bytes - kGuardBytes) / 2;
}

}  // namespace litecheck::harness
