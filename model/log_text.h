#pragma once

#include <string_view>

// Reading what a target has logged.

namespace litecheck {

// The line that holds the position, trimmed and cut to a few hundred bytes.
std::string_view line_around(std::string_view log, size_t position);

// The line that best says what went wrong: a sanitizer's summary, a failed assertion or Python's
// exception. Empty if there is none.
std::string_view diagnosis(std::string_view log);

}  // namespace litecheck
