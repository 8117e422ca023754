#include "harness/measure/bench/measurements.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <print>

#include "model/text.h"

namespace litecheck::bench {
namespace {

constexpr double kSecondsInARepetition = 0.02;

// Three significant digits, and no exponent.
std::string figure_text(Table::Figure figure) {
  if (!figure) return "";
  const int digits = *figure > 0 ? static_cast<int>(std::floor(std::log10(*figure))) + 1 : 3;
  return std::format("{:.{}f}", *figure, std::max(3 - digits, 0));
}

}  // namespace

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered.
void add_timed(const std::string& name, std::function<void(benchmark::State&)> loop) {
  benchmark::RegisterBenchmark(name.c_str(), std::move(loop))
      ->MinTime(kSecondsInARepetition)
      ->Repetitions(kRepetitions);
}

void add_measured(const std::string& name, int repetitions,
                  std::function<Result<Measurement>()> measure) {
  const auto once = [measure = std::move(measure)](benchmark::State& state) {
    while (state.KeepRunning()) {
      const Result<Measurement> measured = measure();
      if (!measured) {
        state.SkipWithError(measured.error().c_str());
        return;
      }
      state.SetIterationTime(measured->seconds);
      state.counters["items"] = measured->items;
      state.counters["values"] = measured->values;
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), once)
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(repetitions);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

bool Measurements::ReportContext(const Context& context) {
  PrintBasicContext(&GetErrorStream(), context);
  return true;
}

void Measurements::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    const std::string& name = run.run_name.function_name;
    if (run.run_type != Run::RT_Iteration) continue;
    if (run.error_occurred) {
      std::print(stderr, "{} failed: {}\n", name, run.error_message);
      has_errors_ = true;
      return;
    }
    const Measurement measured =
        run.counters.contains("items")
            ? Measurement{run.real_accumulated_time, run.counters.at("items"),
                          run.counters.at("values")}
            : Measurement{run.cpu_accumulated_time / static_cast<double>(run.iterations)};
    const auto [entry, is_new] = fastest_.try_emplace(name, measured);
    if (measured.seconds < entry->second.seconds) entry->second = measured;
    if (is_new) std::print(stderr, "{}\n", name);
  }
}

std::optional<Measurement> Measurements::find(const std::string& name) const {
  const auto entry = fastest_.find(name);
  return entry == fastest_.end() ? std::nullopt : std::optional(entry->second);
}

void Table::add_row(const std::string& label, const std::vector<Figure>& figures) {
  if (std::ranges::none_of(figures, &Figure::has_value)) return;
  std::string row = "| " + label + " |";
  for (const Figure& figure : figures) row += " " + figure_text(figure) + " |";
  rows_.push_back(std::move(row));
}

void Table::print() const {
  if (rows_.empty()) return;
  std::print("\n## {}\n\n| {} |\n|{}|\n{}\n", title_, joined(headings_, " | "),
             joined(std::vector<std::string>(headings_.size(), "---"), "|"), joined(rows_, "\n"));
}

}  // namespace litecheck::bench
