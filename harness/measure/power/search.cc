#include "harness/measure/power/search.h"

#include <ctime>

#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"
#include "harness/commands/batch.h"
#include "harness/judge/match.h"

namespace litecheck::harness::power {
namespace {

using cases::Parameter;

template <typename Draw>
std::optional<Sighting> search(const Fault& fault, uint64_t seed, uint64_t cases, Draw draw) {
  const std::vector<cases::Series> all = series_of(fault, seed);
  const double start = cpu_seconds();
  for (uint64_t count = 0; count < cases * all.size(); ++count) {
    const oracle::Trial trial = draw(all[count % all.size()], count / all.size());
    if (!shows(fault, trial)) continue;
    return Sighting{count + 1, cpu_seconds() - start, cases::input_values(trial.graph),
                    count % all.size()};
  }
  return std::nullopt;
}

int32_t largest_count(const Parameter& knob) {
  if (knob.name == "output_channels") return 16;
  if (knob.fills_lanes) return knob.name != "extent" || &knob == cases::kExtents.data() ? 32 : 4;
  if (knob.family == "input_size") return 10;
  return knob.family == "filter_size" ? 5 : static_cast<int32_t>(knob.simplest) + 3;
}

double draw_uniformly(const Parameter& knob, const cases::Series& series, cases::Choices& choices) {
  if (&knob == &cases::kMultiplier || &knob == &cases::kOutputZeroPoint) return cases::kFitted;
  // Today's tests have constant weights and distinct operands.
  if (knob.name == "filter_is_input" || knob.name == "bias_is_input" || knob.name == "same_operand")
    return 0;
  switch (knob.kind) {
    case Parameter::Kind::kChoice:
      return choices.below(static_cast<uint32_t>(knob.labels.size()));
    case Parameter::Kind::kCount:
      return choices.between(static_cast<int32_t>(knob.simplest), largest_count(knob));
    case Parameter::Kind::kZeroPoint:
      if (series.type == DataType::UINT8) return choices.between(0, 255);
      return knob.name == "filter_zero_point" ? 0 : choices.between(-128, 127);
    default:
      if (!knob.name.ends_with("scale")) return choices.magnitude(-3, 4);
      return choices.magnitude(0, 6) / (series.type == DataType::INT16 ? 65536 : 256);
  }
}

// One step from the nearest code, or 1e-5 in float32.
void loosen(oracle::ExpectedOutput& output) {
  const bool is_float = output.type == DataType::FLOAT32;
  for (double& bound : output.bounds) bound = std::max(bound, is_float ? 1e-5 : 1.5);
  if (is_float) return;
  for (oracle::Interval* limit : {&output.floor, &output.ceiling})
    *limit = {limit->low - 1, limit->high + 1};
}

oracle::Trial uniform_trial(const cases::Series& series, uint64_t index) {
  cases::SeededChoices choices(combine_seeds(
      {series.seed, static_cast<uint64_t>(series.op), static_cast<uint64_t>(series.type), index}));
  while (true) {
    cases::Spec spec(series.op, series.type);
    for (const auto& [knob, value] : cases::example_spec(series.op, series.type).entries()) {
      if (knob->is_knob()) spec.set(*knob, draw_uniformly(*knob, series, choices));
    }
    Result<oracle::Trial> trial = cases::build(
        spec, {.seed = choices.below(UINT32_MAX), .pattern = cases::Pattern::kUniform});
    if (!trial || !oracle::has_one_answer(trial->expectation.tier)) continue;
    std::ranges::for_each(trial->expectation.outputs, loosen);
    return std::move(*trial);
  }
}

}  // namespace

std::vector<cases::Series> series_of(const Fault& fault, uint64_t seed) {
  const oracle::TierSet tiers =
      fault.setting == Setting::kAllTiers ? oracle::TierSet::all() : oracle::TierSet::judged();
  std::vector<cases::Series> all;
  for (const OpCode op : fault.ops) {
    for (const DataType type : fault.types) all.push_back({seed, op, type, tiers});
  }
  return all;
}

oracle::Trial default_trial(const Fault& fault, const cases::Series& series, uint64_t index) {
  return case_at(series, index, {.target = {}, .rule = oracle::parse_rule(fault.rule)}).value();
}

bool is_finding(const Fault& fault, const oracle::Trial& trial, Outcome outcome) {
  Judgement judgement = judge(trial, outcome);
  TestResult result{std::move(outcome), std::move(judgement)};
  if (!fault.rule.empty()) match_rule(oracle::parse_rule(fault.rule).value(), trial, result);
  return result.judgement.verdict == Verdict::kFailed ||
         (result.judgement.verdict == Verdict::kRefused &&
          fault.setting == Setting::kFailOnRefusal);
}

std::optional<Sighting> search_by_default(const Fault& fault, uint64_t seed, uint64_t cases) {
  return search(fault, seed, cases, std::bind_front(default_trial, std::cref(fault)));
}

std::optional<Sighting> search_uniformly(const Fault& fault, uint64_t seed, uint64_t cases) {
  return search(held_to({}, fault), seed, cases, uniform_trial);
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

std::vector<std::string> false_alarms(uint64_t seed, uint64_t cases, oracle::TierSet tiers) {
  std::vector<std::pair<const Fault*, cases::Series>> all;
  for (const Fault& plain : catalog().plain) {
    for (const cases::Series& series : series_of(plain, seed)) {
      all.emplace_back(&plain, series).second.tiers = tiers;
    }
  }
  std::vector<std::string> alarms;
  for (uint64_t count = 0; count < cases; ++count) {
    const auto& [plain, series] = all[count % all.size()];
    const oracle::Trial trial = cases::generate(series, count / all.size()).value();
    for (size_t way = 0; way < kArithmeticNames.size(); ++way) {
      const Outcome outcome = run_planted(*plain, trial.graph, static_cast<Arithmetic>(way));
      const Judgement judgement = judge(trial, outcome);
      if (judgement.is_right() || outcome.detail == kNoKernel) continue;
      alarms.push_back(std::format("{} {} case {}, {}: {}", op_name(series.op),
                                   type_name(series.type), count / all.size(),
                                   kArithmeticNames[way], judgement.detail));
    }
  }
  return alarms;
}

}  // namespace litecheck::harness::power
