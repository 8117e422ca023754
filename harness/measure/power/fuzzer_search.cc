// What the conformance fuzzer does, with a planted kernel in place of the built-in ones.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <format>

#include "cases/generate/byte_choices.h"
#include "cases/generate/features.h"
#include "harness/judge/judge.h"
#include "harness/measure/power/diagnosis.h"
#include "harness/measure/power/search.h"
#include "model/file_io.h"
#include "model/text.h"

extern "C" int LLVMFuzzerRunDriver(int* count, char*** words, int (*run)(const uint8_t*, size_t));

namespace litecheck::harness::power {
namespace {

constexpr size_t kSeedsForEachSeries = 4;

__attribute__((used, section("__libfuzzer_extra_counters"))) std::array<uint8_t, 1 << 15>
    extra_counters;

// The child's state. libFuzzer takes a plain function.
struct Hunt {
  const Fault* fault;
  std::vector<cases::Series> all;
  int report_to;
  double start;
  uint64_t cases = 0;
  size_t series = 0;
} hunt;

// The fuzzer's first two bytes choose among all ops and types. Here one chooses among the fault's.
int run_input(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  ++hunt.cases;
  hunt.series = data[0] % hunt.all.size();
  const cases::Series& series = hunt.all[hunt.series];
  cases::ByteChoices choices({data + 1, size - 1});
  const Trial trial = cases::draw_trial(choices, series.op, series.type, oracle::TierSet::all());
  double error = 0;
  if (series.tiers.contains(trial.expectation.tier)) {
    const Outcome outcome = run_planted(*hunt.fault, trial.graph);
    if (is_finding(*hunt.fault, trial, outcome)) {
      const Sighting sighting{hunt.cases, cpu_seconds() - hunt.start,
                              cases::input_values(trial.graph), hunt.series};
      _exit(write(hunt.report_to, &sighting, sizeof sighting) == sizeof sighting ? 0 : 1);
    }
    error = std::min(judge(trial, outcome).error.value_or(0), 1.0);
  }
  cases::count_features(trial, error, extra_counters);
  return 0;
}

// Noise, as the fuzzer's own seeds are. Returns the option that names the files.
std::string write_seeds(const std::filesystem::path& folder, uint64_t seed) {
  Random random(seed);
  std::vector<std::string> paths;
  for (size_t i = 0; i < kSeedsForEachSeries * hunt.all.size(); ++i) {
    std::vector<uint8_t> bytes{static_cast<uint8_t>(i)};
    while (bytes.size() < 112) bytes.push_back(static_cast<uint8_t>(random.next()));
    paths.push_back(folder / std::to_string(i));
    write_file_atomically(paths.back(), bytes).value();
  }
  return std::format("-seed_inputs={}", joined(paths, ","));
}

[[noreturn]] void fuzz_in_child(const std::filesystem::path& folder, uint64_t seed, uint64_t runs) {
  std::vector<std::string> options{"fuzzer",
                                   write_seeds(folder, seed),
                                   std::format("-seed={}", seed),
                                   std::format("-runs={}", runs),
                                   "-max_len=256",
                                   "-artifact_prefix=" + folder.string() + '/',
                                   "-detect_leaks=0"};
  std::vector<char*> words;
  words.reserve(options.size());
  for (std::string& option : options) words.push_back(option.data());
  int count = static_cast<int>(words.size());
  char** first = words.data();
  if (std::freopen("/dev/null", "w", stderr) == nullptr) _exit(1);
  hunt.start = cpu_seconds();
  _exit(LLVMFuzzerRunDriver(&count, &first, run_input));
}

}  // namespace

std::optional<Sighting> search_by_fuzzing(const Fault& fault, uint64_t seed, uint64_t cases) {
  const TemporaryFolder folder;
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::runtime_error("cannot make a pipe");
  const Fault within_bounds = held_to({}, fault);
  hunt = {&within_bounds, series_of(fault, seed), ends[1], 0};
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) fuzz_in_child(folder.path(), seed, cases * hunt.all.size());
  close(ends[1]);
  Sighting sighting{};
  const bool is_found = read(ends[0], &sighting, sizeof sighting) == sizeof sighting;
  close(ends[0]);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error(std::format("the fuzzer failed on {}", fault.id));
  return is_found ? std::optional(sighting) : std::nullopt;
}

}  // namespace litecheck::harness::power
