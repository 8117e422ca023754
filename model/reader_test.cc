#include "model/reader.h"

#include "model/test_support.h"
#include "model/writer.h"

namespace litecheck {
namespace {

// A depthwise layer with two channels.
Subgraph example() {
  Operator op{.code = OpCode::DEPTHWISE_CONV_2D, .version = 3};
  op.options.Set(
      schema::DepthwiseConv2DOptionsT{.stride_w = 1, .stride_h = 1, .depth_multiplier = 2});
  return single_op_graph(
      op,
      {{DataType::INT8, {1, 1, 1, 1}, Quantization::per_tensor(1, 0)},
       {DataType::INT8,
        {1, 1, 1, 2},
        {{1, 2}, {0, 0}, 3},
        Buffer::copy_of(std::array<int8_t, 2>{3, 4}),
        true},
       {DataType::INT32, {2}, {{1, 2}, {0, 0}, 0}, Buffer::copy_of(std::array{5, 6}), true}},
      {{DataType::INT8, {1, 1, 1, 2}, Quantization::per_tensor(1, 0)}});
}

// The example as another writer might store it.
template <typename Change>
std::vector<uint8_t> stored_with(Change change) {
  const std::unique_ptr<schema::ModelT> file =
      schema::UnPackModel(write_model(example()).bytes().data());
  change(*file, *file->subgraphs[0]);
  flatbuffers::FlatBufferBuilder builder;
  schema::FinishModelBuffer(builder, schema::Model::Pack(builder, file.get()));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

using File = schema::ModelT;
using Graph = schema::SubGraphT;

template <typename Change>
void expect_same_model(Change change, size_t deviations) {
  const Result<ModelFile> file = read_model(stored_with(change));
  ASSERT_TRUE(file) << file.error();
  EXPECT_EQ(write_model(file->model), write_model(example()));
  EXPECT_EQ(file->deviations.size(), deviations);
}

TEST(Reader, TakesTheOldOpCodeField) {
  expect_same_model([](File& file, Graph&) { file.operator_codes[0]->builtin_code = OpCode::ADD; },
                    0);
}

TEST(Reader, MendsWhatOldConvertersWrote) {
  expect_same_model(
      [](File&, Graph& graph) {
        graph.operators[0]->builtin_options.AsDepthwiseConv2DOptions()->depth_multiplier = 0;
        graph.tensors[1]->quantization->zero_point = {0};
        graph.tensors[2]->quantization->quantized_dimension = 3;
      },
      3);
}

TEST(Reader, TakesEmptyBuffersAndBufferZeroAsNoData) {
  expect_same_model(
      [](File& file, Graph& graph) {
        file.buffers[0]->data = {1, 2};
        graph.tensors[0]->buffer = static_cast<uint32_t>(file.buffers.size());
        file.buffers.push_back(std::make_unique<schema::BufferT>());
      },
      0);
}

TEST(Reader, FindsDataAfterTheFlatbuffer) {
  std::vector<uint8_t> bytes = stored_with([](File& file, Graph& graph) {
    *file.buffers[graph.tensors[1]->buffer] = {.data = {}, .offset = 4096, .size = 2};
  });
  EXPECT_THAT(read_model(bytes), FailsWith("past the end"));
  bytes.resize(4096);
  bytes.insert(bytes.end(), {3, 4, 'P', 'K'});
  EXPECT_EQ(write_model(read_model(bytes).value().model), write_model(example()));
}

TEST(Reader, RefusesAnOffsetThatWraps) {
  EXPECT_THAT(read_model(stored_with([](File& file, Graph&) {
                *file.buffers[1] = {.data = {}, .offset = UINT64_MAX, .size = 2};
              })),
              FailsWith("past the end"));
}

TEST(Reader, RefusesForeignAndTruncatedFiles) {
  EXPECT_THAT(read_model(as_bytes("a text file, not a model")), FailsWith("not a .tflite file"));
  const Buffer whole = write_model(example());
  // The file ends with up to 15 bytes of padding.
  for (size_t size = 0; size + 16 <= whole.size(); ++size) {
    EXPECT_FALSE(read_model(Buffer::copy_of(whole.bytes().first(size)).bytes())) << size;
  }
}

TEST(Reader, RefusesBrokenReferences) {
  const auto read_with = [](auto change) { return read_model(stored_with(change)); };
  EXPECT_THAT(read_with([](File&, Graph& graph) { graph.operators[0]->inputs[0] = 4; }),
              FailsWith("out of range"));
  EXPECT_THAT(read_with([](File&, Graph& graph) { graph.operators[0]->opcode_index = 1; }),
              FailsWith("out of range"));
  EXPECT_THAT(read_with([](File&, Graph& graph) { graph.tensors[1]->buffer = 9; }),
              FailsWith("out of range"));
  EXPECT_THAT(read_with([](File&, Graph& graph) { graph.operators[0]->outputs = {0}; }),
              FailsWith("twice"));
  EXPECT_THAT(read_with([](File&, Graph& graph) { graph.inputs = {}; }),
              FailsWith("before it has"));
  EXPECT_THAT(read_with([](File&, Graph& graph) { graph.tensors[2]->shape = {3}; }),
              FailsWith("needs 12 bytes"));
  EXPECT_THAT(read_with([](File& file, Graph&) { file.subgraphs.clear(); }),
              FailsWith("no subgraph"));
}

TEST(Reader, RefusesWhatIsPastTheLimits) {
  const auto with_shape = [](const Shape& shape) {
    return stored_with([&](File&, Graph& graph) { graph.tensors[0]->shape = shape; });
  };
  EXPECT_THAT(read_model(with_shape(Shape(9, 1))), FailsWith("rank 9"));
  EXPECT_THAT(read_model(with_shape({-1})), FailsWith("negative"));
  EXPECT_THAT(read_model(with_shape(Shape(8, INT32_MAX))), FailsWith("limit of 1073741824 bytes"));
  EXPECT_THAT(read_model(with_shape({0, INT32_MAX, INT32_MAX})), FailsWith("limit"));
  EXPECT_THAT(read_model(with_shape({100}), {.tensor_bytes = 111}), FailsWith("limit of 111"));
  EXPECT_TRUE(read_model(with_shape({100}), {.tensor_bytes = 112}));
}

TEST(Reader, RefusesOneTableThatIsReusedManyTimes) {
  const auto read_repeated = [](size_t copies, size_t name_bytes) {
    flatbuffers::FlatBufferBuilder builder;
    const auto name = builder.CreateString(std::string(name_bytes, 'x'));
    const std::vector tensors(copies, schema::CreateTensor(builder, 0, DataType::INT8, 0, name));
    const std::vector graphs{schema::CreateSubGraphDirect(builder, &tensors)};
    schema::FinishModelBuffer(builder, schema::CreateModelDirect(builder, 3, nullptr, &graphs));
    return read_model({builder.GetBufferPointer(), builder.GetSize()});
  };
  EXPECT_THAT(read_repeated(50'000, 1'000'000), FailsWith("reuses its tables"));
  EXPECT_THAT(read_repeated(kMaxTableCount + 1, 1), FailsWith("more than 100000"));
}

TEST(Writer, AlignsDataAndLeavesBufferZeroEmpty) {
  const Buffer bytes = write_model(example());
  const auto& buffers = *schema::GetModel(bytes.bytes().data())->buffers();
  ASSERT_EQ(buffers.size(), 3U);
  EXPECT_EQ(buffers[0]->data(), nullptr);
  EXPECT_EQ((buffers[1]->data()->Data() - bytes.bytes().data()) % 16, 0);
  EXPECT_EQ((buffers[2]->data()->Data() - bytes.bytes().data()) % 16, 0);
}

TEST(Writer, NamesEveryTensorAndSubgraph) {
  const Subgraph graph = read_model(write_model(example()).bytes()).value().model.main();
  EXPECT_EQ(graph.name, "subgraph_0");
  std::set<std::string> names{""};
  for (const Tensor& tensor : graph.tensors) EXPECT_TRUE(names.insert(tensor.name).second);
}

TEST(Reader, ReadsEverySubgraphAndSignature) {
  Model model{{example(), example()}, {{"decode", 1, {{"x", 0}}, {{"y", 3}}}}};
  const Model read = read_model(write_model(model).bytes()).value().model;
  EXPECT_EQ(read.subgraphs.size(), 2U);
  EXPECT_EQ(read.signatures, model.signatures);

  model.subgraphs[1].operators[0].inputs[0] = 9;
  EXPECT_THAT(read_model(write_model(model).bytes()), FailsWith("subgraph 1: tensor index 9"));
  model.subgraphs.pop_back();
  EXPECT_THAT(read_model(write_model(model).bytes()), FailsWith("names subgraph 1"));
}

TEST(Reader, OpensRealModels) {
  if (data_folder("models").empty()) GTEST_SKIP() << kNoData;
  size_t operators = 0;
  for (const auto& entry : std::filesystem::directory_iterator(data_folder("models"))) {
    const Result<ModelFile> file = read_model(read_file(entry.path(), 1 << 30).value().bytes());
    ASSERT_TRUE(file) << entry.path() << ": " << file.error();
    operators += file->model.main().operators.size();
  }
  EXPECT_GT(operators, 100U);
}

}  // namespace
}  // namespace litecheck
