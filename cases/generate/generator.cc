#include "cases/generate/generator.h"

#include <map>
#include <mutex>
#include <stdexcept>

#include "cases/generate/damage.h"
#include "cases/generate/run_time_shapes.h"
#include "cases/spec/half_cases.h"
#include "cases/spec/shape_spec.h"

namespace litecheck::cases {
namespace {

using oracle::Tier;

constexpr int kMaxDraws = 100;

enum class Purpose : uint8_t { kRunning, kDamage, kTinyDamage };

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

// A size of 0 in one place, as where a model has found no objects or has no history yet.
void make_empty(Choices& choices, Spec& spec) {
  std::vector<const Parameter*> sizes;
  for (const auto& [knob, value] : spec.entries()) {
    if (knob->may_be_zero && knob != &kRank) sizes.push_back(knob);
  }
  if (!sizes.empty()) spec.set(*sizes[choices.below(static_cast<uint32_t>(sizes.size()))], 0);
}

// Knobs that are each in range can together pass the size limit. Such a draw is repeated, but not
// for ever, as a fuzzer's bytes may give the same answers each time.
Trial draw_buildable(Choices& choices, const Spec& simplest, Purpose purpose,
                     const Builder& builder) {
  for (int attempt = 0; attempt < kMaxDraws; ++attempt) {
    Spec spec(simplest.op(), simplest.type(), simplest.criteria());
    find_op(spec.op())->draw(choices, spec);
    if (purpose == Purpose::kTinyDamage) make_tiny(choices, spec);
    DataPlan plan = draw_data_plan(choices);
    plan.unusual = draw_unusual_values(choices, as_float32(spec));
    if (choices.theme() == Theme::kPlain && choices.percent(2)) make_empty(choices, spec);
    // Damage to an operand would only change an open shape.
    if (purpose == Purpose::kRunning) draw_run_time_shapes(choices, spec);
    if (Result<Trial> trial = builder(spec, plan)) return std::move(*trial);
  }
  Result<Trial> trial = build(simplest, {});
  if (!trial) {
    throw std::logic_error(std::format("the simplest {} {} cannot be built: {}",
                                       op_name(simplest.op()), type_name(simplest.type()),
                                       trial.error()));
  }
  return std::move(*trial);
}

Trial draw_themed(Choices& choices, const Spec& simplest, oracle::TierSet tiers,
                  const Builder& builder) {
  const bool wants_damage = tiers.contains(Tier::kExtreme) || tiers.contains(Tier::kMalformed);
  if (!wants_damage || !choices.percent(45))
    return draw_buildable(choices, simplest, Purpose::kRunning, builder);
  const Purpose purpose = choices.percent(75) ? Purpose::kTinyDamage : Purpose::kDamage;
  Subgraph graph = draw_buildable(choices, simplest, purpose, builder).graph;
  damage(graph, choices);
  return oracle::make_trial(std::move(graph), simplest.criteria());
}

// By position, not by chance: the first cases are busy, and every default run has huge ones.
Theme theme_at(uint64_t index) {
  if (index % 1000 == 999) return Theme::kHuge;
  return index < 12 || index % 4 == 0 ? Theme::kBusy : Theme::kPlain;
}

}  // namespace

bool fits(const Subgraph& graph, uint64_t max_bytes) {
  if (max_bytes == UINT64_MAX) return true;
  uint64_t bytes = 0;
  for (const Tensor& tensor : graph.tensors) bytes += tensor.byte_size();
  return bytes <= max_bytes;
}

Trial draw_trial(Choices& choices, OpCode op, DataType type, oracle::TierSet tiers) {
  choices.set_theme(choices.percent(30) ? Theme::kBusy : Theme::kPlain);
  return draw_themed(choices, Spec(op, type), tiers, build);
}

const Spec& example_spec(OpCode op, DataType type) {
  static std::mutex mutex;
  static std::map<std::pair<OpCode, DataType>, Spec> examples;
  const std::scoped_lock lock(mutex);
  if (!examples.contains({op, type}))
    examples.emplace(std::pair(op, type), describe(generate({0, op, type}, 0).value()));
  return examples.at({op, type});
}

Result<Trial> generate(const Series& series, uint64_t index, const Builder& builder) {
  SeededChoices choices(combine_seeds({series.seed, static_cast<uint64_t>(series.op),
                                       static_cast<uint64_t>(series.type)}),
                        index);
  for (int attempt = 0; attempt < 5000; ++attempt) {
    // The theme may have no case that suits the series.
    choices.set_theme(attempt < 3 ? theme_at(index) : Theme::kPlain);
    Trial trial =
        draw_themed(choices, Spec(series.op, series.type, series.criteria), series.tiers, builder);
    if (series.tiers.contains(trial.expectation.tier) && fits(trial.graph, series.max_bytes)) {
      return trial;
    }
  }
  LITECHECK_REQUIRE(series.max_bytes == UINT64_MAX, "{} {} has no cases that fit in {} bytes",
                    op_name(series.op), type_name(series.type), series.max_bytes);
  return fail("{} {} has no cases in the chosen tiers", op_name(series.op), type_name(series.type));
}

}  // namespace litecheck::cases
