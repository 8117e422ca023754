#include "harness/commands/graphs.h"

#include <atomic>
#include <deque>

#include "cases/generate/build.h"
#include "cases/graphs/graph_generator.h"
#include "harness/commands/commentary.h"
#include "harness/commands/graph_book.h"
#include "harness/commands/jobs.h"
#include "harness/commands/summary.h"
#include "harness/support/interrupt.h"
#include "harness/targets/device_runtime.h"
#include "harness/triage/diagnosis.h"
#include "harness/triage/graph_triage.h"

namespace litecheck::harness {
namespace {

// Failures are looked into after each round, in order, so that no result depends on the jobs.
constexpr uint64_t kFirstRound = 16;
constexpr uint64_t kLargestRound = 1024;
// The run has failed by then, and each further one costs restarts or shrinking.
constexpr uint64_t kMaxBreakdowns = 40;
constexpr uint64_t kMaxHangs = 3;
constexpr uint64_t kMaxFailedGraphs = 400;

KnownFailures breakers(KnownFailures known, const Report& report) {
  for (const Finding& finding : report.findings) {
    if (!is_explained(finding)) continue;
    for (const cases::Conditions& form : finding.diagnosis->forms()) {
      if (!form.empty()) known.push_back({finding.op, finding.type, finding.kind, form});
    }
  }
  std::erase_if(known, [](const KnownFailure& entry) { return !takes_target_down(entry.kind); });
  return known;
}

// Shrunk graphs are one finding if the same ops matter in them. Shrinking has put an ADD in place
// of the others, and all views are alike to a runtime.
std::set<OpCode> ops_that_matter(const Finding& finding) {
  using enum OpCode;
  std::set<OpCode> ops;
  for (const OpCode op : finding.ops) ops.insert(op == SQUEEZE || op == EXPAND_DIMS ? RESHAPE : op);
  ops.erase(ADD);
  return ops;
}

bool is_of_one_op(const Finding& finding) { return !finding.graphs; }

bool is_same_fault(const Finding& a, const Finding& b) {
  if (a.kind != b.kind || is_of_one_op(a) != is_of_one_op(b)) return false;
  if (is_of_one_op(a)) return a.op == b.op && a.type == b.type;
  // Shrinking may not get rid of an op that only gives a tensor its shape.
  const auto [fewer, more] =
      std::minmax({ops_that_matter(a), ops_that_matter(b)},
                  [](const auto& x, const auto& y) { return x.size() < y.size(); });
  return fewer == more || (!fewer.empty() && std::min(a.ops.size(), b.ops.size()) > 2 &&
                           std::ranges::includes(more, fewer));
}

// Keeps the smaller reproducer, and what is true of both.
void merge(Finding more, Finding& finding) {
  if (finding.graphs && std::pair(more.ops.size(), more.input_values) <
                            std::pair(finding.ops.size(), finding.input_values))
    std::swap(more, finding);
  finding.count += more.count;
  finding.error |= more.error;
  if (!finding.graphs) return;
  std::erase_if(finding.graphs->pattern, [&](const std::string& clause) {
    return !std::ranges::contains(more.graphs->pattern, clause);
  });
  for (const DataType type : more.graphs->types) {
    if (!std::ranges::contains(finding.graphs->types, type)) finding.graphs->types.push_back(type);
  }
}

class GraphCampaign {
 public:
  GraphCampaign(const GraphPlan& plan, const RunSettings& settings, Report& report)
      : plan_(plan),
        settings_(settings),
        report_(report),
        commentary_(settings),
        book_(settings),
        count_((plan.count + plan.shards - 1 - plan.remainder) / plan.shards) {
    while (testers_.size() < std::clamp<uint64_t>(count_ / kFirstRound, 1, plan.jobs))
      testers_.emplace_back(settings);
  }

  Status run() {
    if (const Status started = testers_[0].start(); !started && !is_interrupted()) return started;
    if (testers_[0].declaration().is_kernel_level()) {
      LITECHECK_REQUIRE(!plan_.is_named,
                        "nothing to check: the target runs kernels, and no graphs");
      return {};
    }
    if (const Declaration& device = testers_[0].declaration(); device.runtime)
      limits_.fits = std::bind_back(has_room_for, device);
    uint64_t done = 0;
    for (uint64_t size = kFirstRound;
         done < count_ && !is_over() && (done == 0 || !settings_.is_out_of_time());
         size = settings_.pace->is_slow() ? kFirstRound : std::min(2 * size, kLargestRound)) {
      done = run_round(done, std::min(done + size, count_));
    }
    for (Finding& finding : findings_) add_finding(report_, std::move(finding), settings_);
    for (Tester& tester : testers_) close_target(report_, tester, settings_);
    book_.write_counts(report_);
    note_gaps(done);
    return {};
  }

 private:
  struct Failure {
    oracle::GraphTrial graph;
    TestResult result;
  };

  bool is_over() {
    return is_interrupted() || breakdowns_ >= kMaxBreakdowns || hangs_ >= kMaxHangs ||
           book_.tally().failed - foreseen_ >= kMaxFailedGraphs ||
           std::ranges::any_of(testers_,
                               [](const Tester& tester) { return !tester.fatal_error().empty(); });
  }

  // Whether one of its operators meets the conditions of a crash or hang that is known or found.
  [[nodiscard]] bool is_bound_to_break(const oracle::GraphTrial& graph) const {
    const auto may_apply = [&](const KnownFailure& entry) {
      return std::ranges::contains(graph.test.model.main().operators, entry.op, &Operator::code);
    };
    return std::ranges::any_of(breakers_, may_apply) &&
           std::ranges::any_of(layers_of(graph, settings_), [&](const Trial& layer) {
             const cases::Spec spec = cases::describe(layer);
             return std::ranges::any_of(breakers_, [&](const KnownFailure& entry) {
               return may_apply(entry) && entry.describes(spec);
             });
           });
  }

