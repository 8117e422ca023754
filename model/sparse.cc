#include "model/sparse.h"

#include <algorithm>

#include "model/storage.h"

namespace litecheck {
namespace {

// How far one step along the level moves in row-major order.
size_t level_stride(const Tensor& sparse, const SparseLevel& level) {
  const auto axis = static_cast<size_t>(level.axis);
  const int32_t block = level.is_in_block ? 1 : sparse.shape[axis] / level.extent;
  return static_cast<size_t>(block * element_count(std::span(sparse.shape).subspan(axis + 1)));
}

}  // namespace

std::vector<size_t> stored_places(const Tensor& sparse) {
  // Otherwise the levels above an empty one could have more positions than the file has bytes.
  if (sparse.data.empty()) return {};
  std::vector<size_t> places{0};
  for (const SparseLevel& level : sparse.sparsity) {
    const size_t stride = level_stride(sparse, level);
    const bool is_dense = level.segments.empty();
    std::vector<size_t> below;
    for (size_t parent = 0; parent < places.size(); ++parent) {
      const int32_t end = is_dense ? level.extent : level.segments[parent + 1];
      for (int32_t entry = is_dense ? 0 : level.segments[parent]; entry < end; ++entry) {
        const int32_t position = is_dense ? entry : level.indices[static_cast<size_t>(entry)];
        below.push_back(places[parent] + static_cast<size_t>(position) * stride);
      }
    }
    places = std::move(below);
  }
  return places;
}

std::vector<size_t> traversal_places(Tensor tensor) {
  for (SparseLevel& level : tensor.sparsity) level.segments.clear();
  return stored_places(tensor);
}

Tensor densified(Tensor tensor) {
  if (tensor.sparsity.empty()) return tensor;
  const size_t size = element_size(tensor.type);
  tensor.data = Buffer::make<uint8_t>(tensor.byte_size(), [&](std::span<uint8_t> dense) {
    std::ranges::fill(dense, 0);
    const uint8_t* stored = tensor.data.bytes().data();
    for (const size_t place : stored_places(tensor)) {
      std::copy_n(stored, size, &dense[place * size]);
      stored += size;
    }
  });
  tensor.sparsity.clear();
  return tensor;
}

Tensor compressed(Tensor tensor) {
  const size_t size = element_size(tensor.type);
  // All elements in the order of traversal, so that what lies below a position is one run.
  std::vector<uint8_t> traversed;
  for (const size_t place : traversal_places(tensor))
    traversed.append_range(tensor.data.bytes().subspan(place * size, size));

  std::vector<ByteSpan> runs{traversed};
  for (SparseLevel& level : tensor.sparsity) {
    const bool is_dense = level.segments.empty();
    if (!is_dense) level.segments = {0};
    level.indices.clear();
    std::vector<ByteSpan> below;
    for (const ByteSpan parent : runs) {
      const size_t length = parent.size() / static_cast<size_t>(level.extent);
      for (int32_t position = 0; position < level.extent; ++position) {
        const ByteSpan run = parent.subspan(static_cast<size_t>(position) * length, length);
        if (!is_dense && std::ranges::count(run, 0) == std::ssize(run)) continue;
        if (!is_dense) level.indices.push_back(position);
        below.push_back(run);
      }
      if (!is_dense) level.segments.push_back(static_cast<int32_t>(below.size()));
    }
    runs = std::move(below);
  }
  std::vector<uint8_t> stored;
  for (const ByteSpan element : runs) stored.append_range(element);
  tensor.data = Buffer::copy_of(stored);
  return tensor;
}

bool has_sparse_weights(const Node& node) {
  if (node.code() != OpCode::FULLY_CONNECTED || !node.has_input(1)) return false;
  const Tensor& weights = node.input(1);
  const std::vector<int32_t>& inputs = node.op().inputs;
  return !weights.sparsity.empty() && element_size(weights.type) > 0 &&
         !has_unknown_storage(weights) && std::ranges::count(inputs, inputs[1]) == 1;
}

Subgraph with_dense_weights(const Node& node) {
  Subgraph graph =
      cut_out(node.graph(), static_cast<size_t>(&node.op() - node.graph().operators.data()));
  Tensor& weights = graph.tensor(graph.operators.front().inputs[1]);
  weights = densified(std::move(weights));
  return graph;
}

}  // namespace litecheck
