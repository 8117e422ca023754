#include "harness/commands/graph_book.h"

#include "cases/generate/build.h"
#include "cases/graphs/pattern.h"
#include "harness/triage/error_size.h"
#include "harness/triage/findings.h"
#include "harness/triage/graph_triage.h"
#include "harness/triage/triage.h"

namespace litecheck::harness {

void GraphBook::count(const oracle::GraphTrial& graph, const TestResult& result) {
  constexpr size_t kMaxRefusalReasons = 50;
  const uint64_t values = counts_.tally.values;
  counts_.tally.add(graph.trial, result);
  if (counts_.tally.values > values) {
    counts_.tally.values = values + graph.sharpness.judged;
    counts_.output_values += graph.sharpness.values;
    counts_.sharp_values += graph.sharpness.sharp;
  }
  const Judgement& judgement = result.judgement;
  if (judgement.verdict == Verdict::kRefused &&
      (refusals_.size() < kMaxRefusalReasons || refusals_.contains(judgement.symptom.signature)))
    ++refusals_.try_emplace(judgement.symptom.signature, Refusal{judgement.detail})
          .first->second.count;
}

bool GraphBook::is_failure(const TestResult& result) const {
  return result.judgement.verdict == Verdict::kFailed ||
         (result.judgement.verdict == Verdict::kRefused && settings_.refusals_fail &&
          result.outcome.kind == Outcome::Kind::kRefused);
}

bool GraphBook::credit(const std::function<bool(const KnownFailure&)>& excuses) {
  bool is_known = false;
  for (size_t i = 0; i < settings_.known.size(); ++i) {
    if (!excuses(settings_.known[i])) continue;
    is_known = true;
    ++known_hits_[i];
  }
  return is_known;
}

std::optional<Finding> GraphBook::diagnose(const oracle::GraphTrial& graph,
                                           const TestResult& result, Tester* tester,
                                           const std::function<bool(const Finding&)>& is_listed) {
  GraphFailure failure{graph, result};
  std::string remark;
  if (tester != nullptr && (settings_.shrinks || !settings_.known.empty())) {
    const std::vector<LayerFailure> layers =
        failing_layers(graph, result.judgement.symptom, *tester, settings_);
    for (const auto& [trial, own] : layers) {
      const cases::Spec spec = cases::describe(trial);
      const double error = error_size(trial, own).amount();
      if (credit([&](const KnownFailure& entry) {
            return entry.excuses(spec, own.judgement.symptom.kind, error);
          }))
        continue;
      ++counts_.tally.failed;
      Finding finding = finding_of(trial, own);
      return is_listed && is_listed(finding) ? finding
                                             : shrink_one(trial, own, *tester, settings_).finding;
    }
    if (!layers.empty()) return ++counts_.tally.known, std::nullopt;
    failure = shrink_failure(std::move(failure), *tester, settings_);
    remark = failure.remark;
    if (!failure.has_failed_again) {
      // A known failure that reads stale memory need not show when its operator runs alone.
      const std::vector<Trial> all = layers_of(graph, settings_);
      const auto describes_one = [&](const KnownFailure& entry) {
        return !entry.max_error && std::ranges::any_of(all, [&](const Trial& layer) {
          return entry.excuses(cases::describe(layer), result.judgement.symptom.kind, 0);
        });
      };
      if (credit(describes_one)) return ++counts_.tally.known, std::nullopt;
      remark = "did not fail again: it may depend on earlier cases, on memory or on timing";
    }
  }
  Finding finding = finding_of(failure.graph, failure.result);
  finding.remark = remark;
  if (failure.has_failed_again) finding.graphs->pattern = cases::pattern_of(failure.graph.test);

  const bool is_known = credit([&](const KnownFailure& entry) {
    return !entry.pattern.empty() && entry.kind == finding.kind && entry.type == finding.type &&
           std::ranges::contains(finding.ops, entry.op) &&
           (!entry.max_error || finding.error.amount() <= *entry.max_error) &&
           cases::has_pattern(failure.graph.test, entry.pattern);
  });
  ++(is_known ? counts_.tally.known : counts_.tally.failed);
  if (is_known) return std::nullopt;
  return finding;
}

void GraphBook::write_counts(Report& report) const {
  if (counts_.tally.cases + counts_.tally.skipped == 0) return;
  report.graphs = counts_;
  report.graphs->refusals.assign_range(std::views::values(refusals_));
  std::ranges::stable_sort(report.graphs->refusals, std::greater{}, &Refusal::count);
  for (const auto& [index, hits] : known_hits_) {
    const KnownFailure& entry = settings_.known[index];
    const KnownReport line{entry.op,     entry.type, entry.kind,
                           entry.reason, entry.line, entry.included_file};
    auto listed = std::ranges::find_if(report.known, [&](const KnownReport& one) {
      return std::tie(one.op, one.type, one.kind, one.line, one.included_file) ==
             std::tie(line.op, line.type, line.kind, line.line, line.included_file);
    });
    if (listed == report.known.end()) listed = report.known.insert(listed, line);
    listed->hits += hits;
  }
}

}  // namespace litecheck::harness
