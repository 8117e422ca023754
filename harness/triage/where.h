#pragma once

#include <map>
#include <set>

#include "cases/spec/condition.h"

namespace litecheck::harness {

// What --where asks of the cases of each op and type.
class Where {
 public:
  // Each is "CONDITIONS", or "OPS AND TYPES: CONDITIONS" for those alone. All must hold.
  static Result<Where> parse(std::span<const std::string> clauses);

  // Refuses for an op and type that lacks a parameter, or of which no case can meet them.
  [[nodiscard]] const Result<cases::Conditions>& conditions_for(OpCode op, DataType type) const;
  [[nodiscard]] bool limits(OpCode op, DataType type) const {
    return conditions_.contains({op, type});
  }
  // Adds to those of one op and type. Refuses if no case can meet them all.
  Status narrow(OpCode op, DataType type, const cases::Conditions& more);
  [[nodiscard]] bool admits(const cases::Spec& spec) const;
  // Those that stand before a colon.
  [[nodiscard]] const std::set<OpCode>& named_ops() const { return named_ops_; }

 private:
  Status add_clause(std::string_view clause);
  void add_conditions(std::string_view text, OpCode op, DataType type);

  std::map<std::pair<OpCode, DataType>, Result<cases::Conditions>> conditions_;
  std::set<OpCode> named_ops_;
};

}  // namespace litecheck::harness
