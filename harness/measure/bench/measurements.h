#pragma once

#include <benchmark/benchmark.h>

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "model/result.h"

namespace litecheck::bench {

// Each benchmark runs at the usual size and at ten times that.
inline constexpr std::array kScales{1, 10};

// Of a short benchmark.
inline constexpr int kRepetitions = 5;

struct Measurement {
  // Processor time, which other work on the machine disturbs least.
  double seconds;
  // What was done in that time: cases or executions, and output values.
  double items = 1;
  double values = 0;
};

// Registers work in this process, which Google Benchmark repeats and times.
void add_timed(const std::string& name, std::function<void(benchmark::State&)> loop);
// Registers work that another process does, and that `measure` times.
void add_measured(const std::string& name, int repetitions,
                  std::function<Result<Measurement>()> measure);

// Keeps the fastest repetition of each benchmark, and names each on standard error as it ends.
class Measurements final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;

  // Empty for one that was filtered out or that failed.
  [[nodiscard]] std::optional<Measurement> find(const std::string& name) const;
  [[nodiscard]] bool has_errors() const { return has_errors_; }

 private:
  std::map<std::string, Measurement> fastest_;
  bool has_errors_ = false;
};

// Prints as Markdown, and only the rows that have a figure.
class Table {
 public:
  using Figure = std::optional<double>;

  Table(std::string title, std::vector<std::string> headings)
      : title_(std::move(title)), headings_(std::move(headings)) {}

  void add_row(const std::string& label, const std::vector<Figure>& figures);
  void print() const;

 private:
  std::string title_;
  std::vector<std::string> headings_;
  std::vector<std::string> rows_;
};

}  // namespace litecheck::bench
