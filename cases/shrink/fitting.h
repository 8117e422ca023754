#pragma once

#include "cases/shrink/evidence.h"

namespace litecheck::cases {

// Of the cases that meet some conditions, `kept` meet a further one too and `cut` do not. How much
// likelier their results are if that one matters, as a natural logarithm.
double support(Counts kept, Counts cut);
// From this much on it is no chance, though hundreds of conditions were tried.
inline constexpr double kClearSupport = 7;
inline constexpr double kFewFailures = 8;

struct FittedConditions {
  Conditions conditions;
  // Whether they rest on few failures, or one of them on few cases that pass without it.
  bool is_thin;
};

// Corrects conditions by how often the drawn cases fail. It sets each bound where failures end,
// adds what clearly matters, and drops what chance explains or the others imply. The result holds
// for every failure of the evidence, which must include those of `drawn`. That has the `campaign`,
// and cases that were aimed.
FittedConditions fit_conditions(Conditions conditions, const Evidence& evidence,
                                const CampaignCases& drawn, const CampaignCases& campaign);

}  // namespace litecheck::cases
