#include <cmath>

#include "model/case_file.h"
#include "plugin_fixture.h"

namespace litecheck::harness {
namespace {

using testing::HasSubstr;

class Export : public PluginFixture {
 protected:
  std::string reproducer_of(const PlantedFault& fault) {
    build(kPlanted, planting(fault.name) + fault.flags);
    return litecheck("check --target plugin:plugin.so --cases 20 --jobs 1")
        .findings()
        .at(0)["reproducer"];
  }

  void compile(const std::string& more) {
    must_run(std::format("gcc {} test.c {} -lm -o test", kStrictC, more));
  }
};

TEST_F(Export, OneFileFailsOnTheFaultyKernelAndPassesOnTheRightOne) {
  std::vector<PlantedFault> faults = memory_faults();
  faults.push_back({"stores-far", "", ""});
  faults.push_back({"leaky", "", ""});
  faults.push_back({"aligned-load", "", ""});
  for (const PlantedFault& fault : faults) {
    SCOPED_TRACE(fault.name);
    must_run(std::format("litecheck export {} --embed {} --out test.c", reproducer_of(fault),
                         source(kPlanted)));
    compile(fault.flags);
    const CliResult faulty = shell("PLANTED_FAULT=" + fault.name + " ./test");
    EXPECT_EQ(faulty.status, 1);
    EXPECT_THAT(faulty.out, HasSubstr("FAIL relu-float32-"));
    EXPECT_EQ(shell("./test").out, "1 passed, 0 failed, 0 not run\n");
  }
}

TEST_F(Export, OneTensorAsBothOperandsIsOneBufferInThePluginAndInTheTest) {
  constexpr const char* kSquaring = "harness/sdk/tests/plugins/squaring_kernel.c";
  build(kSquaring);
  const CliResult result = litecheck("check --target plugin:plugin.so --jobs 1");
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  EXPECT_THAT(conditions_of(result.findings()[0]), HasSubstr("same_operand = true"));
  must_run(std::format("litecheck export {} --embed {} --out test.c",
                       result.findings()[0]["reproducer"].get<std::string>(), source(kSquaring)));
  compile("");
  EXPECT_EQ(shell("./test").status, 1);
}

TEST_F(Export, ASuiteOfEveryOpAndTierCompilesAndTestsBothLevels) {
  must_run("litecheck export --cases 3 --tiers all --max-case-bytes 1KiB --out test.c");
  compile(include() + ' ' + source(kRuntime));
  const CliResult runtime = shell("./test");
  EXPECT_EQ(runtime.status, 0) << runtime.out;

  must_run(
      "litecheck export --ops depthwise_conv_2d --types int8 --cases 50 --level kernel --out "
      "test.c");
  compile(include() + ' ' + source(kStarter));
  EXPECT_EQ(shell("./test").out, "50 passed, 0 failed, 0 not run\n");
  compile(include() + ' ' + source(kRuntime));
  EXPECT_EQ(shell("./test").status, 2);

  must_run("litecheck export --ops relu --types float32 --level model --out test.c");
  compile(include() + ' ' + source(kRuntime));
  EXPECT_EQ(shell("./test").status, 0);
  EXPECT_EQ(shell("PLANTED_FAULT=expects-zeros ./test").status, 1);
}

TEST_F(Export, ASequenceIsRunToItsEnd) {
  const Tensor input{DataType::FLOAT32, {2}, {}, Buffer::copy_of(std::array{-1.0F, 2.0F})};
  Case test =
      case_of(single_op_graph({.code = OpCode::RELU}, {input}, {{input.type, input.shape}}));
  test.invocations.push_back({{input.shape}, {Buffer::copy_of(std::array{3.0F, -4.0F})}});
  folder_.write("steps.tflite", write_case(test).bytes());
  must_run(std::format("litecheck export steps.tflite --embed {} --out test.c", source(kRuntime)));
  compile("");
  EXPECT_EQ(shell("./test").out, "1 passed, 0 failed, 0 not run\n");
  EXPECT_EQ(shell("PLANTED_FAULT=answers-once ./test").status, 1);

  must_run("litecheck export steps.tflite --out test.c");
  must_run(std::format("gcc -c -Dlitecheck_run_again=under_another_name {} {} -o once.o", include(),
                       source(kRuntime)));
  compile("once.o");
  EXPECT_EQ(shell("./test").status, 2);
}

// Both take the body of their one function from the macro ACT.
constexpr std::string_view kScriptedRuntime = R"(
#include <litecheck/target.h>
#include <math.h>
#include <string.h>
static int calls;
static const char* run(const litecheck_request* r) {
  const int32_t two = 2;
  uint8_t* arena = r->arena;
  uint8_t* input = (uint8_t*)(uintptr_t)r->inputs[0].data;
  uint8_t* model = (uint8_t*)(uintptr_t)r->model.data;
  (void)two, (void)arena, (void)input, (void)model, ++calls;
#define GIVE(T, ...) { const T values[] = {__VA_ARGS__}; r->add_output(r, &two, 1, values, sizeof values); }
  ACT;
  return NULL;
}
static size_t arena_bytes(size_t bytes, size_t count) { return bytes + count; }
LITECHECK_RUNTIME(run, arena_bytes);
)";
constexpr std::string_view kScriptedKernel = R"(
#include <litecheck/target.h>
static int calls;
static const char* run(const litecheck_params* p, const litecheck_buffers* b) {
  uint8_t* end = (uint8_t*)b->output + 4 * p->output.count;
  (void)end, ++calls;
  ACT;
  return NULL;
}
static const litecheck_kernel kernels[] = {{.op = LITECHECK_RELU, .type = LITECHECK_FLOAT32, .run = run}};
LITECHECK_KERNELS(kernels);
)";

