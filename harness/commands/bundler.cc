#include "harness/commands/bundler.h"

namespace litecheck::harness {
namespace {

constexpr uint64_t kBundleSize = 40;
// The first cases of each batch are models of their own, as real ones are. They also tell the pace.
constexpr uint64_t kCasesAloneAtFirst = 20;
constexpr uint64_t kCasesAloneLater = 4;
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
  const bool is_first_batch = batch_.first < batch_.stride;
  return settings_.target.takes_bundles && !settings_.is_matched() &&
         position >= (is_first_batch ? kCasesAloneAtFirst : kCasesAloneLater) &&
         broken_ < kMaxBroken;
}

void Bundler::run_ahead_from(uint64_t position) {
  std::vector<Case*> members;

  for (const uint64_t end = std::min(position + kBundleSize, batch_.count); position < end;
       ++position) {
    Case& next = ahead_.emplace_back(case_at(batch_.series, batch_.index(position), settings_));
    // A search that finds no case is long, and a few of them end the batch.
    if (!next.trial) break;
    if (!suits_a_bundle(*next.trial) || !may_share_(*next.trial)) continue;
    members.push_back(&next);
  }
  if (members.size() > 1) run_together(members);
}

void Bundler::run_together(const std::vector<Case*>& members) {
  const std::vector<const Subgraph*> graphs(
      std::from_range,
      members | std::views::transform([](const Case* one) { return &one->trial->graph; }));
  auto outcomes = tester_.target().run_bundle(graphs);
  broken_ += !outcomes || outcomes->size() != members.size();
  if (!outcomes && outcomes.error().kind != Outcome::Kind::kCrash) return;
  if (!outcomes) outcomes = std::vector{outcomes.error()};
  for (auto&& [member, outcome] : std::views::zip(members, *outcomes)) {
    // A reason that is only in the log cannot be told from those of the others.
    if (outcome.kind == Outcome::Kind::kRefused && outcome.detail.empty()) continue;
    Judgement judgement = judge(*member->trial, outcome);
    member->result = {std::move(outcome), std::move(judgement)};
  }

  // A failure may be a neighbour's doing, so it stands only if no case fails alone in its place.
  const auto has_failed = [](const Case* one) {
    return one->result && one->result->judgement.verdict == Verdict::kFailed;
  };
  const auto first = std::ranges::find_if(members, has_failed);
  if (first == members.end()) return;
  const TestResult together = *(*first)->result;
  for (Case* member : members) {
    if (!member->result || has_failed(member)) member->result = tester_.test(*member->trial);
  }
  if (std::ranges::none_of(members, has_failed)) (*first)->result = together;
}

}  // namespace litecheck::harness
