#include <print>
#include <set>

#include "harness/measure/bench/program.h"
#include "harness/measure/bench/suites.h"

namespace litecheck::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kUsualInputBytes = 8192;

fs::path corpus() { return LITECHECK_SOURCE_DIR "/corpus"; }
fs::path program_of(const std::string& fuzzer) {
  return LITECHECK_SOURCE_DIR "/build/sanitize/bin/fuzz_" + fuzzer;
}

std::set<std::string> built_fuzzers() {
  std::set<std::string> names;
  for (const fs::path& folder : fs::directory_iterator(corpus())) {
    if (exists(program_of(folder.filename()))) names.insert(folder.filename());
  }
  return names;
}

std::string name_of(int scale, const std::string& fuzzer) {
  return std::format("fuzzer/x{}/{}", scale, fuzzer);
}

Result<Measurement> fuzz(const std::string& fuzzer, int input_bytes) {
  // New inputs go to the first folder, which keeps them out of the tracked corpus.
  const fs::path grown = work_folder() / std::format("{}-{}", fuzzer, input_bytes);
  create_directories(grown);
  const Result<ProgramRun> run =
      run_program({program_of(fuzzer), "-seed=1", "-max_total_time=30", "-len_control=0",
                   std::format("-max_len={}", input_bytes), "-print_final_stats=1",
                   "-artifact_prefix=" + grown.string(), grown, corpus() / fuzzer});
  LITECHECK_TRY(run);
  constexpr std::string_view kLabel = "stat::number_of_executed_units:";
  const size_t at = run->errors.rfind(kLabel);
  LITECHECK_REQUIRE(at != std::string::npos, "it printed no count of executions");
  return Measurement{run->seconds, std::stod(run->errors.substr(at + kLabel.size()))};
}

}  // namespace

void add_fuzzer_benchmarks() {
  for (const int scale : kScales) {
    for (const std::string& fuzzer : built_fuzzers()) {
      add_measured(name_of(scale, fuzzer), 1,
                   [=] { return fuzz(fuzzer, kUsualInputBytes * scale); });
    }
  }
}

void print_fuzzer_table(const Measurements& measurements) {
  const std::set<std::string> fuzzers = built_fuzzers();
  if (fuzzers.empty()) std::print(stderr, "No fuzzer was timed: `./dev test` builds them.\n");
  Table table(
      "Fuzzers: executions a second under ASan and UBSan",
      {"Fuzzer", std::format("Inputs of up to {} bytes", kUsualInputBytes), "Ten times that"});
  for (const std::string& fuzzer : fuzzers) {
    std::vector<Table::Figure> figures;
    for (const int scale : kScales) {
      const std::optional<Measurement> found = measurements.find(name_of(scale, fuzzer));
      figures.push_back(found ? Table::Figure(found->items / found->seconds) : std::nullopt);
    }
    table.add_row(fuzzer, figures);
  }
  table.print();
}

}  // namespace litecheck::bench
