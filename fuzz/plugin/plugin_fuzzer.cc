// The fuzz targets that litecheck_add_fuzzers builds around a user's plug-in.

#include <cstdlib>

#include "fuzz/byte_choices.h"
#include "fuzz/check_model.h"
#include "fuzz/features.h"
#include "fuzz/mutator.h"
#include "fuzz/target.h"
#include "harness/guarded_main.h"
#include "harness/plugin/plugin.h"
#include "harness/sdk/cmake/hosting.h"
#include "harness/triage.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::fuzz {
namespace {

using harness::FailureKind;
using harness::Outcome;

enum class Mode : uint8_t { kConformance, kMalformed, kQuantization, kStructure };
constexpr std::array<std::string_view, 4> kModeNames{"conformance", "malformed", "quantization",
                                                     "structure"};

// The plug-in as it is built for `litecheck`.
std::string replay_target;

class PluginFuzzer {
 public:
  PluginFuzzer(harness::Plugin plugin, Mode mode, harness::KnownFailures known,
               std::span<uint8_t> counters)
      : plugin_(std::move(plugin)), mode_(mode), known_(std::move(known)), counters_(counters) {}

  void run(ByteSpan input) {
    running_ = {};
    if (mode_ == Mode::kStructure) return run_file(input);
    if (mode_ != Mode::kQuantization) return run_trial(draw(input));
    std::optional<Model> model = find_target("quantization")->decode(input);
    if (!model) return;
    if (validate(*model, {})) return run_trial(cases::make_trial(std::move(*model)));
    start(*model);
    require_survival(plugin_.run(*model, layout_));
  }

  // Choice bytes change their meaning with the generator; a case file does not.
  void save_case() {
    if (!running_) return;
    const Buffer file = write_case({.model = *running_, .layout = to_bytes(layout_)});
    const std::string path = fmt::format("findings/fuzz-{:.8}.tflite", content_name(file.bytes()));
    const Status written = write_file_atomically(path, file.bytes());
    fmt::print(stderr, "{}\n",
               written
                   ? fmt::format("To shrink the case: litecheck replay --target {} --out shrunk {}",
                                 shell_word(replay_target), path)
                   : fmt::format("litecheck: cannot write {}: {}", path, written.error()));
    running_.reset();
  }

 private:
  [[nodiscard]] cases::Trial draw(ByteSpan input) const {
    ByteChoices choices(input);
    const std::vector<harness::DeclaredKernel>& kernels = plugin_.declaration().kernels;
    OpAndType chosen{};
    if (kernels.empty()) {
      chosen = choose_op_and_type(choices);
    } else {
      const auto& kernel = kernels[choices.below(static_cast<uint32_t>(kernels.size()))];
      chosen = {kernel.op, kernel.data_type()};
    }
    return cases::draw_trial(
        choices, chosen.op, chosen.type,
        mode_ == Mode::kConformance ? oracle::TierSet::judged() : oracle::TierSet::all());
  }

  void start(const Model& model) {
    running_ = model;
    layout_ = harness::layout_for(model);
    if (saves_every_case_) save_case();
  }

  template <typename IsOfKind>
  bool is_known(const cases::Trial& trial, IsOfKind is_of_kind) const {
    if (known_.empty()) return false;
    const cases::Spec spec = cases::describe(trial);
    return std::ranges::any_of(known_, [&](const harness::KnownFailure& entry) {
      return is_of_kind(entry.kind) && entry.describes(spec);
    });
  }

