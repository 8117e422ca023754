#include "harness/commands/write_known/draft_entries.h"

#include <set>

#include "cases/ops/registry.h"
#include "cases/shrink/widening.h"
#include "harness/triage/diagnosis.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// With room for the errors of other seeds. A large one says nothing of the next, so has no cap.
std::optional<double> cap_for(const ErrorSize& error) {
  if (error.is_unbounded || error.steps > 8 || error.share > 0x1p-8) return std::nullopt;
  if (error.steps > 0) return 2 * error.steps;
  return parse_number<double>(std::format("1e{:.0f}", std::ceil(std::log10(error.share)) + 1));
}

// A rare fault shows only some of its forms in each type, or in each op of one template.
std::vector<cases::Conditions> forms_to_expect(const Finding& finding, const CauseFindings& cause) {
  constexpr uint64_t kManyFailures = 40;
  std::vector<cases::Conditions> forms = finding.diagnosis->forms();
  if (finding.count >= kManyFailures || finding.conditions.empty()) return forms;
  for (const Finding* other : cause) {
    if (!is_explained(*other) || other->kind != finding.kind || other->kernel != finding.kernel ||
        other->conditions.empty() ||
        cases::find_op(other->op)->lay_out != cases::find_op(finding.op)->lay_out)
      continue;
    for (const cases::Conditions& form : other->diagnosis->forms()) {
      if (cases::has_parameters_of(form, finding.diagnosis->samples[0])) forms.push_back(form);
    }
  }
  return forms;
}

// A stray access does its harm by chance, so at another seed any type may show what one has here.
std::set<FailureKind> kinds_to_expect(const Finding& finding, const CauseFindings& cause) {
  const auto may_be_stray = [](const Finding& one) {
    return one.diagnosis && !cap_for(one.error) && one.kind != FailureKind::kAccepted &&
           one.kind != FailureKind::kRefused && one.kind != FailureKind::kInexact;
  };
  std::set kinds{finding.kind};
  if (!is_firm(finding) || !may_be_stray(finding)) return kinds;
  for (const Finding* other : cause) {
    if (other->op != finding.op || other->kernel != finding.kernel || !may_be_stray(*other))
      continue;
    // An entry without conditions hides so much that it takes only what has no other way in.
    if (!finding.conditions.empty() ||
        (other->type == finding.type && other->diagnosis->passes_alone))
      kinds.insert(other->kind);
  }
  return kinds;
}

KnownFailures entries_for(const Finding& finding, const CauseFindings& cause) {
  if (!finding.diagnosis->tried_entries.empty()) return finding.diagnosis->tried_entries;
  KnownFailure entry{finding.op, finding.type, finding.kind, {}, cap_for(finding.error)};
  if (!finding.kernel.empty()) entry.kernels = {finding.kernel};
  // A malformed case has no parameters, and no other case fails in this way.
  if (finding.kind == FailureKind::kAccepted) return {entry};
  if (!is_explained(finding)) return {};
  KnownFailures entries;
  for (const cases::Conditions& form : forms_to_expect(finding, cause)) {
    for (const FailureKind kind : kinds_to_expect(finding, cause)) {
      entries.push_back(entry);
      entries.back().kind = kind;
      entries.back().conditions = form;
    }
  }
  return entries;
}

bool is_listed(const Finding& finding, const KnownFailures& known) {
  const auto is_excused = [&](const cases::Spec& spec) {
    return std::ranges::any_of(known, [&](const KnownFailure& entry) {
      return entry.is_about(finding.kernel) &&
             entry.excuses(spec, finding.kind, finding.error.amount());
    });
  };
  return std::ranges::all_of(finding.diagnosis->samples, is_excused) &&
         std::ranges::all_of(finding.diagnosis->taken_in, is_excused);
}

// Few cases bear out few conditions. If they all lie within another entry, they are likely to be
// its fault in a worse form, and to need what that needs.
void narrow_by_neighbour(const Finding& finding, const KnownFailures& known, KnownFailure& entry) {
  const auto neighbour = std::ranges::find_if(known, [&](const KnownFailure& one) {
    return one.is_about(finding.kernel) && !one.conditions.empty() &&
           std::ranges::all_of(finding.diagnosis->samples,
                               std::bind_front(&KnownFailure::describes, &one));
  });
  if (neighbour == known.end()) return;
  for (const cases::Condition& need : neighbour->conditions) {
    if (!std::ranges::contains(entry.conditions, need)) entry.conditions.push_back(need);
  }
}

// Whether some earlier case has brought it about, and an entry for crashes is there.
// The process is then replaced after each case that the entry describes.
bool is_forestalled(const Finding& finding, const KnownFailures& known) {
  return finding.diagnosis && finding.diagnosis->passes_alone && !is_firm(finding) &&
         std::ranges::any_of(known, [&](const KnownFailure& entry) {
           return entry.op == finding.op && entry.type == finding.type && entry.pattern.empty() &&
                  entry.is_about(finding.kernel) && entry.kind == FailureKind::kCrash;
         });
}

}  // namespace

std::vector<CauseFindings> findings_by_cause(std::span<const Finding> findings,
                                             std::span<const std::vector<size_t>> groups) {
  std::vector<CauseFindings> causes(groups.size());
  for (auto&& [cause, group] : std::views::zip(causes, groups)) {
    for (const size_t index : group) cause.push_back(&findings[index]);
  }
  return causes;
}

bool is_taken_care_of(const Finding& finding, const KnownFailures& known) {
  return finding.diagnosis && (is_listed(finding, known) || is_forestalled(finding, known));
}

std::vector<DraftEntry> draft_entries(std::vector<CauseFindings> causes, KnownFailures known) {
  std::vector<DraftEntry> drafts;
  const KnownFailures before = known;
  for (size_t number = 0; number < causes.size(); ++number) {
    CauseFindings& cause = causes[number];
    std::erase_if(cause, [](const Finding* one) { return !one->diagnosis; });
    // Their entries often cover the others.
    std::ranges::stable_partition(cause, [](const Finding* one) { return is_firm(*one); });
    for (const Finding* finding : cause) {
      // A new entry of another finding may cover the few cases of this one by chance.
      const bool has_own = is_firm(*finding) || !finding->diagnosis->tried_entries.empty();
      if (is_taken_care_of(*finding, has_own ? before : known)) continue;
      const KnownFailures others = has_own ? KnownFailures{} : known;
      for (KnownFailure& entry : entries_for(*finding, cause)) {
        narrow_by_neighbour(*finding, others, entry);
        known.push_back(entry);
        drafts.push_back({entry, number, finding});
      }
    }
  }
  return drafts;
}

}  // namespace litecheck::harness
