#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "cases/build.h"
#include "harness/memory/buffer_layout.h"
#include "model/validate.h"

namespace litecheck::harness {

// The files themselves, and the .tflite files at any depth in the folders, in order of name.
// Errors name the path.
std::vector<Result<std::filesystem::path>> list_case_files(std::span<const std::string> paths);

uint64_t max_file_bytes(const Limits& limits);

// Stored output shapes may be stale or empty, as LiteRT works them out itself. The layer's op must
// be known. Refuses one that is too large to judge.
Status mend_shapes(Model& model, size_t layer, const Limits& limits,
                   std::set<std::string>& deviations);

struct LoadedCase {
  cases::Trial trial;
  // In the order of the operator's outputs; empty if nothing is recorded.
  std::vector<Buffer> recorded;
  // The same for the one answer that it was held to.
  std::vector<Buffer> wanted;
  std::optional<BufferLayout> layout;
  // What was mended while reading.
  std::set<std::string> deviations;
};

// For a case file of one operator that the oracle knows, valid or not.
Result<LoadedCase> load_case(ByteSpan bytes, const Limits& limits);
Result<LoadedCase> load_case(const std::filesystem::path& path, const Limits& limits);

}  // namespace litecheck::harness
