#include "cases/shrink/hypotheses.h"

#include <algorithm>

namespace litecheck::cases {
namespace {

bool any_covers(Hypotheses::Subjects subjects, const Spec& spec) {
  return std::ranges::any_of(subjects, [&](const Hypothesis* one) { return one->covers(spec); });
}

bool belongs_to_another(const std::vector<Hypothesis>& all, Hypotheses::Subjects subjects,
                        const FailingSpec& failure) {
  const bool is_ours = any_covers(subjects, failure.spec);
  return std::ranges::any_of(all, [&](const Hypothesis& other) {
    // A subtle hypothesis does not account for a gross failure that a subject covers.
    return !std::ranges::contains(subjects, &other) && other.covers(failure.spec) &&
           (other.is_gross || !failure.is_gross || !is_ours);
  });
}

}  // namespace

bool Hypotheses::covers(const Spec& spec) const {
  return std::ranges::any_of(all, [&](const Hypothesis& one) { return one.covers(spec); });
}

VariantResult Hypotheses::run_if_unexplained(const DescribedTrial& variant) const {
  return covers(variant.spec) ? VariantResult::kUnknown : sample.run(variant.trial);
}

Explanation Hypotheses::explain(const Evidence& evidence, bool is_gross, Subjects subjects) const {
  CampaignCases campaign = CampaignCases::passing_alone(sample.passes);
  for (const FailingSpec& failure : sample.failures) {
    if ((failure.is_gross || !is_gross) && !belongs_to_another(all, subjects, failure))
      campaign.failing.push_back(&failure.spec);
  }
  return cases::explain(evidence, campaign);
}

size_t Hypotheses::add_members(Evidence& evidence, Subjects subjects) const {
  const size_t before = evidence.failing.size();
  for (const FailingSpec& failure : sample.failures) {
    if (any_covers(subjects, failure.spec) && !belongs_to_another(all, subjects, failure))
      evidence.failing.push_back(failure.spec);
  }
  return evidence.failing.size() - before;
}

bool Hypotheses::refit(Hypothesis& hypothesis) const {
  Evidence evidence = hypothesis.evidence;
  const size_t members = add_members(evidence, {&hypothesis});
  hypothesis.explanation = explain(evidence, hypothesis.is_gross, {&hypothesis});
  return members > 0;
}

}  // namespace litecheck::cases
