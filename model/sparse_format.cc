#include "model/sparse_format.h"

#include <cstring>

namespace litecheck {
namespace {

using schema::SparseIndexVector;

// A list of integers of any of the three widths, which may not be aligned.
struct StoredIndices {
  const uint8_t* bytes = nullptr;
  size_t count = 0;
  size_t width = 0;

  StoredIndices() = default;
  template <typename T>
  explicit StoredIndices(const flatbuffers::Vector<T>* values) : width(sizeof(T)) {
    if (values == nullptr) return;
    bytes = values->Data();
    count = values->size();
  }

  [[nodiscard]] std::vector<int32_t> widened() const {
    std::vector<int32_t> values(count);
    for (size_t i = 0; i < count; ++i) std::memcpy(&values[i], bytes + i * width, width);
    return values;
  }
};

StoredIndices stored_indices(SparseIndexVector kind, const void* table) {
  if (table == nullptr) return {};
  if (kind == SparseIndexVector::Int32Vector)
    return StoredIndices(static_cast<const schema::Int32Vector*>(table)->values());
  if (kind == SparseIndexVector::Uint16Vector)
    return StoredIndices(static_cast<const schema::Uint16Vector*>(table)->values());
  if (kind == SparseIndexVector::Uint8Vector)
    return StoredIndices(static_cast<const schema::Uint8Vector*>(table)->values());
  return {};
}

StoredIndices segments_of(const schema::DimensionMetadata& level) {
  return stored_indices(level.array_segments_type(), level.array_segments());
}

StoredIndices indices_of(const schema::DimensionMetadata& level) {
  return stored_indices(level.array_indices_type(), level.array_indices());
}

// In the narrowest type that holds them, as the converter does.
std::pair<SparseIndexVector, flatbuffers::Offset<void>> write_indices(
    flatbuffers::FlatBufferBuilder& builder, const std::vector<int32_t>& values) {
  uint32_t largest = 0;
  for (const int32_t value : values) largest = std::max(largest, static_cast<uint32_t>(value));
  if (largest <= UINT8_MAX) {
    const std::vector<uint8_t> narrow(values.begin(), values.end());
    return {SparseIndexVector::Uint8Vector,
            schema::CreateUint8VectorDirect(builder, &narrow).Union()};
  }
  if (largest <= UINT16_MAX) {
    const std::vector<uint16_t> narrow(values.begin(), values.end());
    return {SparseIndexVector::Uint16Vector,
            schema::CreateUint16VectorDirect(builder, &narrow).Union()};
  }
  return {SparseIndexVector::Int32Vector,
          schema::CreateInt32VectorDirect(builder, &values).Union()};
}

flatbuffers::Offset<schema::DimensionMetadata> write_level(flatbuffers::FlatBufferBuilder& builder,
                                                           const SparseLevel& level) {
  if (level.segments.empty())
    return schema::CreateDimensionMetadata(builder, schema::DimensionType::DENSE, level.extent);
  const auto [segments_kind, segments] = write_indices(builder, level.segments);
  const auto [indices_kind, indices] = write_indices(builder, level.indices);
  return schema::CreateDimensionMetadata(builder, schema::DimensionType::SPARSE_CSR,
                                         level.is_in_block ? level.extent : 0, segments_kind,
                                         segments, indices_kind, indices);
}

}  // namespace

size_t unpacked_size(const schema::SparsityParameters& stored) {
  size_t count = StoredIndices(stored.traversal_order()).count;
  count += StoredIndices(stored.block_map()).count;
  for (uint32_t i = 0; stored.dim_metadata() != nullptr && i < stored.dim_metadata()->size(); ++i) {
    const schema::DimensionMetadata& level = *stored.dim_metadata()->Get(i);
    count += 1 + segments_of(level).count + indices_of(level).count;
  }
  return count * sizeof(int32_t);
}

Result<std::vector<SparseLevel>> read_sparsity(const schema::SparsityParameters& stored,
                                               const Shape& shape) {
  const std::vector<int32_t> order = StoredIndices(stored.traversal_order()).widened();
  const std::vector<int32_t> block_axes = StoredIndices(stored.block_map()).widened();
  const size_t rank = shape.size();
  const size_t described = stored.dim_metadata() == nullptr ? 0 : stored.dim_metadata()->size();
  LITECHECK_REQUIRE(order.size() == rank + block_axes.size() && described == order.size() &&
                        described <= 2 * rank,
                    "it does not have one level for each axis of the tensor and of its block");
  std::vector<SparseLevel> levels;
  Shape blocks = shape;
  for (const int32_t entry : order) {
    const auto dimension = static_cast<size_t>(entry);
    LITECHECK_REQUIRE(dimension < order.size(), "dimension {} is out of range", entry);
    const schema::DimensionMetadata& metadata =
        *stored.dim_metadata()->Get(static_cast<uint32_t>(levels.size()));
    SparseLevel& level = levels.emplace_back();
    level.is_in_block = dimension >= rank;
    level.axis = level.is_in_block ? block_axes[dimension - rank] : entry;
    level.extent = metadata.dense_size();
    const auto axis = static_cast<size_t>(level.axis);
    LITECHECK_REQUIRE(axis < rank, "axis {} is out of range", level.axis);
    if (level.is_in_block && level.extent > 0) blocks[axis] /= level.extent;
    if (metadata.format() == schema::DimensionType::DENSE) continue;
    level.segments = segments_of(metadata).widened();
    level.indices = indices_of(metadata).widened();
    LITECHECK_REQUIRE(
        metadata.format() == schema::DimensionType::SPARSE_CSR && !level.segments.empty(),
        "a level is neither dense nor has segments");
  }
  // The file gives a compressed level no extent.
  for (SparseLevel& level : levels) {
    if (!level.is_in_block && !level.segments.empty())
      level.extent = blocks[static_cast<size_t>(level.axis)];
  }
  return levels;
}

flatbuffers::Offset<schema::SparsityParameters> write_sparsity(
    flatbuffers::FlatBufferBuilder& builder, const Tensor& sparse) {
  std::vector<int32_t> block_axes;
  for (const SparseLevel& level : sparse.sparsity) {
    if (level.is_in_block) block_axes.push_back(level.axis);
  }
  // LiteRT counts on this order.
  std::ranges::sort(block_axes);
  std::vector<int32_t> order;
  std::vector<flatbuffers::Offset<schema::DimensionMetadata>> levels;
  for (const SparseLevel& level : sparse.sparsity) {
    const auto in_block =
        static_cast<int32_t>(std::ranges::find(block_axes, level.axis) - block_axes.begin());
    order.push_back(level.is_in_block ? sparse.rank() + in_block : level.axis);
    levels.push_back(write_level(builder, level));
  }
  return schema::CreateSparsityParametersDirect(
      builder, &order, block_axes.empty() ? nullptr : &block_axes, &levels);
}

}  // namespace litecheck
