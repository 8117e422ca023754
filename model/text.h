#pragma once

#include <charconv>
#include <cmath>
#include <format>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace litecheck {

// ASCII only: names in the format are ASCII.
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

std::string_view trimmed(std::string_view text);

// Without the line ends.
std::vector<std::string_view> split_lines(std::string_view text);

// Each item as `std::format` shows it, with the separator between them.
template <std::ranges::input_range Items>
std::string joined(Items&& items, std::string_view separator) {
  std::string text;
  std::string_view gap;
  for (const auto& item : items) {
    text += std::exchange(gap, separator);
    text += std::format("{}", item);
  }
  return text;
}

// Empty unless all of the text is one finite, decimal number that fits T.
template <typename T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

// Valid UTF-8 that a terminal, JSON or XML shows as text: control characters other than newline
// and tab, and bytes that are not UTF-8, become \xNN.
std::string printable(std::string_view text);
// As `printable`, with newlines escaped too.
std::string printable_line(std::string_view text);

// As one word of a shell command.
std::string shell_word(const std::string& word);

// Replaces each number with '#', so that messages that differ only in sizes or addresses compare
// equal. Digits inside a word, as in "int8", stay.
std::string without_numbers(std::string_view text);

}  // namespace litecheck
