#include "cases/shrink.h"

#include <cmath>

namespace litecheck::cases {
namespace {

using Kind = Parameter::Kind;

// A failure may need values that do not survive a change of knobs, so those are drawn again.
constexpr int kFreshDraws = 8;
// Larger tensors are only simplified as a whole.
constexpr size_t kMaxValuesOneByOne = 64;

double to_digits(double value, int digits) {
  return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
}

double power_of_two_below(double value) { return std::ldexp(1, std::ilogb(value)); }

// 0 at the simplest value. Of reals, powers of two are plainest, then those with few digits.
double cost(const Parameter& knob, double value) {
  if (knob.kind != Kind::kReal) return std::abs(value - knob.simplest);
  int digits = value == power_of_two_below(value) ? 0 : 1;
  while (digits > 0 && digits < 7 && std::abs(to_digits(value, digits) - value) > 2e-7 * value) {
    ++digits;
  }
  return (digits + std::abs(std::log2(value)) / 256) / 8;
}

double cost(const Spec& spec) {
  double total = 0;
  for (const auto& [parameter, value] : spec.entries()) {
    if (parameter->is_knob()) total += cost(*parameter, value);
  }
  return total;
}

// Distances from the simplest value, below `distance`: small ones, vector widths, then bisection.
std::vector<double> shorter_distances(double distance) {
  std::vector<double> distances{0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32};
  for (int halvings = 1; std::ldexp(distance, -halvings) >= 0.5; ++halvings) {
    distances.push_back(distance - std::ceil(std::ldexp(distance, -halvings)));
  }
  distances.push_back(std::floor((distance - 1) / 2));
  std::erase_if(distances, [&](double other) { return other < 0 || other >= distance; });
  std::ranges::sort(distances);
  distances.erase(std::ranges::unique(distances).begin(), distances.end());
  return distances;
}

// Simplest first.
std::vector<double> simpler_values(const Parameter& knob, double value) {
  std::vector<double> values;
  if (knob.kind == Kind::kReal) {
    const double power = power_of_two_below(value);
    values = {1,
              0.5,
              2,
              std::ldexp(1, std::ilogb(value) / 2),
              power / 2,
              power,
              power * 2,
              to_digits(value, 1),
              to_digits(value, 2),
              to_digits(value, 4)};
    std::erase_if(values, [&](double other) { return cost(knob, other) >= cost(knob, value); });
    return values;
  }
  for (const double distance : shorter_distances(std::abs(value - knob.simplest))) {
    values.push_back(knob.simplest + std::copysign(distance, value - knob.simplest));
  }
  return values;
}

class KnobShrinker {
 public:
  KnobShrinker(Specimen failing, const StillFails& still_fails)
      : best_(std::move(failing)), still_fails_(still_fails) {}

  Specimen run() && {
    attempt(Spec(best_.spec.op(), best_.spec.type()));
    // Cheap rounds first: most of the way can be gone with the values that failed.
    while (turn_each_knob()) {
    }
    fresh_draws_ = kFreshDraws;
    while (turn_each_knob() || turn_pairs()) {
    }
    return std::move(best_);
  }

 private:
  bool attempt(const Spec& knobs) {
    const double to_beat = cost(best_.spec);
    std::optional<Specimen> simpler =
        find_variant(knobs, best_.trial.model, fresh_draws_, [&](const Specimen& variant) {
          return cost(variant.spec) < to_beat && still_fails_(variant);
        });
    if (simpler) best_ = std::move(*simpler);
    return simpler.has_value();
  }

  [[nodiscard]] std::vector<const Parameter*> turned_knobs() const {
    std::vector<const Parameter*> knobs;
    for (const auto& [parameter, value] : best_.spec.entries()) {
      if (parameter->is_knob() && value != parameter->simplest) knobs.push_back(parameter);
    }
    return knobs;
  }

  bool turn(const Parameter& knob) {
    Spec knobs = best_.spec;
    return std::ranges::any_of(simpler_values(knob, knobs.get(knob)), [&](double value) {
      knobs.set(knob, value);
      return attempt(knobs);
    });
  }

  bool turn_each_knob() {
    bool progress = false;
    for (const Parameter* knob : turned_knobs()) {
      while (turn(*knob)) progress = true;
    }
    return progress;
  }

