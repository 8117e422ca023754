#include <algorithm>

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

void print_table(const Measurements& measurements, int scale) {
  const std::vector<Target> all = targets();
  const auto cost_of = [&](OpCode op) -> Table::Figure {
    const std::optional<Measurement> found = measurements.find(name_of(scale, all[0], op));
    return found ? Table::Figure(found->seconds * 1e9 / found->values) : std::nullopt;
  };
  std::vector<double> costs;
  for (const cases::OpCases& op : cases::all_ops()) {
    if (const Table::Figure cost = cost_of(op.code)) costs.push_back(*cost);
  }
  std::ranges::sort(costs);

  std::vector<std::string> headings{"Op"};
  for (const Target& target : all) headings.push_back(target.label);
  headings.insert(headings.end(), {"Nanoseconds a value on reference", "Against the median op"});
  Table table(std::format("check --cases {}: cases a second on one core", kUsualCases * scale),
              std::move(headings));
  for (const cases::OpCases& op : cases::all_ops()) {
    std::vector<Table::Figure> figures;
    for (const Target& target : all) {
      const std::optional<Measurement> found = measurements.find(name_of(scale, target, op.code));
      figures.push_back(found ? Table::Figure(found->items / found->seconds) : std::nullopt);
    }
    const Table::Figure cost = figures.emplace_back(cost_of(op.code));
    figures.push_back(cost ? Table::Figure(*cost / costs[costs.size() / 2]) : std::nullopt);
    table.add_row(op_name(op.code), figures);
  }
  table.print();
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
