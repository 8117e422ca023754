#include <map>
#include <set>

#include "cases/generate/generator.h"
#include "harness/cli/tests/cli.h"
#include "harness/triage/known_failures.h"
#include "model/text.h"

// The manual and the shipped files, held to the program.
namespace litecheck::harness {
namespace {

using Names = std::set<std::string>;

std::filesystem::path in_project(std::string_view path) {
  return std::filesystem::path(LITECHECK_SOURCE_DIR) / path;
}

std::string text_of_file(const std::filesystem::path& path) {
  return std::string(as_text(read_file(path, 1 << 20).value().bytes()));
}

std::map<std::filesystem::path, std::string> manual_pages() {
  std::map<std::filesystem::path, std::string> pages;
  for (const std::filesystem::path& folder : {in_project("."), in_project("docs")}) {
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      if (file.path().extension() == ".md")
        pages[std::filesystem::canonical(file)] = text_of_file(file);
    }
  }
  return pages;
}

std::vector<std::string> pieces_of(std::string_view text, std::string_view separator) {
  return std::views::split(text, separator) | std::ranges::to<std::vector<std::string>>();
}

Names words_of(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '-'; }, ' ');
  return pieces_of(text, " ") | std::ranges::to<Names>();
}

Names options_among(Names words) {
  std::erase_if(words, [](const std::string& word) {
    return !word.starts_with("--") || word.ends_with('-');
  });
  return words;
}

Names in_backticks(std::string_view text) {
  return pieces_of(text, "`") | std::views::drop(1) | std::views::stride(2) |
         std::ranges::to<Names>();
}

std::string first_cell(std::string_view row) { return pieces_of(row, " | ")[0]; }

std::vector<std::string> lines_outside_code(std::string_view page) {
  std::vector<std::string> lines;
  size_t fence = 0;
  for (const std::string_view line : split_lines(page)) {
    const size_t marks = std::min(trimmed(line).find_first_not_of('`'), trimmed(line).size());
    if (marks >= std::max(fence, 3UZ)) {
      fence = fence == 0 ? marks : 0;
    } else if (fence == 0) {
      lines.emplace_back(line);
    }
  }
  return lines;
}

// As GitHub makes them.
Names anchors_of(std::string_view page) {
  Names anchors;
  for (const std::string& line : lines_outside_code(page)) {
    if (!line.starts_with('#')) continue;
    std::string anchor = lower_case(line.substr(line.find(' ') + 1));
    std::ranges::replace(anchor, ' ', '-');
    std::erase_if(anchor,
                  [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '_'; });
    anchors.insert(anchor);
  }
  return anchors;
}

class Manual : public Cli {
 protected:
  std::map<std::string, Names> options_in_help() {
    std::map<std::string, Names> options;
    const std::string help = shell("litecheck --help").out;
    for (const std::string_view line :
         split_lines(std::string_view(help).substr(help.find("Subcommands:")))) {
      if (!line.starts_with("  ") || line.starts_with("   ")) continue;
      const std::string command = pieces_of(trimmed(line), " ")[0];
      for (const std::string& entry :
           pieces_of(shell("litecheck " + command + " --help").out, "\n  --") | std::views::drop(1))
        options[command].insert("--" + entry.substr(0, entry.find_first_of(" \n")));
    }
    return options;
  }
};

// A line such as "Options of `check` and `list`:" says whose the next table is.
TEST_F(Manual, OptionTablesHaveExactlyEachCommandsOptions) {
  std::map<std::string, Names> documented;
  for (const auto& [path, page] : manual_pages()) {
    Names commands;
    for (const std::string& line : lines_outside_code(page)) {
      if (line.starts_with('|')) {
        for (const std::string& command : commands)
          documented[command].merge(options_among(words_of(first_cell(line))));
        continue;
      }
      if (!line.empty()) commands = line.starts_with("Options of `") ? in_backticks(line) : Names{};
    }
  }
  const std::map<std::string, Names> real = options_in_help();
  ASSERT_TRUE(real.contains("serve"));
  EXPECT_EQ(documented.size(), real.size());
  for (const auto& [command, options] : real)
    EXPECT_THAT(documented[command], testing::ContainerEq(options)) << command;
}