  // Some knobs only move together, as a filter and the input that it must fit.
  bool turn_pairs() {
    const std::vector<const Parameter*> knobs = turned_knobs();
    for (size_t i = 0; i < knobs.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const std::vector<double> first = simpler_values(*knobs[i], best_.spec.get(*knobs[i]));
        const std::vector<double> second = simpler_values(*knobs[j], best_.spec.get(*knobs[j]));
        if (first.empty() || second.empty()) continue;
        const auto attempt_both = [&](double a, double b) {
          Spec both = best_.spec;
          both.set(*knobs[i], a);
          both.set(*knobs[j], b);
          return attempt(both);
        };
        if (attempt_both(first.front(), second.front())) return true;
        if (first.size() + second.size() > 2 && attempt_both(first.back(), second.back())) {
          return true;
        }
      }
    }
    return false;
  }

  Specimen best_;
  const StillFails& still_fails_;
  int fresh_draws_ = 0;
};

// Distances from the origin that are plainer than `distance`, plainest first.
std::vector<double> plainer_values(double distance, bool is_float) {
  std::vector<double> values{0, 1, -1, 2, 4, 8, to_digits(distance, 1)};
  if (!is_float) values.push_back(std::trunc(distance / 2));
  const auto known = std::ranges::find(values, distance);
  values.erase(known, values.end());
  return values;
}

}  // namespace

std::optional<Specimen> find_variant(const Spec& knobs, const Model& donor, int fresh_draws,
                                     const StillFails& accept) {
  std::vector<Model> offered;
  const auto offer = [&](Result<Trial> trial) -> std::optional<Specimen> {
    if (!trial || !trial->expectation.is_valid()) return std::nullopt;
    if (std::ranges::find(offered, trial->model) != offered.end()) return std::nullopt;
    offered.push_back(trial->model);
    Specimen variant(std::move(*trial));
    if (!accept(variant)) return std::nullopt;
    return variant;
  };
  for (const Carry carry : {Carry{}, Carry{.keeps_end = true}, Carry{.keeps_real_values = false}}) {
    if (auto variant = offer(rebuild(knobs, donor, carry))) return variant;
  }
  for (int draw = 0; draw < fresh_draws; ++draw) {
    const DataPlan plan{.seed = static_cast<uint64_t>(draw),
                        .pattern = draw % 2 == 0 ? Pattern::kSmall : Pattern::kAny};
    if (auto variant = offer(build(knobs, plan))) return variant;
  }
  return std::nullopt;
}

Specimen shrink_knobs(Specimen failing, const StillFails& still_fails) {
  return KnobShrinker(std::move(failing), still_fails).run();
}

Specimen shrink_values(Specimen failing, const StillFails& still_fails) {
  const std::vector<Role> roles = find_op(failing.spec.op())->lay_out(failing.spec).roles;
  const std::vector<int32_t> operands = failing.trial.model.operators[0].inputs;
  for (size_t operand = 0; operand < std::min(roles.size(), operands.size()); ++operand) {
    if (roles[operand] == Role::kFixed) continue;
    const Tensor tensor = failing.trial.model.tensor(operands[operand]);
    std::vector<double> values = to_doubles(tensor.type, tensor.data);
    const double origin = oracle::origin_of(tensor);
    const auto attempt = [&](size_t first, size_t count, double distance) {
      std::vector<double> plainer = values;
      std::fill_n(&plainer[first], count, origin + distance);
      Model model = failing.trial.model;
      model.tensor(operands[operand]).data = from_doubles(tensor.type, plainer);
      if (model == failing.trial.model) return true;
      Specimen variant(make_trial(std::move(model)));
      if (!still_fails(variant)) return false;
      failing = std::move(variant);
      values = std::move(plainer);
      return true;
    };
    if (values.empty() || attempt(0, values.size(), 0) || attempt(0, values.size(), 1)) continue;
    if (values.size() > kMaxValuesOneByOne) continue;
    for (size_t i = 0; i < values.size(); ++i) {
      for (const double plain :
           plainer_values(values[i] - origin, tensor.type == DataType::FLOAT32)) {
        if (attempt(i, 1, plain)) break;
      }
    }
  }
  return failing;
}

}  // namespace litecheck::cases
