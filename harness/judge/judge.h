#pragma once

#include "harness/judge/verdict.h"
#include "oracle/trial.h"

namespace litecheck::harness {

using oracle::Trial;

// What the case's tier asks for: the right values, survival or a refusal. Whether a refusal of a
// case that has an answer counts against the target is left to the caller.
Judgement judge(const Trial& trial, const Outcome& outcome);

inline Judgement not_judged(std::string reason) {
  return {.verdict = Verdict::kNotJudged, .detail = std::move(reason)};
}

// The output that a failure's detail starts with, if any. Those of all invocations are numbered
// through.
std::optional<size_t> output_named(std::string_view detail);
// Numbers that output within its invocation instead, as users do.
void name_the_step(const Subgraph& graph, std::string& detail);

// An answer from a file, which stores no shapes.
Outcome recorded_outcome(const Trial& trial, std::vector<Buffer> outputs);

// For an outcome without an answer, where the model has one.
Judgement judge_breakdown(const Outcome& outcome);

}  // namespace litecheck::harness
