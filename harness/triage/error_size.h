#pragma once

#include "harness/judge/finding.h"
#include "oracle/trial.h"

namespace litecheck::harness {

// Of the worst element of a mismatch. Any other failure has an unbounded one.
ErrorSize error_size(const oracle::Trial& trial, const TestResult& result);

}  // namespace litecheck::harness
