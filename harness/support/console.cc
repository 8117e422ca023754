#include "harness/support/console.h"

#include <format>

#include "model/text.h"

namespace litecheck::harness {

void print(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void print_error(const std::string& error) {
  print(stderr, std::format("litecheck: {}\n", printable_line(error)));
}

}  // namespace litecheck::harness
