#include "model/text.h"

#include <flatbuffers/util.h>

#include <algorithm>
#include <format>

namespace litecheck {
namespace {

bool is_shown(int code_point, bool keep_newlines) {
  if (code_point == '\n' || code_point == '\t') return keep_newlines;
  const bool is_control = code_point < 0x20 || (code_point >= 0x7F && code_point < 0xA0);
  return !is_control && code_point != 0xFFFE && code_point != 0xFFFF;
}

std::string escaped(std::string_view text, bool keep_newlines) {
  const std::string terminated(text);  // The decoder stops at a NUL.
  const char* const end = terminated.data() + terminated.size();
  std::string result;
  for (const char* at = terminated.data(); at < end;) {
    const char* next = at;
    if (is_shown(flatbuffers::FromUTF8(&next), keep_newlines)) {
      result.append(at, next);
      at = next;
    } else {
      result += std::format("\\x{:02x}", static_cast<unsigned char>(*at++));
    }
  }
  return result;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), flatbuffers::CharToLower);
  return result;
}

std::string upper_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), flatbuffers::CharToUpper);
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlank) - first + 1);
}

std::string printable(std::string_view text) { return escaped(text, true); }

std::string printable_line(std::string_view text) { return escaped(text, false); }

std::string shell_word(const std::string& word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  if (text.empty()) return lines;
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line);
  return lines;
}

std::string without_numbers(std::string_view text) {
  const auto in_word = [](char c) { return flatbuffers::is_alnum(c) || c == '_'; };
  std::string result;
  for (size_t i = 0; i < text.size();) {
    if (!flatbuffers::is_digit(text[i]) || (i > 0 && in_word(text[i - 1]))) {
      result += text[i++];
      continue;
    }
    while (i < text.size() && (in_word(text[i]) || text[i] == '.')) ++i;
    if (result.ends_with('-')) result.pop_back();
    result += '#';
  }
  return result;
}

}  // namespace litecheck
