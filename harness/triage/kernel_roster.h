#pragma once

#include "cases/spec/condition.h"
#include "harness/targets/declaration.h"
#include "oracle/trial.h"

namespace litecheck::harness {

// A kernel that a target declares, and the cases that it takes.
struct RosterEntry {
  OpCode op;
  DataType type;
  // Both as declared, and empty in a list without names.
  std::string name;
  std::string when;
  // Those of `when`, and what the kernel-level call itself needs.
  cases::Conditions conditions;

  [[nodiscard]] bool is_for(const oracle::Trial& trial) const;
  // For a case that it is for.
  [[nodiscard]] bool admits(const oracle::Trial& trial) const;
};
using KernelRoster = std::vector<RosterEntry>;

// In the order of the declaration: those with the chosen names, or all if none is chosen. Refuses a
// name that is not there, and preconditions that cannot be read or met.
Result<KernelRoster> roster_of(const Declaration& declaration,
                               std::span<const std::string> chosen = {});

}  // namespace litecheck::harness
