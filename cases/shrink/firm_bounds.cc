#include "cases/shrink/firm_bounds.h"

#include <cmath>
#include <set>

#include "cases/shrink/digits.h"

namespace litecheck::cases {
namespace {

using Relation = Condition::Relation;

// Values are negated for an upper end, so that the end is always that of the least.
double sign_of(End end) { return end == End::kLower ? 1 : -1; }

// Whether the cases next to the last failure still fail often.
bool ends_abruptly(const Parameter& parameter, End end, double last, const CampaignCases& drawn) {
  constexpr size_t kNearestFailures = 6;
  std::vector<double> values;
  values.reserve(drawn.failing.size());
  for (const Spec* spec : drawn.failing) values.push_back(sign_of(end) * spec->get(parameter));
  if (values.size() < 2) return false;
  std::ranges::sort(values);
  // A whole number at which several fail has no tail.
  if (parameter.kind != Parameter::Kind::kReal &&
      std::ranges::count(values, sign_of(end) * last) >= 4)
    return true;
  const double reach = values[std::min(values.size(), kNearestFailures) - 1];
  const auto is_near = [&](const Spec* spec) {
    const double value = sign_of(end) * spec->get(parameter);
    return value >= sign_of(end) * last && value <= reach;
  };
  const Counts near{static_cast<double>(std::ranges::count_if(drawn.failing, is_near)),
                    static_cast<double>(std::ranges::count_if(drawn.passing, is_near))};
  return near.failure_rate() >= 0.25;
}

// The factor past the last failure by which few more are to be expected. The logarithms of the
// last ones are taken for an exponential tail, and the factor is five times its scale.
double tail_factor(const std::set<double>& values, End end) {
  constexpr size_t kTailLength = 8;
  std::vector<double> logs;
  for (const double value : values) {
    if (std::isnormal(value)) logs.push_back(sign_of(end) * std::log(value));
  }
  if (logs.size() < 3) return 16;
  std::ranges::sort(logs);
  const size_t gaps = std::min(logs.size() - 1, kTailLength);
  double scale = 0;
  for (size_t i = 0; i < gaps; ++i) scale += (logs[gaps] - logs[i]) / static_cast<double>(gaps);
  return std::exp(5 * scale);
}

double power_at_most(double value) { return std::ldexp(1, std::ilogb(value)); }

std::optional<Condition> real_bound(const Parameter& parameter, End end, double last, double factor,
                                    bool is_abrupt) {
  if (!std::isnormal(last)) return std::nullopt;
  const double far = end == End::kLower ? last / factor : last * factor;
  if (!is_abrupt && !std::isnormal(static_cast<float>(far))) return std::nullopt;
  // Two digits can round inward by 5%.
  if (end == End::kUpper) {
    return Condition{&parameter, Relation::kLess,
                     is_abrupt ? std::min(2 * power_at_most(last), to_digits(far * 1.06, 2))
                               : 2 * power_at_most(far)};
  }
  const double value =
      is_abrupt ? std::max(power_at_most(last), to_digits(far / 1.06, 2)) : power_at_most(far);
  return Condition{&parameter, value == 1 && last > 1 ? Relation::kGreater : Relation::kAtLeast,
                   value};
}

std::optional<Condition> count_bound(const Parameter& parameter, End end, double last,
                                     double factor, bool is_abrupt) {
  if (end == End::kUpper) {
    const double value = is_abrupt ? last + 1 : 2 * power_at_most(std::max(last, 1.0) * factor);
    return value < 0x1p31 ? std::optional(Condition{&parameter, Relation::kLess, value})
                          : std::nullopt;
  }
  if (last <= parameter.simplest + 1) return Condition{&parameter, Relation::kGreater, last - 1};
  // The shrinker has sought the least size, so that is near the truth, and limits are often powers
  // of two.
  const double power = power_at_most(last - 1);
  const double soft = last <= 8 ? std::floor(last / factor) : power;
  // Among many thousands, the last one seen is not the last one there is.
  const double below = last > 0x1p14 ? to_digits(0.94 * last, 2) : last - 1;
  const double firm = power >= 64 && last < 1.125 * power ? power : below;
  return Condition{&parameter, Relation::kGreater,
                   std::clamp(is_abrupt ? firm : soft, parameter.simplest, last - 1)};
}

}  // namespace

std::optional<End> end_of(const Condition& condition) {
  if (condition.relation == Relation::kEqual || condition.relation == Relation::kNotEqual ||
      (condition.parameter->kind == Parameter::Kind::kZeroPoint && condition.value == 0))
    return std::nullopt;
  return condition.relation == Relation::kGreater || condition.relation == Relation::kAtLeast
             ? End::kLower
             : End::kUpper;
}

std::optional<Condition> firm_bound(const Parameter& parameter, End end,
                                    const std::vector<Spec>& failing, const CampaignCases& drawn) {
  std::set<double> values;
  for (const Spec& spec : failing) values.insert(spec.get(parameter));
  const double last = end == End::kLower ? *values.begin() : *values.rbegin();
  const bool is_abrupt = ends_abruptly(parameter, end, last, drawn);
  if (parameter.kind == Parameter::Kind::kZeroPoint) {
    if (!is_abrupt) return std::nullopt;
    return Condition{&parameter, end == End::kLower ? Relation::kGreater : Relation::kLess,
                     last - sign_of(end)};
  }
  const auto bound = parameter.kind == Parameter::Kind::kReal ? real_bound : count_bound;
  return bound(parameter, end, last, tail_factor(values, end), is_abrupt);
}

}  // namespace litecheck::cases
