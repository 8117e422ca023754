#include "harness/support/console.h"

#include <atomic>
#include <cerrno>
#include <format>
#include <system_error>

#include "model/text.h"

namespace litecheck::harness {
namespace {

std::atomic<int> standard_output_error = 0;

}  // namespace

void print(std::FILE* stream, std::string_view text) {
  const bool is_written =
      std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  if (!is_written && stream == stdout && errno != EPIPE) standard_output_error = errno;
}

Status check_standard_output() {
  LITECHECK_REQUIRE(standard_output_error == 0, "cannot write to standard output: {}",
                    std::generic_category().message(standard_output_error));
  return {};
}

void print_error(const std::string& error) {
  print(stderr, std::format("litecheck: {}\n", printable_line(error)));
}

}  // namespace litecheck::harness
