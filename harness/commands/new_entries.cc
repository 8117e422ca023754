#include "harness/commands/new_entries.h"

#include "cases/ops/registry.h"
#include "cases/shrink/firm_bounds.h"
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

bool has_parameters_of(const cases::Conditions& conditions, const Finding& finding) {
  return std::ranges::all_of(conditions, [&](const cases::Condition& one) {
    return std::ranges::contains(finding.diagnosis->samples[0].entries(), one.parameter,
                                 &cases::Spec::Entry::parameter);
  });
}

// A rare fault shows only some of its forms in each type, or in each op of one template.
std::vector<cases::Conditions> forms_to_expect(const Finding& finding,
                                               const std::vector<const Finding*>& cause) {
  constexpr uint64_t kManyFailures = 40;
  std::vector<cases::Conditions> forms = finding.diagnosis->forms();
  if (finding.count >= kManyFailures || finding.conditions.empty()) return forms;
  for (const Finding* other : cause) {
    if (!is_explained(*other) || other->kind != finding.kind || other->kernel != finding.kernel ||
        other->conditions.empty() ||
        cases::find_op(other->op)->lay_out != cases::find_op(finding.op)->lay_out)
      continue;
    for (const cases::Conditions& form : other->diagnosis->forms()) {
      if (has_parameters_of(form, finding)) forms.push_back(form);
    }
  }
  return forms;
}

// Whether every value that meets `a` meets `b`, as far as plain bounds tell.
bool implies(const cases::Condition& a, const cases::Condition& b) {
  if (a == b) return true;
  if (a.parameter != b.parameter || a.modulus != 0 || b.modulus != 0) return false;
  if (a.relation == cases::Condition::Relation::kEqual) return b.holds_for(a.value);
  const std::optional<cases::End> end = cases::end_of(a);
  return end && end == cases::end_of(b) &&
         (b.holds_for(a.value) || (a.value == b.value && !a.holds_for(a.value)));
}

bool lies_within(const cases::Conditions& inner, const cases::Conditions& outer) {
  return std::ranges::all_of(outer, [&](const cases::Condition& limit) {
    return std::ranges::any_of(inner,
                               [&](const cases::Condition& one) { return implies(one, limit); });
  });
}

std::vector<cases::Conditions> widest_of(const std::vector<cases::Conditions>& forms) {
  std::vector<cases::Conditions> kept;
  for (const cases::Conditions& form : forms) {
    if (std::ranges::any_of(kept, std::bind_front(lies_within, std::cref(form)))) continue;
    std::erase_if(kept, [&](const cases::Conditions& one) { return lies_within(one, form); });
    kept.push_back(form);
  }
  return kept;
}

KnownFailures entries_for(const Finding& finding, const std::vector<const Finding*>& cause,
                          const RunSettings& settings) {
  // A malformed case has no parameters, and no other case fails in this way.
  if (finding.kind == FailureKind::kAccepted) return {{finding.op, finding.type, finding.kind, {}}};
  if (!is_explained(finding)) return {};
  KnownFailures entries;
  for (cases::Conditions& conditions : widest_of(forms_to_expect(finding, cause))) {
    // Nothing is known of the cases that --where kept out.
    for (const cases::Condition& limit : *settings.where.conditions_for(finding.op, finding.type)) {
      if (!std::ranges::contains(conditions, limit)) conditions.push_back(limit);
    }
    std::erase_if(conditions,
                  [&](const cases::Condition& one) { return one.always_holds(finding.type); });
    entries.push_back({finding.op, finding.type, finding.kind, conditions, cap_for(finding.error)});
  }
  return entries;
}

bool is_listed(const Finding& finding, const KnownFailures& known) {
  if (finding.graphs) {
    return std::ranges::any_of(known, [&](const KnownFailure& entry) {
      return !entry.pattern.empty() && entry.pattern == finding.graphs->pattern &&
             entry.kind == finding.kind && entry.type == finding.type;
    });
  }
  return finding.diagnosis &&
         std::ranges::all_of(finding.diagnosis->samples, [&](const cases::Spec& spec) {
           return std::ranges::any_of(known, [&](const KnownFailure& entry) {
             return entry.is_about(finding.kernel) &&
                    entry.excuses(spec, finding.kind, finding.error.amount());
           });
         });
}

// Joins the entries that differ in `list` alone.
template <typename Name>
void join_entries(std::vector<NewEntry>& entries, std::vector<Name> NewEntry::* list) {
  const auto rest = [&](NewEntry entry) {
    const bool is_share = entry.max_error && is_float(entry.types[0]);
    (entry.*list).clear();
    return std::tuple(entry.ops, entry.types, entry.kinds, entry.conditions, entry.max_error,
                      entry.cause, entry.pattern, entry.example->kernel, is_share);
  };
  std::vector<NewEntry> kept;
  for (NewEntry& entry : entries) {
    const auto same = std::ranges::find(kept, rest(entry), rest);
    if (same == kept.end()) {
      kept.push_back(std::move(entry));
    } else {
      ((*same).*list).append_range(entry.*list);
    }
  }
  entries = std::move(kept);
}

