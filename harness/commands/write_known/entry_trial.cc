#include "harness/commands/write_known/entry_trial.h"

#include "cases/shrink/firm_bounds.h"
#include "harness/commands/cell_triage.h"
#include "harness/commands/jobs.h"
#include "harness/commands/write_known/entry_set.h"
#include "harness/support/interrupt.h"
#include "harness/triage/common_causes.h"
#include "harness/triage/diagnosis.h"

namespace litecheck::harness {
namespace {

// In multiples of the run's own cases: what a cell gets at first, by what has been found in it.
constexpr uint64_t kRunsIfClean = 2;
constexpr uint64_t kRunsIfSharp = 4;
constexpr uint64_t kRunsIfVague = 12;
constexpr uint64_t kMaxRuns = 40;
constexpr uint64_t kRunsIfBare = 7;
constexpr uint64_t kSmallestRun = 250;
constexpr uint64_t kLargestRun = 2000;
constexpr uint64_t kBatchesWithPasses = 4;
constexpr size_t kMaxNewFindings = 12;

// The cases that follow those of the run, in its shard.
struct FurtherCases {
  uint64_t cases_done;
  Shard shard;
  uint64_t run_size = std::clamp(cases_done, kSmallestRun, kLargestRun);

  [[nodiscard]] Batch batch(const CheckedCell& cell, uint64_t position) const {
    return {cell.series, shard.remainder + (cases_done + position) * shard.count, shard.count,
            Turns::kBatchSize};
  }
};

// Misses gather around a fault that is rare, or that has a bound which was fitted to its failures.
bool is_vague(const TriagedFinding& triaged) {
  const auto is_fitted = [](const cases::Condition& one) {
    return cases::end_of(one) &&
           (one.parameter->kind == cases::Parameter::Kind::kReal || one.value > 3);
  };
  return triaged.finding.count < 30 || triaged.forms.size() > 1 ||
         std::ranges::any_of(triaged.forms[0], is_fitted);
}

uint64_t runs_for(const CheckedCell& cell) {
  uint64_t runs = kRunsIfClean;
  for (const Triaged& triaged : std::views::values(cell.triaged))
    runs = std::max(runs,
                    std::ranges::any_of(triaged.findings, is_vague) ? kRunsIfVague : kRunsIfSharp);
  return runs;
}

// For the cells of one op and kernel.
class EntryTrial {
 public:
  EntryTrial(const FurtherCases& further, size_t causes) : further_(further), causes_(causes) {}

  void add(const DraftEntry& draft) { entries_.add(draft); }
  void add(CheckedCell& cell) {
    const Tally& tally = cell.results.tally;
    if (tally.checked + tally.failed + tally.known > 0)
      subjects_.push_back({&cell, runs_for(cell) * further_.run_size});
  }

  void run(Tester& tester) {
    for (const Subject& subject : subjects_) {
      const CheckedCell& cell = *subject.cell;
      add_passes(cell, cell.results);
      for (const FailureGroup& group : std::views::values(cell.results.failures)) {
        for (const FailedCase& one : group.cases)
          entries_.add_failure(cases::describe(cell.recreate(one.index)));
      }
    }
    for (uint64_t done = 0; done < std::ranges::max(subjects_, {}, &Subject::due).due;
         done += Turns::kBatchSize) {
      for (Subject& subject : subjects_) {
        if (done < subject.due) run_next_batch(subject, done, tester);
      }
      if (done == 0) entries_.simplify();
    }
    for (const Subject& subject : subjects_) {
      for (Triaged& triaged : std::views::values(subject.cell->triaged)) {
        for (TriagedFinding& one : triaged.findings) leave_entries(one.finding);
      }
    }
    // Its cases take megabytes, and a runtime has dozens of such ops.
    entries_ = {};
  }

  [[nodiscard]] uint64_t cases() const { return cases_; }
  [[nodiscard]] uint64_t taken_in() const { return taken_in_.size(); }
  [[nodiscard]] uint64_t left_out() const { return left_out_; }

 private:
  struct Subject {
    CheckedCell* cell;
    // How many further cases it is to get.
    uint64_t due;
  };

  void leave_entries(Finding& finding) const {
    Diagnosis diagnosis = *finding.diagnosis;
    for (const DraftEntry& draft : entries_.drafts()) {
      if (draft.finding->diagnosis == finding.diagnosis)
        diagnosis.tried_entries.push_back(draft.entry);
    }
    for (const auto& [owner, failure] : taken_in_) {
      if (owner->diagnosis == finding.diagnosis) diagnosis.taken_in.push_back(failure);
    }
    finding.diagnosis = std::make_shared<Diagnosis>(std::move(diagnosis));
  }