  void run_one(uint64_t position, Tester& tester, std::map<uint64_t, Failure>& failures) {
    const uint64_t index = plan_.remainder + position * plan_.shards;
    Result<oracle::GraphTrial> graph = plan_.pieces
                                           ? plan_.pieces->piece(index)
                                           : cases::generate_graph(plan_.seed, index, limits_);
    std::optional<TestResult> result;
    if (graph && !is_bound_to_break(*graph)) result = test_graph(*graph, tester);
    const std::scoped_lock lock(mutex_);
    if (!graph) why_none_ = graph.error();
    unmade_ += !graph;
    book_.tally().skipped += graph && !result;
    if (!result || result->outcome.kind == Outcome::Kind::kNotRun) return;
    book_.count(*graph, *result);
    commentary_.show_progress(
        std::format("{} of {} graphs run, {} failing", position + 1, count_, book_.tally().failed),
        static_cast<double>(position + 1) / static_cast<double>(count_));
    if (book_.is_failure(*result))
      failures.emplace(position, Failure{std::move(*graph), std::move(*result)});
  }

  // A fast target ends its round, so that it has run some graphs however late it is.
  [[nodiscard]] bool must_end_round() const {
    return is_interrupted() || (settings_.pace->is_slow() && settings_.is_out_of_time());
  }

  // Returns how far it got.
  uint64_t run_round(uint64_t first, uint64_t end) {
    std::map<uint64_t, Failure> failures;
    std::atomic<uint64_t> next = first;
    in_parallel(testers_, testers_.size(), [&](uint64_t /*job*/, Tester& tester) {
      while (!must_end_round()) {
        const uint64_t position = next++;
        if (position >= end) break;
        run_one(position, tester, failures);
      }
      return false;
    });
    settings_.pace->settle();
    if (first == 0 && report_.cells.empty())
      commentary_.introduce(std::format("--graphs {}", plan_.count));
    for (const auto& [graph, result] : std::views::values(failures)) look_into(graph, result);
    return std::min(next.load(), end);
  }

  Finding* listed_like(const Finding& finding) {
    for (std::vector<Finding>* list : {&report_.findings, &findings_}) {
      const auto same =
          std::ranges::find_if(*list, std::bind_front(is_same_fault, std::cref(finding)));
      if (same != list->end()) return &*same;
    }
    return nullptr;
  }

  void look_into(const oracle::GraphTrial& graph, const TestResult& result) {
    const bool is_spent = is_over();
    if (is_spent && !(findings_.empty() && report_.findings.empty()))
      return void(++book_.tally().failed);
    std::optional<Finding> finding =
        book_.diagnose(graph, result, is_spent ? nullptr : &testers_.front(),
                       [&](const Finding& one) { return listed_like(one) != nullptr; });
    if (!finding) return;
    Finding* same = listed_like(*finding);
    foreseen_ +=
        std::ranges::any_of(report_.findings, [&](const Finding& one) { return &one == same; });
    // Shrinking takes many restarts, and a fault of one operator is shrunk only once.
    if (takes_target_down(finding->kind))
      breakdowns_ += same != nullptr && is_of_one_op(*finding) ? 1U : 4U;
    hangs_ += finding->kind == FailureKind::kTimeout;
    if (same != nullptr) return merge(std::move(*finding), *same);
    commentary_.show_finding(*finding);
    findings_.push_back(std::move(*finding));
  }

  void note_gaps(uint64_t done) {
    const Tally& tally = book_.tally();
    if (done < count_ && !is_over() && settings_.is_fitted()) {
      report_.remarks.add(std::format(
          "fitted to a slow target: {} graphs were run, of {}{}", done, count_,
          done == 0 ? "" : std::format("; --graphs {} repeats them", done * plan_.shards)));
    } else if (done < count_ && !is_interrupted()) {
      report_.remarks.add(std::format("graphs were stopped after {}, as {}", done,
                                      is_over() ? "too many had failed" : "--time ran out"));
    }
    if (plan_.pieces && unmade_ > 0)
      report_.not_checked.add(std::format(
          "{} of {} pieces, as the oracle could hold none of their values closely", unmade_, done));
    if (tally.values + tally.failed + tally.known > 0 || is_interrupted() || count_ == 0) return;
    const std::string why =
        tally.cases == 0 && !why_none_.empty() ? why_none_ : "no value of a graph was judged";
    (plan_.is_named ? report_.not_checked : report_.remarks).add("graphs: " + why);
  }

  const GraphPlan& plan_;
  cases::GraphLimits limits_ = plan_.limits;
  const RunSettings& settings_;
  Report& report_;
  std::deque<Tester> testers_;
  Commentary commentary_;
  std::mutex mutex_;
  GraphBook book_;
  uint64_t count_;
  KnownFailures breakers_ = breakers(settings_.known, report_);
  std::vector<Finding> findings_;
  // Failures that a finding of one op, made before any graph ran, accounts for.
  uint64_t foreseen_ = 0;
  std::string why_none_;
  uint64_t unmade_ = 0;
  uint64_t breakdowns_ = 0;
  uint64_t hangs_ = 0;
};

}  // namespace

Status check_graphs(const GraphPlan& plan, const RunSettings& settings, Report& report) {
  LITECHECK_REQUIRE(
      settings.target.origin != TargetChoice::Origin::kRecorded,
      "generated graphs have no recorded outputs; use 'recorded' with `litecheck replay`");
  return GraphCampaign(plan, settings, report).run();
}

}  // namespace litecheck::harness
