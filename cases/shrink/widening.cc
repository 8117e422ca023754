#include "cases/shrink/widening.h"

#include <cmath>

#include "cases/shrink/digits.h"
#include "cases/shrink/firm_bounds.h"

namespace litecheck::cases {
namespace {

bool implies(const Condition& a, const Condition& b) {
  if (a == b) return true;
  if (a.parameter != b.parameter || a.modulus != 0 || b.modulus != 0) return false;
  if (a.relation == Condition::Relation::kEqual) return b.holds_for(a.value);
  const std::optional<End> end = end_of(a);
  return end && end == end_of(b) &&
         (b.holds_for(a.value) || (a.value == b.value && !a.holds_for(a.value)));
}

std::optional<Condition> moved_past(const Condition& bound, double value, double margin) {
  using enum Condition::Relation;
  const std::optional<End> end = end_of(bound);
  const Parameter::Kind kind = bound.parameter->kind;
  if (!end || kind == Parameter::Kind::kZeroPoint) return std::nullopt;
  const bool is_lower = end == End::kLower;
  const double far = is_lower ? value / margin : value * margin;
  if (!std::isnormal(static_cast<float>(far))) return std::nullopt;
  if (kind == Parameter::Kind::kReal)
    return Condition{bound.parameter, is_lower ? kAtLeast : kLess, to_digits(far, 2)};
  return is_lower ? Condition{bound.parameter, kGreater, std::floor(far)}
                  : Condition{bound.parameter, kLess, std::ceil(far)};
}

}  // namespace

bool has_parameters_of(const Conditions& conditions, const Spec& spec) {
  return std::ranges::all_of(conditions, [&](const Condition& one) {
    return std::ranges::contains(spec.entries(), one.parameter, &Spec::Entry::parameter);
  });
}

bool lies_within(const Conditions& inner, const Conditions& outer) {
  return std::ranges::all_of(outer, [&](const Condition& limit) {
    return std::ranges::any_of(inner, [&](const Condition& one) { return implies(one, limit); });
  });
}

Conditions widened_for(const Spec& spec, const Conditions& conditions, double margin) {
  Conditions wider;
  for (const Condition& condition : conditions) {
    const std::optional<Condition> kept =
        condition.holds(spec) ? condition
                              : moved_past(condition, spec.get(*condition.parameter), margin);
    if (kept && kept->holds(spec)) wider.push_back(*kept);
  }
  return wider;
}

Conditions shared_conditions(const Conditions& first, const Conditions& second,
                             std::span<const Spec* const> cases) {
  Conditions shared;
  for (const Conditions* side : {&first, &second}) {
    for (const Condition& next : *side) {
      if (!std::ranges::all_of(cases, [&](const Spec* spec) { return next.holds(*spec); }) ||
          std::ranges::any_of(shared, std::bind_front(implies, std::cref(next))))
        continue;
      std::erase_if(shared, [&](const Condition& one) { return implies(one, next); });
      shared.push_back(next);
    }
  }
  return shared;
}

}  // namespace litecheck::cases
