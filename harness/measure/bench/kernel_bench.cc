#include <chrono>
#include <cmath>
#include <cstring>
#include <print>

#include "harness/measure/bench/layers.h"
#include "harness/measure/bench/litert_timer.h"
#include "harness/measure/bench/suites.h"
#include "kernels/interpreter.h"
#include "kernels/sets/kernel_sets.h"
#include "kernels/simd/routine.h"
#include "model/file_io.h"

namespace litecheck::bench {
namespace {

constexpr std::array kResolvers{"litert:ref", "litert:builtin", "litert:xnnpack"};
constexpr size_t kCacheLine = 64;

std::string label_of(const Layer& layer) { return layer.name + ", " + type_name(layer.type); }
std::string name_of(const Layer& layer, std::string_view runner) {
  return std::format("kernel/{}/{}", label_of(layer), runner);
}

// Starts on a cache line, as LiteRT's arena does.
std::span<uint8_t> aligned_part(std::vector<uint8_t>& memory, size_t size) {
  memory.assign(size + kCacheLine, 1);
  const size_t excess = reinterpret_cast<uintptr_t>(memory.data()) % kCacheLine;
  return std::span(memory).subspan(kCacheLine - excess, size);
}

// A large layer takes several runs to settle in the caches. LiteRT's timer has made them by the
// time it finds its count, which takes this long at least.
constexpr std::chrono::milliseconds kWarmUp{5};

void time_warm(benchmark::State& state, const auto& run) {
  const auto end = std::chrono::steady_clock::now() + kWarmUp;
  while (std::chrono::steady_clock::now() < end) run();
  while (state.KeepRunning()) run();
}

void time_kernel(benchmark::State& state, const Layer& layer, const kernels::KernelSet& set) {
  const Subgraph graph = model_of(layer);
  kernels::Interpreter interpreter = kernels::Interpreter::prepare(graph, {&set}).value();
  std::vector<uint8_t> memory;
  const std::span<uint8_t> arena = aligned_part(memory, interpreter.arena_size());
  for (const int32_t input : graph.inputs)
    std::ranges::copy(graph.tensor(input).data.bytes(), interpreter.bytes_of(input, arena).begin());
  time_warm(state, [&] {
    if (!interpreter.invoke(arena)) state.SkipWithError("the kernel refuses its input");
  });
}

// Moves as many bytes as the kernel must: half of them are read, and half written.
void time_copy(benchmark::State& state, const Layer& layer) {
  size_t bytes = 0;
  for (const Tensor& tensor : model_of(layer).tensors) bytes += tensor.byte_size();
  const size_t half = bytes / 2 / kCacheLine * kCacheLine;
  std::vector<uint8_t> memory;
  const std::span<uint8_t> both = aligned_part(memory, 2 * half);
  time_warm(state, [&] {
    std::memcpy(both.data(), both.data() + half, half);
    benchmark::ClobberMemory();
  });
}

// Where XNNPACK leaves the op to the built-in kernel, their times differ only by noise.
constexpr double kLeastSpeedUp = 1.2;

// Each row's ratio, and its label.
using Ratios = std::vector<std::pair<double, std::string>>;

void print_summary(const Ratios& ratios, std::string_view which) {
  if (ratios.empty()) return;
  double logarithms = 0;
  for (const auto& [ratio, label] : ratios) logarithms += std::log(ratio);
  const auto [worst, label] = std::ranges::min(ratios);
  std::print("\nGeometric mean of {} {}: {:.2f}. Worst: {:.2f}, {}.\n", ratios.size(), which,
             std::exp(logarithms / static_cast<double>(ratios.size())), worst, label);
}

void print_table(const Measurements& measurements, std::string_view title,
                 std::span<const Layer> layers) {
  const char* instruction_set = kernels::simd::instruction_set();
  Table table(std::format("{}: microseconds on one thread, simd in {}", title,
                          instruction_set == nullptr ? "no instruction set" : instruction_set),
              {"Layer", "reference", "simd", "copy", kResolvers[0], kResolvers[1], kResolvers[2],
               "Fastest LiteRT / simd"});
  Ratios ratios;
  Ratios sped_up;
  for (const Layer& layer : layers) {
    const auto microseconds = [&](std::string_view runner) -> Table::Figure {
      const std::optional<Measurement> found = measurements.find(name_of(layer, runner));
      return found ? Table::Figure(found->seconds * 1e6) : std::nullopt;
    };
    const Table::Figure simd = microseconds("simd");
    std::vector figures{microseconds("reference"), simd, microseconds("copy")};
    Table::Figure ratio;
    for (const char* resolver : kResolvers) {
      const Table::Figure time = figures.emplace_back(microseconds(resolver));
      if (time && simd) ratio = std::min(*time / *simd, ratio.value_or(INFINITY));
    }
    figures.push_back(ratio);
    table.add_row(label_of(layer), figures);
    if (!ratio) continue;
    ratios.emplace_back(*ratio, label_of(layer));
    const Table::Figure builtin = microseconds("litert:builtin");
    const Table::Figure xnnpack = microseconds("litert:xnnpack");
    if (builtin && xnnpack && *builtin >= kLeastSpeedUp * *xnnpack)
      sped_up.push_back(ratios.back());
  }
  table.print();
  print_summary(ratios, "rows");
  print_summary(sped_up, "rows that XNNPACK speeds up");
}

}  // namespace

void add_kernel_benchmarks() {
  std::map<std::string, std::shared_ptr<LiteRtTimer>> timers;
  for (const char* resolver : kResolvers)
    timers[resolver] = std::make_shared<LiteRtTimer>(resolver);
  for (const std::span<const Layer> layers : {common_layers(), odd_layers()}) {
    for (const Layer& layer : layers) {
      for (const kernels::KernelSet& set : kernels::kernel_sets()) {
        add_timed(name_of(layer, set.name),
                  [&](benchmark::State& state) { time_kernel(state, layer, set); });
      }
      add_timed(name_of(layer, "copy"), [&](benchmark::State& state) { time_copy(state, layer); });
      for (const auto& entry : timers) {
        add_measured(name_of(layer, entry.first), kRepetitions,
                     [&layer, timer = entry.second] { return timer->measure(model_of(layer)); });
      }
    }
  }
}

void print_kernel_tables(const Measurements& measurements) {
  print_table(measurements, "Common layers", common_layers());
  print_table(measurements, "Small and odd layers", odd_layers());
}

}  // namespace litecheck::bench
