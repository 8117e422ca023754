#include "harness/commands/rule_fit.h"

#include "model/text.h"
#include "oracle/compare.h"
#include "oracle/rounding.h"

namespace litecheck::harness {
namespace {

uint64_t count_fitting(const std::vector<std::vector<bool>>& cases, size_t rule) {
  return static_cast<uint64_t>(
      std::ranges::count_if(cases, [&](const std::vector<bool>& fits) { return fits[rule]; }));
}

// As when a fast path and its fallback differ.
void find_closest(std::vector<std::vector<bool>> cases, RoundingReport& named) {
  const std::span<const oracle::RoundingRule> rules = oracle::rounding_rules();
  while (named.closest.size() < 2) {
    const size_t best = std::ranges::max(std::views::iota(size_t{0}, rules.size()), {},
                                         std::bind_front(count_fitting, std::cref(cases)));
    const uint64_t count = count_fitting(cases, best);
    if (count == 0) return;
    named.explanation +=
        std::format("{} {} fits {}", named.closest.empty() ? ":" : ", and of the rest",
                    oracle::rule_name(rules[best]), count);
    named.closest.emplace_back(oracle::rule_name(rules[best]), count);
    std::erase_if(cases, [&](const std::vector<bool>& fits) { return fits[best]; });
  }
}

}  // namespace

bool RuleFit::add(const Trial& trial, const TestResult& result) {
  const Judgement& judgement = result.judgement;
  const bool is_wrong = judgement.shows({FailureKind::kMismatch}) && judgement.is_checked;
  wrong_ += is_wrong;
  if (is_wrong ? judgement.is_gross : judgement.verdict != Verdict::kPassed) return false;
  Fits& fits = (is_wrong ? near_ : right_).emplace_back();
  for (const oracle::RoundingRule rule : oracle::rounding_rules()) {
    const auto exact = oracle::expect_exactly(rule, trial.node(), trial.expectation);
    fits.push_back(exact && oracle::compare(*exact, result.outcome.outputs).wrong == 0);
  }
  return !is_wrong;
}

RoundingReport RuleFit::conclude() const {
  if (right_.empty()) return {"unknown", {}, {}, "unknown: no case was answered rightly"};
  const bool is_often_wrong = 3 * wrong_ > right_.size();
  // Of each arithmetic, the plainest form. More than one means that the cases did not tell them
  // apart.
  std::vector<oracle::RoundingRule> fitting;
  const std::span<const oracle::RoundingRule> rules = oracle::rounding_rules();
  for (size_t i = 0; i < rules.size(); ++i) {
    const bool explains_the_rest = oracle::stays_in_bounds(rules[i])
                                       ? !is_often_wrong
                                       : count_fitting(near_, i) == near_.size();
    const bool is_new = fitting.empty() || fitting.back().arithmetic != rules[i].arithmetic;
    if (is_new && explains_the_rest && count_fitting(right_, i) == right_.size())
      fitting.push_back(rules[i]);
  }
  RoundingReport named{"none", {}, {}, "none"};
  if (!fitting.empty()) {
    named.rule = fitting.size() == 1 ? oracle::arithmetic_name(fitting[0].arithmetic) : "undecided";
    named.fits.assign_range(fitting | std::views::transform(oracle::rule_name));
    named.explanation = joined(named.fits, " or ");
  } else if (is_often_wrong) {
    named.explanation += ": over a quarter of its answers are wrong";
  } else {
    find_closest(right_, named);
  }
  return named;
}

}  // namespace litecheck::harness
