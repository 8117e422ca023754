#include "harness/commands/check.h"

#include <deque>

#include "harness/commands/batch.h"
#include "harness/commands/cell_triage.h"
#include "harness/commands/jobs.h"
#include "harness/commands/named_kernels.h"
#include "harness/commands/stale_entries.h"
#include "harness/commands/summary.h"
#include "harness/commands/turns.h"
#include "harness/commands/write_known/entry_trial.h"
#include "harness/support/interrupt.h"
#include "harness/targets/device.h"

namespace litecheck::harness {
namespace {

// A target that has run next to no case in so many turns is taken to be fast.
constexpr int kMaxOpeningTurns = 20;

// For a known-failures entry that has matched nothing.
constexpr uint64_t kMaxAimedCases = 4000;
// A target that refuses so many well-formed cases in a row is taken to lack the op and type.
constexpr uint64_t kControlCases = 100;
// A cell that crashes too often stops. Once the crashes' conditions are known it goes on around
// them, in another round.
constexpr int kMaxRounds = 3;

class Campaign {
 public:
  Campaign(const CheckPlan& plan, const RunSettings& settings)
      : selection_(plan.selection),
        shard_(plan.shard),
        settings_(settings),

        cases_per_cell_((plan.selection.cases + shard_.count - 1 - shard_.remainder) /
                        shard_.count),
        commentary_(settings) {
    const auto shared = std::make_shared<const RunSettings>(settings);
    for (const cases::Series& series : plan.selection.series) cells_.push_back({series, shared});
    const bool has_short_turns = settings.time || settings.pace->is_slow();
    const uint64_t turns = has_short_turns
                               ? cases_per_cell_
                               : (cases_per_cell_ + Turns::kBatchSize - 1) / Turns::kBatchSize;
    const uint64_t jobs = std::clamp<uint64_t>(turns * cells_.size(), 1, plan.jobs);
    while (testers_.size() < jobs) testers_.emplace_back(settings);
  }

  Result<Report> run(const std::function<void()>& on_start) && {
    LITECHECK_TRY(start_targets());
    if (!is_interrupted()) LITECHECK_TRY(suit_target(testers_[0].declaration()));
    on_start();
    for (int round = 1;; ++round) {
      run_round(/*is_first=*/round == 1);
      triage_cells(cells_, testers_, commentary_);
      if (round == kMaxRounds || is_cut_short()) break;
      if (std::ranges::count_if(cells_, [](CheckedCell& cell) { return cell.resume(); }) == 0)
        break;
    }
    for (CheckedCell& cell : cells_) {
      if (cell.cases_done() >= cases_per_cell_) cell.stopped.reset();
    }

    note_cells_left();

    if (!settings_.known.empty() && !is_cut_short()) try_known_entries();
    if (settings_.writes_known && !settings_.pace->is_slow() && !is_cut_short())
      try_new_entries(cells_, cases_per_cell_, shard_, testers_, commentary_, report_.remarks);
    if (!expects_values()) discount_blanket_refusals();
    for (CheckedCell& cell : cells_) summarize(cell);
    stop_targets();
    for (Tester& tester : testers_) close_target(report_, tester, settings_);
    note_gaps();
    return std::move(report_);
  }

 private:
  [[nodiscard]] bool expects_values() const {
    const oracle::TierSet tiers = selection_.series[0].tiers;
    return tiers.contains(oracle::Tier::kTypical) || tiers.contains(oracle::Tier::kEdge);
  }

  [[nodiscard]] bool is_cut_short() const { return is_interrupted() || !report_.errors.empty(); }

  Status start_targets() {
    std::vector<Status> starts(testers_.size());
    in_parallel(testers_, testers_.size(), [&](uint64_t job, Tester&) {
      starts[job] = testers_[job].start();
      return true;
    });
    if (is_interrupted()) return {};
    for (const Status& start : starts) LITECHECK_TRY(start);
    return {};
  }

  // Leaves out what a kernel library cannot be asked, and sizes cases for a device.
  Status suit_target(const Declaration& declaration) {
    if (declaration.is_kernel_level()) LITECHECK_TRY(suit_kernels(declaration));
    for (CheckedCell& cell : cells_) cell.series.max_bytes = max_case_bytes(declaration);
    return {};
  }

  Status suit_kernels(const Declaration& declaration) {
    const size_t undeclared = std::erase_if(cells_, [&](const CheckedCell& cell) {
      return !declaration.covers(cell.series.op, cell.series.type);
    });
    LITECHECK_REQUIRE(!cells_.empty(),
                      "nothing to check: the target has no kernel for those ops and types; "
                      "`litecheck list` shows what it has");
    if (undeclared > 0)
      report_.remarks.add(std::format(
          "the target has no kernel for {} of the ops and types, which were left out", undeclared));

    const Result<std::vector<Subject>> subjects =
        subjects_of(selection_.series, testers_[0].roster(), settings_, report_.remarks);
    LITECHECK_TRY(subjects);
    cells_.clear();
    for (const auto& [series, settings] : *subjects) cells_.push_back({series, settings});

    const oracle::TierSet asked = cells_[0].series.tiers;
    oracle::TierSet tiers{};
    size_t valid_tiers = 0;
    for (const oracle::Tier tier : std::span(oracle::kTiers).first(3)) {
      if (asked.contains(tier)) tiers.add(tier);
      valid_tiers += asked.contains(tier);
    }
    constexpr std::string_view kOnlyValid = "a kernel gets only valid calls, and no malformed case";
    LITECHECK_REQUIRE(valid_tiers > 0, "nothing to check: {}", kOnlyValid);
    if (asked.contains(oracle::Tier::kMalformed)) report_.remarks.add(std::string(kOnlyValid));
    for (CheckedCell& cell : cells_) cell.series.tiers = tiers;
    return {};
  }

