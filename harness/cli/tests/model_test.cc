#include "harness/cli/tests/cli.h"
#include "harness/commands/npy.h"
#include "model/sparse.h"
#include "model/writer.h"

namespace litecheck::harness {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kHostileName = "../<script>x</script>\x1b[0m";

Tensor activation(int32_t channels, std::string name = "") {
  return {.type = DataType::INT8,
          .shape = {1, 4, 4, channels},
          .quantization = Quantization::per_tensor(0.25F, 0),
          .name = std::move(name)};
}

// RELU, then a 1x1 depthwise layer with RELU6 that doubles the channels, then RELU.
Subgraph three_layers() {
  Subgraph graph{
      .tensors = {activation(2),
                  activation(2),
                  activation(4, kHostileName),
                  activation(4),
                  {DataType::INT8,
                   {1, 1, 1, 4},
                   Quantization::per_tensor(0.3F, 0),
                   Buffer::copy_of("\1\3\5\7"s),
                   true,
                   false,
                   "weights"},
                  {DataType::INT32,
                   {4},
                   Quantization::per_tensor(0.075F, 0),
                   Buffer::copy_of(std::array{1, 2, 3, 4}),
                   true,
                   false,
                   "bias"}},
      .operators = {{.code = OpCode::RELU, .inputs = {0}, .outputs = {1}},
                    {.code = OpCode::DEPTHWISE_CONV_2D, .inputs = {1, 4, 5}, .outputs = {2}},
                    {.code = OpCode::RELU, .inputs = {2}, .outputs = {3}}},
      .inputs = {0},
      .outputs = {3}};
  graph.operators[1].options.Set(
      schema::DepthwiseConv2DOptionsT{.stride_w = 1,
                                      .stride_h = 1,
                                      .depth_multiplier = 2,
                                      .fused_activation_function = Activation::RELU6});
  return graph;
}

std::vector<std::string> verdicts(const CliResult& result) {
  std::vector<std::string> list;
  for (const Json& layer : result.report["layers"]) list.push_back(layer["verdict"]);
  return list;
}

class ModelCommand : public Cli {
 protected:
  CliResult check(const Subgraph& graph, const std::string& more = "") {
    folder_.write("m.tflite", write_model(graph).bytes());
    return litecheck("model m.tflite " + more);
  }
};

TEST_F(ModelCommand, NamesTheWrongLayerAndShrinksIt) {
  EXPECT_EQ(check(three_layers()).status, 0);
  const CliResult result = check(three_layers(), planted("ignores-activation"));
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(verdicts(result), ElementsAre("ok", "wrong", "ok"));
  ASSERT_EQ(result.findings().size(), 1U);
  const Json& finding = result.findings()[0];
  EXPECT_EQ(finding["layer"], 1);
  EXPECT_EQ(finding["input_values"], 3);
  EXPECT_THAT(finding["reproducer"].get<std::string>(),
              testing::MatchesRegex("findings/depthwise_conv_2d-int8-[0-9a-f]+.tflite"));
  EXPECT_EQ(shell(finding["replay"]).status, 1);
}

TEST_F(ModelCommand, AFaultOnlyInTheWholeModelIsToldApart) {
  const CliResult result = check(three_layers(), planted("shares-live-tensors"));
  EXPECT_THAT(verdicts(result), ElementsAre("ok", "ok", "ok"));
  ASSERT_EQ(result.findings().size(), 1U);
  EXPECT_EQ(result.findings()[0]["kind"], "whole-model");
  EXPECT_EQ(result.findings()[0]["ops"].size(), 2U);
  EXPECT_EQ(shell(result.findings()[0]["replay"]).status, 1);
}

TEST_F(ModelCommand, LayersAfterAnUncheckedOneAreStillChecked) {
  Subgraph graph = three_layers();
  graph.operators[0].code = OpCode::CUSTOM;
  graph.operators[0].custom_name = "Mine";
  const CliResult result = check(graph);
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(verdicts(result), ElementsAre("unchecked", "ok", "ok"));
  const CliResult allowed = check(graph, "--allow-unchecked");
  EXPECT_EQ(allowed.status, 0);
  EXPECT_THAT(allowed.out, testing::AllOf(HasSubstr("PARTLY CHECKED, 1 of 3"),
                                          testing::Not(HasSubstr("PASSED"))));
  EXPECT_EQ(check(graph, planted("ignores-activation")).status, 1);
}

TEST_F(ModelCommand, ACustomOpMayHaveScratchOperands) {
  Subgraph graph = three_layers();
  graph.tensors.push_back({DataType::UINT8, {64}});
  graph.operators[0].inputs.push_back(6);
  EXPECT_THAT(check(graph).errors, HasSubstr("tensor 6 is read before it has a value"));
  graph.operators[0].code = OpCode::CUSTOM;
  graph.operators[0].custom_name = "Accelerator";
  EXPECT_THAT(verdicts(check(graph)), ElementsAre("unchecked", "ok", "ok"));
}

TEST_F(ModelCommand, ASecondRuntimeJudgesWhatTheOracleCannot) {
  const Tensor vector{.shape = {1, 9}};
  const Subgraph graph = single_op_graph({.code = OpCode::RELU_0_TO_1}, {vector}, {vector});
  EXPECT_EQ(check(graph, "--target litert:builtin").status, 2);
  const CliResult result = check(graph, "--target litert:builtin --against litert:ref");
  EXPECT_EQ(result.status, 0) << result.out << result.errors;
  EXPECT_THAT(result.out, HasSubstr("layers 0 rest on litert:ref"));
  const CliResult wrong = check(graph, planted("clamps-at-minus-1") + "--against litert:ref");
  ASSERT_EQ(wrong.findings().size(), 1U) << wrong.out;
  EXPECT_EQ(shell(wrong.findings()[0]["replay"]).status, 1);
}

TEST_F(ModelCommand, ALayerWithoutAnAnswerDoesNotSpoilTheNext) {
  const Tensor vector{.shape = {4}};
  const Subgraph graph{
      .tensors = {vector,
                  {.shape = {}, .data = Buffer::copy_of(std::array{0.0F}), .is_constant = true},
                  vector,
                  vector},
      .operators = {{.code = OpCode::DIV, .inputs = {0, 1}, .outputs = {2}},
                    {.code = OpCode::RELU, .inputs = {2}, .outputs = {3}}},
      .inputs = {0},
      .outputs = {3}};
  EXPECT_THAT(verdicts(check(graph)), ElementsAre("unchecked", "ok"));
}

TEST_F(ModelCommand, ACrashOnDriftedInputsIsAFinding) {
  // Quartering rounds differently, so the second layer is run on clean and on drifted inputs.
  Subgraph graph = three_layers();
  graph.tensors[1].quantization.scales = {1};
  graph.operators.pop_back();
  graph.outputs = {2};
  EXPECT_GT(check(graph, planted("rounds-once")).report["layers"][0]["drift"], 0);
  const CliResult result = check(graph, planted("rounds-once dies-on-third-case"));
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(verdicts(result), ElementsAre("ok", "wrong"));
}

TEST_F(ModelCommand, ASparseBiasTakesUpHeadroom) {
  Subgraph graph = three_layers();
  Tensor& bias = graph.tensors[5];
  bias.data = Buffer::copy_of(std::array{0, 0, INT32_MAX, 0});
  bias.sparsity = {{.axis = 0, .extent = 4, .segments = {0}}};
  bias = compressed(bias);
  EXPECT_THAT(check(graph).out, HasSubstr("the accumulator of channel 2 has no headroom"));
}

TEST_F(ModelCommand, RuleWarningsNameTheTensorAndDoNotFail) {
  Subgraph graph = three_layers();
  graph.tensors[5].quantization.scales = {1};
  const CliResult result = check(graph);
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("layer 1, 'bias': the bias scale of channel 0 is 1"));

