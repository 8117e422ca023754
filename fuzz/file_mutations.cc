#include "fuzz/file_mutations.h"

#include "cases/damage.h"
#include "cases/op_cases.h"
#include "model/option_fields.h"

namespace litecheck::fuzz {
namespace {

using cases::Choices;
using cases::hostile_integer;

template <typename T>
auto any_position(std::vector<T>& items, Choices& choices) {
  return items.begin() + choices.below(static_cast<uint32_t>(items.size()));
}

// One of the tables, which is added first if there is none.
template <typename T>
T& any_table(std::vector<std::unique_ptr<T>>& tables, Choices& choices) {
  if (tables.empty()) tables.push_back(std::make_unique<T>());
  return **any_position(tables, choices);
}

// Mostly near the ones in use, so that it often names something.
int32_t any_index(Choices& choices) {
  return choices.percent(15) ? hostile_integer(choices) : choices.between(-1, 8);
}

template <typename T, typename Draw>
void break_list(std::vector<T>& items, Choices& choices, Draw draw) {
  const uint32_t kind = items.empty() ? 0 : choices.below(8);
  const auto value = static_cast<T>(draw(choices));
  if (kind == 0) return items.push_back(value);
  if (kind == 1) return items.pop_back();
  if (kind == 2) return items.resize(choices.below(10), value);
  *any_position(items, choices) = value;
}

template <typename T>
void reorder(std::vector<T>& items, Choices& choices) {
  if (items.empty()) return;
  const auto chosen = any_position(items, choices);
  if (choices.percent(40)) {
    items.erase(chosen);
  } else {
    std::iter_swap(chosen, any_position(items, choices));
  }
}

schema::GraphT& graph_of(schema::FileT& file, Choices& choices) {
  return any_table(file.graphs, choices);
}

void break_indices(schema::FileT& file, Choices& choices) {
  schema::GraphT& graph = graph_of(file, choices);
  schema::OperatorT& op = any_table(graph.operators, choices);
  break_list(*choices.pick({&op.inputs, &op.inputs, &op.outputs, &graph.inputs, &graph.outputs}),
             choices, any_index);
}

void break_shape(schema::FileT& file, Choices& choices) {
  break_list(any_table(graph_of(file, choices).tensors, choices).shape, choices, any_index);
}

void break_tensor(schema::FileT& file, Choices& choices) {
  schema::TensorT& tensor = any_table(graph_of(file, choices).tensors, choices);
  switch (choices.below(12)) {
    case 0:
      tensor.is_variable = !tensor.is_variable;
      break;
    case 1:
      tensor.sparsity = tensor.sparsity ? nullptr : std::make_unique<schema::SparsityT>();
      break;
    case 2:
      tensor.external_buffer ^= 1;
      break;
    case 3:
      tensor.name = choices.pick({"", "a\x1b[0m\xff", "größe"});
      break;
    case 4:
    case 5:
    case 6:
      tensor.buffer = static_cast<uint32_t>(any_index(choices));
      break;
    default:
      tensor.type = static_cast<DataType>(choices.between(-1, 23));
  }
}

void break_quantization(schema::FileT& file, Choices& choices) {
  auto& quantization = any_table(graph_of(file, choices).tensors, choices).quantization;
  if (!quantization) quantization = std::make_unique<schema::QuantizationT>();
  switch (choices.below(12)) {
    case 0:
      quantization.reset();
      break;
    case 1:
      quantization->scheme ^= 1;
      break;
    case 2:
    case 3:
      quantization->axis = any_index(choices);
      break;
    case 4:
    case 5:
    case 6:
    case 7:
      break_list(quantization->zero_points, choices, any_index);
      break;
    default:
      break_list(quantization->scales, choices, cases::hostile_float);
  }
}

// Bytes that make an index tensor, a weight or an input hostile in any element type.
void break_values(schema::FileT& file, Choices& choices) {
  std::vector<uint8_t>& data = any_table(file.buffers, choices).data;
  for (int32_t count = choices.between(1, 4); count > 0 && !data.empty(); --count) {
    const auto value = choices.pick<uint8_t>({0, 1, 2, 3, 0x7F, 0x80, 0xFF, 0xFF});
    const auto start = any_position(data, choices);
    std::fill(start, start + std::min<ptrdiff_t>(choices.pick({1, 1, 4}), data.end() - start),
              value);
  }
}

void break_buffer(schema::FileT& file, Choices& choices) {
  schema::BufferT& buffer = any_table(file.buffers, choices);
  if (choices.percent(50))
    return buffer.data.resize(choices.below(static_cast<uint32_t>(buffer.data.size() + 9)));
  // Data that is said to lie elsewhere in the file.
  buffer.size =
      choices.percent(30) ? static_cast<uint64_t>(hostile_integer(choices)) : buffer.data.size();
  buffer.offset = static_cast<uint64_t>(any_index(choices));
  buffer.data.clear();
}

void break_options(schema::FileT& file, Choices& choices) {
  schema::GraphT& graph = graph_of(file, choices);
  schema::OptionsUnion& options = any_table(graph.operators, choices).options;
  const auto fields = static_cast<uint32_t>(option_field_count(options));
  if (fields == 0 || choices.percent(10)) {
    options = schema::OptionsUnion(any_table(graph.operators, choices).options);
    if (choices.percent(50)) options.Reset();
    return;
  }
  const size_t field = choices.below(fields);
  set_option_field(options, field, any_index(choices));
}

void break_kind(schema::FileT& file, Choices& choices) {
  if (choices.percent(15)) {
    any_table(graph_of(file, choices).operators, choices).kind_index =
        static_cast<uint32_t>(any_index(choices));
    return;
  }
  schema::OperatorKindT& kind = any_table(file.kinds, choices);
  const auto known = static_cast<int32_t>(
      cases::all_ops()[choices.below(static_cast<uint32_t>(cases::all_ops().size()))].code);
  const int32_t code = choices.percent(25) ? choices.between(-2, 300) : known;
  kind = {.byte_code = static_cast<int8_t>(std::min(code, 127)),
          .custom_name = choices.percent(10) ? "custom" : "",
          .version = any_index(choices),
          .code = static_cast<OpCode>(choices.percent(20) ? 0 : code)};
}

void break_order(schema::FileT& file, Choices& choices) {
  schema::GraphT& graph = graph_of(file, choices);
  switch (choices.below(8)) {
    case 0:
      return reorder(graph.tensors, choices);
    case 1:
      return reorder(file.buffers, choices);
    case 2:
      return reorder(file.graphs, choices);
    case 3:
      return reorder(file.metadata, choices);
    case 4:
      return reorder(graph.outputs, choices);
    default:
      return reorder(graph.operators, choices);
  }
}

void break_metadata(schema::FileT& file, Choices& choices) {
  if (choices.percent(10)) {
    file.version = choices.below(5);
    return;
  }
  if (choices.percent(50)) file.metadata.push_back(std::make_unique<schema::MetadataT>());
  schema::MetadataT& entry = any_table(file.metadata, choices);
  entry.name =
      choices.pick({"litecheck/input/0", "litecheck/output/0", "litecheck/output/1", "other"});
  entry.buffer = static_cast<uint32_t>(any_index(choices));
}

}  // namespace

void break_file(schema::FileT& file, Choices& choices) {
  choices.pick({break_indices, break_shape, break_tensor, break_quantization, break_quantization,
                break_values, break_values, break_values, break_buffer, break_options,
                break_options, break_kind, break_order, break_metadata})(file, choices);
}

}  // namespace litecheck::fuzz
