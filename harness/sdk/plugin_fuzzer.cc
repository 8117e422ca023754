// The fuzz targets that litecheck_add_fuzzers builds around a user's plug-in.

#include <cstdlib>
#include <print>

#include "cases/generate/byte_choices.h"
#include "cases/generate/features.h"
#include "cases/generate/raw_quantization.h"
#include "cases/generate/steering.h"
#include "cases/graphs/mutator.h"
#include "cmake/hosting.h"
#include "harness/report/report.h"
#include "harness/support/fuzz_failure.h"
#include "harness/support/guarded_main.h"
#include "harness/targets/plugin.h"
#include "harness/triage/findings.h"
#include "harness/triage/kernel_roster.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

enum class Mode : uint8_t { kConformance, kMalformed, kQuantization, kStructure };
constexpr std::array<std::string_view, 4> kModeNames{"conformance", "malformed", "quantization",
                                                     "structure"};

// The plug-in as it is built for `litecheck`.
std::string replay_target;

class PluginFuzzer {
 public:
  PluginFuzzer(Plugin plugin, KernelRoster roster, Mode mode, KnownFailures known,
               std::span<uint8_t> counters)
      : plugin_(std::move(plugin)),
        roster_(std::move(roster)),
        mode_(mode),
        known_(std::move(known)),
        counters_(counters) {}

  void run(ByteSpan input) {
    running_ = {};
    if (mode_ == Mode::kStructure) return run_file(input);
    if (!roster_.empty()) return run_on_a_kernel(input);
    if (mode_ != Mode::kQuantization) return run_trial(draw(input));
    cases::ByteChoices choices(input);
    Subgraph graph = cases::draw_with_raw_quantization(choices);
    if (validate(graph, {})) return run_trial(oracle::make_trial(std::move(graph)));
    start(graph);
    require_survival(plugin_.run(graph, layout_));
  }

  // Choice bytes change their meaning with the generator; a case file does not.
  void save_case() {
    if (!running_) return;
    Case test = case_of(*running_);
    test.layout = layout_;
    const Buffer file = write_case(test);
    const std::string path = std::format("findings/fuzz-{:.8}.tflite", content_name(file.bytes()));
    const Status written = write_file_atomically(path, file.bytes());
    std::print(
        stderr, "{}\n",
        written ? std::format(
                      "To shrink the case: litecheck replay --target {}{}{} --out shrunk {}",
                      shell_word(replay_target), kernel_.empty() ? "" : " --kernel=", kernel_, path)
                : std::format("litecheck: cannot write {}: {}", path, written.error()));
    running_.reset();
  }

 private:
  [[nodiscard]] oracle::Trial draw(ByteSpan input) const {
    cases::ByteChoices choices(input);
    const cases::OpAndType chosen = cases::choose_op_and_type(choices);
    return cases::draw_trial(
        choices, chosen.op, chosen.type,
        mode_ == Mode::kConformance ? oracle::TierSet::judged() : oracle::TierSet::all());
  }

  // Bytes that miss the kernel's preconditions seed a short search for a case that meets them.
  void run_on_a_kernel(ByteSpan input) {
    constexpr double kSearchWork = 2e5;
    cases::ByteChoices choices(input);
    const RosterEntry& kernel = roster_[choices.below(static_cast<uint32_t>(roster_.size()))];
    kernel_ = kernel.name;
    Result<oracle::Trial> trial =
        cases::draw_trial(choices, kernel.op, kernel.type, oracle::TierSet::judged());
    if (!kernel.admits(*trial)) {
      cases::SearchBudget budget{kSearchWork};
      const uint64_t seed = std::hash<std::string_view>{}(as_text(input));
      trial = cases::generate_meeting({seed, kernel.op, kernel.type}, 0, kernel.conditions, budget);
    }
    if (trial) run_trial(*trial);
  }

  void start(const Subgraph& graph) {
    running_ = graph;
    layout_ = layout_for(graph);
    if (saves_every_case_) save_case();
  }

  [[nodiscard]] bool is_known_to_go_down(const oracle::Trial& trial) const {
    if (known_.empty()) return false;
    const cases::Spec spec = cases::describe(trial);
    return std::ranges::any_of(known_, [&](const KnownFailure& entry) {
      return takes_target_down(entry.kind) && entry.is_about(kernel_) && entry.describes(spec);
    });
  }