void add_graph_entries(const Finding& finding, size_t cause, KnownFailures& known,
                       std::vector<NewEntry>& entries) {
  // One that every shrunk graph has.
  const auto is_plain = [](OpCode op) {
    return op == OpCode::ADD || cases::find_op(op) == nullptr;
  };
  const auto telling = std::ranges::find_if_not(finding.ops, is_plain);
  const OpCode op = telling == finding.ops.end() ? OpCode::ADD : *telling;
  if (finding.graphs->pattern.empty() || is_listed(finding, known)) return;
  for (const DataType type : finding.graphs->types) {
    if (!cases::find_op(op)->types().contains(type)) continue;
    known.push_back({.op = op,
                     .type = type,
                     .kind = finding.kind,
                     .conditions = {},
                     .pattern = finding.graphs->pattern});
    entries.push_back({{op},
                       {type},
                       {finding.kind},
                       "",
                       std::nullopt,
                       cause,
                       &finding,
                       joined(finding.graphs->pattern, ", ")});
  }
}

std::string finding_name(const Finding& finding) {
  return std::format("{} {}", subject_name(finding.op, finding.type, finding.kernel),
                     kind_name(finding.kind));
}

// A stray access does its harm by chance, so at another seed any type may show what one has here.
std::set<FailureKind> kinds_to_expect(const Finding& finding,
                                      const std::vector<const Finding*>& cause) {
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

// Whether some earlier case has brought it about, and an entry for crashes is there.
// The process is then replaced after each case that the entry describes.
bool is_forestalled(const Finding& finding, const KnownFailures& known) {
  return finding.diagnosis && finding.diagnosis->passes_alone && !is_firm(finding) &&
         std::ranges::any_of(known, [&](const KnownFailure& entry) {
           return entry.op == finding.op && entry.type == finding.type && entry.pattern.empty() &&
                  entry.is_about(finding.kernel) && entry.kind == FailureKind::kCrash;
         });
}

void add_case_entries(const Finding& finding, const std::vector<const Finding*>& cause,
                      size_t number, const RunSettings& settings, KnownFailures& known,
                      std::vector<NewEntry>& entries, Report& report) {
  for (KnownFailure entry : entries_for(finding, cause, settings)) {
    if (!finding.kernel.empty()) entry.kernels = {finding.kernel};
    for (const FailureKind kind : kinds_to_expect(finding, cause)) {
      entry.kind = kind;
      const auto is_same = [&](const KnownFailure& other) {
        return std::tie(other.op, other.type, other.kind, other.conditions, other.kernels,
                        other.max_error) == std::tie(entry.op, entry.type, entry.kind,
                                                     entry.conditions, entry.kernels,
                                                     entry.max_error);
      };
      if (std::ranges::any_of(known, is_same)) continue;
      known.push_back(entry);
      entries.push_back({{finding.op},
                         {finding.type},
                         {kind},
                         cases::to_text(entry.conditions),
                         entry.max_error,
                         number,
                         &finding});
    }
    if (entry.conditions.empty() && !entry.max_error &&
        2 * finding.count < cases_of(report, finding)) {
      report.remarks.add(
          std::format("--write-known: the entry for {} has no conditions, though most cases "
                      "pass; narrow it",
                      finding_name(finding)));
    }
  }
}

}  // namespace

std::vector<NewEntry> new_entries(KnownFailures known, const RunSettings& settings,
                                  Report& report) {
  std::vector<NewEntry> entries;
  const KnownFailures before = known;
  size_t number = 0;
  for (const auto& cause : ranked_causes(report)) {
    std::vector<const Finding*> findings;
    findings.reserve(cause.findings.size());
    for (const size_t index : cause.findings) findings.push_back(&report.findings[index]);
    // Their entries often cover the others.
    std::ranges::stable_partition(findings, [](const Finding* one) { return is_firm(*one); });
    for (const Finding* finding : findings) {
      if (finding->graphs) add_graph_entries(*finding, number, known, entries);
      // A new entry of another finding may cover the few cases of this one by chance.
      if (is_listed(*finding, is_firm(*finding) ? before : known) ||
          is_forestalled(*finding, known))
        continue;
      add_case_entries(*finding, findings, number, settings, known, entries, report);
    }
    ++number;
  }
  for (const Finding& finding : report.findings) {
    if (is_listed(finding, known) || is_forestalled(finding, known)) continue;
    report.remarks.add(std::format(
        "--write-known: no entry for {}, as its conditions are not known and one without would "
        "hide other faults",
        finding_name(finding)));
  }
  join_entries(entries, &NewEntry::kinds);
  join_entries(entries, &NewEntry::types);
  join_entries(entries, &NewEntry::ops);
  return entries;
}

}  // namespace litecheck::harness
