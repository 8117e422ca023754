// Stands in for libFuzzer where there is none: runs each file, and each file in each folder, once.
// It takes libFuzzer's -timeout=SECONDS and ignores its other options.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <print>

#include "model/file_io.h"
#include "model/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace {

namespace fs = std::filesystem;

// A sanitizer that handles SIGABRT then prints where it hung.
void on_alarm(int /*number*/) {
  constexpr std::string_view kMessage = "ERROR: timeout after the time limit\n";
  std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  std::abort();
}

bool run(const fs::path& path, unsigned timeout) {
  const litecheck::Result<litecheck::Buffer> input = litecheck::read_file(path, 1 << 30);
  std::print(stderr, "Running: {}\n", path.string());
  if (!input) {
    std::print(stderr, "cannot read it: {}\n", input.error());
    return false;
  }
  alarm(timeout);
  LLVMFuzzerTestOneInput(input->bytes().data(), input->size());
  alarm(0);
  return true;
}

}  // namespace

int main(int count, char** words) try {
  constexpr std::string_view kTimeout = "-timeout=";
  std::signal(SIGALRM, on_alarm);
  unsigned timeout = 0;
  bool all_read = true;
  for (const std::string_view word : std::span(words + 1, words + count)) {
    if (word.starts_with(kTimeout)) {
      timeout = litecheck::parse_number<unsigned>(word.substr(kTimeout.size())).value_or(0);
    } else if (fs::is_directory(word)) {
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(word)) {
        if (entry.is_regular_file()) all_read &= run(entry.path(), timeout);
      }
    } else if (!word.starts_with('-')) {
      all_read &= run(word, timeout);
    }
  }
  return all_read ? 0 : 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
