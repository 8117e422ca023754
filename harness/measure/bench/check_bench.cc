#include <algorithm>
#include <print>

#include "cases/generate/generator.h"
#include "cases/ops/registry.h"
#include "harness/measure/bench/program.h"
#include "harness/measure/bench/suites.h"
#include "model/text.h"

namespace litecheck::bench {
namespace {

// For each op and type, as `check` has by default.
constexpr int kUsualCases = 2000;

struct Target {
  std::string label;
  std::string name;
  // The starter plug-in has one op.
  std::optional<OpCode> only_op{};
};

// The first is the one whose cost for a value is compared between ops.
std::vector<Target> targets() {
  return {{"reference", "reference"},
          {"simd", "simd"},
          {"plugin", "plugin:" LITECHECK_STARTER_PLUGIN, OpCode::DEPTHWISE_CONV_2D},
          {"exec", "exec:" + shell_word(LITECHECK_PROGRAM) + " serve"},
          {"litert:ref", "litert:ref"}};
}

std::string name_of(int scale, const Target& target, OpCode op) {
  return std::format("check/x{}/{}/{}", scale, target.label, op_name(op));
}

// In the mean of the op's first cases. A report counts only the outputs.
double values_read_by_a_case(const cases::OpCases& op) {
  double values = 0;
  const std::vector<DataType> types = op.types().list();
  for (const DataType type : types) {
    for (uint64_t index = 0; index < kUsualCases; ++index) {
      const Subgraph graph = cases::generate({1, op.code, type}, index).value().graph;
      values += static_cast<double>(cases::input_values(graph));
    }
  }
  return values / static_cast<double>(types.size() * kUsualCases);
}

void print_table(const Measurements& measurements, int scale) {
  const std::vector<Target> all = targets();
  std::map<OpCode, double> costs;
  std::vector<std::pair<double, OpCode>> by_cost;
  for (const cases::OpCases& op : cases::all_ops()) {
    const std::optional<Measurement> found = measurements.find(name_of(scale, all[0], op.code));
    if (!found) continue;
    costs[op.code] =
        found->seconds * 1e9 / (found->values + found->items * values_read_by_a_case(op));
    by_cost.emplace_back(costs[op.code], op.code);
  }
  std::ranges::sort(by_cost);
  const double median = by_cost.empty() ? 0 : by_cost[by_cost.size() / 2].first;

  std::vector<std::string> headings{"Op"};
  for (const Target& target : all) headings.push_back(target.label);
  headings.insert(headings.end(),
                  {"Nanoseconds a value read or written, on reference", "Against the median op"});
  Table table(std::format("check --cases {}: cases a second on one core", kUsualCases * scale),
              std::move(headings));
  for (const cases::OpCases& op : cases::all_ops()) {
    std::vector<Table::Figure> figures;
    for (const Target& target : all) {
      const std::optional<Measurement> found = measurements.find(name_of(scale, target, op.code));
      figures.push_back(found ? Table::Figure(found->items / found->seconds) : std::nullopt);
    }
    if (costs.contains(op.code))
      figures.insert(figures.end(), {costs[op.code], costs[op.code] / median});
    figures.resize(all.size() + 2);
    table.add_row(op_name(op.code), figures);
  }
  table.print();
  if (by_cost.empty()) return;
  std::print("\nDearest: {}, at {:.1f} times the median. The goal is 4.\n",
             op_name(by_cost.back().second), by_cost.back().first / median);
}

}  // namespace

void add_check_benchmarks() {
  for (const int scale : kScales) {
    for (const cases::OpCases& op : cases::all_ops()) {
      for (const Target& target : targets()) {
        if (target.only_op.value_or(op.code) != op.code) continue;
        add_measured(name_of(scale, target, op.code), 1, [=] {
          return measure_litecheck({"check", "--target", target.name, "--ops", op_name(op.code),
                                    "--cases", std::to_string(kUsualCases * scale), "--jobs", "1"});
        });
      }
    }
  }
}

void print_check_tables(const Measurements& measurements) {
  for (const int scale : kScales) print_table(measurements, scale);
}

}  // namespace litecheck::bench
