#include "model/reader.h"

#include <cstring>
#include <utility>

#include "model/sparse_format.h"
#include "model/storage.h"
#include "model/text.h"

namespace litecheck {
namespace {

constexpr uint32_t kFormatVersion = 3;
// Smaller constants get an allocation of their own, whose end ASan watches.
constexpr size_t kLeastUncopiedBytes = 1 << 16;

// An absent vector and an empty one mean the same.
template <typename T>
uint32_t length(const flatbuffers::Vector<T>* vector) {
  return vector == nullptr ? 0 : vector->size();
}

// Compilers for accelerators give their custom op scratch space, as operands that nothing writes.
void mark_scratch_as_variable(Subgraph& graph) {
  if (!std::ranges::contains(graph.operators, OpCode::CUSTOM, &Operator::code)) return;
  std::set<int32_t> written(std::from_range, graph.inputs);
  for (const Operator& op : graph.operators) written.insert_range(op.outputs);
  for (const Operator& op : graph.operators) {
    for (const int32_t index : op.inputs) {
      if (op.code != OpCode::CUSTOM || index < 0 || index >= std::ssize(graph.tensors)) continue;
      Tensor& tensor = graph.tensor(index);
      tensor.is_variable |= !written.contains(index) && !tensor.is_constant;
    }
  }
}

// Old converters store 0 or a stale value, which some kernels would trust.
void mend_depth_multiplier(const Subgraph& graph, Operator& op, std::set<std::string>& deviations) {
  schema::DepthwiseConv2DOptionsT* options = op.options.AsDepthwiseConv2DOptions();
  if (options == nullptr || op.inputs.size() < 2) return;
  if (op.inputs[0] == kAbsent || op.inputs[1] == kAbsent) return;
  const Shape& input = graph.tensor(op.inputs[0]).shape;
  const Shape& filter = graph.tensor(op.inputs[1]).shape;
  if (input.size() != 4 || filter.size() != 4 || input[3] == 0) return;
  if (filter[3] % input[3] != 0 || options->depth_multiplier == filter[3] / input[3]) return;
  options->depth_multiplier = filter[3] / input[3];
  deviations.insert("a stale depth multiplier was worked out from the shapes");
}

// A custom op that litecheck knows gets its code. A file cannot claim such a code by number.
void name_custom_op(Operator& op) {
  if (is_known_custom(op.code)) {
    op.custom_name = std::format("OP_{}", static_cast<int>(op.code));
    op.code = OpCode::CUSTOM;
  } else if (op.code == OpCode::CUSTOM) {
    const auto& codes = schema::EnumValuesOpCode();
    const auto* code = std::ranges::find_if(
        codes, [&](OpCode one) { return is_known_custom(one) && op_name(one) == op.custom_name; });
    if (code == std::end(codes)) return;
    op.code = *code;
    op.custom_name.clear();
  }
}

const schema::BlockwiseQuantization* blockwise_of(const schema::Tensor& stored) {
  const schema::QuantizationParameters* quantization = stored.quantization();
  return quantization == nullptr ? nullptr : quantization->details_as_BlockwiseQuantization();
}

// The writer puts block scales in tensors after all others, which must not pile up.
void drop_trailing_tensors(Subgraph& graph, std::set<int32_t> spare) {
  if (spare.empty()) return;
  const auto keep = [&](const std::vector<int32_t>& used) {
    for (const int32_t index : used) spare.erase(index);
  };
  keep(graph.inputs);
  keep(graph.outputs);
  for (const Operator& op : graph.operators) {
    keep(op.inputs);
    keep(op.outputs);
    keep(op.intermediates);
  }
  while (spare.contains(static_cast<int32_t>(graph.tensors.size()) - 1)) graph.tensors.pop_back();
}

class Reader {
 public:
  // `owner` holds the bytes, or is empty.
  Reader(ByteSpan bytes, const Buffer& owner, const Limits& limits)
      : bytes_(bytes),
        owner_(owner),
        file_(*schema::GetModel(bytes.data())),
        limits_(limits),
        copy_budget_(4 * bytes.size() + (size_t{1} << 20)) {}

