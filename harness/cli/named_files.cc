#include "harness/cli/named_files.h"

#include "harness/support/zip_file.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

namespace fs = std::filesystem;

bool is_shown(const fs::path& path) {
  return path.has_filename() && !path.filename().string().starts_with('.');
}

Status read_folder(const fs::path& folder, uint64_t max_bytes, NamedFiles& files) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!is_shown(*entry)) entry.disable_recursion_pending();
    if (!is_shown(*entry) || entry->is_directory(error)) continue;
    const std::string name = entry->path().lexically_relative(folder).string();
    Result<Buffer> content = read_file(*entry, max_bytes);
    LITECHECK_REQUIRE(content, "{}: {}", printable_line(name), content.error());
    max_bytes -= content->size();
    files.emplace(name, std::move(*content));
  }
  LITECHECK_REQUIRE(!error, "{}; give a folder or a .npz file", error.message());
  return {};
}

}  // namespace

bool is_npz(const fs::path& path) { return lower_case(path.extension().string()) == ".npz"; }

Result<NamedFiles> read_named_files(const fs::path& path, uint64_t max_bytes) {
  NamedFiles files;
  const auto take = [&](const std::string& name, Buffer content) -> Status {
    LITECHECK_REQUIRE(files.emplace(name, std::move(content)).second, "it has '{}' twice",
                      printable_line(name));
    return {};
  };
  LITECHECK_TRY(is_npz(path) ? for_each_zip_member(path, {max_bytes, max_bytes}, is_shown, take)
                             : read_folder(path, max_bytes, files));
  LITECHECK_REQUIRE(!files.empty(), "it is empty");
  return files;
}

}  // namespace litecheck::harness