class ExportedFiles : public Export {
 protected:
  template <typename T>
  static Tensor pair(DataType type, T first, T second) {
    return {.type = type, .shape = {2}, .data = Buffer::copy_of(std::array{first, second})};
  }
  static Tensor floats(float first, float second) { return pair(DataType::FLOAT32, first, second); }

  void write(const std::string& name, OpCode op, const std::vector<Tensor>& inputs,
             DataType output) {
    const Subgraph graph =
        single_op_graph({op}, inputs, {{.type = output, .shape = inputs[0].shape}});
    folder_.write(name, write_case(case_of(graph)).bytes());
  }

  void export_files(const std::string& arguments) {
    must_run("litecheck export --out test.c " + arguments);
  }

  CliResult run_with(std::string_view plugin, std::string_view act) {
    folder_.write("plugin.c", std::format("#define ACT {}\n{}", act, plugin));
    compile(include() + " plugin.c");
    return shell("./test");
  }

  void expect_failure(std::string_view plugin, std::string_view act, std::string_view text) {
    const CliResult result = run_with(plugin, act);
    EXPECT_EQ(result.status, 1) << act;
    EXPECT_THAT(result.out, HasSubstr(text)) << act;
  }
};

TEST_F(ExportedFiles, ARuntimesStrayWriteFailsInEveryTierThoughItThenRefuses) {
  write("typical.tflite", OpCode::RELU, {floats(-1, 2)}, DataType::FLOAT32);
  write("extreme.tflite", OpCode::DIV, {floats(1, 2), floats(0, 1)}, DataType::FLOAT32);
  write("malformed.tflite", OpCode::ADD, {floats(1, 2)}, DataType::FLOAT32);
  export_files("typical.tflite extreme.tflite malformed.tflite --tiers all");
  using Fault = std::pair<std::string_view, std::string_view>;
  for (const auto& [act, text] :
       {Fault{"arena[r->arena_size] = 0x5A", "outside its buffers"},
        Fault{"arena[-1] = 0", "outside its buffers"},
        Fault{"input[8] = 0xFF", "outside its buffers"},
        Fault{"model[-1] = 1", "outside its buffers"},
        Fault{"if (calls % 6 == 0) arena[r->arena_size + 400] = 1", "outside its buffers"},
        Fault{"input[7] ^= 1", "wrote to an input"},
        Fault{"model[9] ^= 1", "wrote to the model"}}) {
    const CliResult result = run_with(kScriptedRuntime, std::format("{}; return \"no\"", act));
    EXPECT_EQ(result.status, 1) << act;
    EXPECT_THAT(result.out, testing::AllOf(HasSubstr(text), HasSubstr("0 passed, 3 failed")))
        << act;
  }
  EXPECT_THAT(run_with(kScriptedRuntime, "memset(arena, 1, r->arena_size); return \"no\"").out,
              HasSubstr("2 passed, 0 failed, 1 not run"));
  expect_failure(kScriptedRuntime, "GIVE(float, 0, 3); return \"no\"", "got 3, allowed 2..2");
}

