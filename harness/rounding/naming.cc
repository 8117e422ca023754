#include "harness/rounding/naming.h"

#include <fmt/format.h>

#include <bitset>
#include <nlohmann/json.hpp>

#include "cases/ties.h"
#include "cases/weights_spec.h"
#include "harness/plugin/device.h"
#include "harness/progress.h"
#include "oracle/judge.h"

namespace litecheck::harness {
namespace {

// Each costs a restart, or a whole timeout.
constexpr int kMaxRestarts = 10;

// Delegates leave weights that are not constant to another kernel, and in 16x8 sums the rule
// depends on the bias's type. The usual form, constant and wide, is the one named.
bool is_of_usual_form(const cases::Trial& trial) {
  if (cases::describe(trial).flag(cases::kWeightsAreInputs)) return false;
  const Node node(trial.model);
  const size_t last = node.input_count() - 1;
  return node.output().type != DataType::INT16 || last < 2 || oracle::has_wide_accumulator(node);
}

// For one case, by the rules' order.
using Fits = std::bitset<32>;

void conclude(std::vector<Fits> fits, NamedRounding& named) {
  const std::span<const oracle::RoundingRule> rules = oracle::rounding_rules();
  const auto count = [&](size_t rule) {
    return static_cast<uint64_t>(
        std::ranges::count_if(fits, [&](Fits fit) { return fit.test(rule); }));
  };
  for (size_t i = 0; i < rules.size() && !fits.empty(); ++i) {
    const bool is_new = named.rules.empty() || named.rules.back().arithmetic != rules[i].arithmetic;
    if (is_new && count(i) == fits.size()) named.rules.push_back(rules[i]);
  }
  while (named.rules.empty() && named.closest.size() < 2) {
    size_t best = 0;
    for (size_t i = 1; i < rules.size(); ++i) best = count(i) > count(best) ? i : best;
    if (count(best) == 0) return;
    named.closest.push_back({rules[best], count(best)});
    std::erase_if(fits, [&](Fits fit) { return fit.test(best); });
  }
}

Result<NamedRounding> name_one(const cases::Series& series, uint64_t count, ExecTarget& target) {
  const std::span<const oracle::RoundingRule> rules = oracle::rounding_rules();
  NamedRounding named{series.op, series.type};
  std::vector<Fits> fits;
  int restarts = 0;
  uint64_t wrong = 0;
  for (uint64_t index = 0; index < count && restarts < kMaxRestarts; ++index) {
    const Result<cases::Trial> trial = cases::generate_near_ties(series, index, std::nullopt);
    LITECHECK_TRY(trial);
    const Node node(trial->model);
    if (!is_of_usual_form(*trial) || oracle::requantizations({}, node, trial->expectation).empty())
      continue;
    const Outcome outcome = target.run(trial->model);
    LITECHECK_REQUIRE(outcome.kind != Outcome::Kind::kNotRun, "{}", target.fatal_error());
    if (const std::optional<Failure> failure = assess(*trial, outcome).failure) {
      restarts += takes_target_down(failure->symptom.kind);
      wrong += failure->symptom.kind == FailureKind::kMismatch;
      ++named.left_out;
      continue;
    }
    ++named.compared;
    Fits& fit = fits.emplace_back();
    for (size_t i = 0; i < rules.size(); ++i) {
      const auto exact = oracle::expect_exactly(rules[i], node, trial->expectation);
      fit[i] = exact && oracle::judge(*exact, outcome.outputs).wrong == 0;
    }
  }
  named.is_often_wrong = 3 * wrong > named.compared;
  if (!named.is_often_wrong) conclude(std::move(fits), named);
  return named;
}

std::string verdict(const NamedRounding& cell) {
  if (cell.compared == 0) return "unknown";
  if (cell.rules.size() == 1) return std::string(oracle::arithmetic_name(cell.rules[0].arithmetic));
  return cell.rules.empty() ? "none" : "undecided";
}

std::vector<std::string> names_of(const NamedRounding& cell) {
  std::vector<std::string> names;
  std::ranges::transform(cell.rules, std::back_inserter(names), oracle::rule_name);
  return names;
}

std::string explanation(const NamedRounding& cell) {
  if (cell.compared == 0) return "unknown: no case was answered rightly";
  if (cell.is_often_wrong) return "none: over a quarter of its answers are wrong";
  if (!cell.rules.empty()) return fmt::format("{}", fmt::join(names_of(cell), " or "));
  std::string text = "none";
  for (const auto& [rule, cases] : cell.closest) {
    text += fmt::format("{} {} fits {}", text == "none" ? ":" : ", and of the rest",
                        oracle::rule_name(rule), cases);
  }
  return text;
}

}  // namespace

Result<std::vector<NamedRounding>> name_rounding(const CampaignPlan& plan,
                                                 const TargetChoice& choice) {
  LITECHECK_REQUIRE(choice.origin != TargetChoice::Origin::kRecorded,
                    "generated cases have no recorded outputs; name another target");
  ExecTarget target(choice);
  LITECHECK_TRY(target.start());
  std::vector<NamedRounding> cells;
  Progress progress;
  for (cases::Series series : plan.series) {
    if (!oracle::requantizes(series.op, series.type) ||
        !target.declaration().covers(series.op, series.type))
      continue;
    progress.show(op_name(series.op) + ' ' + type_name(series.type));
    series.max_bytes = max_case_bytes(target.declaration());
    Result<NamedRounding> named = name_one(series, plan.cases, target);
    LITECHECK_TRY(named);
    cells.push_back(std::move(*named));
  }
  LITECHECK_REQUIRE(!cells.empty(),
                    "nothing to name: none of those ops and types requantizes an accumulator on "
                    "this target; docs/rounding.md lists those that do");
  return cells;
}

std::string to_text(std::span<const NamedRounding> cells) {
  constexpr std::string_view kRow = "{:<18} {:<6} {:>6} {:>9}  {}\n";
  std::string text = fmt::format(kRow, "op", "type", "cases", "left out", "rule");
  for (const NamedRounding& cell : cells) {
    text += fmt::format(kRow, op_name(cell.op), type_name(cell.type), cell.compared, cell.left_out,
                        explanation(cell));
  }
  return text +
         "(cases that were refused or wrong are left out; `litecheck check` reports those)\n";
}

std::string to_json(std::span<const NamedRounding> cells, std::string_view target, uint64_t seed) {
  nlohmann::ordered_json json{{"command", "rounding"}, {"target", target}, {"seed", seed}};
  for (const NamedRounding& cell : cells) {
    json["cells"].push_back({{"op", op_name(cell.op)},
                             {"type", type_name(cell.type)},
                             {"rule", verdict(cell)},
                             {"fits", names_of(cell)},
                             {"compared", cell.compared},
                             {"left_out", cell.left_out}});
    for (const auto& [rule, cases] : cell.closest) {
      json["cells"].back()["closest"].push_back(
          {{"rule", oracle::rule_name(rule)}, {"cases", cases}});
    }
  }
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace litecheck::harness
