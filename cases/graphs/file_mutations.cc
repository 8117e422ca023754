#include "cases/graphs/file_mutations.h"

#include "cases/generate/damage.h"
#include "cases/ops/registry.h"
#include "model/option_fields.h"

namespace litecheck::cases {
namespace {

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

schema::SubGraphT& graph_of(schema::ModelT& file, Choices& choices) {
  return any_table(file.subgraphs, choices);
}

void break_indices(schema::ModelT& file, Choices& choices) {
  schema::SubGraphT& graph = graph_of(file, choices);
  schema::OperatorT& op = any_table(graph.operators, choices);
  break_list(*choices.pick({&op.inputs, &op.inputs, &op.outputs, &graph.inputs, &graph.outputs}),
             choices, any_index);
}

void break_shape(schema::ModelT& file, Choices& choices) {
  break_list(any_table(graph_of(file, choices).tensors, choices).shape, choices, any_index);
}

void break_tensor(schema::ModelT& file, Choices& choices) {
  schema::TensorT& tensor = any_table(graph_of(file, choices).tensors, choices);
  switch (choices.below(12)) {
    case 0:
      tensor.is_variable = !tensor.is_variable;
      break;
    case 1:
      tensor.sparsity = tensor.sparsity ? nullptr : std::make_unique<schema::SparsityParametersT>();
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

void break_quantization(schema::ModelT& file, Choices& choices) {
  auto& quantization = any_table(graph_of(file, choices).tensors, choices).quantization;
  if (!quantization) quantization = std::make_unique<schema::QuantizationParametersT>();
  switch (choices.below(12)) {
    case 0:
      quantization.reset();
      break;
    case 1:
      quantization->details.Set(schema::BlockwiseQuantizationT{});
      break;
    case 2:
    case 3:
      quantization->quantized_dimension = any_index(choices);
      break;
    case 4:
    case 5:
    case 6:
    case 7:
      break_list(quantization->zero_point, choices, any_index);
      break;
    default:
      break_list(quantization->scale, choices, hostile_float);
  }
}

// Bytes that make an index tensor, a weight or an input hostile in any element type.
void break_values(schema::ModelT& file, Choices& choices) {
  std::vector<uint8_t>& data = any_table(file.buffers, choices).data;
  for (int32_t count = choices.between(1, 4); count > 0 && !data.empty(); --count) {
    const auto value = choices.pick<uint8_t>({0, 1, 2, 3, 0x7F, 0x80, 0xFF, 0xFF});
    const auto start = any_position(data, choices);
    std::fill(start, start + std::min<ptrdiff_t>(choices.pick({1, 1, 4}), data.end() - start),
              value);
  }
}

void break_buffer(schema::ModelT& file, Choices& choices) {
  schema::BufferT& buffer = any_table(file.buffers, choices);
  if (choices.percent(50))
    return buffer.data.resize(choices.below(static_cast<uint32_t>(buffer.data.size() + 9)));
  // Data that is said to lie elsewhere in the file.
  buffer.size =
      choices.percent(30) ? static_cast<uint64_t>(hostile_integer(choices)) : buffer.data.size();
  buffer.offset = static_cast<uint64_t>(any_index(choices));
  buffer.data.clear();
}

void break_options(schema::ModelT& file, Choices& choices) {
  schema::SubGraphT& graph = graph_of(file, choices);
  schema::BuiltinOptionsUnion& options = any_table(graph.operators, choices).builtin_options;
  const auto fields = static_cast<uint32_t>(option_field_count(options));
  if (fields == 0 || choices.percent(10)) {
    options = schema::BuiltinOptionsUnion(any_table(graph.operators, choices).builtin_options);
    if (choices.percent(50)) options.Reset();
    return;
  }
  const size_t field = choices.below(fields);
  set_option_field(options, field, any_index(choices));
}

void break_kind(schema::ModelT& file, Choices& choices) {
  if (choices.percent(15)) {
    any_table(graph_of(file, choices).operators, choices).opcode_index =
        static_cast<uint32_t>(any_index(choices));
    return;
  }
  schema::OperatorCodeT& kind = any_table(file.operator_codes, choices);
  const auto known =
      static_cast<int32_t>(all_ops()[choices.below(static_cast<uint32_t>(all_ops().size()))].code);
  const int32_t code = choices.percent(25) ? choices.between(-2, 300) : known;
  kind = {.deprecated_builtin_code = static_cast<int8_t>(std::min(code, 127)),
          .custom_code = choices.percent(10) ? "custom" : "",
          .version = any_index(choices),
          .builtin_code = static_cast<OpCode>(choices.percent(20) ? 0 : code)};
}

void break_order(schema::ModelT& file, Choices& choices) {
  schema::SubGraphT& graph = graph_of(file, choices);
  switch (choices.below(8)) {
    case 0:
      return reorder(graph.tensors, choices);
    case 1:
      return reorder(file.buffers, choices);
    case 2:
      return reorder(file.subgraphs, choices);
    case 3:
      return reorder(file.metadata, choices);
    case 4:
      return reorder(graph.outputs, choices);
    default:
      return reorder(graph.operators, choices);
  }
}

void break_metadata(schema::ModelT& file, Choices& choices) {
  if (choices.percent(10)) {
    file.version = choices.below(5);
    return;
  }
  if (choices.percent(15)) {
    schema::SignatureDefT& signature = any_table(file.signature_defs, choices);
    signature.subgraph_index = choices.below(3);
    any_table(signature.inputs, choices).tensor_index = static_cast<uint32_t>(any_index(choices));
    return file.subgraphs.push_back(std::make_unique<schema::SubGraphT>(graph_of(file, choices)));
  }
  if (choices.percent(50)) file.metadata.push_back(std::make_unique<schema::MetadataT>());
  schema::MetadataT& entry = any_table(file.metadata, choices);
  entry.name = choices.pick({"litecheck/input/0", "litecheck/output/0", "litecheck/output/1",
                             "litecheck/wanted/0", "litecheck/layout", "litecheck/step/1/input/0",
                             "litecheck/step/1/shape/0", "other"});
  entry.buffer = static_cast<uint32_t>(any_index(choices));
}

}  // namespace

void break_file(schema::ModelT& file, Choices& choices) {
  choices.pick({break_indices, break_shape, break_tensor, break_quantization, break_quantization,
                break_values, break_values, break_values, break_buffer, break_options,
                break_options, break_kind, break_order, break_metadata})(file, choices);
}

}  // namespace litecheck::cases
