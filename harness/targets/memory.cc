#include "harness/targets/memory.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <tuple>
#include <utility>
#include <vector>

// ASan may come with the plug-in's own program, so its presence is known only at run time.
#pragma weak __asan_poison_memory_region
#pragma weak __asan_unpoison_memory_region
#pragma weak __asan_set_error_report_callback
#pragma weak __asan_get_report_address
#pragma weak __asan_get_report_access_type

namespace litecheck::harness {
namespace {

// A multiple of any page size.
constexpr size_t kFenceBytes = 1 << 20;
// Far below the kernel's limit on mappings.
constexpr size_t kMaxPlots = 4096;

// Writable pages between two fences. They last as long as the process.
struct Field {
  uint8_t* first = nullptr;
  size_t size = 0;

  bool reserve(size_t room) {
    if (room <= size) return true;
    if (first != nullptr) munmap(first - kFenceBytes, size + 2 * kFenceBytes);
    *this = {};
    const size_t wanted = (room + kFenceBytes - 1) / kFenceBytes * kFenceBytes;
    void* mapped =
        mmap(nullptr, wanted + 2 * kFenceBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return false;
    *this = {static_cast<uint8_t*>(mapped) + kFenceBytes, wanted};
    return mprotect(first, size, PROT_READ | PROT_WRITE) == 0;
  }

  [[nodiscard]] bool is_near(const uint8_t* address) const {
    return first != nullptr && address >= first - kFenceBytes &&
           address < first + size + kFenceBytes;
  }
};

class FencedMemory final : public Memory {
 public:
  FencedMemory() {
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &earlier_handler_);
    if (has_asan()) __asan_set_error_report_callback(on_asan_report);
  }

  bool lend(std::span<Plot> plots) override {
    if (plots.size() > kMaxPlots) return false;
    fields_.resize(std::max(fields_.size(), plots.size()));
    for (size_t i = 0; i < plots.size(); ++i) {
      Plot& plot = plots[i];
      if (plot.room == 0) continue;
      Field& field = fields_[i];
      if (!field.reserve(plot.room)) return false;
      plot.base = plot.is_at_end ? field.first + field.size - plot.room : field.first;
    }
    return true;
  }

  [[nodiscard]] size_t bytes_for_a_fence() const override { return 0; }

  void watch(std::span<const Plot> plots, size_t over_read) override {
    watched_ = plots;
    if (!has_asan()) return;
    for (const Plot& plot : plots) {
      if (plot.base == nullptr) continue;
      const size_t end = plot.start + plot.size + over_read;
      __asan_poison_memory_region(plot.base, plot.start);
      __asan_poison_memory_region(plot.base + end, plot.room - end);
    }
  }

  void stop_watching() override {
    for (const Plot& plot : std::exchange(watched_, {})) {
      if (has_asan() && plot.base != nullptr) __asan_unpoison_memory_region(plot.base, plot.room);
    }
  }

  static FencedMemory& instance() {
    static FencedMemory memory;
    return memory;
  }

 private:
  static bool has_asan() { return &__asan_poison_memory_region != nullptr; }

  // The earlier handler gets the fault when the instruction runs again.
  static void on_fault(int /*number*/, siginfo_t* fault, void* /*context*/) {
    instance().announce(fault->si_addr, "an access");
    sigaction(SIGSEGV, &instance().earlier_handler_, nullptr);
    if (fault->si_code <= 0) std::ignore = raise(SIGSEGV);  // It was sent, and would not recur.
  }

  static void on_asan_report(const char* /*report*/) {
    instance().announce(__asan_get_report_address(),
                        __asan_get_report_access_type() != 0 ? "a write" : "a read");
  }

  // Allocates, which is safe enough: a fault near a plot has not come from inside the allocator.
  void announce(const void* place, std::string_view access) {
    const auto* address = static_cast<const uint8_t*>(place);
    for (size_t i = 0; i < watched_.size(); ++i) {
      if (watched_[i].base == nullptr || !fields_[i].is_near(address)) continue;
      const std::string line =
          std::format("\n{}{}\n", kOverrunMark, overrun_text(watched_[i], address, access));
      std::ignore = write(STDERR_FILENO, line.data(), line.size());
      return;
    }
  }

  std::vector<Field> fields_;
  std::span<const Plot> watched_;
  struct sigaction earlier_handler_{};
};

}  // namespace

Memory& fenced_memory() { return FencedMemory::instance(); }

std::string overrun_text(const Plot& plot, const uint8_t* address, std::string_view access) {
  return std::format("{} of the {}: {} at byte {} of its {}",
                     address < plot.data() ? "before the start" : "past the end", plot.name, access,
                     address - plot.data(), plot.size);
}

}  // namespace litecheck::harness