TEST_F(ExportedFiles, AKernelsOverrunFailsThoughItRefusesFirstOrWritesTheGuardsOwnByte) {
  write("relu.tflite", OpCode::RELU, {floats(-1, 2)}, DataType::FLOAT32);
  export_files("relu.tflite");
  expect_failure(kScriptedKernel, "*end = 0x5A; return \"no\"", "outside its buffers");
  expect_failure(kScriptedKernel, "if (calls == 6) *end = 1; return \"no\"", "outside its buffers");
}

TEST_F(ExportedFiles, AFileThatIsRefusedOrNotRunMakesThePassPartial) {
  write("relu.tflite", OpCode::RELU, {floats(-1, 2)}, DataType::FLOAT32);
  write("relu6.tflite", OpCode::RELU6, {floats(-1, 2)}, DataType::FLOAT32);
  export_files("relu.tflite relu6.tflite");
  EXPECT_EQ(run_with(kScriptedRuntime, "GIVE(float, 0, 2)").status, 0);
  for (const CliResult& result :
       {run_with(kScriptedRuntime, "if (calls > 6) return \"no\"; GIVE(float, 0, 2)"),
        run_with(kScriptedKernel, "((float*)b->output)[0] = 0, ((float*)b->output)[1] = 2")}) {
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.out,
                testing::AllOf(HasSubstr("not run relu6.tflite: "),
                               HasSubstr("1 passed, 0 failed, 1 not run\nPARTLY CHECKED")));
  }
}

TEST_F(ExportedFiles, ASuiteInWhichNoValueIsJudgedIsPartial) {
  export_files("--ops relu --types float32 --tiers typical,malformed --cases 100 --level model");
  const CliResult result = run_with(kScriptedRuntime, "return \"no\"");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("PARTLY CHECKED: no value was judged"));
}

TEST_F(ExportedFiles, BoolsAndWideIntegersAreComparedExactly) {
  write("neg.tflite", OpCode::NEG,
        {pair<int64_t>(DataType::INT64, -(int64_t{1} << 60) - 1, INT64_MAX)}, DataType::INT64);
  export_files("neg.tflite");
  EXPECT_EQ(run_with(kScriptedRuntime, "GIVE(int64_t, 1152921504606846977, -INT64_MAX)").status, 0);
  expect_failure(kScriptedRuntime, "GIVE(int64_t, 1152921504606846976, -INT64_MAX)",
                 "got 1152921504606846976, allowed 1152921504606846977..");
  expect_failure(kScriptedRuntime, "GIVE(int64_t, 1152921504606846977, INT64_MIN)",
                 "got -9223372036854775808,");

  write("greater.tflite", OpCode::GREATER, {floats(2, 1), floats(1, 1)}, DataType::BOOL);
  export_files("greater.tflite");
  EXPECT_EQ(run_with(kScriptedRuntime, "GIVE(uint8_t, 1, 0)").status, 0);
  expect_failure(kScriptedRuntime, "GIVE(uint8_t, 255, 0)", "got 255, allowed 1..1");
  expect_failure(kScriptedRuntime, "GIVE(uint8_t, 1, 1)", "got 1, allowed 0..0");

  // The first left value is 2^-10, which the runtimes' grid takes for 0.
  Tensor left = pair<int8_t>(DataType::INT8, 1, 100);
  Tensor right = pair<int8_t>(DataType::INT8, 0, 0);
  left.quantization = Quantization::per_tensor(0x1p-10F, 0);
  right.quantization = Quantization::per_tensor(0.75F, 0);
  write("near.tflite", OpCode::GREATER, {left, right}, DataType::BOOL);
  export_files("near.tflite");
  EXPECT_EQ(run_with(kScriptedRuntime, "GIVE(uint8_t, 0, 1)").status, 0);
  expect_failure(kScriptedRuntime, "GIVE(uint8_t, 1, 0)", "element 1: got 0");
}