  graph.tensors[4].data = Buffer::copy_of("\x80\1\1\1"s);
  graph.tensors[4].quantization = {{1, 1, 1, 1}, {0, 0, 0, 1}, 0};
  graph.tensors[5].data = Buffer::copy_of(std::array{INT32_MAX, 0, 0, 0});
  graph.operators[2].code = OpCode::MAX_POOL_2D;
  graph.tensors[3].quantization.zero_points = {1};
  const std::string out = check(graph).out;
  for (const char* rule : {"along axis 0", "zero point of int8 weights", "are -128", "no headroom",
                           "must be shared"}) {
    EXPECT_THAT(out, HasSubstr(rule));
  }
}

TEST_F(ModelCommand, TakesTheUsersInput) {
  folder_.write("zeros.bin", std::string(32, '\0'));
  EXPECT_EQ(check(three_layers(), planted("ignores-activation") + "--input zeros.bin").status, 0);
  folder_.write("short.bin", "abc");
  expect_usage_error("model m.tflite --input short.bin",
                     "has 3 bytes, but the tensor, int8 [1,4,4,2], takes 32");
  expect_usage_error("model m.tflite --input zeros.bin --input zeros.bin", "once for each");
  expect_usage_error("model m.tflite --json m.tflite", "named twice");
  expect_usage_error("model zeros.bin", "not a .tflite file");
}

