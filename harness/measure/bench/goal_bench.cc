#include <sched.h>

#include <cstdlib>
#include <print>

#include "cases/generate/data.h"
#include "harness/measure/bench/litert_timer.h"
#include "harness/measure/bench/program.h"
#include "harness/measure/bench/suites.h"
#include "model/file_io.h"
#include "model/writer.h"

// The project's goals for speed, each beside what it is measured against.
namespace litecheck::bench {
namespace {

namespace fs = std::filesystem;

// Those of the two Python loops.
constexpr const char* kCaseOps = "DEPTHWISE_CONV_2D,RELU,RELU6,AVERAGE_POOL_2D,MAX_POOL_2D";
constexpr const char* kGraphOps =
    "CONV_2D,DEPTHWISE_CONV_2D,MAX_POOL_2D,ADD,SUB,MUL,MAXIMUM,MINIMUM,RELU,RELU6,PAD,RESHAPE,"
    "TRANSPOSE,"
    "CONCATENATION,SPLIT,SLICE,REDUCE_MAX";
constexpr int32_t kLargeLayerSide = 7168;
constexpr int kRounds = 3;

Result<fs::path> file_under(const char* variable, const char* name) {
  const char* folder = std::getenv(variable);
  LITECHECK_REQUIRE(folder != nullptr && exists(fs::path(folder) / name),
                    "set {} to the folder that has {}", variable, name);
  return fs::path(folder) / name;
}

// A loop prints its own rate.
Result<Measurement> python_loop(const char* script) {
  const Result<fs::path> path = file_under("LITECHECK_BASELINE_DIR", script);
  LITECHECK_TRY(path);
  const std::string python = harness::choose_target("litert:ref", {}, {}).value().command[0];
  return run_program({python, "-B", *path}).transform([](const ProgramRun& run) {
    return Measurement{1 / std::stod(run.output)};
  });
}

auto cases_of(const char* target, const char* ops, const char* types, int count) {
  return [=] {
    return measure_litecheck({"check", "--target", target, "--ops", ops, "--types", types,
                              "--cases", std::to_string(count), "--jobs", "1"});
  };
}

auto graphs_of(const char* target, int count) {
  return [=] {
    return measure_litecheck({"graphs", "--target", target, "--ops", kGraphOps, "--types",
                              "float32,int8", "--graphs", std::to_string(count), "--jobs", "1"});
  };
}

// Child processes inherit the one core.
Result<Measurement> on_one_core(const std::function<Result<Measurement>()>& measure) {
  cpu_set_t all;
  cpu_set_t one{};
  CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
  LITECHECK_REQUIRE(
      sched_getaffinity(0, sizeof all, &all) == 0 && sched_setaffinity(0, sizeof one, &one) == 0,
      "cannot keep to one core");
  Result<Measurement> measured = measure();
  sched_setaffinity(0, sizeof all, &all);
  return measured;
}

Result<Measurement> whole_wheel() {
  const auto start = std::chrono::steady_clock::now();
  LITECHECK_TRY(measure_litecheck({"check", "--target", "litert:builtin", "--jobs", "2"}));
  return Measurement{harness::Seconds(std::chrono::steady_clock::now() - start).count()};
}

Result<fs::path> mobilenet() {
  return file_under("LITECHECK_DATA_DIR", "models/mobilenet_v2_quantized_1x3x224x224.tflite");
}

Result<Measurement> check_mobilenet() {
  const Result<fs::path> path = mobilenet();
  LITECHECK_TRY(path);
  return measure_litecheck({"model", *path}).transform([](Measurement run) {
    return Measurement{run.seconds};
  });
}

Result<Measurement> infer_mobilenet() {
  const Result<Buffer> bytes =
      mobilenet().and_then([](const fs::path& path) { return read_file(path, 1 << 26); });
  LITECHECK_TRY(bytes);
  Result<ModelFile> file = read_model(bytes->bytes(), {});
  LITECHECK_TRY(file);
  Subgraph& graph = file->model.main();
  Random random(1);
  for (const int32_t index : graph.inputs) cases::fill_input(graph.tensor(index), random);
  return LiteRtTimer("litert:ref").measure(graph);
}

// Its items are the peak memory of the largest process, over the file's size.
Result<Measurement> large_layer() {
  const auto tensor = [](Shape shape, float scale) {
    return Tensor{DataType::INT8, std::move(shape), {{scale}, {0}}};
  };
  Tensor weights = tensor({kLargeLayerSide, kLargeLayerSide}, 0.01F);
  Random random(1);
  cases::fill(weights, cases::Content::kWeights, cases::Pattern::kUniform, random);
  weights.is_constant = true;
  const Buffer file = write_model(single_op_graph({.code = OpCode::FULLY_CONNECTED, .version = 6},
                                                  {tensor({1, kLargeLayerSide}, 0.1F), weights},
                                                  {tensor({1, kLargeLayerSide}, 10)}));
  const fs::path path = work_folder() / "large.tflite";
  LITECHECK_TRY(write_file_atomically(path, file.bytes()));
  return run_program({"time", "--format=peak %M", LITECHECK_PROGRAM, "model", path})
      .transform([&](const ProgramRun& run) {
        const double kibibytes = std::stod(run.errors.substr(run.errors.rfind("peak ") + 5));
        return Measurement{1, 1024 * kibibytes / static_cast<double>(file.size())};
      });
}

}  // namespace

void add_goal_benchmarks() {
  const auto add = [](const char* name, std::function<Result<Measurement>()> measure) {
    add_measured(std::format("goal/{}", name), 1, std::bind_front(on_one_core, std::move(measure)));
  };
  // In turn, as a shared machine's speed drifts. The fastest of each counts.
  for (int round = 0; round < kRounds; ++round) {
    add("cases/python", [] { return python_loop("python_loop.py"); });
    add("cases/reference", cases_of("reference", kCaseOps, "float32,int8", 20'000));
    add("cases/litert", cases_of("litert:ref", kCaseOps, "float32,int8", 6'000));
    add("graphs/python", [] { return python_loop("graph_loop.py"); });
    add("graphs/reference", graphs_of("reference", 10'000));
    add("graphs/litert", graphs_of("litert:ref", 5'000));
    add("op/quiet", cases_of("litert:ref", "SUB", "int8", 2'000));
    add("op/aborting", cases_of("litert:ref", "SQUARED_DIFFERENCE", "int8", 2'000));
    add("model/litert", infer_mobilenet);
    add("model/time", check_mobilenet);
  }
  add("model/memory", large_layer);
  add_measured("goal/wheel", 1, whole_wheel);
}

void print_goal_table(const Measurements& measurements) {
  const auto rate = [&](const std::string& name) {
    return measurements.find(name).transform(
        [](Measurement one) { return one.items / one.seconds; });
  };
  const auto seconds = [&](const std::string& name) {
    return measurements.find(name).transform([](Measurement one) { return one.seconds; });
  };
  Table table("Goals", {"What", "litecheck", "Baseline", "Ratio", "Goal"});
  const auto add = [&](const char* label, Table::Figure own, Table::Figure baseline, double goal) {
    if (own)
      table.add_row(
          label, {own, baseline, baseline ? Table::Figure(*own / *baseline) : std::nullopt, goal});
  };
  const Table::Figure loop = rate("goal/cases/python");
  add("Cases a second, built in", rate("goal/cases/reference"), loop, 100);
  add("Cases a second, `litert:ref`", rate("goal/cases/litert"), loop, 16);
  add("Graphs a second, built in", rate("goal/graphs/reference"), rate("goal/graphs/python"), 20);
  add("Graphs a second, `litert:ref`", rate("goal/graphs/litert"), rate("goal/graphs/python"), 5);
  add("Cases a second of an op that aborts, against a quiet one", rate("goal/op/aborting"),
      rate("goal/op/quiet"), 1.0 / 3);
  add("Executions a second, `structured`", rate("fuzzer/x1/structured"), loop, 1.5);
  add("Executions a second, `conformance`", rate("fuzzer/x1/conformance"), loop, 2.5);
  add("Seconds of `model` on MobileNetV2, against one inference", seconds("goal/model/time"),
      seconds("goal/model/litert"), 3);
  add("Memory of `model` on a 50 MB layer, in sizes of the file", rate("goal/model/memory"),
      std::nullopt, 4);
  add("Wall seconds of a default `check` of `litert:builtin`, two jobs", seconds("goal/wheel"),
      std::nullopt, 90);
  table.print();
}

}  // namespace litecheck::bench