  Result<ModelFile> read() && {
    LITECHECK_REQUIRE(file_.version() == kFormatVersion,
                      "the format version is {}; only version 3 exists", file_.version());
    LITECHECK_REQUIRE(length(file_.subgraphs()) > 0, "the model has no subgraph");
    LITECHECK_TRY(check_counts());
    Model& model = result_.model;
    for (const schema::SubGraph* stored : *file_.subgraphs()) {
      LITECHECK_TRY(read_subgraph(*stored, model.subgraphs.emplace_back()));
    }
    // Only now that every declared size is within the limits is any tensor data allocated.
    for (uint32_t i = 0; i < length(file_.subgraphs()); ++i) {
      const Status finished = finish_subgraph(*file_.subgraphs()->Get(i), model.subgraphs[i]);
      LITECHECK_REQUIRE(finished || i == 0, "subgraph {}: {}", i, finished.error());
      LITECHECK_TRY(finished);
    }
    for (uint32_t i = 0; i < length(file_.signature_defs()); ++i) {
      LITECHECK_TRY(
          read_signature(*file_.signature_defs()->Get(i), model.signatures.emplace_back()));
    }
    LITECHECK_TRY(read_metadata());
    return std::move(result_);
  }

 private:
  [[nodiscard]] Status check_counts() const {
    uint64_t tensors = 0;
    uint64_t operators = 0;
    for (const schema::SubGraph* stored : *file_.subgraphs()) {
      tensors += length(stored->tensors());
      operators += length(stored->operators());
    }
    const uint64_t others = std::max({length(file_.subgraphs()), length(file_.buffers()),
                                      length(file_.metadata()), length(file_.signature_defs())});
    LITECHECK_REQUIRE(std::max({tensors, operators, others}) <= kMaxTableCount,
                      "the model has more than {} tensors, operators, subgraphs, signatures, "
                      "buffers or metadata entries",
                      kMaxTableCount);
    return {};
  }

  Status read_subgraph(const schema::SubGraph& stored, Subgraph& graph) {
    graph.tensors.reserve(length(stored.tensors()));
    graph.operators.reserve(length(stored.operators()));
    for (uint32_t i = 0; i < length(stored.tensors()); ++i) {
      LITECHECK_TRY(read_tensor(*stored.tensors()->Get(i), graph.tensors.emplace_back()));
    }
    for (uint32_t i = 0; i < length(stored.operators()); ++i) {
      LITECHECK_TRY(read_operator(*stored.operators()->Get(i), graph.operators.emplace_back()));
    }
    LITECHECK_TRY(copy(stored.name(), graph.name));
    LITECHECK_TRY(copy(stored.inputs(), graph.inputs));
    return copy(stored.outputs(), graph.outputs);
  }

  Status finish_subgraph(const schema::SubGraph& stored, Subgraph& graph) {
    for (uint32_t i = 0; i < length(stored.tensors()); ++i) {
      LITECHECK_TRY(read_constant(*stored.tensors()->Get(i), graph.tensors[i]));
    }
    mark_scratch_as_variable(graph);
    LITECHECK_TRY(validate(graph, limits_));
    std::set<int32_t> scale_tensors;
    for (uint32_t i = 0; i < length(stored.tensors()); ++i) {
      const schema::BlockwiseQuantization* blocks = blockwise_of(*stored.tensors()->Get(i));
      if (blocks == nullptr || has_external_data(graph.tensors[i])) continue;
      LITECHECK_TRY(read_block_scales(*blocks, graph, graph.tensors[i].quantization));
      if (!has_unknown_storage(graph.tensors[i])) scale_tensors.insert(blocks->scales());
    }
    drop_trailing_tensors(graph, std::move(scale_tensors));
    for (Operator& op : graph.operators) mend_depth_multiplier(graph, op, result_.deviations);
    return {};
  }