std::string npy(const std::string& header, const std::string& data) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(Npy, ReadsEitherOrderAndSaysWhatDoesNotFit) {
  const Tensor input{DataType::INT16, {1, 2, 2}, Quantization::per_tensor(0.5, 0)};
  const auto read = [&](const std::string& file) {
    return read_input_frames(as_bytes(file), input).transform([](const std::vector<Feed>& frames) {
      return frames.at(0).data;
    });
  };
  const Buffer expected = Buffer::copy_of(std::array<int16_t, 4>{1, 2, 3, 4});
  EXPECT_EQ(read(npy("{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2), }\n",
                     "\1\0\2\0\3\0\4\0"s)),
            expected);
  EXPECT_EQ(read(npy("{'descr': '>i2', 'fortran_order': True, 'shape': (1, 2, 2), }\n",
                     "\0\1\0\3\0\2\0\4"s)),
            expected);
  EXPECT_EQ(
      read(npy("{'descr': '<f4', 'shape': (2, 2)}",
               std::string(as_text(Buffer::copy_of(std::array{0.5F, 1.1F, 1.4F, 2.0F}).bytes())))),
      expected);
  EXPECT_THAT(read(npy("{'descr': '<i8', 'shape': (2, 2)}", "")), FailsWith("it holds int64"));
  EXPECT_THAT(read(npy("{'descr': '<i2', 'shape': (5,)}", "")), FailsWith("has shape [5]"));
  EXPECT_THAT(read(npy("{'descr': '<i2', 'shape': (2, 2)}", "abc")), FailsWith("3 bytes of data"));
}

TEST(Npy, TurnsEachPartOfAComplexNumberAround) {
  const auto read = [](DataType type, const std::string& code, const std::string& data) {
    const std::string file = npy("{'descr': '" + code + "', 'shape': (1,)}", data);
    return to_doubles(type, read_input_frames(as_bytes(file), {type, {1}}).value().at(0).data);
  };
  EXPECT_EQ(read(DataType::COMPLEX64, ">c8", "\x3F\x80\0\0\xC0\0\0\0"s), (std::vector{1.0, -2.0}));
  EXPECT_EQ(read(DataType::FLOAT16, "<f2", "\0\x3E"s), std::vector{1.5});
}

