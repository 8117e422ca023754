#pragma once

#include <filesystem>
#include <vector>

#include "cases/spec/condition.h"
#include "harness/judge/verdict.h"

namespace litecheck::harness {

// An entry that lists several types gives one of these for each.
struct KnownFailure {
  OpCode op;
  DataType type;
  FailureKind kind;
  cases::Conditions conditions;
  std::string reason;
  uint32_t line;

  [[nodiscard]] bool describes(const cases::Spec& spec) const {
    return spec.op() == op && spec.type() == type && cases::all_hold(conditions, spec);
  }
};
using KnownFailures = std::vector<KnownFailure>;

// Errors start with the line number.
Result<KnownFailures> parse_known_failures(std::string_view toml);
Result<KnownFailures> load_known_failures(const std::filesystem::path& path);

}  // namespace litecheck::harness
