#pragma once

#include <expected>
#include <format>
#include <string>
#include <utility>

namespace litecheck {

// A value, or the reason in one line why there is none.
template <typename T>
using Result = std::expected<T, std::string>;
using Status = Result<void>;

template <typename... Args>
[[nodiscard]] std::unexpected<std::string> fail(std::format_string<Args...> format,
                                                Args&&... args) {
  return std::unexpected(std::format(format, std::forward<Args>(args)...));
}

}  // namespace litecheck

// Returns the error of a Result from the calling function, if it holds one.
#define LITECHECK_TRY(result)                                                        \
  do {                                                                               \
    if (const auto& tried = (result); !tried) return std::unexpected(tried.error()); \
  } while (false)

// Returns the formatted reason from the calling function unless the condition holds.
#define LITECHECK_REQUIRE(condition, ...)                    \
  do {                                                       \
    if (!(condition)) return ::litecheck::fail(__VA_ARGS__); \
  } while (false)