TEST_F(ExportedFiles, Float16ResultsAreReadAsSuch) {
  // 1.5 and the smallest normal number.
  write("neg.tflite", OpCode::NEG, {pair<uint16_t>(DataType::FLOAT16, 0x3E00, 0x0400)},
        DataType::FLOAT16);
  export_files("neg.tflite");
  EXPECT_EQ(run_with(kScriptedRuntime, "GIVE(uint16_t, 0xBE00, 0x8400)").status, 0);
  expect_failure(kScriptedRuntime, "GIVE(uint16_t, 0xBE01, 0x8400)", "element 0: got -1.50097");
  expect_failure(kScriptedRuntime, "GIVE(uint16_t, 0xBE00, 0x83FF)", "element 1: got -6.097");
}

TEST_F(ExportedFiles, NanAndInfinityAreRightOnlyWhereTheyAreDue) {
  write("neg.tflite", OpCode::NEG, {floats(NAN, INFINITY)}, DataType::FLOAT32);
  export_files("neg.tflite --ieee");
  EXPECT_EQ(run_with(kScriptedRuntime, "GIVE(float, NAN, -INFINITY)").status, 0);
  expect_failure(kScriptedRuntime, "GIVE(float, 0, -INFINITY)", "element 0: got 0, allowed nan");
  expect_failure(kScriptedRuntime, "GIVE(float, NAN, -3.4028234e38f)", "allowed -inf..-inf");
  expect_failure(kScriptedRuntime, "GIVE(float, NAN, NAN)", "element 1: got nan");
}

TEST_F(Export, AFileNameStaysText) {
  const std::string name =
      "a\"b*\\c?"
      "?).tflite";
  std::filesystem::copy_file(folder_.path() / reproducer_of({"leaky", "", ""}),
                             folder_.path() / name);
  must_run(std::format("litecheck export '{}' --embed {} --out test.c", name, source(kPlanted)));
  compile("");
  EXPECT_THAT(shell("PLANTED_FAULT=leaky ./test").out, HasSubstr("FAIL " + name));
}

TEST_F(Export, BadInputWritesNothing) {
  const std::string file = reproducer_of({"leaky", "", ""});
  expect_usage_error("export " + file + " missing.tflite --out test.c", "missing.tflite");
  expect_usage_error("export " + file + " --out " + file, "named twice");
  expect_usage_error("export " + file + " --ops RELU --out test.c", "--ops");
  expect_usage_error("export --embed plugin.cc --out test.c", "a .c file");
  expect_usage_error("export --ops RESHAPE --level kernel --out test.c", "nothing to export");
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "test.c"));
}

TEST_F(Export, ShowPrintsACaseInWordsAndGoesOnPastABadFile) {
  const CliResult result =
      shell("litecheck show missing.tflite " + reproducer_of({"leaky", "", ""}));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.errors, HasSubstr("missing.tflite"));
  EXPECT_THAT(result.out, HasSubstr("RELU float32, "));
  EXPECT_THAT(result.out, HasSubstr("input 0     float32 [1] = -"));
  EXPECT_THAT(result.out, HasSubstr("recorded    wrong: output 0 element 0"));
}

using ExportWithKnown = PluginFixture;

TEST_F(ExportWithKnown, LeavesOutOnlyWhatAnEntryDescribes) {
  const auto status_with = [&](const std::string& conditions) {
    folder_.write("known.toml",
                  "[[known]]\nop = 'RELU'\ntype = 'float32'\nkind = 'unwritten'\nreason = 'Tail'\n"
                  "conditions = '" +
                      conditions + "'\n");
    must_run(
        "litecheck export --ops RELU --types float32 --cases 20 --level kernel --out suite.c "
        "--known known.toml --embed " +
        source(kPlanted));
    must_run("cc -std=c99 suite.c -lm" + planting("drops-tail"));
    return shell("./a.out").status;
  };
  EXPECT_EQ(status_with("elements % 4 != 0"), 0);
  EXPECT_EQ(status_with("elements % 4 = 0"), 1);
}

}  // namespace
}  // namespace litecheck::harness