  void run_trial(const cases::Trial& trial) {
    const bool has_one_answer = oracle::has_one_answer(trial.expectation.tier);
    if (mode_ == Mode::kConformance && !has_one_answer) return;
    if (is_known(trial, harness::takes_target_down)) return;
    start(trial.model);
    const Outcome outcome = plugin_.run(trial.model, layout_);
    const std::optional<harness::Failure> failure = harness::assess(trial, outcome).failure;
    if (!failure) {
      // Refusals earn nothing, or the corpus would fill with ops that the plug-in lacks.
      if (outcome.kind != Outcome::Kind::kDone) return;
      const double error =
          has_one_answer ? oracle::largest_error(trial.expectation, outcome.outputs) : 0;
      return count_features(trial, std::min(error, 1.0), counters_);
    }
    const FailureKind kind = failure->symptom.kind;
    if (kind == FailureKind::kRefused ||
        is_known(trial, [&](FailureKind one) { return one == kind; }))
      return;
    harness::Finding finding = harness::finding_of(trial, outcome);
    finding.source = "fuzzing";
    save_case();
    report_failure(fmt::format("{}: {}", kind_name(kind), op_name(finding.op)),
                   harness::to_text(finding, 1));
  }

  // The fuzzer's input is then the reproducer itself.
  void run_file(ByteSpan file) const {
    std::vector<Buffer> inputs;
    if (const std::optional<Model> model = find_target("structured")->decode(file)) {
      for (const int32_t index : model->inputs) inputs.push_back(model->tensor(index).data);
    }
    require_survival(plugin_.run(file, inputs, {}, kFuzzLimits));
  }

  // Runtimes differ in how much structure they check, so either answer will do.
  static void require_survival(const Outcome& outcome) {
    if (outcome.kind == Outcome::Kind::kOverrun || outcome.kind == Outcome::Kind::kChangedInput) {
      litecheck_fuzz_save_case();
      report_failure("a write outside its own memory", outcome.detail);
    }
  }

  harness::Plugin plugin_;
  Mode mode_;
  harness::KnownFailures known_;
  std::span<uint8_t> counters_;
  // For an abort or a hang, which no sanitizer announces.
  bool saves_every_case_ = std::getenv("LITECHECK_SAVE_CASES") != nullptr;
  std::optional<Model> running_;
  harness::BufferLayout layout_;
};

std::optional<PluginFuzzer> fuzzer;

Result<int> start(const litecheck_target& target, std::string_view mode_name,
                  const std::string& known_path, std::span<uint8_t> counters) {
  Result<harness::Plugin> plugin = harness::Plugin::adopt(target);
  LITECHECK_REQUIRE(plugin, "the plug-in is unfit: {}", plugin.error());
  const auto* name = std::ranges::find(kModeNames, mode_name);
  LITECHECK_REQUIRE(name != kModeNames.end(), "unknown fuzzing mode '{}'", mode_name);
  const auto mode = static_cast<Mode>(name - kModeNames.begin());
  LITECHECK_REQUIRE(mode == Mode::kConformance || !plugin->declaration().is_kernel_level(),
                    "kernels get only valid calls; leave RUNTIME out of litecheck_add_fuzzers");
  Result<harness::KnownFailures> known =
      known_path.empty() ? harness::KnownFailures{} : harness::load_known_failures(known_path);
  LITECHECK_TRY(known);
  fuzzer.emplace(std::move(*plugin), mode, std::move(*known), counters);
  return 0;
}

}  // namespace
}  // namespace litecheck::fuzz

namespace fuzz = litecheck::fuzz;

void litecheck_fuzz_start(const litecheck_target* plugin, const char* mode,
                          const char* known_failures, const char* replay_target, uint8_t* counters,
                          size_t counter_count) {
  fuzz::replay_target = replay_target;
  const int status = litecheck::harness::guarded_main("litecheck", [&] {
    return fuzz::start(*plugin, mode, known_failures, {counters, counter_count});
  });
  if (status != 0) std::exit(status);
}

void litecheck_fuzz_one(const uint8_t* data, size_t size) { fuzz::fuzzer->run({data, size}); }

void litecheck_fuzz_save_case() {
  if (fuzz::fuzzer) fuzz::fuzzer->save_case();
}

size_t litecheck_fuzz_mutate(uint8_t* data, size_t size, size_t room, unsigned seed) {
  return fuzz::hand_over(fuzz::mutate({data, size}, seed), {data, room});
}
