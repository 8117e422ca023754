#include "model/writer.h"

#include <set>
#include <tuple>
#include <utility>

#include "model/sparse_format.h"
#include "model/storage.h"

namespace litecheck {
namespace {

using flatbuffers::Offset;

// The tensor in which the format keeps the scales of one that is quantized by block.
Tensor block_scales_of(const Tensor& tensor) {
  const std::vector<float>& scales = tensor.quantization.scales;
  Shape shape = tensor.shape;
  if (!shape.empty()) shape.back() /= tensor.quantization.block_size;
  if (std::cmp_not_equal(element_count(shape), scales.size()))
    shape = {static_cast<int32_t>(scales.size())};
  std::vector<_Float16> halves;
  halves.reserve(scales.size());
  for (const float scale : scales) halves.push_back(static_cast<_Float16>(scale));
  return {.type = DataType::FLOAT16,
          .shape = std::move(shape),
          .data = Buffer::copy_of(halves),
          .is_constant = true};
}

// Enough for nearly any file, as to grow the builder would take twice the memory.
size_t room_for(std::span<const Subgraph> graphs) {
  size_t bytes = 1024;
  for (const Subgraph& graph : graphs) {
    for (const Tensor& tensor : graph.tensors)
      bytes += 256 + 12 * tensor.quantization.scales.size() +
               (tensor.is_constant ? tensor.data.size() : 0);
  }
  return bytes;
}

class Writer {
 public:
  explicit Writer(std::span<const Subgraph> graphs) : graphs_(graphs), builder_(room_for(graphs)) {}

  Buffer write(std::span<const Signature> signatures, const Metadata& metadata) && {
    buffers_.push_back(schema::CreateBuffer(builder_));
    std::vector<Offset<schema::SubGraph>> subgraphs;
    for (const Subgraph& graph : graphs_)
      subgraphs.push_back(add_subgraph(graph, subgraphs.size()));
    std::vector<Offset<schema::SignatureDef>> ways_in;
    for (const Signature& signature : signatures) ways_in.push_back(add_signature(signature));
    std::vector<Offset<schema::Metadata>> entries;
    for (const auto& [name, data] : metadata) {
      const uint32_t buffer = add_buffer(data);
      entries.push_back(schema::CreateMetadata(builder_, builder_.CreateString(name), buffer));
    }
    schema::FinishModelBuffer(
        builder_, schema::CreateModelDirect(builder_, 3, &kinds_, &subgraphs, "litecheck",
                                            &buffers_, entries.empty() ? nullptr : &entries,
                                            ways_in.empty() ? nullptr : &ways_in));
    return Buffer::copy_of(ByteSpan(builder_.GetBufferPointer(), builder_.GetSize()));
  }

 private:
  // Some importers refuse or crash on what has no name.
  Offset<flatbuffers::String> add_name(const std::string& name, const char* kind, size_t index) {
    return builder_.CreateString(name.empty() ? kind + std::to_string(index) : name);
  }

  Offset<schema::SubGraph> add_subgraph(const Subgraph& graph, size_t index) {
    std::vector<Offset<schema::Tensor>> tensors;
    tensors.reserve(graph.tensors.size());
    const std::set<int32_t> fed(graph.inputs.begin(), graph.inputs.end());
    std::vector<Tensor> block_scales;
    for (const Tensor& tensor : graph.tensors) {
      const bool is_fed = fed.contains(static_cast<int32_t>(tensors.size()));
      const auto quantization =
          add_quantization(tensor, graph.tensors.size() + block_scales.size());
      if (tensor.quantization.block_size > 0) block_scales.push_back(block_scales_of(tensor));
      tensors.push_back(add_tensor(tensor, tensors.size(), is_fed, quantization));
    }
    for (const Tensor& scales : block_scales)
      tensors.push_back(add_tensor(scales, tensors.size(), /*is_fed=*/false, 0));
    std::vector<Offset<schema::Operator>> operators;
    operators.reserve(graph.operators.size());
    for (const Operator& op : graph.operators) operators.push_back(add_operator(op));
    const auto tensor_list = builder_.CreateVector(tensors);
    const auto inputs = builder_.CreateVector(graph.inputs);
    const auto outputs = builder_.CreateVector(graph.outputs);
    const auto operator_list = builder_.CreateVector(operators);
    return schema::CreateSubGraph(builder_, tensor_list, inputs, outputs, operator_list,
                                  add_name(graph.name, "subgraph_", index));
  }

  Offset<schema::SignatureDef> add_signature(const Signature& signature) {
    const auto add_maps = [&](const Signature::TensorNames& names) {
      std::vector<Offset<schema::TensorMap>> maps;
      maps.reserve(names.size());
      for (const auto& [name, tensor] : names)
        maps.push_back(schema::CreateTensorMap(builder_, builder_.CreateString(name), tensor));
      return builder_.CreateVector(maps);
    };
    const auto inputs = add_maps(signature.inputs);
    const auto outputs = add_maps(signature.outputs);
    return schema::CreateSignatureDef(builder_, inputs, outputs,
                                      builder_.CreateString(signature.key), signature.subgraph);
  }

