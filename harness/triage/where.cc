#include "harness/triage/where.h"

#include "cases/generate/steering.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// Either set stands for all if it is empty.
struct WhereScope {
  std::set<OpCode> ops;
  std::set<DataType> types;

  [[nodiscard]] bool has(OpCode op, DataType type) const {
    return (ops.empty() || ops.contains(op)) && (types.empty() || types.contains(type));
  }
};

Result<WhereScope> parse_scope(std::string text) {
  std::ranges::replace(text, ',', ' ');
  WhereScope scope;
  for (const auto word : std::views::split(text, ' ')) {
    const std::string_view name(word);
    if (name.empty()) continue;
    if (const Result<DataType> type = cases::supported_type(name)) {
      scope.types.insert(*type);
      continue;
    }
    const Result<OpCode> op = cases::supported_op(name);
    LITECHECK_TRY(op);
    scope.ops.insert(*op);
  }
  return scope;
}

}  // namespace

Result<Where> Where::parse(std::span<const std::string> clauses) {
  Where where;
  for (const std::string& clause : clauses) {
    const Status added = where.add_clause(clause);
    LITECHECK_REQUIRE(added, "--where: {}", added.error());
  }
  return where;
}

Status Where::add_clause(std::string_view clause) {
  const size_t colon = clause.find(':');
  const bool has_scope = colon != std::string_view::npos;
  const Result<WhereScope> scope =
      parse_scope(std::string(clause.substr(0, has_scope ? colon : 0)));
  LITECHECK_TRY(scope);
  const std::string_view text = trimmed(clause.substr(has_scope ? colon + 1 : 0));
  LITECHECK_REQUIRE(!text.empty(), "it needs a condition, such as 'stride <= 2'");
  bool applies = false;
  for (const cases::OpCases& op : cases::all_ops()) {
    for (const DataType type : op.types().list()) {
      if (!scope->has(op.code, type)) continue;
      applies = true;
      add_conditions(text, op.code, type);
    }
  }
  LITECHECK_REQUIRE(applies, "none of the ops in '{}' has any of its types", clause);
  named_ops_.insert_range(scope->ops);
  return {};
}

void Where::add_conditions(std::string_view text, OpCode op, DataType type) {
  Result<cases::Conditions>& all = conditions_[{op, type}];
  if (!all) return;
  const Result<cases::Conditions> more =
      cases::parse_conditions(text, cases::example_spec(op, type));
  const Status narrowed = more.and_then(std::bind_front(&Where::narrow, this, op, type));
  if (!narrowed) all = std::unexpected(narrowed.error());
}

Status Where::narrow(OpCode op, DataType type, const cases::Conditions& more) {
  Result<cases::Conditions>& all = conditions_[{op, type}];
  LITECHECK_TRY(all);
  all->append_range(more);
  return cases::check_attainable(*all, type);
}

const Result<cases::Conditions>& Where::conditions_for(OpCode op, DataType type) const {
  static const Result<cases::Conditions> kNone;
  const auto found = conditions_.find({op, type});
  return found == conditions_.end() ? kNone : found->second;
}

bool Where::admits(const cases::Spec& spec) const {
  const Result<cases::Conditions>& conditions = conditions_for(spec.op(), spec.type());
  return conditions && cases::all_hold(*conditions, spec);
}

}  // namespace litecheck::harness