  Status read_signature(const schema::SignatureDef& stored, Signature& signature) {
    signature.subgraph = stored.subgraph_index();
    LITECHECK_REQUIRE(signature.subgraph < length(file_.subgraphs()),
                      "a signature names subgraph {}, which is out of range", signature.subgraph);
    for (const auto& [maps, names] : {std::pair(stored.inputs(), &signature.inputs),
                                      std::pair(stored.outputs(), &signature.outputs)}) {
      for (uint32_t i = 0; i < length(maps); ++i) {
        auto& [name, tensor] = names->emplace_back();
        tensor = maps->Get(i)->tensor_index();
        LITECHECK_TRY(copy(maps->Get(i)->name(), name));
      }
    }
    return copy(stored.signature_key(), signature.key);
  }

  // A small file can point at one large vector from many places.
  Status spend(size_t bytes) {
    LITECHECK_REQUIRE(
        bytes <= copy_budget_,
        "the file reuses its tables so often that it unpacks to over 4 times its size");
    copy_budget_ -= bytes;
    return {};
  }

  // By memcpy, because files do not always align their vectors.
  template <typename T, typename Container>
  Status copy(const flatbuffers::Vector<T>* from, Container& to) {
    const size_t bytes = size_t{length(from)} * sizeof(T);
    if (bytes == 0) return {};
    LITECHECK_TRY(spend(bytes));
    to.resize(from->size());
    std::memcpy(to.data(), from->Data(), bytes);
    return {};
  }

  Status read_tensor(const schema::Tensor& stored, Tensor& tensor) {
    tensor.type = stored.type();
    tensor.is_variable = stored.is_variable();
    LITECHECK_TRY(copy(stored.name(), tensor.name));
    LITECHECK_TRY(copy(stored.shape(), tensor.shape));
    LITECHECK_TRY(account_for(tensor, limits_, tensor_bytes_));
    Shape signature;
    LITECHECK_TRY(copy(stored.shape_signature(), signature));
    for (size_t axis = 0; axis < std::min(signature.size(), tensor.shape.size()); ++axis)
      tensor.open_axes |= static_cast<uint8_t>((signature[axis] < 0 ? 1U : 0U) << axis);
    if (stored.external_buffer() != 0) {
      LITECHECK_REQUIRE(!tensor.is_variable, "a variable has its data in another file");
      tensor.is_constant = true;
      tensor.quantization.block_size = kUnknownStorage;
      return {};
    }
    if (stored.sparsity() != nullptr) LITECHECK_TRY(read_levels(*stored.sparsity(), tensor));
    if (stored.quantization() == nullptr) return {};
    if (stored.quantization()->details_type() == schema::QuantizationDetails::NONE)
      return read_quantization(*stored.quantization(), tensor);
    // Until block scales are found, once the constants are read.
    tensor.quantization.block_size = kUnknownStorage;
    return {};
  }

  Status read_levels(const schema::SparsityParameters& stored, Tensor& tensor) {
    LITECHECK_TRY(spend(unpacked_size(stored)));
    Result<std::vector<SparseLevel>> levels = read_sparsity(stored, tensor.shape);
    LITECHECK_REQUIRE(levels, "the sparse tensor '{}' is malformed: {}",
                      printable_line(tensor.name), levels.error());
    tensor.sparsity = std::move(*levels);
    // One that stores no element has no bytes to show it.
    tensor.is_constant = !tensor.sparsity.empty();
    return {};
  }