  void run_trial(const oracle::Trial& trial) {
    const bool has_one_answer = oracle::has_one_answer(trial.expectation.tier);
    if (mode_ == Mode::kConformance && !has_one_answer) return;
    if (is_known_to_go_down(trial)) return;
    start(trial.graph);
    Outcome outcome = plugin_.run(trial.graph, layout_, kernel_);
    outcome.kernel = kernel_;
    const Judgement judgement = judge(trial, outcome);
    if (judgement.is_right()) {
      // Refusals earn nothing, or the corpus would fill with ops that the plug-in lacks.
      if (outcome.kind != Outcome::Kind::kDone) return;
      return cases::count_features(trial, std::min(judgement.error.value_or(0), 1.0), counters_);
    }
    const FailureKind kind = judgement.symptom.kind;
    if (kind == FailureKind::kRefused || is_excused(known_, trial, {outcome, judgement})) return;
    Finding finding = finding_of(trial, {outcome, judgement});
    finding.source = "fuzzing";
    save_case();
    report_failure(
        std::format("{}: {}", kind_name(kind), kernel_.empty() ? op_name(finding.op) : kernel_),
        to_text(finding, 1));
  }

  // The fuzzer's input is then the reproducer itself.
  void run_file(ByteSpan file) const {
    std::vector<Buffer> inputs;
    if (Result<ModelFile> read = read_model(file, cases::kFuzzLimits))
      inputs = case_of(cases::with_inputs(std::move(*read))).invocations.front().inputs;
    require_survival(plugin_.run(file, inputs, {}, cases::kFuzzLimits));
  }

  // Runtimes differ in how much structure they check, so either answer will do.
  static void require_survival(const Outcome& outcome) {
    if (outcome.kind == Outcome::Kind::kOverrun || outcome.kind == Outcome::Kind::kChangedInput) {
      litecheck_fuzz_save_case();
      report_failure("a write outside its own memory", outcome.detail);
    }
  }

  Plugin plugin_;
  KernelRoster roster_;
  Mode mode_;
  KnownFailures known_;
  std::span<uint8_t> counters_;
  // For an abort or a hang, which no sanitizer announces.
  bool saves_every_case_ = std::getenv("LITECHECK_SAVE_CASES") != nullptr;
  std::optional<Subgraph> running_;
  BufferLayout layout_;
  std::string kernel_;
};

std::optional<PluginFuzzer> fuzzer;

Result<int> start(const litecheck_target& target, std::string_view mode_name,
                  const std::string& known_path, std::span<uint8_t> counters) {
  Result<Plugin> plugin = Plugin::adopt(target);
  LITECHECK_REQUIRE(plugin, "the plug-in is unfit: {}", plugin.error());
  const auto* name = std::ranges::find(kModeNames, mode_name);
  LITECHECK_REQUIRE(name != kModeNames.end(), "unknown fuzzing mode '{}'", mode_name);
  const auto mode = static_cast<Mode>(name - kModeNames.begin());
  LITECHECK_REQUIRE(mode == Mode::kConformance || !plugin->declaration().is_kernel_level(),
                    "kernels get only valid calls; leave RUNTIME out of litecheck_add_fuzzers");
  Result<KnownFailures> known =
      known_path.empty() ? KnownFailures{} : load_known_failures(known_path);
  LITECHECK_TRY(known);
  Result<KernelRoster> roster = roster_of(plugin->declaration());
  LITECHECK_TRY(roster);
  fuzzer.emplace(std::move(*plugin), std::move(*roster), mode, std::move(*known), counters);
  return 0;
}

}  // namespace
}  // namespace litecheck::harness

namespace harness = litecheck::harness;

void litecheck_fuzz_start(const litecheck_target* plugin, const char* mode,
                          const char* known_failures, const char* replay_target, uint8_t* counters,
                          size_t counter_count) {
  harness::replay_target = replay_target;
  const int status = harness::guarded_main("litecheck", [&] {
    return harness::start(*plugin, mode, known_failures, {counters, counter_count});
  });
  if (status != 0) std::exit(status);
}

void litecheck_fuzz_one(const uint8_t* data, size_t size) { harness::fuzzer->run({data, size}); }

void litecheck_fuzz_save_case() {
  if (harness::fuzzer) harness::fuzzer->save_case();
}

size_t litecheck_fuzz_mutate(uint8_t* data, size_t size, size_t room, unsigned seed) {
  return litecheck::cases::hand_over(litecheck::cases::mutate({data, size}, seed), {data, room});
}
