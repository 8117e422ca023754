#include "harness/commands/write_known.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "harness/commands/write_known/new_entries.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// Tests that run side by side may all add to one file. That is replaced, so its folder is locked.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& file) {
    std::error_code ignored;
    const std::filesystem::path folder =
        std::filesystem::weakly_canonical(std::filesystem::absolute(file, ignored), ignored)
            .parent_path();
    std::filesystem::create_directories(folder, ignored);
    descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() {
    if (descriptor_ >= 0) close(descriptor_);
  }

 private:
  int descriptor_;
};

bool has_content(const std::filesystem::path& path) {
  std::error_code ignored;
  return !is_written_in_place(path) && std::filesystem::exists(path, ignored);
}

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

template <typename Name, typename NameOf>
std::string toml_names(const std::vector<Name>& names, NameOf name_of) {
  const std::string list = joined(
      names | std::views::transform([&](Name name) { return toml_string(name_of(name)); }), ", ");
  return names.size() == 1 ? list : '[' + list + ']';
}

std::string entry_text(const NewEntry& entry) {
  std::string text =
      std::format("\n[[known]]\nop = {}\ntype = {}\nkind = {}\n", toml_names(entry.ops, op_name),
                  toml_names(entry.types, type_name), toml_names(entry.kinds, kind_name));
  if (!entry.example->kernel.empty())
    text += std::format("kernel = \"{}\"\n", entry.example->kernel);
  if (!entry.conditions.empty()) text += std::format("conditions = \"{}\"\n", entry.conditions);
  if (!entry.pattern.empty()) text += std::format("pattern = \"{}\"\n", entry.pattern);
  if (entry.max_error) text += std::format("max_error = {}\n", *entry.max_error);
  return text +
         std::format("reason = {}\n",
                     toml_string(printable_line("Not yet explained: " + entry.example->detail)));
}

std::string new_file_text(const std::filesystem::path& path,
                          const std::optional<std::filesystem::path>& in_use) {
  std::string text = "# Failures that `litecheck --known` excuses. Give each its reason.\n";
  if (!in_use || is_written_in_place(path)) return text;
  std::error_code ignored;
  const std::filesystem::path folder =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored)
          .parent_path();
  return text +
         std::format("include = {}\n",
                     toml_string(std::filesystem::proximate(*in_use, folder, ignored).string()));
}

std::string with_crlf(std::string_view text) {
  return joined(split_lines(text), "\r\n") + (text.empty() ? "" : "\r\n");
}

Status add_entries(const std::filesystem::path& path,
                   const std::optional<std::filesystem::path>& in_use, const RunSettings& settings,
                   Report& report) {
  const FolderLock lock(path);
  const bool exists = has_content(path);
  Result<KnownFailures> known = exists ? load_known_failures(path) : KnownFailures{};
  LITECHECK_TRY(known);
  const Result<Buffer> old = exists ? read_file(path, kMaxKnownFileBytes) : Buffer{};
  LITECHECK_TRY(old);
  std::string text = exists ? std::string(as_text(old->bytes())) : new_file_text(path, in_use);

  const std::vector<NewEntry> entries = new_entries(std::move(*known), settings, report);
  if (!entries.empty() || !exists) {
    std::string added = text.empty() || text.ends_with('\n') ? "" : "\n";
    for (const NewEntry& entry : entries) added += entry_text(entry);
    text += text.contains("\r\n") ? with_crlf(added) : added;
    const Result<KnownFile> reread = parse_known_file(text);
    LITECHECK_REQUIRE(reread, "it would not be valid with entries at its end: {}", reread.error());
    LITECHECK_REQUIRE(text.size() <= kMaxKnownFileBytes, "it would pass the limit on its size");
    std::error_code ignored;
    const std::filesystem::perms permissions = std::filesystem::status(path, ignored).permissions();
    LITECHECK_TRY(write_file_atomically(path, as_bytes(text)));
    if (exists) std::filesystem::permissions(path, permissions, ignored);
  }
  report.remarks.add(std::format("--write-known added {} {} to {}", entries.size(),
                                 entries.size() == 1 ? "entry" : "entries",
                                 printable_line(path.string())));
  return {};
}

}  // namespace

Status check_known_file(const std::filesystem::path& path) {
  const Result<KnownFailures> known =
      has_content(path) ? load_known_failures(path) : KnownFailures{};
  LITECHECK_REQUIRE(known, "--write-known adds to a known-failures file, but {}", known.error());
  return {};
}

Status write_known(const std::filesystem::path& path,
                   const std::optional<std::filesystem::path>& in_use, const RunSettings& settings,
                   Report& report) {
  const Status added = add_entries(path, in_use, settings, report);
  LITECHECK_REQUIRE(added, "cannot write {}: {}", printable_line(path.string()), added.error());
  return {};
}

}  // namespace litecheck::harness
