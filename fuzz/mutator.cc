#include "fuzz/mutator.h"

#include "cases/damage.h"
#include "fuzz/byte_choices.h"
#include "fuzz/check_model.h"
#include "fuzz/file_mutations.h"
#include "fuzz/graft.h"
#include "model/case_file.h"

namespace litecheck::fuzz {
namespace {

constexpr size_t kMaxOperators = 6;
// Unpacking copies a table for each reference to it.
constexpr uint32_t kMaxTables = 1000;

std::unique_ptr<schema::FileT> unpack(ByteSpan input) {
  const Buffer aligned = Buffer::copy_of(input);
  flatbuffers::Verifier verifier(aligned.bytes().data(), aligned.size(), /*_max_depth=*/16,
                                 kMaxTables);
  if (aligned.size() < 8 || !schema::VerifyFileBuffer(verifier)) return nullptr;
  return schema::UnPackFile(aligned.bytes().data());
}

Buffer pack(const schema::FileT& file) {
  flatbuffers::FlatBufferBuilder builder;
  schema::FinishFileBuffer(builder, schema::File::Pack(builder, &file));
  return Buffer::copy_of(ByteSpan(builder.GetBufferPointer(), builder.GetSize()));
}

// The input's model, if every operator of it is valid.
std::optional<Model> healthy_model(ByteSpan input) {
  Result<ModelFile> file = read_model(input, {.tensor_bytes = 1 << 14});
  if (!file || file->model.operators.empty()) return std::nullopt;
  for (size_t i = 0; i < file->model.operators.size(); ++i) {
    const Node node(file->model, i);
    if (oracle::find_rule(node.code()) == nullptr || !oracle::check(node)) return std::nullopt;
  }
  return with_inputs(std::move(*file));
}

Model fresh_model(cases::Choices& choices, std::optional<DataType> wanted = std::nullopt) {
  auto [op, type] = choose_op_and_type(choices);
  if (wanted && std::ranges::count(cases::find_op(op)->types, *wanted) != 0) type = *wanted;
  return small_model(choices, op, type);
}

// Changes that keep the graph sound.
void evolve(Model& model, cases::Choices& choices) {
  const uint32_t kind = choices.below(10);
  if (kind < 4 && model.operators.size() < kMaxOperators) {
    graft(model, fresh_model(choices, model.tensors.back().type), choices);
  } else if (kind < 8 || model.operators.size() == 1) {
    const size_t step = choices.below(static_cast<uint32_t>(model.operators.size()));
    cases::Random random(choices.below(UINT32_MAX));
    model = cut_out(model, step);
    for (const int32_t index : model.inputs) {
      if (model.tensor(index).data.empty() || kind % 2 == 0)
        cases::fill_input(model.tensor(index), random);
    }
    if (kind % 2 != 0) cases::damage(model, choices);
  } else {
    model.outputs = model.operators.back().outputs;
  }
}

}  // namespace

Buffer mutate(ByteSpan input, uint64_t seed) {
  cases::SeededChoices choices(seed);
  std::optional<Model> model = healthy_model(input);
  // Breaks pile up in a corpus, and each hides all that comes after it. So a broken input is
  // mostly replaced, and a healthy one is as often changed within the rules as broken.
  if (choices.percent(model ? 55 : 30)) {
    if (const std::unique_ptr<schema::FileT> file = unpack(input)) {
      break_file(*file, choices);
      return pack(*file);
    }
  }
  if (model) {
    evolve(*model, choices);
  } else {
    model = fresh_model(choices);
  }
  return write_case({std::move(*model)});
}

Buffer cross_over(ByteSpan first, ByteSpan second, uint64_t seed) {
  cases::SeededChoices choices(seed);
  std::optional<Model> stock = healthy_model(first);
  std::optional<Model> scion = healthy_model(second);
  if (stock && scion && stock->operators.size() + scion->operators.size() <= kMaxOperators) {
    graft(*stock, std::move(*scion), choices);
    return write_case({std::move(*stock)});
  }
  // Otherwise one file takes a whole part of the other.
  const std::unique_ptr<schema::FileT> file = unpack(first);
  const std::unique_ptr<schema::FileT> donor = unpack(second);
  if (!file || !donor || file->graphs.empty() || donor->graphs.empty() || choices.percent(50)) {
    return mutate(first, seed);
  }
  switch (choices.below(4)) {
    case 0:
      file->kinds = std::move(donor->kinds);
      break;
    case 1:
      file->buffers = std::move(donor->buffers);
      break;
    case 2:
      file->graphs[0]->operators = std::move(donor->graphs[0]->operators);
      break;
    default:
      file->graphs[0]->tensors = std::move(donor->graphs[0]->tensors);
  }
  return pack(*file);
}

}  // namespace litecheck::fuzz
