#include <cstdlib>

#include "cases/generate/byte_choices.h"
#include "cases/generate/features.h"
#include "fuzz/check_model.h"
#include "fuzz/target.h"

namespace litecheck::fuzz {
namespace {

__attribute__((used, section("__libfuzzer_extra_counters"))) std::array<uint8_t, 1 << 15>
    extra_counters;

oracle::Trial draw(ByteSpan input) {
  cases::ByteChoices choices(input);
  const auto [op, type] = cases::choose_op_and_type(choices);
  return cases::draw_trial(choices, op, type, oracle::TierSet::all());
}

void run(ByteSpan input) {
  // The tracked corpus is kept small by leaving these counters out of its merge.
  static const bool counts_features = std::getenv("LITECHECK_FUZZ_EDGES_ONLY") == nullptr;
  const oracle::Trial trial = draw(input);
  const Checked checked = check_trial(trial);
  if (counts_features) cases::count_features(trial, checked.closest_call, extra_counters);
}

}  // namespace

FuzzTarget conformance_target() {
  return {.name = "conformance",
          .max_input_bytes = 256,
          .run = run,
          .decode = [](ByteSpan input) { return std::optional(draw(input).graph); },
          .describe = [](ByteSpan) { return std::string("choices for the generator"); },
          .make_seeds = [] { return cases::choice_seeds({}, 4); }};
}

}  // namespace litecheck::fuzz
