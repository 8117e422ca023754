#include "model/file_io.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

namespace litecheck {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

Status write_in_place(const fs::path& path, ByteSpan bytes, const char* mode) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  LITECHECK_REQUIRE(file != nullptr, "{}", last_error());
  const bool written =
      bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  const bool closed = std::fclose(file) == 0;
  LITECHECK_REQUIRE(written && closed, "{}", last_error());
  return {};
}

}  // namespace

std::string content_name(ByteSpan bytes) {
  return std::format("{:016x}", std::hash<std::string_view>{}(as_text(bytes)));
}

Result<Buffer> read_file(const fs::path& path, uint64_t max_bytes) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  LITECHECK_REQUIRE(!error, "{}", error.message());
  LITECHECK_REQUIRE(size <= max_bytes, "the file has {} bytes; the limit is {}", size, max_bytes);
  std::ifstream stream(path, std::ios::binary);
  Buffer content = Buffer::make<char>(size, [&](std::span<char> bytes) {
    stream.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  });
  LITECHECK_REQUIRE(stream.good(), "{}", last_error());
  return content;
}

bool is_written_in_place(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || fs::equivalent(path, "/dev/stdout", ignored) ||
         fs::equivalent(path, "/dev/stderr", ignored);
}

Status write_file_atomically(const fs::path& path, ByteSpan bytes) {
  if (is_written_in_place(path)) return write_in_place(path, bytes, "ab");
  std::error_code error;
  // Renaming onto a link would replace the link instead of the file that it names.
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  if (!error) fs::create_directories(target.parent_path(), error);
  LITECHECK_REQUIRE(!error, "{}", error.message());

  static std::atomic<unsigned> serial = 0;
  const fs::path draft = target.parent_path() / std::format(".litecheck-{}-{}", getpid(), ++serial);
  Status status = write_in_place(draft, bytes, "wbx");
  if (status) fs::rename(draft, target, error);
  if (error) status = fail("{}", error.message());
  if (!status) fs::remove(draft, error);
  return status;
}

}  // namespace litecheck
