#pragma once

// The format's SparsityParameters, to and from levels.

#include "model/result.h"
#include "model/tensor.h"

namespace litecheck {

// An upper limit on the memory that `read_sparsity` takes.
size_t unpacked_size(const schema::SparsityParameters& stored);

// For a verified table. The levels are as the file has them, and still need `validate`.
Result<std::vector<SparseLevel>> read_sparsity(const schema::SparsityParameters& stored,
                                               const Shape& shape);

flatbuffers::Offset<schema::SparsityParameters> write_sparsity(
    flatbuffers::FlatBufferBuilder& builder, const Tensor& sparse);

}  // namespace litecheck
