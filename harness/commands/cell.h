#pragma once

#include "harness/commands/batch.h"
#include "harness/commands/stale_entries.h"
#include "harness/commands/turns.h"
#include "harness/triage/triage.h"

namespace litecheck::harness {

// The findings for one symptom, and how many failures there were when they were made.
struct Triaged {
  size_t failures = 0;
  std::vector<TriagedFinding> findings;
};

// One op and type. Batches are booked in order, whichever job finishes first, so that where it
// stops does not depend on the number of jobs.
struct CheckedCell {
  cases::Series series;
  // Of a kernel library, each kernel has a cell and settings of its own.
  std::shared_ptr<const RunSettings> settings;
  // Of the rounds that have ended.
  Results results{};
  std::map<Symptom, Triaged> triaged{};
  std::vector<cases::Conditions> avoided{};
  // Why it gets no more cases. Empty if the target runs none, which is no trouble to report.
  std::optional<std::string> stopped{};

  struct Round {
    Results results;
    uint64_t next_batch = 0;
    std::map<uint64_t, Results> early_batches;
  } round{};

  [[nodiscard]] uint64_t cases_done() const { return results.cases_done(); }

  [[nodiscard]] Trial recreate(uint64_t index) const {
    return (index >= kFirstAimedIndex ? aimed_case : case_at)(series, index, *settings).value();
  }

  void book(uint64_t batch, Results result) {
    round.early_batches.emplace(batch, std::move(result));
    while (!stopped && round.early_batches.contains(round.next_batch)) {
      const Results next = std::move(round.early_batches.extract(round.next_batch++).mapped());
      stopped = reason_to_stop(next);
      round.results.append(next);
      if (!stopped) stopped = reason_to_stop(round.results);
      if (!stopped && is_not_worth_more()) stopped.emplace();
    }
  }

  // Most of a runtime's or a delegate's run would go into the ops and types that it lacks.
  [[nodiscard]] bool is_not_worth_more() const {
    const Tally& tally = round.results.tally;
    const bool is_of_default_size = settings->time_if_slow.has_value();
    return is_of_default_size && results.tally.cases == 0 && tally.cases >= Turns::kBatchSize &&
           tally.refused + tally.fell_back == tally.cases && tally.failed + tally.known == 0;
  }

  void end_round() { results.append(std::exchange(round, {}).results); }

  // Possible if every crash and hang has conditions that other cases can miss.
  bool resume() {
    std::vector<cases::Conditions> conditions;
    for (const auto& [symptom, result] : triaged) {
      if (!takes_target_down(symptom.kind)) continue;
      for (const TriagedFinding& finding : result.findings) conditions.append_range(finding.forms);
    }
    const bool can_avoid = std::ranges::none_of(conditions, &cases::Conditions::empty);
    if (!stopped || !can_avoid || conditions == avoided) return false;
    avoided = std::move(conditions);
    stopped.reset();
    return true;
  }
};

}  // namespace litecheck::harness