  void add_passes(const CheckedCell& cell, const Results& results) {
    for (const uint64_t index : results.passes) {
      const Trial trial = cell.recreate(index);
      if (oracle::has_one_answer(trial.expectation.tier)) entries_.add_pass(cases::describe(trial));
    }
  }

  [[nodiscard]] RunSettings settings_for(const CheckedCell& cell) const {
    RunSettings settings = *cell.settings;
    for (const DraftEntry& draft : entries_.drafts()) settings.known.push_back(draft.entry);
    std::erase_if(settings.known, [&](const KnownFailure& entry) {
      return entry.op != cell.series.op || entry.type != cell.series.type;
    });
    return settings;
  }

  void run_next_batch(Subject& subject, uint64_t done, Tester& tester) {
    CheckedCell& cell = *subject.cell;
    if (!cell.settings->has_time_for_cases(/*has_failures=*/true)) return void(subject.due = 0);
    const RunSettings settings = settings_for(cell);
    std::vector<cases::Conditions> hangs;
    for (const KnownFailure& entry : settings.known) {
      if (entry.kind == FailureKind::kTimeout && entry.pattern.empty())
        hangs.push_back(entry.conditions);
    }
    Result<Results> results = run_batch(further_.batch(cell, done), hangs, tester, settings);
    if (!results || results->tally.cases == 0 || is_interrupted()) return void(subject.due = 0);
    cases_ += results->tally.cases;
    if (done < kBatchesWithPasses * Turns::kBatchSize) add_passes(cell, *results);

    bool has_learned = false;
    for (auto& [symptom, group] : results->failures)
      has_learned |= learn_from(cell, symptom, std::move(group), tester);
    const uint64_t so_far = done + Turns::kBatchSize;
    if (has_learned) {
      subject.due = std::min(so_far + std::max(kRunsIfVague * further_.run_size, 2 * so_far),
                             kMaxRuns * further_.run_size);
    } else if (results->cases_done() < Turns::kBatchSize) {
      subject.due = 0;
    }
  }

  // Returns whether the entries have changed.
  bool learn_from(CheckedCell& cell, const Symptom& symptom, FailureGroup missed, Tester& tester) {
    const uint64_t first = missed.cases.front().index;
    const size_t near = std::erase_if(missed.cases, [&](const FailedCase& one) {
      cases::Spec spec = cases::describe(cell.recreate(one.index));
      const Finding* owner = entries_.take_in(spec, symptom, one.error);
      if (owner != nullptr) taken_in_.emplace_back(owner, std::move(spec));
      return owner != nullptr;
    });
    if (new_findings_.size() >= kMaxNewFindings || is_beyond_entries(cell, symptom)) {
      left_out_ += missed.cases.size();
      return near > 0;
    }
    // A group has the outcome of its first case alone.
    const KernelPin pin(tester.target(), cell.settings->kernel);
    while (!missed.cases.empty() && missed.cases.front().index != first) {
      missed.first = tester.test(cell.recreate(missed.cases.front().index));
      if (missed.first.judgement.shows(symptom)) break;
      missed.cases.erase(missed.cases.begin());
      ++left_out_;
    }
    if (!missed.cases.empty()) add_findings(cell, symptom, missed, tester);
    return true;
  }

  // Whether the cell has such a finding that no entry could be made for.
  [[nodiscard]] bool is_beyond_entries(const CheckedCell& cell, const Symptom& symptom) const {
    const auto triaged = cell.triaged.find(symptom);
    return triaged != cell.triaged.end() &&
           std::ranges::any_of(triaged->second.findings, [](const TriagedFinding& one) {
             return !one.is_confirmed || !is_explained(one.finding);
           });
  }

  void add_findings(CheckedCell& cell, const Symptom& symptom, const FailureGroup& missed,
                    Tester& tester) {
    FailureSet failures = failures_of(cell, symptom, missed);
    for (const Subject& subject : subjects_) {
      for (const auto& [other, triaged] : subject.cell->triaged)
        add_precedents(other, triaged, failures);
    }
    const RunSettings settings = settings_for(cell);
    for (TriagedFinding& triaged : triage(failures, tester, settings)) {
      const Finding& finding = new_findings_.emplace_back(triaged.finding);
      for (DraftEntry& draft : draft_entries({{&finding}}, settings.known)) {
        draft.cause = causes_ + new_findings_.size();
        entries_.add(draft);
      }
      cell.results.tally.cases += finding.count;
      cell.results.tally.failed += finding.count;
      cell.triaged[symptom].findings.push_back(std::move(triaged));
    }
  }