TEST_F(ModelCommand, TakesFramesAndOpenShapes) {
  const auto zeros = [](const std::string& shape, size_t bytes) {
    return npy("{'descr': '|i1', 'shape': (" + shape + ")}", std::string(bytes, '\0'));
  };
  folder_.write("three.npy", zeros("3, 1, 4, 4, 2", 96));
  EXPECT_EQ(check(three_layers(), "--input three.npy").report["checked"], 9);
  folder_.write("frames/2.bin", std::string(32, '\0'));
  folder_.write("frames/10.npy", zeros("4, 4, 2", 32));
  EXPECT_EQ(check(three_layers(), "--input frames").report["checked"], 6);

  Subgraph open = three_layers();
  open.tensors[0].open_axes = 2;
  folder_.write("tall.npy", zeros("1, 5, 4, 2", 40));
  const CliResult tall = check(open, "--input tall.npy");
  EXPECT_EQ(tall.status, 0) << tall.out << tall.errors;
  EXPECT_EQ(tall.report["values"], 40 + 80 + 80);
  expect_usage_error("model m.tflite --input tall.npy --signature other", "no signature 'other'");
}

TEST_F(ModelCommand, TakesArraysByNameOrPlace) {
  Subgraph graph = three_layers();
  graph.tensors[0].name = "serving_default_image:0";
  graph.tensors.push_back({DataType::FLOAT32, {1}});
  graph.tensors.back().name = "gain";
  graph.inputs.push_back(6);
  const auto pack = [&](const std::string& image, const std::string& gain) {
    folder_.write(image, npy("{'descr': '|i1', 'shape': (2, 4, 4, 2)}", std::string(64, '\1')));
    folder_.write(gain, npy("{'descr': '<f4', 'shape': (1,)}", std::string(4, '\0')));
    EXPECT_EQ(shell(std::format("cmake -E tar cf in.npz --format=zip {} {}", image, gain)).status,
              0);
    return check(graph, "--input in.npz");
  };
  EXPECT_EQ(pack("arr_0.npy", "arr_1.npy").report["checked"], 6);
  EXPECT_EQ(pack("Serving_default_image_0.npy", "gain.npy").report["checked"], 6);
  EXPECT_THAT(pack("picture.npy", "gain.npy").errors, HasSubstr("no array for input 0"));
  EXPECT_THAT(pack("arr_1.npy", "arr_0.npy").errors, HasSubstr("arr_0.npy: "));
}

TEST_F(ModelCommand, JudgesADump) {
  Subgraph graph = three_layers();
  graph.operators.resize(1);
  graph.operators.push_back({.code = OpCode::RELU6, .inputs = {1}, .outputs = {6}});
  graph.tensors.push_back(activation(2, "head/Relu6"));
  graph.outputs = {6};
  folder_.write("dump/0.bin", std::string(32, 40));
  folder_.write("dump/t1.bin", std::string(32, 40));
  const CliResult part = check(graph, "--dump dump");
  EXPECT_EQ(part.status, 2);
  EXPECT_THAT(part.out, HasSubstr("the dump lacks tensor 6"));

  folder_.write("dump/head/Relu6.bin", std::string(32, 24));
  EXPECT_EQ(check(graph, "--dump dump").status, 0);
  folder_.write("dump/head/Relu6.bin", std::string(32, 40));
  const CliResult wrong = check(graph, "--dump dump");
  EXPECT_THAT(verdicts(wrong), ElementsAre("ok", "wrong"));
  EXPECT_EQ(shell(wrong.findings().at(0)["replay"]).status, 1);

  folder_.write("dump/head/Relu6.bin", "cut");
  expect_usage_error("model m.tflite --dump dump", "head/Relu6.bin: it has 3 bytes");
  folder_.write("dump/6.npy", "");
  expect_usage_error("model m.tflite --dump dump", "name the same tensor");
}

TEST_F(ModelCommand, ItsPiecesAreGraphs) {
  folder_.write("m.tflite", write_model(three_layers()).bytes());
  const CliResult right = litecheck("graphs --pieces-of m.tflite");
  EXPECT_EQ(right.status, 0) << right.out;
  EXPECT_EQ(right.report["graphs"]["checked"], 3);
  EXPECT_EQ(
      litecheck("graphs --pieces-of m.tflite --html page.html" + planted("shares-live-tensors"))
          .status,
      1);
  EXPECT_THAT(folder_.read("page.html"),
              testing::AllOf(HasSubstr("graphs of m.tflite"), HasSubstr("(an output)</text>")));
}

