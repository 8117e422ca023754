#include "cases/generator.h"

#include <map>

#include "cases/damage.h"

namespace litecheck::cases {
namespace {

using oracle::Tier;

DataPlan draw_data_plan(Choices& choices) {
  DataPlan plan{.seed = choices.below(UINT32_MAX)};
  // Left to chance, all operands would seldom be at their ends together.
  if (choices.percent(8)) plan.pattern = choices.pick({Pattern::kOneEnd, Pattern::kSmall});
  if (choices.percent(25)) plan.fit.gain = choices.magnitude(-6, 3);
  plan.fit.is_after_activation = !choices.percent(50);
  if (choices.percent(25)) {
    plan.fit.snap = choices.percent(20) ? Fit::Snap::kBelowPowerOfTwo : Fit::Snap::kPowerOfTwo;
  }
  return plan;
}

// Knobs that are each in range can together pass the size limit. Such a draw is repeated.
Trial draw_buildable(Choices& choices, OpCode op, DataType type) {
  while (true) {
    Spec spec(op, type);
    find_op(op)->draw(choices, spec);
    if (Result<Trial> trial = build(spec, draw_data_plan(choices))) return std::move(*trial);
  }
}

bool fits(const Model& model, uint64_t max_bytes) {
  if (max_bytes == UINT64_MAX) return true;
  uint64_t bytes = 0;
  for (const Tensor& tensor : model.tensors) bytes += tensor.byte_size();
  return bytes <= max_bytes;
}

}  // namespace

Trial draw_trial(Choices& choices, OpCode op, DataType type, oracle::TierSet tiers) {
  Trial trial = draw_buildable(choices, op, type);

  const bool wants_damage = tiers.contains(Tier::kExtreme) || tiers.contains(Tier::kMalformed);
  if (!wants_damage || !choices.percent(35)) return trial;
  damage(trial.model, choices);
  return make_trial(std::move(trial.model));
}

const Spec& example_spec(OpCode op, DataType type) {
  static const std::map<std::pair<OpCode, DataType>, Spec> kExamples = [] {
    std::map<std::pair<OpCode, DataType>, Spec> examples;
    for (const OpCases& cases : all_ops()) {
      for (const DataType each : cases.types) {
        examples.emplace(std::pair(cases.code, each),
                         describe(generate({0, cases.code, each}, 0).value()));
      }
    }
    return examples;
  }();
  return kExamples.at({op, type});
}

Result<Trial> generate(const Series& series, uint64_t index) {
  SeededChoices choices(combine_seeds(
      {series.seed, static_cast<uint64_t>(series.op), static_cast<uint64_t>(series.type), index}));
  for (int attempt = 0; attempt < 5000; ++attempt) {
    Trial trial = draw_trial(choices, series.op, series.type, series.tiers);
    if (series.tiers.contains(trial.expectation.tier) && fits(trial.model, series.max_bytes)) {
      return trial;
    }
  }
  LITECHECK_REQUIRE(series.max_bytes == UINT64_MAX, "{} {} has no cases that fit in {} bytes",
                    op_name(series.op), type_name(series.type), series.max_bytes);
  return fail("{} {} has no cases in the chosen tiers", op_name(series.op), type_name(series.type));
}

}  // namespace litecheck::cases
