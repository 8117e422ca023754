#pragma once

#include "harness/judge/judge.h"
#include "model/case_outputs.h"
#include "oracle/rounding.h"

// Holding a target to one answer, bit for bit. The functions that match leave a result as it is
// where there is nothing to go by.

namespace litecheck::harness {

// Floats are left to their bounds, as sums may run in any order.
bool can_be_matched(const Trial& trial, const Judgement& judgement);

// `name` says whose answer `wanted` is. It must have the expected sizes.
void match_answer(std::string_view name, std::span<const Buffer> wanted, const Trial& trial,
                  TestResult& result);

// The file's own `litecheck/wanted` entries.
void match_wanted_entry(const Case& test, const Trial& trial, TestResult& result);

void match_rule(oracle::RoundingRule rule, const Trial& trial, TestResult& result);

// Narrows the expectation to the file's `litecheck/wanted` entries, if it has any.
void allow_only_wanted(const Case& test, oracle::Expectation& expectation);

// `outputs` must have the expected sizes.
oracle::Expectation allowing_only(oracle::Expectation expectation, std::span<const Buffer> outputs);

}  // namespace litecheck::harness
