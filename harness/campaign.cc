#include "harness/campaign.h"

#include <atomic>
#include <deque>
#include <thread>

#include "harness/batch.h"
#include "harness/interrupt.h"
#include "harness/progress.h"
#include "harness/triage.h"

namespace litecheck::harness {
namespace {

constexpr uint64_t kBatchSize = 500;

// One op and type. Batches are booked in order, whichever job finishes first, so that where it
// stops does not depend on the number of jobs.
struct Cell {
  cases::Series series;
  Ledger ledger{};
  std::optional<std::string> stopped{};
  uint64_t next_batch = 0;
  std::map<uint64_t, Ledger> early_batches{};

  void book(uint64_t batch, Ledger result) {
    early_batches.emplace(batch, std::move(result));
    while (!stopped && early_batches.contains(next_batch)) {
      ledger.append(std::move(early_batches.extract(next_batch++).mapped()));
      stopped = reason_to_stop(ledger);
    }
  }

  [[nodiscard]] cases::Trial recreate(uint64_t index) const {
    return cases::generate(series, index).value();
  }
};

class Campaign {
 public:
  Campaign(const CampaignPlan& plan, const RunSettings& settings)
      : plan_(plan),
        settings_(settings),
        cases_per_cell_((plan.cases + plan.shard.count - 1 - plan.shard.remainder) /
                        plan.shard.count),
        batches_per_cell_((cases_per_cell_ + kBatchSize - 1) / kBatchSize) {
    for (const cases::Series& series : plan.series) cells_.push_back({series});
    const uint64_t jobs = std::clamp<uint64_t>(batches_per_cell_ * cells_.size(), 1, plan.jobs);
    while (targets_.size() < jobs) targets_.emplace_back(settings.target);
  }

  Result<Report> run(const std::function<void()>& on_start) && {
    std::vector<Status> starts(targets_.size());
    in_parallel(targets_.size(), [&](uint64_t job, ExecTarget&) {
      starts[job] = targets_[job].start();
      return true;
    });
    if (!is_interrupted()) {
      for (const Status& start : starts) LITECHECK_TRY(start);
    }
    on_start();
    // Round after round over all cells, so that an interrupted run has covered them evenly.
    in_parallel(batches_per_cell_ * cells_.size(), [&](uint64_t task, ExecTarget& target) {
      return run_task(cells_[task % cells_.size()], task / cells_.size(), target);
    });
    stop_targets();
    find_causes();
    stop_targets();
    for (const Cell& cell : cells_) summarize(cell);
    return std::move(report_);
  }

 private:
  // Each job takes the next task, until none is left or its last one returned false.
  template <typename Run>
  void in_parallel(uint64_t tasks, Run run) {
    std::atomic<uint64_t> next = 0;
    std::vector<std::jthread> jobs;
    jobs.reserve(targets_.size());
    for (ExecTarget& target : targets_) {
      jobs.emplace_back([&] {
        for (uint64_t task = next++; task < tasks && run(task, target); task = next++) {
        }
      });
    }
  }

  bool run_task(Cell& cell, uint64_t number, ExecTarget& target) {
    {
      const std::scoped_lock lock(mutex_);
      if (is_interrupted() || !report_.errors.empty()) return false;
      if (cell.stopped)
        return !std::ranges::all_of(cells_,
                                    [](const Cell& one) { return one.stopped.has_value(); });
    }
    const uint64_t position = number * kBatchSize;
    const Batch batch{cell.series, plan_.shard.remainder + position * plan_.shard.count,
                      plan_.shard.count, std::min(kBatchSize, cases_per_cell_ - position)};
    Result<Ledger> result = run_batch(batch, target, settings_);

    const std::scoped_lock lock(mutex_);
    if (!target.fatal_error().empty()) report_.errors.insert(target.fatal_error());
    if (!result) {
      cell.stopped = result.error();
      return true;
    }
    so_far_ += result->tally;
    cell.book(number, std::move(*result));
    progress_.show(fmt::format("{} of {} cases run, {} failing", so_far_.cases,
                               cases_per_cell_ * cells_.size(), so_far_.failed));
    return true;
  }

  void stop_targets() {
    in_parallel(targets_.size(), [&](uint64_t job, ExecTarget&) {
      const std::optional<std::string> remark = targets_[job].stop();
      const std::scoped_lock lock(mutex_);
      if (remark) report_.remarks.insert(*remark);
      return true;
    });
  }

  void find_causes() {
    std::vector<Docket> dockets;
    for (const Cell& cell : cells_) {
      const Tally& tally = cell.ledger.tally;
      for (const auto& [symptom, group] : cell.ledger.failures) {
        dockets.push_back(
            {symptom, group, cell.ledger.passes,
             [&cell](uint64_t index) { return cell.recreate(index); }, cell.series.tiers,
             /*always_fails=*/tally.checked == 0 && group.cases.size() == tally.cases});
      }
    }
    std::vector<std::vector<Finding>> results(dockets.size());
    in_parallel(dockets.size(), [&](uint64_t task, ExecTarget& target) {
      progress_.show(fmt::format("shrinking failure {} of {}", task + 1, dockets.size()));
      results[task] = triage(dockets[task], target, settings_);
      return true;
    });
    for (std::vector<Finding>& findings : results) {
      for (Finding& finding : findings) {
        const Status saved = save_reproducer(finding, settings_);
        if (!saved) report_.errors.insert(saved.error());
        report_.findings.push_back(std::move(finding));
      }
    }
  }

  void summarize(const Cell& cell) {
    const bool was_cut = cell.ledger.tally.cases + cell.ledger.tally.skipped < cases_per_cell_;
    add_cell(report_, cell.series.op, cell.series.type, cell.ledger, settings_.known,
             [&](uint64_t index) { return cases::describe(cell.recreate(index)); });
    if (was_cut) report_.cells.back().stopped = cell.stopped.value_or("");
  }

  const CampaignPlan& plan_;
  const RunSettings& settings_;
  uint64_t cases_per_cell_;
  uint64_t batches_per_cell_;
  std::deque<ExecTarget> targets_;
  Progress progress_;

  std::mutex mutex_;
  std::vector<Cell> cells_;
  Tally so_far_;
  Report report_;
};

}  // namespace

Result<Report> run_campaign(const CampaignPlan& plan, const RunSettings& settings,
                            const std::function<void()>& on_start) {
  LITECHECK_REQUIRE(
      settings.target.origin != TargetChoice::Origin::kRecorded,
      "generated cases have no recorded outputs; use 'recorded' with `litecheck replay`");
  return Campaign(plan, settings).run(on_start);
}

}  // namespace litecheck::harness
