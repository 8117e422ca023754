#include "cases/generator.h"

#include <map>

#include "cases/damage.h"

namespace litecheck::cases {
namespace {

using oracle::Tier;

DataPlan draw_data_plan(Choices& choices) {
  DataPlan plan{.seed = choices.below(UINT32_MAX)};
  // Left to chance, all operands would seldom be at their ends together, or small together.
  if (choices.option(0, 80) || choices.theme() == Theme::kHuge) {
    plan.pattern = Pattern::kUniform;
  } else if (choices.option(10, 65)) {
    plan.pattern = choices.pick({Pattern::kOneEnd, Pattern::kSmall, Pattern::kSmall});
  }
  if (choices.theme() == Theme::kHuge) return plan;
  if (choices.option(45, 20)) plan.long_pattern = Pattern::kOneEnd;
  if (choices.option(0, 60)) {
    plan.fit.gain = 0.75;  // Only the outermost results saturate.
  } else if (choices.option(24, 0)) {
    // Far enough out, results pass a 16-bit lane before they are clamped.
    plan.fit.gain = choices.percent(20) ? choices.magnitude(-13, -7) : choices.magnitude(-5, 3);
  }
  plan.fit.is_after_activation = !choices.option(40, 85);
  if (choices.percent(25)) {
    plan.fit.snap = choices.percent(20) ? Fit::Snap::kBelowPowerOfTwo : Fit::Snap::kPowerOfTwo;
  }
  return plan;
}

// An invalid case cannot be shrunk later, so it had better start small.
void make_tiny(Choices& choices, Spec& spec) {
  for (const auto& [knob, value] : spec.entries()) {
    if (knob->kind == Parameter::Kind::kCount)
      spec.set(*knob, std::min(value, knob->simplest + choices.between(1, 2)));
  }
}

// Knobs that are each in range can together pass the size limit. Such a draw is repeated.
Trial draw_buildable(Choices& choices, OpCode op, DataType type, bool is_tiny) {
  while (true) {
    Spec spec(op, type);
    find_op(op)->draw(choices, spec);
    if (is_tiny) make_tiny(choices, spec);
    if (Result<Trial> trial = build(spec, draw_data_plan(choices))) return std::move(*trial);
  }
}

Trial draw_themed(Choices& choices, OpCode op, DataType type, oracle::TierSet tiers) {
  const bool wants_damage = tiers.contains(Tier::kExtreme) || tiers.contains(Tier::kMalformed);
  if (!wants_damage || !choices.percent(45)) return draw_buildable(choices, op, type, false);
  const bool is_tiny = choices.percent(75);
  Model model = draw_buildable(choices, op, type, is_tiny).model;
  damage(model, choices);
  return make_trial(std::move(model));
}

// By position, not by chance: the first cases are busy, and every default run has huge ones.
Theme theme_at(uint64_t index) {
  if (index % 1000 == 999) return Theme::kHuge;
  return index < 12 || index % 4 == 0 ? Theme::kBusy : Theme::kPlain;
}

bool fits(const Model& model, uint64_t max_bytes) {
  if (max_bytes == UINT64_MAX) return true;
  uint64_t bytes = 0;
  for (const Tensor& tensor : model.tensors) bytes += tensor.byte_size();
  return bytes <= max_bytes;
}

}  // namespace

Trial draw_trial(Choices& choices, OpCode op, DataType type, oracle::TierSet tiers) {
  choices.set_theme(choices.percent(30) ? Theme::kBusy : Theme::kPlain);
  return draw_themed(choices, op, type, tiers);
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
  SeededChoices choices(combine_seeds({series.seed, static_cast<uint64_t>(series.op),
                                       static_cast<uint64_t>(series.type)}),
                        index);
  for (int attempt = 0; attempt < 5000; ++attempt) {
    // The theme may have no case that suits the series.
    choices.set_theme(attempt < 3 ? theme_at(index) : Theme::kPlain);
    Trial trial = draw_themed(choices, series.op, series.type, series.tiers);
    if (series.tiers.contains(trial.expectation.tier) && fits(trial.model, series.max_bytes)) {
      return trial;
    }
  }
  LITECHECK_REQUIRE(series.max_bytes == UINT64_MAX, "{} {} has no cases that fit in {} bytes",
                    op_name(series.op), type_name(series.type), series.max_bytes);
  return fail("{} {} has no cases in the chosen tiers", op_name(series.op), type_name(series.type));
}

}  // namespace litecheck::cases
