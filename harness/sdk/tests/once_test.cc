#include <random>

#include "model/case_file.h"
#include "model/writer.h"
#include "plugin_fixture.h"

// A target that misbehaves once fails every command. --gtest_random_seed moves the point.
namespace litecheck::harness {
namespace {

class Once : public PluginFixture, public testing::WithParamInterface<bool> {
 protected:
  // Whether the target also refuses some cases, and gets others wrong in a known way.
  static bool has_company() { return GetParam(); }

  void SetUp() override {
    folder_.write("known.toml",
                  "[[known]]\nop = 'RELU'\ntype = ['int8', 'float32']\nkind = 'mismatch'\n"
                  "conditions = 'elements = 7'\nreason = 'planted'\n");
  }

  static std::string known() { return has_company() ? " --known known.toml" : ""; }

  // A model and case files of independent layers, of which the target refuses one and is known to
  // get one wrong.
  void write_layers(DataType type) {
    Subgraph graph;
    for (const int32_t count : {4, 5, 6, 7, 8}) {
      const auto input = static_cast<int32_t>(graph.tensors.size());
      const Tensor tensor{
          .type = type,
          .shape = {count},
          .quantization = is_float(type) ? Quantization{} : Quantization::per_tensor(1, 0)};
      graph.tensors.insert(graph.tensors.end(), 2, tensor);
      graph.operators.push_back({.code = OpCode::RELU, .inputs = {input}, .outputs = {input + 1}});
      graph.inputs.push_back(input);
      graph.outputs.push_back(input + 1);
      Subgraph layer{.tensors = {tensor, tensor},
                     .operators = {graph.operators[0]},
                     .inputs = {0},
                     .outputs = {1}};
      layer.tensors[0].data = Buffer::copy_of(std::string(tensor.byte_size(), '\0'));
      folder_.write(std::format("cases/{}.tflite", count), write_case(case_of(layer)).bytes());
    }
    folder_.write("m.tflite", write_model(graph).bytes());
  }

  void expect_failure(const std::string& command, std::initializer_list<std::string> ways) {
    const std::string line = (has_company() ? "ONCE_COMPANY=1 " : "") + command;
    const auto run = [&](const std::string& variables, const std::string& options) {
      std::filesystem::remove(folder_.path() / "calls");
      return shell(variables + line + options);
    };
    const CliResult clean = run("", "");
    ASSERT_NE(clean.status, 1) << command << '\n' << clean.out;
    const size_t calls = folder_.read("calls").size();
    ASSERT_GT(calls, 1U) << command << '\n' << clean.errors;
    for (const std::string& way : ways) {
      const std::string variables =
          std::format("ONCE_WAY={} ONCE_CALL={} ", way, 1 + random_() % calls);
      const CliResult result = run(variables, way == "hang" ? " --timeout 1" : "");
      // Beside a refused layer there is nothing to hold the whole model's values to.
      if (has_company() && result.status == 2 && command.contains(" model ") && way == "wrong")
        continue;
      // An exported test dies with its kernel.
      EXPECT_EQ(result.status, command == "./test" && way == "abort" ? 134 : 1)
          << variables << command << '\n'
          << result.out << result.errors;
    }
  }

 private:
  std::mt19937 random_{static_cast<uint32_t>(GTEST_FLAG_GET(random_seed))};
};

TEST_P(Once, OverTheProtocol) {
  write_layers(DataType::INT8);
  for (const char* command :
       {"check --ops RELU --types int8 --cases 100 --jobs 1",
        "rounding --ops RELU --types int8 --cases 30", "replay cases", "model m.tflite"}) {
    expect_failure(std::format("litecheck {}{}{}", command, planted("once"), known()),
                   {"wrong", "abort", "exit", "hang", "bad-tag", "short-output", "fails-at-exit"});
  }
}

TEST_P(Once, InAPlugin) {
  write_layers(DataType::FLOAT32);
  build("harness/sdk/tests/plugins/once_kernel.c");
  for (const char* command : {"check --cases 700 --jobs 1", "replay cases", "model m.tflite"}) {
    expect_failure(std::format("litecheck {} --target plugin:plugin.so{}", command, known()),
                   {"wrong", "overrun", "abort", "hang"});
  }
  if (has_company()) return;  // An exported test takes no known failures.
  must_run("litecheck export --ops RELU --types float32 --cases 30 --out test.c");
  must_run("gcc test.c ./plugin.so -lm -o test");
  expect_failure("./test", {"wrong", "overrun", "abort"});
}

INSTANTIATE_TEST_SUITE_P(Misbehaving, Once, testing::Bool(),
                         [](const auto& row) { return row.param ? "InCompany" : "Alone"; });

}  // namespace
}  // namespace litecheck::harness
