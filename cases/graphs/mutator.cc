#include "cases/graphs/mutator.h"

#include "cases/generate/byte_choices.h"
#include "cases/generate/damage.h"
#include "cases/graphs/file_mutations.h"
#include "cases/graphs/graft.h"
#include "model/case_file.h"

namespace litecheck::cases {
namespace {

constexpr size_t kMaxOperators = 6;
// Unpacking copies a table for each reference to it.
constexpr uint32_t kMaxTables = 1000;

std::unique_ptr<schema::ModelT> unpack(ByteSpan input) {
  const Buffer aligned = Buffer::copy_of(input);
  flatbuffers::Verifier verifier(aligned.bytes().data(), aligned.size(), /*_max_depth=*/16,
                                 kMaxTables);
  if (aligned.size() < 8 || !schema::VerifyModelBuffer(verifier)) return nullptr;
  return schema::UnPackModel(aligned.bytes().data());
}

Buffer pack(const schema::ModelT& file) {
  flatbuffers::FlatBufferBuilder builder;
  schema::FinishModelBuffer(builder, schema::Model::Pack(builder, &file));
  return Buffer::copy_of(ByteSpan(builder.GetBufferPointer(), builder.GetSize()));
}

// The input's model, if every operator of it is valid.
std::optional<Subgraph> healthy_model(ByteSpan input) {
  Result<ModelFile> file = read_model(input, {.tensor_bytes = 1 << 14});
  if (!file || file->model.main().operators.empty()) return std::nullopt;
  for (size_t i = 0; i < file->model.main().operators.size(); ++i) {
    if (!oracle::check(Node(file->model.main(), i))) return std::nullopt;
  }
  return with_inputs(std::move(*file));
}

Subgraph fresh_model(Choices& choices, std::optional<DataType> wanted = std::nullopt) {
  auto [op, type] = choose_op_and_type(choices);
  if (wanted && find_op(op)->types().contains(*wanted)) type = *wanted;
  return small_graph(choices, op, type);
}

// Changes that keep the graph sound.
void evolve(Subgraph& graph, Choices& choices) {
  const uint32_t kind = choices.below(10);
  if (kind < 4 && graph.operators.size() < kMaxOperators) {
    graft(graph, fresh_model(choices, graph.tensors.back().type), choices);
  } else if (kind < 8 || graph.operators.size() == 1) {
    const size_t step = choices.below(static_cast<uint32_t>(graph.operators.size()));
    Random random(choices.below(UINT32_MAX));
    graph = cut_out(graph, step);
    for (const int32_t index : graph.inputs) {
      if (graph.tensor(index).data.empty() || kind % 2 == 0)
        fill_input(graph.tensor(index), random);
    }
    if (kind % 2 != 0) damage(graph, choices);
  } else {
    graph.outputs = graph.operators.back().outputs;
  }
}

// `graph` is the input's healthy model.
Buffer mutant_of(ByteSpan input, std::optional<Subgraph> graph, uint64_t seed) {
  SeededChoices choices(seed);
  // Breaks pile up in a corpus, and each hides all that comes after it. So a broken input is
  // mostly replaced, and a healthy one is as often changed within the rules as broken.
  if (choices.percent(graph ? 55 : 30)) {
    if (const std::unique_ptr<schema::ModelT> file = unpack(input)) {
      break_file(*file, choices);
      return pack(*file);
    }
  }
  if (graph) {
    evolve(*graph, choices);
  } else {
    graph = fresh_model(choices);
  }
  return write_case(case_of(std::move(*graph)));
}

}  // namespace

Subgraph with_inputs(ModelFile file) {
  if (const Result<Case> test = to_case(file)) return bound_graph(*test, 0);
  Subgraph& graph = file.model.main();
  Random random(graph.tensors.size());
  for (const int32_t index : graph.inputs) fill_input(graph.tensor(index), random);
  return std::move(graph);
}

Buffer mutate(ByteSpan input, uint64_t seed) {
  return mutant_of(input, healthy_model(input), seed);
}

Buffer cross_over(ByteSpan first, ByteSpan second, uint64_t seed) {
  SeededChoices choices(seed);
  std::optional<Subgraph> stock = healthy_model(first);
  const bool has_room = stock && stock->operators.size() < kMaxOperators;
  std::optional<Subgraph> scion = has_room ? healthy_model(second) : std::nullopt;
  if (stock && scion && stock->operators.size() + scion->operators.size() <= kMaxOperators) {
    graft(*stock, std::move(*scion), choices);
    return write_case(case_of(std::move(*stock)));
  }
  // Otherwise one file takes a whole part of the other.
  if (choices.percent(50)) return mutant_of(first, std::move(stock), seed);
  const std::unique_ptr<schema::ModelT> file = unpack(first);
  const std::unique_ptr<schema::ModelT> donor = unpack(second);
  if (!file || !donor || file->subgraphs.empty() || donor->subgraphs.empty())
    return mutant_of(first, std::move(stock), seed);
  switch (choices.below(4)) {
    case 0:
      file->operator_codes = std::move(donor->operator_codes);
      break;
    case 1:
      file->buffers = std::move(donor->buffers);
      break;
    case 2:
      file->subgraphs[0]->operators = std::move(donor->subgraphs[0]->operators);
      break;
    default:
      file->subgraphs[0]->tensors = std::move(donor->subgraphs[0]->tensors);
  }
  return pack(*file);
}

}  // namespace litecheck::cases
