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

// By content where that tells, else by the last target that its path names. Null if neither does.
const FuzzTarget* guess_target(const Input& input);

}  // namespace litecheck::fuzz
