#pragma once

#include "cases/shrink/confirmation.h"

// One fault can need this or that: either operand's zero point, or any of the ways to a rare value.
namespace litecheck::cases {

// Whether the two are likelier to be forms of one fault than two faults.
bool are_forms_of_one_fault(const TestedHypothesis& first, const TestedHypothesis& second,
                            const FailureSample& sample);

// With all of their evidence and members, and the smallest of their cases.
TestedHypothesis joined_forms(const std::vector<const TestedHypothesis*>& forms);

// What each form needs beyond the joint conditions. Empty unless that tells much more than those
// alone.
std::vector<Conditions> alternatives_of(const std::vector<const TestedHypothesis*>& forms,
                                        const TestedHypothesis& joint, const FailureSample& sample);

}  // namespace litecheck::cases