TEST_F(Manual, ExamplesUseOptionsThatExist) {
  size_t examples = 0;
  const std::map<std::string, Names> real = options_in_help();
  for (const auto& [path, page] : manual_pages()) {
    for (const auto& [command, options] : real) {
      for (const std::string& rest :
           pieces_of(page, "litecheck " + command + ' ') | std::views::drop(1)) {
        Names used = options_among(words_of(rest.substr(0, rest.find_first_of("\n`'\"|&;#"))));
        used.erase("--help");
        EXPECT_THAT(used, testing::IsSubsetOf(options)) << path << ": " << command;
        ++examples;
      }
    }
  }
  EXPECT_GT(examples, 20U);
}

TEST_F(Manual, ParameterTablesHaveExactlyTheOpsParameters) {
  Names real;
  for (const cases::OpCases& op : cases::all_ops()) {
    for (const DataType type : op.types().list()) {
      for (const auto& [parameter, value] : cases::example_spec(op.code, type).entries()) {
        if (parameter->use != cases::Use::kHiddenKnob) real.emplace(parameter->name);
      }
    }
  }
  Names documented;
  for (const std::string& line :
       lines_outside_code(text_of_file(in_project("docs/parameters.md")))) {
    if (line.starts_with('|')) documented.merge(in_backticks(first_cell(line)));
  }
  EXPECT_THAT(documented, testing::ContainerEq(real));
}

TEST_F(Manual, EachOpCanBeLookedUp) {
  for (const char* page : {"docs/ops.md", "docs/oracle.md"}) {
    const Names words = words_of(text_of_file(in_project(page)));
    for (const cases::OpCases& op : cases::all_ops())
      EXPECT_TRUE(words.contains(op_name(op.code))) << page << " lacks " << op_name(op.code);
  }
}

TEST_F(Manual, EachLinkLeadsSomewhere) {
  size_t links = 0;
  for (const auto& [path, page] : manual_pages()) {
    for (const std::string& rest :
         pieces_of(joined(lines_outside_code(page), "\n"), "](") | std::views::drop(1)) {
      const std::string link = rest.substr(0, rest.find(')'));
      if (link.contains("://")) continue;
      ++links;
      const std::vector<std::string> parts = pieces_of(link, "#");
      const std::filesystem::path file = parts[0].empty() ? path : path.parent_path() / parts[0];
      const bool is_there =
          std::filesystem::exists(file) &&
          (parts.size() == 1 || anchors_of(text_of_file(file)).contains(parts[1]));
      EXPECT_TRUE(is_there) << path << ": " << link;
    }
  }
  EXPECT_GT(links, 50U);
}

// What two runtimes share belongs in a file that both include.
TEST(ShippedKnownFailures, RepeatNoEntry) {
  std::map<std::string, std::string> places;
  for (const auto& file : std::filesystem::directory_iterator(in_project("harness/known"))) {
    const KnownFile known = parse_known_file(text_of_file(file)).value();
    for (const KnownFailure& entry : known.entries) {
      const Names conditions =
          pieces_of(cases::to_text(entry.conditions), " and ") | std::ranges::to<Names>();
      const std::string key =
          std::format("{} {} {} {} {}: {}", op_name(entry.op), type_name(entry.type),
                      kind_name(entry.kind), conditions, entry.pattern, entry.reason);
      const std::string place = std::format("{}:{}", file.path().filename().string(), entry.line);
      EXPECT_TRUE(places.emplace(key, place).second)
          << key << " is in " << places[key] << " and in " << place;
    }
  }
  EXPECT_GT(places.size(), 100U);
}

}  // namespace
}  // namespace litecheck::harness