  uint32_t add_buffer(const Buffer& data) {
    if (data.empty()) return 0;
    builder_.ForceVectorAlignment(data.size(), 1, 16);
    const auto bytes = builder_.CreateVector(data.bytes().data(), data.size());
    buffers_.push_back(schema::CreateBuffer(builder_, bytes));
    return static_cast<uint32_t>(buffers_.size() - 1);
  }

  Offset<schema::QuantizationParameters> add_quantization(const Tensor& tensor,
                                                          size_t block_scales_index) {
    using schema::QuantizationDetails;
    const Quantization& source = tensor.quantization;
    if (has_external_data(tensor)) return 0;
    if (has_unknown_storage(tensor)) {
      constexpr auto kCustom = static_cast<QuantizationDetails>(1);
      const Offset<void> empty_table = builder_.EndTable(builder_.StartTable());
      return schema::CreateQuantizationParameters(builder_, 0, 0, kCustom, empty_table);
    }
    if (source.block_size > 0) {
      const auto blocks = schema::CreateBlockwiseQuantization(
          builder_, static_cast<int32_t>(block_scales_index), kAbsent, source.block_size);
      return schema::CreateQuantizationParameters(
          builder_, 0, 0, QuantizationDetails::BlockwiseQuantization, blocks.Union());
    }
    if (source.scales.empty()) return 0;
    return schema::CreateQuantizationParametersDirect(builder_, &source.scales, &source.zero_points,
                                                      QuantizationDetails::NONE, 0, source.axis);
  }

  Offset<schema::Tensor> add_tensor(const Tensor& tensor, size_t index, bool is_fed,
                                    Offset<schema::QuantizationParameters> quantization) {
    const uint32_t buffer = tensor.is_constant ? add_buffer(tensor.data) : 0;
    const auto add_shape = [&](int32_t open_extent) {
      Shape extents = tensor.shape;
      for (size_t axis = 0; axis < std::min<size_t>(extents.size(), 8); ++axis) {
        if ((tensor.open_axes >> axis & 1) != 0) extents[axis] = open_extent;
      }
      return builder_.CreateVector(extents);
    };
    const bool is_open = tensor.open_axes != 0;
    const auto shape = is_open && !is_fed ? add_shape(1) : builder_.CreateVector(tensor.shape);
    const auto signature = is_open ? add_shape(-1) : 0;
    const auto name = add_name(tensor.name, "tensor_", index);
    const auto sparsity = tensor.sparsity.empty() ? 0 : write_sparsity(builder_, tensor);
    return schema::CreateTensor(builder_, shape, tensor.type, buffer, name, quantization,
                                tensor.is_variable, sparsity, signature, /*has_rank=*/true,
                                has_external_data(tensor) ? 1 : 0);
  }

  uint32_t add_kind(const Operator& op) {
    const auto [entry, is_new] = kind_indices_.try_emplace({op.code, op.version, op.custom_name},
                                                           static_cast<uint32_t>(kinds_.size()));
    if (is_new) {
      const bool is_named = is_known_custom(op.code);
      const OpCode code = is_named ? OpCode::CUSTOM : op.code;
      const std::string name = is_named ? op_name(op.code) : op.custom_name;
      const auto byte_code = static_cast<int8_t>(std::clamp(static_cast<int>(code), -128, 127));
      const auto stored_name = name.empty() ? 0 : builder_.CreateString(name);
      kinds_.push_back(
          schema::CreateOperatorCode(builder_, byte_code, stored_name, op.version, code));
    }
    return entry->second;
  }

  Offset<schema::Operator> add_operator(const Operator& op) {
    const uint32_t kind = add_kind(op);
    const Offset<void> options = op.options.Pack(builder_);
    const std::vector<uint8_t> custom(op.custom_options.bytes().begin(),
                                      op.custom_options.bytes().end());
    return schema::CreateOperatorDirect(builder_, kind, &op.inputs, &op.outputs, op.options.type,
                                        options, custom.empty() ? nullptr : &custom,
                                        op.intermediates.empty() ? nullptr : &op.intermediates);
  }

  std::span<const Subgraph> graphs_;
  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Offset<schema::Buffer>> buffers_;
  std::vector<Offset<schema::OperatorCode>> kinds_;
  std::map<std::tuple<OpCode, int32_t, std::string>, uint32_t> kind_indices_;
};

}  // namespace

Buffer write_model(const Model& model, const Metadata& metadata) {
  return Writer(model.subgraphs).write(model.signatures, metadata);
}

Buffer write_model(const Subgraph& graph) { return Writer({&graph, 1}).write({}, {}); }

}  // namespace litecheck
