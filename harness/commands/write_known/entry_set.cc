#include "harness/commands/write_known/entry_set.h"

#include "cases/generate/generator.h"
#include "cases/shrink/explanation.h"
#include "cases/shrink/widening.h"
#include "harness/triage/diagnosis.h"

namespace litecheck::harness {
namespace {

using cases::Conditions;
using cases::Spec;

bool meets_any(const std::vector<Conditions>& forms, const Spec& spec) {
  return std::ranges::any_of(forms, std::bind_back(cases::all_hold, std::cref(spec)));
}

// An option is what users look for, even where other conditions imply it.
bool asks_for_an_option(const cases::Condition& condition) {
  return condition.parameter->kind == cases::Parameter::Kind::kChoice &&
         cases::is_requirement(condition);
}

}  // namespace

std::set<DataType> EntrySet::types_with(const Forms& forms) const {
  std::set<DataType> types;
  for (const DraftEntry& draft : drafts_) {
    if (std::ranges::contains(forms, draft.entry.conditions)) types.insert(draft.entry.type);
  }
  return types;
}

std::optional<double> EntrySet::price_of(const Forms& narrow, const Conditions& wide,
                                         Allowance allowance) const {
  const std::set<DataType> types = types_with(narrow);
  for (const DataType type : types) {
    if (!cases::has_parameters_of(wide, cases::example_spec(drafts_[0].entry.op, type)))
      return std::nullopt;
  }
  double all = 0;
  double held = 0;
  double gained = 0;
  const auto is_gained = [&](const Spec& spec) {
    return types.contains(spec.type()) && !meets_any(narrow, spec) && cases::all_hold(wide, spec);
  };
  for (const Spec& pass : passes_) {
    if (!types.contains(pass.type())) continue;
    ++all;
    held += meets_any(narrow, pass);
    gained += is_gained(pass);
  }
  if (allowance.spares_failures)
    gained += static_cast<double>(std::ranges::count_if(failures_, is_gained));
  const double most = std::min(allowance.of_all * all + allowance.of_held * held, (all - held) / 4);
  if (all - held < allowance.least_passes || gained > most) return std::nullopt;
  return gained / all;
}

void EntrySet::replace(const Forms& narrow, const Conditions& wide) {
  for (DraftEntry& draft : drafts_) {
    if (std::ranges::contains(narrow, draft.entry.conditions)) draft.entry.conditions = wide;
  }
}

std::vector<const Spec*> EntrySet::failures_meeting(const Forms& forms) const {
  const std::set<DataType> types = types_with(forms);
  std::vector<const Spec*> failures;
  for (const Spec& spec : failures_) {
    if (types.contains(spec.type()) && meets_any(forms, spec)) failures.push_back(&spec);
  }
  return failures;
}

bool EntrySet::has_shown(size_t cause, const Symptom& symptom) const {
  return std::ranges::any_of(drafts_, [&](const DraftEntry& draft) {
    return draft.cause == cause &&
           Symptom{draft.finding->kind, draft.finding->diagnosis->signature}.matches(symptom);
  });
}

bool EntrySet::join_nearest_forms() {
  constexpr Allowance kAllowance{0.01, 0.25, 200};
  std::vector<const DraftEntry*> distinct;
  for (const DraftEntry& draft : drafts_) {
    const auto form_of = [](const DraftEntry* one) -> const Conditions& {
      return one->entry.conditions;
    };
    if (!draft.entry.conditions.empty() &&
        !std::ranges::contains(distinct, draft.entry.conditions, form_of))
      distinct.push_back(&draft);
  }
  std::optional<double> least;
  Forms pair;
  Conditions joint;
  for (size_t later = 0; later < distinct.size(); ++later) {
    for (const DraftEntry* first : std::span(distinct).first(later)) {
      const DraftEntry* second = distinct[later];
      if (first->cause != second->cause) continue;
      const Forms forms{first->entry.conditions, second->entry.conditions};
      const std::vector<const Spec*> failures = failures_meeting(forms);
      const auto has_failures = [&](const Conditions& form) {
        return std::ranges::any_of(failures,
                                   [&](const Spec* one) { return cases::all_hold(form, *one); });
      };
      if (!std::ranges::all_of(forms, has_failures)) continue;
      const Conditions shared = cases::shared_conditions(forms[0], forms[1], failures);
      const std::optional<double> price = price_of(forms, shared, kAllowance);
      if (price && (!least || price < least))
        std::tie(least, pair, joint) = std::tie(price, forms, shared);
    }
  }
  replace(pair, joint);
  return least.has_value();
}

void EntrySet::drop_idle_conditions(Conditions form) {
  constexpr Allowance kAllowance{0.001, 0.1, 200, /*spares_failures=*/true};
  for (size_t i = form.size(); i-- > 0 && form.size() > 1;) {
    Conditions fewer = form;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
    if (asks_for_an_option(form[i]) || !price_of({form}, fewer, kAllowance)) continue;
    replace({form}, fewer);
    form = std::move(fewer);
  }
}

void EntrySet::simplify() {
  while (join_nearest_forms()) {
  }
  Forms forms;
  for (const DraftEntry& draft : drafts_) {
    if (!std::ranges::contains(forms, draft.entry.conditions))
      forms.push_back(draft.entry.conditions);
  }
  for (Conditions& form : forms) drop_idle_conditions(std::move(form));
}

const Finding* EntrySet::take_in(const Spec& failure, const Symptom& symptom,
                                 const ErrorSize& error) {
  // A failure of another cause would lie this near in about 3 of 100.
  constexpr Allowance kAllowance{0.03, 0.25, 50};
  // A bound that has failed once is not to be trusted, so the wider the better.
  constexpr std::array kMargins{HUGE_VAL, 4.0, 1.5, 1.1};
  const auto excuses = [&](const DraftEntry& draft) {
    return draft.entry.excuses(failure, symptom.kind, error.amount());
  };
  failures_.push_back(failure);
  if (const auto own = std::ranges::find_if(drafts_, excuses); own != drafts_.end())
    return own->finding;
  if (failure.entries().empty()) return nullptr;

  std::optional<double> least;
  const DraftEntry* nearest = nullptr;
  for (const DraftEntry& draft : drafts_) {
    const KnownFailure& entry = draft.entry;
    const bool is_of_its_size =
        entry.max_error ? error.amount() <= *entry.max_error : !error.is_small();
    if (entry.type != failure.type() || entry.kind != symptom.kind || !is_of_its_size ||
        !has_shown(draft.cause, symptom))
      continue;
    const std::optional<double> price =
        price_of({entry.conditions}, cases::widened_for(failure, entry.conditions, kMargins.back()),
                 kAllowance);
    if (price && (!least || price < least)) std::tie(least, nearest) = std::pair(price, &draft);
  }
  if (nearest == nullptr) return nullptr;
  const Forms narrow{nearest->entry.conditions};
  for (const double margin : kMargins) {
    const Conditions wide = cases::widened_for(failure, narrow[0], margin);
    if (!price_of(narrow, wide, kAllowance)) continue;
    replace(narrow, wide);
    break;
  }
  return nearest->finding;
}

}  // namespace litecheck::harness