  FurtherCases further_;
  // Of the whole run, before any trial.
  size_t causes_;
  std::vector<Subject> subjects_;
  EntrySet entries_;
  std::deque<Finding> new_findings_;
  uint64_t cases_ = 0;
  std::vector<std::pair<const Finding*, cases::Spec>> taken_in_;
  // Failures that are in no entry and no finding.
  uint64_t left_out_ = 0;
};

// By op and kernel.
using Trials = std::map<std::pair<OpCode, std::string>, EntryTrial>;

void note_results(const Trials& trials, Notes& remarks) {
  const auto total = [&](uint64_t (EntryTrial::*count)() const) {
    return std::ranges::fold_left(std::views::values(trials) | std::views::transform(count),
                                  uint64_t{0}, std::plus{});
  };
  if (total(&EntryTrial::cases) == 0) return;
  std::string text =
      std::format("--write-known tried its entries on {} more cases", total(&EntryTrial::cases));
  if (const uint64_t count = total(&EntryTrial::taken_in); count > 0)
    text += std::format(", and widened them for {} that failed just outside", count);
  if (const uint64_t count = total(&EntryTrial::left_out); count > 0)
    text += std::format("; {} failed that have no entry, so other seeds may fail too", count);
  remarks.add(std::move(text));
}

// Its entry would hide the whole cell, though few cases fail. More of them often show what they
// need.
bool wants_more_failures(const CheckedCell& cell) {
  const auto is_bare = [&](const TriagedFinding& one) {
    const Finding& finding = one.finding;
    return is_explained(finding) && one.forms[0].empty() && !finding.error.is_small() &&
           finding.count < 60 && 10 * finding.count < cell.results.tally.cases;
  };
  return !cell.stopped &&
         std::ranges::any_of(std::views::values(cell.triaged), [&](const Triaged& triaged) {
           return std::ranges::any_of(triaged.findings, is_bare);
         });
}

void gather_more_failures(CheckedCell& cell, const FurtherCases& further, Tester& tester) {
  for (uint64_t done = 0;
       done < kRunsIfBare * further.run_size && !reason_to_stop(cell.results) && !is_interrupted();
       done += Turns::kBatchSize) {
    // They come after those of any trial.
    const Result<Results> more = run_batch(further.batch(cell, kMaxRuns * further.run_size + done),
                                           cell.avoided, tester, *cell.settings);
    if (!more) return;
    cell.results.append(*more);
  }
}

std::vector<Finding> findings_of(const std::vector<CheckedCell>& cells) {
  std::vector<Finding> findings;
  for (const CheckedCell& cell : cells) {
    for (const Triaged& triaged : std::views::values(cell.triaged)) {
      for (const TriagedFinding& one : triaged.findings) findings.push_back(one.finding);
    }
  }
  return findings;
}

}  // namespace

void try_new_entries(std::vector<CheckedCell>& cells, uint64_t cases, Shard shard,
                     std::deque<Tester>& testers, Commentary& commentary, Notes& remarks) {
  const FurtherCases further{cases, shard};
  in_parallel(testers, cells.size(), [&](uint64_t task, Tester& tester) {
    if (wants_more_failures(cells[task])) gather_more_failures(cells[task], further, tester);
    return !is_interrupted();
  });
  triage_cells(cells, testers, commentary);

  const std::vector<Finding> findings = findings_of(cells);
  const std::vector<CauseFindings> causes = findings_by_cause(findings, group_by_cause(findings));
  Trials trials;
  for (const DraftEntry& draft : draft_entries(causes, {})) {
    trials.try_emplace({draft.entry.op, draft.finding->kernel}, further, causes.size())
        .first->second.add(draft);
  }

  for (CheckedCell& cell : cells) {
    const auto trial = trials.find({cell.series.op, cell.settings->kernel});
    if (trial != trials.end()) trial->second.add(cell);
  }
  in_parallel(testers, trials.size(), [&](uint64_t task, Tester& tester) {
    commentary.show_progress(
        std::format("trying the entries for op {} of {}", task + 1, trials.size()));
    std::next(trials.begin(), static_cast<ptrdiff_t>(task))->second.run(tester);
    return !is_interrupted();
  });
  note_results(trials, remarks);
}

}  // namespace litecheck::harness
