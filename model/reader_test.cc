#include "model/reader.h"

#include <numeric>

#include "model/storage.h"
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
std::vector<uint8_t> stored_with(Change change, const Subgraph& graph = example()) {
  const std::unique_ptr<schema::ModelT> file =
      schema::UnPackModel(write_model(graph).bytes().data());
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

TEST(Reader, LeavesALargeConstantInTheFileAndKeepsThatAlive) {
  std::vector<float> values(1 << 15);
  std::iota(values.begin(), values.end(), 0.0F);
  const Tensor constant{.shape = {1 << 15}, .data = Buffer::copy_of(values), .is_constant = true};
  Buffer bytes =
      write_model(single_op_graph({OpCode::RELU}, {constant}, {{.shape = constant.shape}}));
  const Buffer data = read_model(bytes).value().model.main().tensors[0].data;
  EXPECT_TRUE(std::less{}(bytes.bytes().data(), data.bytes().data()) &&
              std::less{}(data.bytes().data(), &bytes.bytes().back()));
  bytes = {};
  EXPECT_EQ(data, constant.data);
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

// A 4x6 matrix in blocks of 2x3, each stored by column. Only the lower left block is there.
Subgraph sparse_example() {
  Tensor sparse{DataType::INT8, {4, 6}, {}, Buffer::copy_of(std::vector<int8_t>(6, 1)), true};
  sparse.sparsity = {{0, false, 2}, {1, false, 2, {0, 0, 1}, {0}}, {1, true, 3}, {0, true, 2}};
  return single_op_graph({.code = OpCode::DENSIFY}, {sparse}, {{DataType::INT8, {4, 6}}});
}

Subgraph written_and_read(const Subgraph& graph) {
  return read_model(write_model(graph).bytes()).value().model.main();
}

TEST(Writer, StoresSparsityAsTheFormatHasIt) {
  const std::unique_ptr<File> file =
      schema::UnPackModel(write_model(sparse_example()).bytes().data());
  const schema::SparsityParametersT& stored = *file->subgraphs[0]->tensors[0]->sparsity;
  EXPECT_THAT(stored.traversal_order, testing::ElementsAre(0, 1, 3, 2));
  EXPECT_THAT(stored.block_map, testing::ElementsAre(0, 1));
  EXPECT_THAT(stored.dim_metadata[1]->array_segments.AsUint8Vector()->values,
              testing::ElementsAre(0, 0, 1));
  EXPECT_EQ(stored.dim_metadata[2]->dense_size, 3);
  EXPECT_EQ(written_and_read(sparse_example()).tensors[0].sparsity,
            sparse_example().tensors[0].sparsity);
}

TEST(Reader, TakesSparseIndicesOfEachWidth) {
  for (const int32_t last : {255, 256, 65535, 65536}) {
    Subgraph graph = sparse_example();
    graph.tensors[0].shape = {last + 1};
    graph.tensors[0].sparsity = {{0, false, last + 1, {0, 6}, {0, 1, 2, 3, 4, last}}};
    EXPECT_EQ(written_and_read(graph).tensors[0].sparsity, graph.tensors[0].sparsity);
  }
}

TEST(Reader, RefusesUnsoundSparsity) {
  using Stored = schema::SparsityParametersT;
  const auto read_with = [](void (*change)(Stored&)) {
    return read_model(stored_with([&](File&, Graph& graph) { change(*graph.tensors[0]->sparsity); },
                                  sparse_example()));
  };
  static constexpr auto kSetRows = [](Stored& stored, std::vector<uint8_t> segments,
                                      std::vector<uint8_t> indices) {
    stored.dim_metadata[1]->array_segments.AsUint8Vector()->values = std::move(segments);
    stored.dim_metadata[1]->array_indices.AsUint8Vector()->values = std::move(indices);
  };
  const std::pair<void (*)(Stored&), const char*> faults[] = {
      {[](Stored& s) { s = {}; }, "one level for each"},
      {[](Stored& s) { s.dim_metadata.pop_back(); }, "one level for each"},
      {[](Stored& s) { s.traversal_order[0] = -1; }, "dimension -1"},
      {[](Stored& s) { s.traversal_order[0] = 1; }, "traversal order"},
      {[](Stored& s) { s.traversal_order = {3, 1, 0, 2}; }, "traversal order"},
      {[](Stored& s) { s.block_map[0] = 2; }, "axis 2"},
      {[](Stored& s) { s.dim_metadata[0]->dense_size = 3; }, "extent of axis 0"},
      {[](Stored& s) { s.dim_metadata[2]->dense_size = 4; }, "extent of axis 1"},
      {[](Stored& s) { s.dim_metadata[2]->dense_size = 0; }, "extent of 0"},
      {[](Stored& s) { s.dim_metadata[1]->array_segments.Reset(); }, "nor has segments"},
      {[](Stored& s) { kSetRows(s, {0, 1}, {0}); }, "among 2 parents"},
      {[](Stored& s) { kSetRows(s, {0, 9, 1}, {0}); }, "segments"},
      {[](Stored& s) { kSetRows(s, {0, 0, 2}, {0}); }, "segments"},
      {[](Stored& s) { kSetRows(s, {0, 0, 1}, {2}); }, "index 2"},
      {[](Stored& s) { kSetRows(s, {0, 0, 2}, {1, 1}); }, "index 1"},
      {[](Stored& s) { kSetRows(s, {0, 1, 2}, {1, 1}); }, "needs 12 bytes"},
  };
  for (const auto& [change, reason] : faults) EXPECT_THAT(read_with(change), FailsWith(reason));
}

TEST(Storage, OnlyDensifyReadsASparseTensor) {
  Subgraph graph = sparse_example();
  EXPECT_EQ(unreadable_operand(only_node(graph)), std::nullopt);
  graph.operators[0].code = OpCode::RELU;
  EXPECT_EQ(unreadable_operand(only_node(graph)), "a sparse operand");
  graph.outputs = {0};
  EXPECT_THAT(validate(graph), FailsWith("is an output"));
}

// Nine int4 weights in blocks of three.
Subgraph blockwise_example() {
  const Tensor weights{DataType::INT4,
                       {3, 3},
                       {.scales = {0.5, 0x1p-20, 3}, .zero_points = {0, 0, 0}, .block_size = 3},
                       Buffer::copy_of(std::vector<uint8_t>(5, 0x21)),
                       true};
  return single_op_graph({.code = OpCode::DEQUANTIZE}, {weights}, {{DataType::FLOAT32, {3, 3}}});
}

TEST(Writer, StoresBlockScalesAsAFloat16Tensor) {
  const std::unique_ptr<File> file =
      schema::UnPackModel(write_model(blockwise_example()).bytes().data());
  const Graph& graph = *file->subgraphs[0];
  EXPECT_EQ(graph.tensors[0]->quantization->details.AsBlockwiseQuantization()->scales, 2);
  EXPECT_THAT(graph.tensors[2]->shape, testing::ElementsAre(3, 1));
  EXPECT_THAT(file->buffers[graph.tensors[2]->buffer]->data,
              testing::ElementsAre(0x00, 0x38, 0x10, 0x00, 0x00, 0x42));

  const Subgraph read = written_and_read(blockwise_example());
  EXPECT_EQ(read.tensors[0].quantization, blockwise_example().tensors[0].quantization);
  EXPECT_EQ(read.tensors.size(), 2U);
}

TEST(Reader, ChecksTheSizeOfPackedConstants) {
  Subgraph graph = blockwise_example();
  graph.tensors[0].shape = {11};
  EXPECT_THAT(read_model(write_model(graph).bytes()), FailsWith("needs 6 bytes and has 5"));
}

TEST(Reader, CarriesTensorsThatItCannotUnderstand) {
  static constexpr auto kBlocks = [](Graph& graph) {
    return graph.tensors[0]->quantization->details.AsBlockwiseQuantization();
  };
  const std::pair<void (*)(File&, Graph&), const char*> forms[] = {
      {[](File&, Graph& graph) { graph.tensors[0]->external_buffer = 7; }, "another file"},
      {[](File&, Graph& graph) { graph.tensors[2]->type = DataType::BFLOAT16; }, "unknown kind"},
      {[](File&, Graph& graph) { kBlocks(graph)->scales = 9; }, "unknown kind"},
      {[](File&, Graph& graph) { kBlocks(graph)->zero_points = 2; }, "unknown kind"},
      {[](File&, Graph& graph) { kBlocks(graph)->block_size = 0; }, "unknown kind"},
  };
  for (const auto& [change, reason] : forms) {
    const Subgraph graph =
        read_model(stored_with(change, blockwise_example())).value().model.main();
    EXPECT_THAT(std::string(unreadable_operand(only_node(graph)).value_or("")),
                testing::HasSubstr(reason));
    EXPECT_EQ(written_and_read(graph), graph);
  }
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
