#pragma once

#include <filesystem>
#include <string_view>

#include "model/buffer.h"
#include "model/result.h"

namespace litecheck {

// Errors name the cause; the caller adds the path.
Result<Buffer> read_file(const std::filesystem::path& path, uint64_t max_bytes);

// Makes missing folders. A reader sees the old file or the whole new one, never a part. Devices
// and pipes, such as /dev/stdout, are written in place.
Status write_file_atomically(const std::filesystem::path& path, ByteSpan bytes);

bool is_written_in_place(const std::filesystem::path& path);

// A file name that follows from the content.
std::string content_name(ByteSpan bytes);

inline ByteSpan as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}
inline std::string_view as_text(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace litecheck