  void stop_targets() {
    in_parallel(testers_, testers_.size(), [&](uint64_t job, Tester&) {
      testers_[job].stop();
      return true;
    });
  }

  void run_round(bool is_first) {
    Turns turns(settings_);
    for (const CheckedCell& cell : cells_)
      turns.add(cell.series, cell.stopped ? 0 : cases_per_cell_ - cell.cases_done());
    if (is_first) take_pace(turns);
    in_parallel(testers_, testers_.size(), [&](uint64_t job, Tester&) {
      while (const std::optional<Turns::Turn> turn = next_turn(turns))
        run_turn(*turn, turns, testers_[job]);
      return true;
    });
    for (CheckedCell& cell : cells_) cell.end_round();
    stop_targets();
  }

  // One turn at a time, so that a batch can be cut short once the target proves slow. A fast one
  // gets the same batches as if it had been known to be.
  void take_pace(Turns& turns) {
    // A worker runs whole batches, whose cases are not timed.
    if (testers_[0].declaration().host == Declaration::Host::kPluginWorker)
      settings_.pace->settle();
    for (int i = 0; i < kMaxOpeningTurns && !settings_.pace->is_known(); ++i) {
      const std::optional<Turns::Turn> turn = next_turn(turns);
      if (!turn) break;
      const uint64_t done = run_turn(*turn, turns, testers_[0]);
      if (cells_[turn->series].stopped) break;
      turns.take_back(*turn, done);
    }
    settings_.pace->settle();
    commentary_.introduce(std::format("--cases {}", selection_.cases));
    is_introduced_ = true;
    for (const CheckedCell& one : cells_) show_failures(one);
  }

  [[nodiscard]] bool may_go_on() const {
    return !is_cut_short() && settings_.has_time_for_cases(so_far_.failed > 0);
  }

  std::optional<Turns::Turn> next_turn(Turns& turns) {
    const std::scoped_lock lock(mutex_);
    return may_go_on() ? turns.next() : std::nullopt;
  }

  // Returns how many of its cases it got through.
  uint64_t run_turn(const Turns::Turn& turn, Turns& turns, Tester& tester) {
    CheckedCell& cell = cells_[turn.series];
    const Batch batch{cell.series,
                      shard_.remainder + (cell.cases_done() + turn.first) * shard_.count,
                      shard_.count, turn.count};
    const auto start = std::chrono::steady_clock::now();
    Result<Results> result = run_batch(batch, cell.avoided, tester, *cell.settings);

    const std::scoped_lock lock(mutex_);
    const uint64_t done = result ? result->cases_done() : 0;
    turns.charge(turn, std::chrono::steady_clock::now() - start);
    if (!tester.fatal_error().empty()) report_.errors.add(tester.fatal_error());
    if (result) {
      so_far_ += result->tally;
      cell.book(turn.number, std::move(*result));
    } else {
      cell.stopped = result.error();
    }
    if (cell.stopped) turns.close(turn.series);
    if (is_introduced_) show_failures(cell);
    const uint64_t all = cases_per_cell_ * cells_.size();
    commentary_.show_progress(
        std::format("{}{} cases run, {} failing", so_far_.cases,
                    settings_.time_limit() ? "" : std::format(" of {}", all), so_far_.failed),
        static_cast<double>(so_far_.cases) / static_cast<double>(all));
    return done;
  }

  void show_failures(const CheckedCell& cell) {
    for (const FailureGroup& group : std::views::values(cell.round.results.failures))
      commentary_.show_failure(cell.series.op, cell.series.type, group.first);
  }

  void try_known_entries() {
    in_parallel(testers_, cells_.size(), [&](uint64_t task, Tester& tester) {
      CheckedCell& cell = cells_[task];
      try_stale_entries(cell.series, std::min(cell.results.tally.cases, kMaxAimedCases),
                        cell.results, tester, *cell.settings);
      return !is_interrupted();
    });
    triage_cells(cells_, testers_, commentary_);
  }

  bool runs_a_well_formed_case(cases::Series series, const RunSettings& settings, Tester& tester) {
    const KernelPin pin(tester.target(), settings.kernel);
    series.tiers = oracle::TierSet::judged();
    for (uint64_t index = 0; index < kControlCases; ++index) {
      const Result<Trial> trial = case_at(series, index, settings);
      if (!trial) return false;
      const auto [outcome, judgement] = tester.test(*trial);
      if (judgement.verdict == Verdict::kRefused) continue;
      if (judgement.verdict == Verdict::kFailed) {
        const std::scoped_lock lock(mutex_);
        report_.remarks.add(std::format(
            "{} {} failed a well-formed case ({}); check those tiers too", op_name(series.op),
            type_name(series.type), kind_name(judgement.symptom.kind)));
      }
      return judgement.verdict != Verdict::kNotJudged;
    }
    return false;
  }

