#include "harness/commands/bundler.h"

namespace litecheck::harness {
namespace {

constexpr uint64_t kBundleSize = 20;
// The first cases of each batch are models of their own, as real ones are. They also tell the pace.
constexpr uint64_t kCasesAlone = 20;
constexpr int kMaxBroken = 3;
constexpr uint64_t kMaxBundledBytes = 64 << 10;

bool suits_a_bundle(const Trial& trial) {
  return oracle::has_one_answer(trial.expectation.tier) && trial.graph.later_feeds.empty() &&
         std::ranges::none_of(trial.graph.tensors, &Tensor::is_variable) &&
         cases::fits(trial.graph, kMaxBundledBytes);
}

}  // namespace

Bundler::Case Bundler::take(uint64_t position) {
  if (ahead_.empty() && runs_ahead_from(position)) run_ahead_from(position);
  if (ahead_.empty()) return {case_at(batch_.series, batch_.index(position), settings_)};
  Case next = std::move(ahead_.front());
  ahead_.pop_front();
  return next;
}

bool Bundler::runs_ahead_from(uint64_t position) const {
  return settings_.target.takes_bundles && !settings_.is_matched() && position >= kCasesAlone &&
         broken_ < kMaxBroken;
}

void Bundler::run_ahead_from(uint64_t position) {
  std::vector<Case*> members;
  std::vector<const Subgraph*> graphs;
  for (const uint64_t end = std::min(position + kBundleSize, batch_.count); position < end;
       ++position) {
    Case& next = ahead_.emplace_back(case_at(batch_.series, batch_.index(position), settings_));
    // A search that finds no case is long, and a few of them end the batch.
    if (!next.trial) break;
    if (!suits_a_bundle(*next.trial) || !may_share_(*next.trial)) continue;
    members.push_back(&next);
    graphs.push_back(&next.trial->graph);
  }
  if (graphs.size() < 2) return;
  std::vector<Outcome> outcomes = tester_.target().run_bundle(graphs);
  broken_ += outcomes.size() != graphs.size();
  for (auto&& [member, outcome] : std::views::zip(members, outcomes)) {
    Judgement judgement = judge(*member->trial, outcome);
    // A reason that is only in the log cannot be told from those of the others.
    if (judgement.is_right() || (judgement.verdict == Verdict::kRefused && !outcome.detail.empty()))
      member->result = {std::move(outcome), std::move(judgement)};
  }
}

}  // namespace litecheck::harness
