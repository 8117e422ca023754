#include "harness/commands/cell_triage.h"

#include "harness/commands/jobs.h"

namespace litecheck::harness {
namespace {

struct TriageTask {
  FailureSet failures;
  CheckedCell* cell;
};

void add_precedents_of_op(const std::vector<TriageTask>& done, TriageTask& task) {
  for (const auto& [failures, cell] : done) {
    if (cell->series.op == task.cell->series.op &&
        cell->settings->kernel == task.cell->settings->kernel)
      add_precedents(failures.symptom, cell->triaged.at(failures.symptom), task.failures);
  }
}

// On a slow target, the failures that wait to be shrunk share the time that is left.
RunSettings with_share_of_time(RunSettings settings, size_t firsts, size_t others, size_t jobs) {
  constexpr double kWeightOfOthers = 0.2;
  const std::optional<Seconds> left = settings.time_left(settings.share_of_time);
  if (!left || !settings.pace->is_slow()) return settings;
  const double waiting =
      static_cast<double>(firsts) + kWeightOfOthers * static_cast<double>(others);
  settings.shrink_time = std::min(*left * static_cast<double>(jobs) / waiting,
                                  settings.shrink_limit().value_or(*left));
  return settings;
}

}  // namespace

FailureSet failures_of(const CheckedCell& cell, const Symptom& symptom, const FailureGroup& group) {
  const Tally& tally = cell.results.tally;
  return {symptom,
          group,
          cell.results.passes,
          std::bind_front(&CheckedCell::recreate, &cell),
          cell.series.tiers,
          /*nothing_passed=*/tally.checked == 0 && group.cases.size() == tally.cases,
          cell.series};
}

void add_precedents(const Symptom& symptom, const Triaged& triaged, FailureSet& failures) {
  for (const TriagedFinding& finding : triaged.findings) {
    if (!finding.precedent) continue;
    failures.precedents.push_back(*finding.precedent);
    failures.precedents.back().has_same_symptom = symptom == failures.symptom;
  }
  std::ranges::stable_partition(failures.precedents, &cases::Precedent::has_same_symptom);
}

void triage_cells(std::vector<CheckedCell>& cells, std::deque<Tester>& testers,
                  Commentary& commentary) {
  // The first of each op and kind go first: the others are often the same fault in another type.
  std::vector<TriageTask> firsts;
  std::vector<TriageTask> others;
  std::set<std::pair<OpCode, FailureKind>> seen;
  for (CheckedCell& cell : cells) {
    for (const auto& [symptom, group] : cell.results.failures) {
      if (std::exchange(cell.triaged[symptom].failures, group.cases.size()) == group.cases.size())
        continue;
      (seen.emplace(cell.series.op, symptom.kind).second ? firsts : others)
          .push_back({failures_of(cell, symptom, group), &cell});
    }
  }
  const size_t all = firsts.size() + others.size();
  const auto run = [&](const TriageTask& task, size_t number, Tester& tester) {
    commentary.show_progress(std::format("shrinking failure {} of {}", number + 1, all));
    const size_t firsts_left = firsts.size() - std::min(number, firsts.size());
    std::vector<TriagedFinding>& findings = task.cell->triaged.at(task.failures.symptom).findings;
    findings = triage(task.failures, tester,
                      with_share_of_time(*task.cell->settings, firsts_left,
                                         all - number - firsts_left, testers.size()));
    for (const TriagedFinding& triaged : findings) {
      if (triaged.is_shrunk) commentary.show_shrunk(triaged.finding);
    }
    return true;
  };
  in_parallel(testers, firsts.size(),
              [&](size_t i, Tester& tester) { return run(firsts[i], i, tester); });
  for (TriageTask& task : others) add_precedents_of_op(firsts, task);
  in_parallel(testers, others.size(),
              [&](size_t i, Tester& tester) { return run(others[i], firsts.size() + i, tester); });
}

}  // namespace litecheck::harness
