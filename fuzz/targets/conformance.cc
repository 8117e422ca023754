#include <cmath>
#include <cstdlib>

#include "fuzz/byte_choices.h"
#include "fuzz/check_model.h"
#include "fuzz/target.h"

namespace litecheck::fuzz {
namespace {

// libFuzzer keeps any input that is the first to set one of these, as it does for an edge.
__attribute__((used, section("__libfuzzer_extra_counters"))) std::array<uint8_t, 1 << 15>
    extra_counters;

cases::Trial draw(ByteSpan input) {
  ByteChoices choices(input);
  const auto [op, type] = choose_op_and_type(choices);
  return cases::draw_trial(choices, op, type, oracle::TierSet::all());
}

// Small values stand for themselves, and larger ones for their octave.
uint64_t bucket(const cases::Parameter& parameter, double value) {
  if (!std::isnormal(value)) return 0;
  const int octave = std::clamp(std::ilogb(value), -32, 32);
  const int real_bucket = 1 + (octave + 32) / 4;
  const int whole_bucket =
      (value < 0 ? 64 : 0) + (octave < 2 ? static_cast<int>(std::abs(value)) : 2 + octave);
  return static_cast<uint64_t>(parameter.kind == cases::Parameter::Kind::kReal ? real_bucket
                                                                               : whole_bucket);
}

// Branch-free kernels look the same to edge coverage whatever their sizes and values. So the
// generator's parameters count too, and so does each step closer to the edge of the bound.
void count_features(const cases::Trial& trial, double closest_call) {
  const cases::Spec spec = cases::describe(trial);
  const auto count = [&](uint64_t feature, uint64_t value) {
    const uint64_t key = cases::combine_seeds(
        {static_cast<uint64_t>(spec.op()), static_cast<uint64_t>(spec.type()), feature, value});
    extra_counters[key % extra_counters.size()] = 1;
  };
  count(0, static_cast<uint64_t>(trial.expectation.tier));
  count(1, static_cast<uint64_t>(-4 * std::log2(1 - closest_call + 0x1p-12) + 1));
  uint64_t feature = 2;
  for (const auto& [parameter, value] : spec.entries()) count(feature++, bucket(*parameter, value));
}

void run(ByteSpan input) {
  // The tracked corpus is kept small by leaving these counters out of its merge.
  static const bool counts_features = std::getenv("LITECHECK_FUZZ_EDGES_ONLY") == nullptr;
  const cases::Trial trial = draw(input);
  const Checked checked = check_model(trial.model);
  if (counts_features) count_features(trial, checked.closest_call);
}

}  // namespace

FuzzTarget conformance_target() {
  return {.name = "conformance",
          .max_input_bytes = 256,
          .run = run,
          .decode = [](ByteSpan input) { return std::optional(draw(input).model); },
          .describe = [](ByteSpan) { return std::string("choices for the generator"); },
          .make_seeds = [] { return choice_seeds({}, 4); }};
}

}  // namespace litecheck::fuzz
