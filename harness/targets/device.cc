#include "harness/targets/device.h"

#include "harness/targets/device_image.h"
#include "harness/targets/device_runtime.h"
#include "harness/targets/kernel_call.h"

namespace litecheck::harness {
namespace {

constexpr uint32_t kNoBuffer = UINT32_MAX;

class Device final : public KernelLibrary {
 public:
  Device(size_t memory_bytes, const Exchange& exchange)
      : image_(memory_bytes), exchange_(exchange) {}

  Memory& memory() override { return image_; }

  std::expected<size_t, Outcome> scratch_bytes(size_t /*kernel*/,
                                               const kernels::Params& params) override {
    uint32_t size = 0;
    Outcome outcome = ask({kScratchTag, {Buffer::copy_of(std::array{params})}},
                          {reinterpret_cast<uint8_t*>(&size), sizeof size});
    if (outcome.kind != Outcome::Kind::kDone) return std::unexpected(std::move(outcome));
    return size;
  }

  Outcome call(size_t /*kernel*/, const kernels::Params& params,
               std::span<uint8_t* const> buffers) override {
    const std::span<uint8_t> bytes = image_.bytes();
    std::vector<uint32_t> offsets;
    for (const uint8_t* buffer : buffers) {
      offsets.push_back(buffer == nullptr ? kNoBuffer
                                          : static_cast<uint32_t>(buffer - bytes.data()));
    }
    return ask(
        {kCallTag,
         {Buffer::copy_of(std::array{params}), Buffer::copy_of(offsets), Buffer::copy_of(bytes)}},
        bytes);
  }

 private:
  // The reply's last blob goes into `answer`. In a refusal it follows the reason, if it is there.
  Outcome ask(const Frame& request, std::span<uint8_t> answer) {
    std::expected<Frame, Outcome> reply = exchange_(request);
    if (!reply) return std::move(reply.error());
    const bool is_refusal = reply->tag == kRefusedTag;
    const bool has_answer =
        reply->blobs.size() == (is_refusal ? 2 : 1) && reply->blobs.back().size() == answer.size();
    if (has_answer) {
      std::ranges::copy(reply->blobs.back().bytes(), answer.begin());
      reply->blobs.pop_back();
    }
    if (is_refusal) return from_reply(std::move(*reply));
    if (reply->tag == kDoneTag && has_answer) return {Outcome::Kind::kDone};
    return {.kind = Outcome::Kind::kGarbled, .detail = "the device's reply has the wrong form"};
  }

  Image image_;
  const Exchange& exchange_;
};

}  // namespace

Outcome run_on_device(const Subgraph& graph, const BufferLayout& layout,
                      const Declaration& declaration, const Exchange& exchange) {
  Device device(declaration.memory_bytes, exchange);
  return run_kernel(graph, layout, declaration, device);
}

uint64_t max_case_bytes(const Declaration& declaration) {
  // Eight plots, each with two guards and its rounding.
  constexpr uint64_t kGuardBytes = 8 * 3 * BufferLayout::kAtEnd;
  if (declaration.host != Declaration::Host::kDevice) return UINT64_MAX;
  if (declaration.runtime) return max_runtime_case_bytes(declaration);
  return (declaration.memory_bytes - kGuardBytes) / 2;
}

std::optional<std::string> advice_on_emulator(std::string_view log) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kPackages{
      {{"qemu-system-arm", "qemu-system-arm"},
       {"qemu-system-riscv32", "qemu-system-misc"},
       {"socat", "socat"}}};
  for (const auto& [program, package] : kPackages) {
    for (const std::string_view complaint : {"not found", "command not found"}) {
      if (log.contains(std::format("{}: {}", program, complaint)))
        return std::format("install it with `apt-get install {}`", package);
    }
  }
  return std::nullopt;
}

}  // namespace litecheck::harness
