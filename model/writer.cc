#include "model/writer.h"

#include <tuple>

namespace litecheck {
namespace {

using flatbuffers::Offset;

class Writer {
 public:
  Buffer write(const Model& model, const Metadata& metadata) && {
    buffers_.push_back(schema::CreateBuffer(builder_));
    std::vector<Offset<schema::Tensor>> tensors;
    tensors.reserve(model.tensors.size());
    for (const Tensor& tensor : model.tensors) tensors.push_back(add_tensor(tensor));
    std::vector<Offset<schema::Operator>> operators;
    operators.reserve(model.operators.size());
    for (const Operator& op : model.operators) operators.push_back(add_operator(op));
    std::vector<Offset<schema::Metadata>> entries;
    for (const auto& [name, data] : metadata) {
      const uint32_t buffer = add_buffer(data);
      entries.push_back(schema::CreateMetadata(builder_, builder_.CreateString(name), buffer));
    }
    const std::vector graphs{
        schema::CreateGraphDirect(builder_, &tensors, &model.inputs, &model.outputs, &operators)};
    schema::FinishFileBuffer(
        builder_, schema::CreateFileDirect(builder_, 3, &kinds_, &graphs, "litecheck", &buffers_,
                                           entries.empty() ? nullptr : &entries));
    return Buffer::copy_of(ByteSpan(builder_.GetBufferPointer(), builder_.GetSize()));
  }

 private:
  uint32_t add_buffer(const Buffer& data) {
    if (data.empty()) return 0;
    builder_.ForceVectorAlignment(data.size(), 1, 16);
    const auto bytes = builder_.CreateVector(data.bytes().data(), data.size());
    buffers_.push_back(schema::CreateBuffer(builder_, bytes));
    return static_cast<uint32_t>(buffers_.size() - 1);
  }

  Offset<schema::Tensor> add_tensor(const Tensor& tensor) {
    const Quantization& source = tensor.quantization;
    Offset<schema::Quantization> quantization;
    if (!source.scales.empty()) {
      quantization = schema::CreateQuantizationDirect(builder_, &source.scales, &source.zero_points,
                                                      0, source.axis);
    }
    const uint32_t buffer = tensor.is_constant ? add_buffer(tensor.data) : 0;
    const auto shape = builder_.CreateVector(tensor.shape);
    const auto name = builder_.CreateString(tensor.name);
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
          schema::CreateOperatorKind(builder_, byte_code, custom_name, op.version, op.code));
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
  std::vector<Offset<schema::OperatorKind>> kinds_;
  std::map<std::tuple<OpCode, int32_t, std::string>, uint32_t> kind_indices_;
};

}  // namespace

Buffer write_model(const Model& model, const Metadata& metadata) {
  return Writer().write(model, metadata);
}

}  // namespace litecheck
