#pragma once

#include <filesystem>

#include "harness/commands/tensor_files.h"

namespace litecheck::harness {

bool is_npz(const std::filesystem::path& path);

// Of a folder or a .npz file, without hidden ones. Errors name the cause; the caller adds the path.
Result<NamedFiles> read_named_files(const std::filesystem::path& path, uint64_t max_bytes);

}  // namespace litecheck::harness