  // Leaves the quantization unknown unless it has float16 scales and no zero points.
  Status read_block_scales(const schema::BlockwiseQuantization& stored, const Subgraph& graph,
                           Quantization& quantization) {
    const auto constant_at = [&](int32_t index) -> const Tensor* {
      const bool exists = index >= 0 && std::cmp_less(index, graph.tensors.size());
      return exists && graph.tensor(index).is_constant ? &graph.tensor(index) : nullptr;
    };
    const Tensor* scales = constant_at(stored.scales());
    // Some converters leave the index of absent zero points at 0 instead of -1.
    const bool has_zero_points = constant_at(stored.zero_points()) != nullptr;
    if (scales == nullptr || scales->type != DataType::FLOAT16 || scales->data.empty() ||
        !scales->sparsity.empty() || has_zero_points || stored.block_size() <= 0) {
      return {};
    }
    const std::span<const _Float16> halves = scales->data.as<_Float16>();
    LITECHECK_TRY(spend(halves.size() * (sizeof(float) + sizeof(int64_t))));
    quantization.scales.assign(halves.begin(), halves.end());
    quantization.zero_points.resize(halves.size());
    quantization.block_size = stored.block_size();
    return {};
  }

  Status read_quantization(const schema::QuantizationParameters& stored, Tensor& tensor) {
    Quantization& quantization = tensor.quantization;
    LITECHECK_TRY(copy(stored.scale(), quantization.scales));
    const size_t channels = quantization.scales.size();
    if (channels == 0) return {};
    LITECHECK_TRY(copy(stored.zero_point(), quantization.zero_points));
    if (quantization.zero_points.size() == 1 && channels > 1) {
      quantization.zero_points.resize(channels, tensor.zero_point());
      result_.deviations.insert("a single zero point was repeated for every channel");
    }
    quantization.axis = stored.quantized_dimension();
    if (tensor.rank() == 1 && quantization.axis != 0) {
      quantization.axis = 0;
      result_.deviations.insert("the quantized axis of a vector was taken as 0");
    }
    return {};
  }

  Status read_operator(const schema::Operator& stored, Operator& op) {
    LITECHECK_REQUIRE(stored.opcode_index() < length(file_.operator_codes()),
                      "operator code index {} is out of range", stored.opcode_index());
    const schema::OperatorCode& kind = *file_.operator_codes()->Get(stored.opcode_index());
    op.code = std::max(kind.builtin_code(), static_cast<OpCode>(kind.deprecated_builtin_code()));
    op.version = kind.version();
    LITECHECK_TRY(copy(kind.custom_code(), op.custom_name));
    name_custom_op(op);
    if (const auto* options = stored.custom_options())
      LITECHECK_TRY(share({options->Data(), options->size()}, op.custom_options));
    LITECHECK_TRY(copy(stored.intermediates(), op.intermediates));
    LITECHECK_TRY(copy(stored.inputs(), op.inputs));
    LITECHECK_TRY(copy(stored.outputs(), op.outputs));
    if (const schema::ReshapeOptions* reshape = stored.builtin_options_as_ReshapeOptions()) {
      LITECHECK_TRY(spend(sizeof(int32_t) * length(reshape->new_shape())));
    }
    if (const schema::SqueezeOptions* squeeze = stored.builtin_options_as_SqueezeOptions()) {
      LITECHECK_TRY(spend(sizeof(int32_t) * length(squeeze->squeeze_dims())));
    }
    if (const schema::VarHandleOptions* handle = stored.builtin_options_as_VarHandleOptions()) {
      LITECHECK_TRY(spend(size_t{length(handle->container())} + length(handle->shared_name())));
    }
    if (stored.builtin_options() != nullptr) {
      op.options.value = schema::BuiltinOptionsUnion::UnPack(
          stored.builtin_options(), stored.builtin_options_type(), nullptr);
      if (op.options.value != nullptr) op.options.type = stored.builtin_options_type();
    }
    return {};
  }

  [[nodiscard]] Result<ByteSpan> locate_buffer(uint32_t index) const {
    if (index == 0) return ByteSpan{};  // The format's "no data", whatever is stored there.
    LITECHECK_REQUIRE(index < length(file_.buffers()), "buffer index {} is out of range", index);
    const schema::Buffer& buffer = *file_.buffers()->Get(index);
    if (length(buffer.data()) > 0) return ByteSpan(buffer.data()->Data(), buffer.data()->size());
    if (buffer.offset() <= 1) return ByteSpan{};  // 1 is the exporter's placeholder.
    LITECHECK_REQUIRE(
        buffer.size() <= bytes_.size() && buffer.offset() <= bytes_.size() - buffer.size(),
        "buffer {} lies past the end of the file, which may be truncated", index);
    return bytes_.subspan(buffer.offset(), buffer.size());
  }