  // To refuse the cases that have no answer shows nothing, in a target that refuses all others too.
  void discount_blanket_refusals() {
    in_parallel(testers_, cells_.size(), [&](uint64_t task, Tester& tester) {
      CheckedCell& cell = cells_[task];
      Tally& tally = cell.results.tally;
      if (tally.checked == 0 || tally.failed + tally.known > 0 ||
          runs_a_well_formed_case(cell.series, *cell.settings, tester))
        return true;
      const std::string reason = "it refuses well-formed cases too";
      cell.results.refusals[reason] = {reason, tally.checked};
      cell.results.passes.clear();
      tally.refused += std::exchange(tally.checked, 0);
      tally.tiers = {};
      return true;
    });
  }

  void summarize(CheckedCell& cell) {
    add_cell(report_, cell.series.op, cell.series.type, cell.results, cell.settings->known,
             [&](uint64_t index) { return cases::describe(cell.recreate(index)); });
    if (cell.results.tally.checked > 0) {
      auto [reached, reachable, missed] =
          cell.results.coverage.summary(cell.series.op, cell.series.type);
      report_.cells.back().pairs = {reached, reachable, std::move(missed)};
    }

    report_.cells.back().stopped = cell.stopped.value_or("");
    if (cell.results.unmade > 0) {
      report_.remarks.add(std::format(
          "{}: {} searches for a case that meets {} found none",
          subject_name(cell.series.op, cell.series.type, cell.settings->kernel),
          cell.results.unmade, cell.settings->kernel.empty() ? "--where" : "its conditions"));
    }
    book_kernel(report_, cell.settings->kernel);
    for (auto& [symptom, result] : cell.triaged) {
      for (TriagedFinding& triaged : result.findings)
        add_finding(report_, std::move(triaged.finding), settings_);
    }
  }

  void note_cells_left() {
    const auto left = std::ranges::count(cells_, std::string(), &CheckedCell::stopped);
    if (left == 0) return;
    report_.remarks.add(
        std::format("{} of the ops and types got only {} cases, as the target refused or handed "
                    "back each; --cases {} runs all",
                    left, Turns::kBatchSize, selection_.cases));
  }

  void note_fitted_size() {
    std::vector<uint64_t> sizes;
    for (const CheckedCell& cell : cells_) {
      if (!cell.stopped) sizes.push_back(std::min(cell.cases_done(), cases_per_cell_));
    }
    if (sizes.empty() || std::ranges::min(sizes) == cases_per_cell_) return;
    const auto [least, most] = std::ranges::minmax(sizes);
    report_.remarks.add(
        std::format("fitted to a slow target: each op and type had {} to {} cases, of {}; --cases "
                    "{} repeats them all",
                    least, most, cases_per_cell_, most * shard_.count));
  }

  void note_gaps() {
    std::vector<CellName> unreached;
    for (const CheckedCell& cell : cells_) {
      if (cell.cases_done() == 0 && !cell.stopped)
        unreached.emplace_back(cell.series.op, cell.series.type);
    }
    if (settings_.is_fitted() && !is_cut_short()) note_fitted_size();
    if (settings_.time_limit() && !is_cut_short() && cases_per_cell_ > 0 && !unreached.empty())
      report_.not_checked.add("--time ran out before the turn of " + cells_text(unreached, 4));
    // Refusing the cases that have no answer is no evidence, if it refuses all others too.
    const auto has_values = [](const Tally& tally) {
      return tally.values + tally.failed + tally.known > 0;
    };
    const auto has_verdict = [](const Tally& tally) {
      return tally.checked + tally.failed + tally.known > 0;
    };
    note_uncovered(selection_, expects_values() ? +has_values : +has_verdict, "no case was judged",
                   report_);
    if (settings_.is_matched()) {
      const auto is_compared = [](const Tally& tally) { return tally.compared > 0; };
      note_uncovered(selection_, is_compared, "--match compared no case", report_);
    }
    note_what_was_judged(report_, expects_values(), settings_);
  }

  const Selection& selection_;
  Shard shard_;
  const RunSettings& settings_;

  uint64_t cases_per_cell_;
  std::deque<Tester> testers_;
  Commentary commentary_;
  bool is_introduced_ = false;

  std::mutex mutex_;
  std::vector<CheckedCell> cells_;
  Tally so_far_;
  Report report_;
};

}  // namespace

Result<Report> check(const CheckPlan& plan, const RunSettings& settings,
                     const std::function<void()>& on_start) {
  LITECHECK_REQUIRE(
      settings.target.origin != TargetChoice::Origin::kRecorded,
      "generated cases have no recorded outputs; use 'recorded' with `litecheck replay`");
  return Campaign(plan, settings).run(on_start);
}

}  // namespace litecheck::harness
