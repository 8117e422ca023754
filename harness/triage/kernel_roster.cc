#include "harness/triage/kernel_roster.h"

#include "cases/generate/steering.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// Each holds where the op and type have its parameter.
constexpr std::array kPlainLstm{"cifg = false", "peepholes = false", "layer_norm = false",
                                "projection = none", "activation = TANH"};

void add_if_known(std::string_view text, const cases::Spec& example, cases::Conditions& all) {
  if (const Result<cases::Conditions> more = cases::parse_conditions(text, example))
    all.append_range(*more);
}

Result<cases::Conditions> preconditions_of(const RosterEntry& entry) {
  const bool is_lstm = entry.op == OpCode::UNIDIRECTIONAL_SEQUENCE_LSTM;
  const bool is_int4 = entry.type == DataType::INT4;
  if (entry.name.empty() && !is_lstm && !is_int4) return {};
  const cases::Spec& example = cases::example_spec(entry.op, entry.type);
  Result<cases::Conditions> all = cases::parse_conditions(entry.when, example);
  LITECHECK_TRY(all);
  const auto mentions = [&](std::string_view name) {
    return std::ranges::contains(*all, name,
                                 [](const cases::Condition& one) { return one.parameter->name; });
  };
  if (!mentions("output_type"))
    add_if_known("output_type = " + type_name(entry.type), example, *all);
  if (is_int4)
    add_if_known(mentions("input_type") ? "input_type != float32" : "input_type = int8", example,
                 *all);
  if (is_lstm) {
    for (const char* text : kPlainLstm) add_if_known(text, example, *all);
  }
  LITECHECK_TRY(cases::check_attainable(*all, entry.type));
  return all;
}

}  // namespace

bool RosterEntry::is_for(const oracle::Trial& trial) const {
  return trial.graph.operators.size() == 1 && trial.node().code() == op &&
         oracle::type_of(trial.node()) == type;
}

bool RosterEntry::admits(const oracle::Trial& trial) const {
  return conditions.empty() || cases::all_hold(conditions, cases::describe(trial));
}

Result<KernelRoster> roster_of(const Declaration& declaration,
                               std::span<const std::string> chosen) {
  for (const std::string& name : chosen) {
    LITECHECK_REQUIRE(
        std::ranges::contains(declaration.labels, name, &KernelLabel::name),
        "--kernel: the target has none named '{}'; `litecheck list` shows what it has",
        printable_line(name));
  }
  KernelRoster roster;
  for (size_t i = 0; i < declaration.kernels.size(); ++i) {
    const auto& [name, when] = declaration.label(i);
    RosterEntry entry{
        declaration.kernels[i].op, declaration.kernels[i].data_type(), name, when, {}};
    Result<cases::Conditions> conditions = preconditions_of(entry);
    LITECHECK_REQUIRE(conditions, "the preconditions of the kernel {}: {}", name,
                      printable_line(conditions.error()));
    entry.conditions = std::move(*conditions);
    if (chosen.empty() || std::ranges::contains(chosen, name)) roster.push_back(std::move(entry));
  }
  return roster;
}

}  // namespace litecheck::harness
