#include "model/validate.h"

#include <algorithm>

#include "model/storage.h"

namespace litecheck {
namespace {

Status validate_data_flow(const Subgraph& graph) {
  const auto exists = [&](int32_t index) {
    return index >= 0 && static_cast<size_t>(index) < graph.tensors.size();
  };
  std::vector<bool> has_value;
  has_value.reserve(graph.tensors.size());
  for (const Tensor& tensor : graph.tensors) {
    has_value.push_back(tensor.is_constant || tensor.is_variable);
  }
  const auto write = [&](int32_t index) -> Status {
    LITECHECK_REQUIRE(exists(index), "tensor index {} is out of range", index);
    LITECHECK_REQUIRE(!has_value[static_cast<size_t>(index)], "tensor {} gets a value twice",
                      index);
    has_value[static_cast<size_t>(index)] = true;
    return {};
  };
  const auto read = [&](int32_t index) -> Status {
    LITECHECK_REQUIRE(exists(index), "tensor index {} is out of range", index);
    // An empty constant has no bytes, so the file cannot mark it as one.
    LITECHECK_REQUIRE(has_value[static_cast<size_t>(index)] || graph.tensor(index).count() == 0,
                      "tensor {} is read before it has a value", index);
    has_value[static_cast<size_t>(index)] = true;
    return {};
  };

  for (const int32_t index : graph.inputs) LITECHECK_TRY(write(index));
  for (const Operator& op : graph.operators) {
    for (const int32_t index : op.inputs) {
      if (index != kAbsent) LITECHECK_TRY(read(index));
    }
    for (const int32_t index : op.intermediates)
      LITECHECK_REQUIRE(exists(index), "tensor index {} is out of range", index);
    for (const int32_t index : op.outputs) LITECHECK_TRY(write(index));
  }
  for (const int32_t index : graph.outputs) {
    LITECHECK_TRY(read(index));
    const Tensor& output = graph.tensor(index);
    LITECHECK_REQUIRE(output.sparsity.empty() && !has_external_data(output),
                      "tensor {} is an output, but is sparse or has its data in another file",
                      index);
  }
  return {};
}

Status validate_data(const Tensor& tensor) {
  size_t count = tensor.count();
  if (!tensor.sparsity.empty()) {
    LITECHECK_REQUIRE(tensor.is_constant && !tensor.is_variable, "a sparse tensor is no constant");
    const Result<size_t> stored = count_stored_elements(tensor);
    LITECHECK_REQUIRE(stored, "a sparse constant of shape {} is malformed: {}",
                      shape_text(tensor.shape), stored.error());
    count = *stored;
  }
  const size_t bits = type_info(tensor.type).bits;
  if (!tensor.is_constant || bits == 0 || has_external_data(tensor)) return {};
  const size_t bytes = (count * bits + 7) / 8;
  LITECHECK_REQUIRE(tensor.data.size() == bytes, "a constant of shape {} needs {} bytes and has {}",
                    shape_text(tensor.shape), bytes, tensor.data.size());
  return {};
}

}  // namespace

Status account_for(const Tensor& tensor, const Limits& limits, uint64_t& total_bytes) {
  LITECHECK_REQUIRE(tensor.shape.size() <= kMaxRank, "a tensor has rank {}; the limit is {}",
                    tensor.shape.size(), kMaxRank);
  // An extent of 0 counts as 1, so that no product of some of the extents can pass the limit.
  double bytes = static_cast<double>(std::max<size_t>(element_size(tensor.type), 1));
  for (const int32_t extent : tensor.shape) {
    LITECHECK_REQUIRE(extent >= 0, "the shape {} has a negative extent", shape_text(tensor.shape));
    bytes *= std::max(extent, 1);
  }
  LITECHECK_REQUIRE(bytes <= static_cast<double>(limits.tensor_bytes - total_bytes),
                    "the tensors take more than the limit of {} bytes (see --max-tensor-bytes)",
                    limits.tensor_bytes);
  total_bytes += static_cast<uint64_t>(bytes);
  return {};
}

Status validate(const Subgraph& graph, const Limits& limits) {
  LITECHECK_REQUIRE(std::max(graph.tensors.size(), graph.operators.size()) <= kMaxTableCount,
                    "the model has more than {} tensors or operators", kMaxTableCount);
  uint64_t total_bytes = 0;
  for (const Tensor& tensor : graph.tensors) {
    LITECHECK_TRY(account_for(tensor, limits, total_bytes));
    LITECHECK_TRY(validate_data(tensor));
  }
  return validate_data_flow(graph);
}

}  // namespace litecheck
