#pragma once

#include "harness/targets/exec_target.h"
#include "oracle/expectation.h"

namespace litecheck::harness {

// What a layer that the oracle does not know should give, by a second runtime's answer: within one
// step of it if quantized, and for floats within 1e-4 of its largest magnitude. Each output's
// `bytes` are that answer.
Result<oracle::Expectation> expectation_from(ExecTarget& peer, const Subgraph& layer,
                                             const oracle::Criteria& criteria);

}  // namespace litecheck::harness
