#include "cases/case_text.h"
#include "cases/generator.h"
#include "cases/shrink.h"
#include "harness/bench/layers.h"
#include "harness/bench/program.h"
#include "harness/bench/suites.h"
#include "harness/report/report.h"
#include "kernels/interpreter.h"
#include "model/case_file.h"
#include "model/file_io.h"
#include "model/writer.h"
#include "oracle/judge.h"

// What the commands do besides checking: replay, whole models, shrinking and reports.
namespace litecheck::bench {
namespace {

// Goes through all ops in turn.
cases::Trial nth_trial(size_t n) {
  const cases::OpCases& op = cases::all_ops()[n % cases::all_ops().size()];
  return cases::generate({1, op.code, op.types[n % op.types.size()]}, n).value();
}

Result<Measurement> replay(size_t files) {
  const std::filesystem::path folder = work_folder() / fmt::format("cases-{}", files);
  if (!exists(folder)) {
    for (size_t i = 0; i < files; ++i) {
      const Buffer bytes = write_case({nth_trial(i).model});
      LITECHECK_TRY(write_file_atomically(folder / fmt::format("{}.tflite", i), bytes.bytes()));
    }
  }
  return measure_litecheck({"replay", folder});
}

Model depthwise_layer(int32_t height) {
  return model_of({"", OpCode::DEPTHWISE_CONV_2D, DataType::INT8, {1, height, 16, 16}, 3});
}

// A chain of one layer over and over, with the same weights.
Result<Measurement> check_model(size_t layers) {
  Model model = depthwise_layer(16);
  model.tensors.back().quantization = model.tensors.front().quantization;
  while (model.operators.size() < layers) {
    Operator next = model.operators.back();
    next.inputs[0] = next.outputs[0];
    model.outputs = next.outputs = {static_cast<int32_t>(model.tensors.size())};
    model.tensors.push_back(Tensor(model.tensors.back()));
    model.operators.push_back(std::move(next));
  }
  const std::filesystem::path path = work_folder() / "chain.tflite";
  LITECHECK_TRY(write_file_atomically(path, write_model(model).bytes()));
  return measure_litecheck({"model", path});
}

// The fault is that of a kernel which forgets the input's zero point.
void shrink(benchmark::State& state, size_t values) {
  const cases::StillFails still_fails = [](const cases::Specimen& specimen) {
    Model model = specimen.trial.model;
    std::ranges::fill(model.tensors.front().quantization.zero_points, 0);
    const auto outputs = kernels::run_model(model);
    return outputs && oracle::judge(specimen.trial.expectation, *outputs).wrong > 0;
  };
  const cases::Specimen failing(
      cases::make_trial(depthwise_layer(static_cast<int32_t>(values / 256))));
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
    for (const DataType type : op.types) report.cells.push_back({op.code, type, {}});
  }
  for (size_t i = 0; i < findings; ++i) {
    const Model model = nth_trial(i).model;
    harness::Finding& finding = report.findings.emplace_back();
    finding.op = Node(model).code();
    finding.type = cases::type_of(Node(model));
    finding.words = cases::case_text(model);
    finding.smallest = {model};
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
  return fmt::format("command/x{}/{}", scale, command.name);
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
    table.add_row(fmt::format("{}, {} {}", command.name, command.usual_size, command.unit),
                  figures);
  }
  table.print();
}

}  // namespace litecheck::bench
