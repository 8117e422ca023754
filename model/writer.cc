#include "model/writer.h"

#include <tuple>

namespace litecheck {
namespace {

using flatbuffers::Offset;

class Writer {
 public:
  Buffer write(std::span<const Subgraph> graphs, std::span<const Signature> signatures,
               const Metadata& metadata) && {
    buffers_.push_back(schema::CreateBuffer(builder_));
    std::vector<Offset<schema::SubGraph>> subgraphs;
    for (const Subgraph& graph : graphs) subgraphs.push_back(add_subgraph(graph, subgraphs.size()));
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
    for (const Tensor& tensor : graph.tensors)
      tensors.push_back(add_tensor(tensor, tensors.size()));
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

  Offset<schema::Tensor> add_tensor(const Tensor& tensor, size_t index) {
    const Quantization& source = tensor.quantization;
    Offset<schema::QuantizationParameters> quantization;
    if (!source.scales.empty()) {
      quantization = schema::CreateQuantizationParametersDirect(
          builder_, &source.scales, &source.zero_points, 0, source.axis);
    }
    const uint32_t buffer = tensor.is_constant ? add_buffer(tensor.data) : 0;
    const auto shape = builder_.CreateVector(tensor.shape);
    const auto name = add_name(tensor.name, "tensor_", index);
    return schema::CreateTensor(builder_, shape, tensor.type, buffer, name, quantization,
                                tensor.is_variable, 0, /*has_rank=*/true);
  }

  uint32_t add_kind(const Operator& op) {
    const auto [entry, is_new] = kind_indices_.try_emplace({op.code, op.version, op.custom_name},
                                                           static_cast<uint32_t>(kinds_.size()));
    if (is_new) {
      const auto byte_code = static_cast<int8_t>(std::clamp(static_cast<int>(op.code), -128, 127));
      Offset<flatbuffers::String> custom_name;
      if (!op.custom_name.empty()) custom_name = builder_.CreateString(op.custom_name);
      kinds_.push_back(
          schema::CreateOperatorCode(builder_, byte_code, custom_name, op.version, op.code));
    }
    return entry->second;
  }

  Offset<schema::Operator> add_operator(const Operator& op) {
    const uint32_t kind = add_kind(op);
    const Offset<void> options = op.options.Pack(builder_);
    return schema::CreateOperatorDirect(builder_, kind, &op.inputs, &op.outputs, op.options.type,
                                        options);
  }

  flatbuffers::FlatBufferBuilder builder_{4096};
  std::vector<Offset<schema::Buffer>> buffers_;
  std::vector<Offset<schema::OperatorCode>> kinds_;
  std::map<std::tuple<OpCode, int32_t, std::string>, uint32_t> kind_indices_;
};

}  // namespace

Buffer write_model(const Model& model, const Metadata& metadata) {
  return Writer().write(model.subgraphs, model.signatures, metadata);
}

Buffer write_model(const Subgraph& graph) { return Writer().write({&graph, 1}, {}, {}); }

}  // namespace litecheck
