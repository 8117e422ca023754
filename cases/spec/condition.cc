#include "cases/spec/condition.h"

#include <cmath>
#include <format>
#include <limits>

#include "model/text.h"
#include "model/validate.h"

namespace litecheck::cases {
namespace {

using Relation = Condition::Relation;

// In the order of the enum.
constexpr std::array<std::string_view, 6> kSymbols{"=", "!=", "<", "<=", ">", ">="};

Result<const Parameter*> find_parameter(std::string_view name, const Spec& example) {
  std::vector<std::string_view> names;
  for (const auto& [parameter, value] : example.entries()) {
    if (parameter->use == Use::kHiddenKnob) continue;
    if (parameter->name == name) return parameter;
    names.push_back(parameter->name);
  }
  return fail("{} {} has no parameter '{}'; it has {}", op_name(example.op()),
              type_name(example.type()), name, joined(names, ", "));
}

Result<double> parse_value(std::string_view text, const Parameter& parameter) {
  if (parameter.kind != Parameter::Kind::kChoice) {
    const std::optional<double> number =
        parse_number<double>(text.substr(text.starts_with('+') ? 1 : 0));
    LITECHECK_REQUIRE(number, "{} is compared with a number, not '{}'; join conditions with 'and'",
                      parameter.name, text);
    return *number;
  }
  for (size_t i = 0; i < parameter.labels.size(); ++i) {
    if (lower_case(parameter.labels[i]) == text) return static_cast<double>(i);
  }
  return fail("{} is one of {}, not '{}'", parameter.name, joined(parameter.labels, ", "), text);
}

Result<Condition> parse_condition(std::string_view text, const Spec& example) {
  const size_t start = std::min(text.find_first_of("=!<>"), text.size());
  const size_t end = std::min(text.find_first_not_of("=!<>", start), text.size());
  const std::string_view symbol = text.substr(start, end - start);
  const auto* relation = std::ranges::find(kSymbols, symbol == "==" ? "=" : symbol);
  LITECHECK_REQUIRE(relation != kSymbols.end(),
                    "'{}' is not a condition such as 'stride_w > 1'; compare with {}", text,
                    joined(kSymbols, " "));

  const std::string_view subject = text.substr(0, start);
  const size_t percent = subject.find('%');
  const Result<const Parameter*> parameter =
      find_parameter(trimmed(subject.substr(0, percent)), example);
  LITECHECK_TRY(parameter);
  std::optional<int32_t> modulus = 0;
  if (percent != std::string_view::npos) {
    modulus = parse_number<int32_t>(trimmed(subject.substr(percent + 1)));
    LITECHECK_REQUIRE(modulus && *modulus > 0, "in '{}', % needs a positive whole number", text);
  }
  const Result<double> value = parse_value(trimmed(text.substr(end)), **parameter);
  LITECHECK_TRY(value);
  return Condition{*parameter, static_cast<Relation>(relation - kSymbols.begin()), *value,
                   *modulus};
}

}  // namespace

Domain domain_of(const Parameter& parameter, DataType type) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  switch (parameter.kind) {
    case Parameter::Kind::kChoice:
      return {0, static_cast<double>(parameter.labels.size() - 1)};
    case Parameter::Kind::kCount:
      return {parameter.may_be_zero ? 0 : parameter.simplest,
              parameter.name.ends_with("rank") ? double{kMaxRank} : double{INT32_MAX}};
    case Parameter::Kind::kZeroPoint:
      if (!parameter.name.ends_with("zero_point")) return {INT32_MIN, INT32_MAX};
      // An output may be of another type than the case.
      if (parameter.name.starts_with("output") || element_size(type) != 1)
        return {INT8_MIN, UINT8_MAX};
      return {static_cast<double>(code_range(type).min), static_cast<double>(code_range(type).max)};
    case Parameter::Kind::kReal:
      break;
  }
  if (parameter.use == Use::kData) return {0, kInfinity};
  return {std::numeric_limits<double>::denorm_min(), std::numeric_limits<double>::max()};
}

Condition Condition::negated() const {
  using enum Relation;
  static constexpr std::array kOpposites{kNotEqual, kEqual, kAtLeast, kGreater, kAtMost, kLess};
  return {parameter, kOpposites[static_cast<size_t>(relation)], value, modulus};
}

bool Condition::always_holds(DataType type) const {
  auto [least, most] = domain_of(*parameter, type);
  const bool is_whole = parameter->kind != Parameter::Kind::kReal;
  if (modulus != 0 && most >= modulus) {
    most = is_whole ? modulus - 1 : std::nextafter(modulus, 0);
    least = std::min(std::max(least, -most), 0.0);
  }
  if (relation == Relation::kNotEqual)
    return value < least || value > most || (is_whole && value != std::floor(value));
  const Condition plain{parameter, relation, value};
  return plain.holds_for(least) && plain.holds_for(most);
}

bool Condition::holds_for(double parameter_value) const {
  const double subject = modulus == 0 ? parameter_value : std::fmod(parameter_value, modulus);
  switch (relation) {
    case Relation::kEqual:
      return subject == value;
    case Relation::kNotEqual:
      return subject != value;
    case Relation::kLess:
      return subject < value;
    case Relation::kAtMost:
      return subject <= value;
    case Relation::kGreater:
      return subject > value;
    default:
      return subject >= value;
  }
}

bool all_hold(const Conditions& conditions, const Spec& spec) {
  return std::ranges::all_of(conditions, [&](const Condition& one) { return one.holds(spec); });
}

bool share_a_family(const Conditions& first, const Conditions& second) {
  const auto family = [](const Condition& one) { return one.parameter->family; };
  return std::ranges::find_first_of(first, second, {}, family, family) != first.end();
}

std::string to_text(const Condition& condition) {
  const Parameter& parameter = *condition.parameter;
  const std::string modulus = condition.modulus == 0 ? "" : std::format(" % {}", condition.modulus);
  const std::string value =
      parameter.kind == Parameter::Kind::kChoice
          ? std::string(parameter.labels[static_cast<size_t>(condition.value)])
          : std::format("{}", condition.value);
  return std::format("{}{} {} {}", parameter.name, modulus,
                     kSymbols[static_cast<size_t>(condition.relation)], value);
}

std::string to_text(const Conditions& conditions) {
  std::string text;
  for (const Condition& condition : conditions) {
    text += (text.empty() ? "" : " and ") + to_text(condition);
  }
  return text;
}

Result<Conditions> parse_conditions(std::string_view text, const Spec& example) {
  constexpr std::string_view kLead = "only when ";
  constexpr std::string_view kJoint = " and ";
  // Text that is pasted from a web page may have no-break spaces.
  const std::string spaced = std::views::split(text, std::string_view("\u00A0")) |
                             std::views::join_with(' ') | std::ranges::to<std::string>();
  std::string plain = lower_case(trimmed(spaced));
  std::ranges::replace_if(plain, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  std::string_view rest = plain;
  if (rest.starts_with(kLead)) rest.remove_prefix(kLead.size());
  Conditions conditions;
  while (!rest.empty()) {
    const size_t end = rest.find(kJoint);
    const Result<Condition> condition = parse_condition(trimmed(rest.substr(0, end)), example);
    LITECHECK_TRY(condition);
    conditions.push_back(*condition);
    rest = end == std::string_view::npos ? "" : rest.substr(end + kJoint.size());
  }
  return conditions;
}

}  // namespace litecheck::cases