  // Tied weights share one buffer, which is a part of the file or else a copy.
  Status share(ByteSpan stored, Buffer& buffer, bool stays_in_file = false) {
    const auto [entry, is_new] = shared_.try_emplace({stored.data(), stored.size(), stays_in_file});
    if (is_new) {
      LITECHECK_TRY(spend(stored.size()));
      entry->second = stays_in_file ? owner_.part(stored) : Buffer::copy_of(stored);
    }
    buffer = entry->second;
    return {};
  }

  Status read_constant(const schema::Tensor& source, Tensor& tensor) {
    if (source.external_buffer() != 0) return {};
    Result<ByteSpan> stored = locate_buffer(source.buffer());
    LITECHECK_TRY(stored);
    if (stored->empty()) return {};
    if (type_info(tensor.type).bits != 0 && stored->size() > tensor.byte_size()) {
      stored = stored->first(tensor.byte_size());
      result_.deviations.insert("bytes past the end of a constant were ignored");
    }
    tensor.is_constant |= !stored->empty();
    const size_t alignment = std::max<size_t>(element_size(tensor.type), 1);
    return share(*stored, tensor.data,
                 !owner_.empty() && stored->size() >= kLeastUncopiedBytes &&
                     reinterpret_cast<uintptr_t>(stored->data()) % alignment == 0);
  }

  Status read_metadata() {
    for (uint32_t i = 0; i < length(file_.metadata()); ++i) {
      const schema::Metadata& entry = *file_.metadata()->Get(i);
      std::string name;
      LITECHECK_TRY(copy(entry.name(), name));
      const Result<ByteSpan> stored = locate_buffer(entry.buffer());
      LITECHECK_TRY(stored);
      LITECHECK_REQUIRE(!name.starts_with("litecheck/") || !result_.metadata.contains(name),
                        "the metadata entry '{}' appears twice", printable_line(name));
      LITECHECK_TRY(share(*stored, result_.metadata[name]));
    }
    return {};
  }

  ByteSpan bytes_;
  const Buffer& owner_;
  const schema::Model& file_;
  Limits limits_;
  size_t copy_budget_;
  uint64_t tensor_bytes_ = 0;
  std::map<std::tuple<const uint8_t*, size_t, bool>, Buffer> shared_;
  ModelFile result_;
};

Result<ModelFile> verify_and_read(ByteSpan bytes, const Buffer& owner, const Limits& limits) {
  LITECHECK_REQUIRE(bytes.size() >= 8 && schema::ModelBufferHasIdentifier(bytes.data()),
                    "not a .tflite file (bytes 4 to 7 are not TFL3); give a TensorFlow Lite "
                    "flatbuffer, unpacked");
  // The verifier checks alignment from the start of the buffer, not in memory.
  if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(uint64_t) != 0) {
    return read_model(Buffer::copy_of(bytes), limits);
  }
  // Buffers may follow the flatbuffer, beyond the 2 GiB that it can address.
  const size_t flatbuffer_size = std::min<size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  flatbuffers::Verifier verifier(bytes.data(), flatbuffer_size);
  LITECHECK_REQUIRE(schema::VerifyModelBuffer(verifier),
                    "the flatbuffer is truncated or corrupt; copy or convert the file again");
  return Reader(bytes, owner, limits).read();
}

}  // namespace

Result<ModelFile> read_model(ByteSpan bytes, const Limits& limits) {
  return verify_and_read(bytes, {}, limits);
}

Result<ModelFile> read_model(const Buffer& file, const Limits& limits) {
  return verify_and_read(file.bytes(), file, limits);
}

}  // namespace litecheck
