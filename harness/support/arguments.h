#pragma once

#include <algorithm>
#include <cctype>
#include <span>
#include <string>

#include "model/result.h"
#include "model/text.h"

namespace litecheck::harness {

// For a CLI::App: whether it, or any of its commands, has such an option that needs a value.
template <typename App>
bool takes_value(const App& app, const std::string& name) {
  const auto* option = app.get_option_no_throw(name);
  if (option != nullptr && option->get_items_expected_min() > 0) return true;
  return std::ranges::any_of(app.get_subcommands({}),
                             [&](const App* command) { return takes_value(*command, name); });
}

// The parser gives an option the next word, whatever that is. So `--json=$UNSET --target=T` would
// test the default target, and `--json= a.tflite` would write over a case.
template <typename App>
Status check_option_values(const App& app, std::span<const char* const> words) {
  const auto is_option = [](std::string_view word) {
    return word.size() > 1 && word[0] == '-' &&
           (word[1] == '-' || std::isalpha(word[1] & 0x7F) != 0);
  };
  for (size_t i = 1; i < words.size() && words[i] != std::string_view("--"); ++i) {
    const std::string_view word = words[i];
    const std::string name(word.substr(0, word.find('=')));
    if (!word.starts_with("--") || !takes_value(app, name)) continue;
    LITECHECK_REQUIRE(word.size() != name.size() + 1, "{} needs a value, and got an empty one",
                      name);
    if (word != name || ++i == words.size()) continue;
    LITECHECK_REQUIRE(*words[i] != '\0', "{} needs a value, and got an empty one", name);
    LITECHECK_REQUIRE(
        !is_option(words[i]),
        "{0} needs a value, and got the option {1}; if that is the value, write {0}={1}", name,
        printable_line(words[i]));
  }
  return {};
}

}  // namespace litecheck::harness