TEST_F(ModelCommand, TheHtmlReportShowsNamesAsTextInABrowser) {
  const CliResult result =
      check(three_layers(), planted("ignores-activation") + "--html page.html");
  EXPECT_THAT(result.out, testing::Not(HasSubstr("\x1b")));
  EXPECT_THAT(folder_.read("page.html"),
              testing::Not(testing::ContainsRegex("<script|src=|href=|url\\(")));
  if (shell("command -v chromium").status != 0) GTEST_SKIP() << "`./dev test` installs Chromium";
  const CliResult page = shell(
      "chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
      "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --dump-dom "
      "\"file://$PWD/page.html\"");
  for (const char* part :
       {"../&lt;script&gt;x&lt;/script&gt;\\x1b[0m", "activation != NONE", "<i class=\"x\"></i>",
        "Error against the bound", "<td>WRONG</td>", "1 FAIL"}) {
    EXPECT_THAT(page.out, HasSubstr(part));
  }
}

class RealModel : public Cli {
 protected:
  void SetUp() override {
    if (data_folder("models").empty()) GTEST_SKIP() << kNoData;
  }
  CliResult check(const std::string& name, const std::string& more = "") {
    return litecheck(
        std::format("model '{}' {}", (data_folder("models") / (name + ".tflite")).string(), more));
  }
};

TEST_F(RealModel, OnesOfSupportedOpsPass) {
  for (const char* name : {"ad01_int8", "kws_ref_model", "micro_speech_quantized", "person_detect",
                           "pretrainedResnet", "pretrainedResnet_quant"}) {
    const CliResult result = check(name);
    EXPECT_EQ(result.status, 0) << name << result.out << result.errors;
    EXPECT_THAT(result.out, HasSubstr("agrees with its layers"));
  }
}

TEST_F(RealModel, UnknownCustomOpsAreUnchecked) {
  const CliResult result = check("audio_preprocessor_int8");
  EXPECT_EQ(result.status, 2);
  EXPECT_GT(result.report["checked"], 0);
  EXPECT_THAT(result.out, HasSubstr("custom ops"));
}

TEST_F(RealModel, StreamingAndRecurrentOnesPass) {
  if (data_folder("zoo").empty()) GTEST_SKIP() << kNoData;
  for (const char* name :
       {"../zoo/mww_v2_vad", "../zoo/keyword_svdf_int16", "../zoo/movie_review_text",
        "trained_lstm_int8", "kws_ref_model_float32"}) {
    const CliResult result = check(name);
    EXPECT_EQ(result.status, 0) << name << result.out << result.errors;
  }
}

TEST_F(RealModel, AFaultInOneLayerNamesExactlyThatLayer) {
  const CliResult result = check("vww_96_int8", planted("drops-bias-at-64-by-2"));
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  EXPECT_EQ(result.findings()[0]["layer"], 11);
}

TEST_F(RealModel, AnotherRoundingIsDriftAndNoFault) {
  const CliResult result = check("vww_96_int8", "--rounding single");
  EXPECT_EQ(result.status, 0) << result.out;
  EXPECT_GT(result.report["layers"][20]["drift"], 0);
}

TEST_F(RealModel, RecordedLayersPassOnTheirRecordAndOnTheReference) {
  for (const char* target : {"recorded", "reference"}) {
    const CliResult result =
        litecheck(std::format("replay '{}' --target {}", data_folder("recorded").string(), target));
    EXPECT_EQ(result.status, 0) << result.out << result.errors;
    EXPECT_EQ(result.report["checked"], 66);
    EXPECT_EQ(result.report["tiers"]["extreme"], 0);
  }
}

}  // namespace
}  // namespace litecheck::harness
