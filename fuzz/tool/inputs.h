#pragma once

#include "fuzz/tool/execute.h"

namespace litecheck::fuzz {

// The regular files at any depth, in order of name. None if the folder is missing.
std::vector<fs::path> files_in(const fs::path& folder);

struct Input {
  fs::path file;
  // As the user knows it: for a member of a zip, the zip's path and its own.
  std::string name;
};

// A file, the files in a folder, or those in a zip, which are written under `unzip_folder`. In
// folders and zips, reports and logs are left out.
Result<std::vector<Input>> gather_inputs(const fs::path& path, const fs::path& unzip_folder);

bool is_named_as_a_model(const Input& input);

// By a folder with a target's name or a name with "fuzz_TARGET" in it, else by content. Null if
// neither tells.
const FuzzTarget* guess_target(const Input& input);

}  // namespace litecheck::fuzz
