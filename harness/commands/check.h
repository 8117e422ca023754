#pragma once

#include <functional>

#include "harness/commands/selection.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

// Of every series' cases, this run takes those whose index leaves `remainder` when divided by
// `count`.
struct Shard {
  uint64_t remainder = 0;
  uint64_t count = 1;
};

struct CheckPlan {
  // Over all shards.
  Selection selection;
  Shard shard{};
  size_t jobs = 1;
};

// Runs the cases, then finds the causes of the failures and saves their reproducers. Fails only if
// the target does not start; after `on_start`, any trouble is in the report.
Result<Report> check(const CheckPlan& plan, const RunSettings& settings,
                     const std::function<void()>& on_start);

}  // namespace litecheck::harness
