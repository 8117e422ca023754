#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "model/file_io.h"

namespace litecheck {

// Matches a Result that holds an error with this text in it.
inline auto FailsWith(const std::string& text) {
  return testing::ResultOf(
      [](const auto& result) { return result ? "no error" : std::string(result.error()); },
      testing::HasSubstr(text));
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string pattern = testing::TempDir() + "litecheck-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void write(const std::string& name, ByteSpan bytes) const {
    ASSERT_TRUE(write_file_atomically(path_ / name, bytes));
  }
  void write(const std::string& name, std::string_view text) const { write(name, as_bytes(text)); }
  [[nodiscard]] std::string read(const std::string& name) const {
    return std::string(as_text(read_file(path_ / name, 1 << 30).value_or(Buffer{}).bytes()));
  }

 private:
  std::filesystem::path path_;
};

// A folder of the optional test data; empty if that is not at hand.
inline std::filesystem::path data_folder(const std::string& name) {
  const char* root = std::getenv("LITECHECK_DATA_DIR");
  if (root == nullptr || *root == '\0') return {};
  const std::filesystem::path folder = std::filesystem::path(root) / name;
  return std::filesystem::is_directory(folder) ? folder : std::filesystem::path{};
}
inline constexpr const char* kNoData = "set LITECHECK_DATA_DIR to run this test";

}  // namespace litecheck
