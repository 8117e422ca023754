#include "cases/generate/case_text.h"
#include "cases/generate/generator.h"
#include "cases/shrink/shrink.h"
#include "harness/measure/bench/layers.h"
#include "harness/measure/bench/program.h"
#include "harness/measure/bench/suites.h"
#include "harness/report/report.h"
#include "kernels/interpreter.h"
#include "model/case_file.h"
#include "model/file_io.h"
#include "model/writer.h"
#include "oracle/compare.h"

// What the commands do besides checking: replay, whole models, shrinking and reports.
namespace litecheck::bench {
namespace {

// Goes through all ops in turn.
oracle::Trial nth_trial(size_t n) {
  const cases::OpCases& op = cases::all_ops()[n % cases::all_ops().size()];
  const std::vector<DataType> types = op.types().list();
  return cases::generate({1, op.code, types[n % types.size()]}, n).value();
}

Result<Measurement> replay(size_t files) {
  const std::filesystem::path folder = work_folder() / std::format("cases-{}", files);
  if (!exists(folder)) {
    for (size_t i = 0; i < files; ++i) {
      const Buffer bytes = write_case(case_of(nth_trial(i).graph));
      LITECHECK_TRY(write_file_atomically(folder / std::format("{}.tflite", i), bytes.bytes()));
    }
  }
  return measure_litecheck({"replay", folder});
}

Subgraph depthwise_layer(int32_t height) {
  return model_of({"", OpCode::DEPTHWISE_CONV_2D, DataType::INT8, {1, height, 16, 16}, 3});
}

// A chain of one layer over and over, with the same weights.
Result<Measurement> check_model(size_t layers) {
  Subgraph graph = depthwise_layer(16);
  graph.tensors.back().quantization = graph.tensors.front().quantization;
  while (graph.operators.size() < layers) {
    Operator next = graph.operators.back();
    next.inputs[0] = next.outputs[0];
    graph.outputs = next.outputs = {static_cast<int32_t>(graph.tensors.size())};
    graph.tensors.push_back(Tensor(graph.tensors.back()));
    graph.operators.push_back(std::move(next));
  }
  const std::filesystem::path path = work_folder() / "chain.tflite";
  LITECHECK_TRY(write_file_atomically(path, write_model(graph).bytes()));
  return measure_litecheck({"model", path});
}

// The fault is that of a kernel which forgets the input's zero point.
void shrink(benchmark::State& state, size_t values) {
  const cases::StillFails still_fails = [](const cases::DescribedTrial& specimen) {
    Subgraph graph = specimen.trial.graph;
    std::ranges::fill(graph.tensors.front().quantization.zero_points, 0);
    const auto outputs = kernels::run_graph(graph);
    return outputs && oracle::compare(specimen.trial.expectation, *outputs).wrong > 0;
  };
  const cases::DescribedTrial failing(
      oracle::make_trial(depthwise_layer(static_cast<int32_t>(values / 256))));
  if (!still_fails(failing)) state.SkipWithError("the case does not fail");
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(
        cases::shrink_values(cases::shrink_knobs(failing, still_fails), still_fails));
  }
}

void write_reports(benchmark::State& state, size_t findings) {
  harness::Report report;
  report.command = "check";
  for (const cases::OpCases& op : cases::all_ops()) {
    for (const DataType type : op.types().list()) report.cells.push_back({op.code, type, {}});
  }
  for (size_t i = 0; i < findings; ++i) {
    const Subgraph graph = nth_trial(i).graph;
    harness::Finding& finding = report.findings.emplace_back();
    finding.op = only_node(graph).code();
    finding.type = oracle::type_of(only_node(graph));
    for (const cases::Line& line : cases::case_text(graph))
      finding.words.emplace_back(line.label, line.text);
    finding.smallest = case_of(graph);
    finding.maps.push_back({"output", 16, std::vector<bool>(256, true)});
  }
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(harness::to_text(report) + harness::to_json(report) +
                             harness::to_junit(report) + harness::to_html(report));
  }
}

struct Command {
  std::string_view name;
  std::string_view unit;
  size_t usual_size;
  // One of the two.
  Result<Measurement> (*measure)(size_t size);
  void (*loop)(benchmark::State& state, size_t size);
};

constexpr std::array kCommands{Command{"replay", "files", 500, replay, nullptr},
                               Command{"model", "layers", 100, check_model, nullptr},
                               Command{"shrink", "input values", 4096, nullptr, shrink},
                               Command{"reports", "findings", 20, nullptr, write_reports}};

std::string name_of(int scale, const Command& command) {
  return std::format("command/x{}/{}", scale, command.name);
}

}  // namespace

void add_command_benchmarks() {
  for (const int scale : kScales) {
    for (const Command& command : kCommands) {
      const size_t size = command.usual_size * static_cast<size_t>(scale);
      if (command.measure != nullptr) {
        add_measured(name_of(scale, command), 3, [=] { return command.measure(size); });
      } else {
        add_timed(name_of(scale, command),
                  [=](benchmark::State& state) { command.loop(state, size); });
      }
    }
  }
}

void print_command_table(const Measurements& measurements) {
  Table table("Commands: milliseconds", {"Work", "Usual size", "Ten times that"});
  for (const Command& command : kCommands) {
    std::vector<Table::Figure> figures;
    for (const int scale : kScales) {
      const std::optional<Measurement> found = measurements.find(name_of(scale, command));
      figures.push_back(found ? Table::Figure(found->seconds * 1e3) : std::nullopt);
    }
    table.add_row(std::format("{}, {} {}", command.name, command.usual_size, command.unit),
                  figures);
  }
  table.print();
}

}  // namespace litecheck::bench
