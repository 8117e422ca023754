#include "harness/triage/known_failures.h"

#include <toml++/toml.h>

#include <format>
#include <map>
#include <set>

#include "cases/generate/generator.h"
#include "cases/graphs/pattern.h"
#include "harness/triage/error_size.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 256;
constexpr std::array<std::string_view, 7> kKeys{"op",      "type",      "kind",  "conditions",
                                                "pattern", "max_error", "reason"};

constexpr std::string_view kHowToMatchAll =
    "to describe every case, leave `conditions` out or write `conditions = []`";

using Texts = std::vector<std::string>;

struct Fields {
  std::map<std::string, Texts> texts;
  std::optional<double> max_error;
};

// One string or a list of them.
Result<Texts> read_texts(const toml::node& node, std::string_view name) {
  Texts texts;
  const auto add = [&](const toml::node& item) -> Status {
    LITECHECK_REQUIRE(item.is_string(), "{} must be text in quotes", name);
    texts.push_back(item.as_string()->get());
    return {};
  };
  if (node.is_array()) {
    for (const toml::node& item : *node.as_array()) LITECHECK_TRY(add(item));
  } else {
    LITECHECK_TRY(add(node));
  }
  return texts;
}

Result<Fields> read_fields(const toml::table& entry) {
  Fields fields;
  std::set<std::string> seen;
  for (const auto& [key, node] : entry) {
    const std::string name = lower_case(key.str());
    LITECHECK_REQUIRE(name != "include", "`include` must come before the first [[known]]");
    LITECHECK_REQUIRE(std::ranges::contains(kKeys, name), "unknown key '{}'; the keys are {}",
                      key.str(), joined(kKeys, ", "));
    LITECHECK_REQUIRE(seen.insert(name).second, "{} is given twice", name);
    if (name == "max_error") {
      fields.max_error = node.is_number() ? node.value<double>() : std::nullopt;
      LITECHECK_REQUIRE(
          fields.max_error && *fields.max_error > 0 && std::isfinite(*fields.max_error),
          "max_error must be a number above 0, without quotes");
      continue;
    }
    Result<Texts> texts = read_texts(node, name);
    LITECHECK_TRY(texts);
    fields.texts[name] = std::move(*texts);
  }
  for (const char* name : {"op", "type", "kind", "reason"}) {
    LITECHECK_REQUIRE(!fields.texts[name].empty() && !trimmed(fields.texts[name][0]).empty(),
                      "the entry needs `{} = \"...\"`", name);
  }
  LITECHECK_REQUIRE(fields.texts["reason"].size() == 1, "reason takes one value, not a list");
  return fields;
}

Result<FailureKind> parse_kind(std::string_view name) {
  const auto* kind = std::ranges::find(kFailureKindNames, lower_case(trimmed(name)));
  LITECHECK_REQUIRE(kind != kFailureKindNames.end(), "unknown kind '{}'; use one of {}", name,
                    joined(kFailureKindNames, ", "));
  return static_cast<FailureKind>(kind - kFailureKindNames.begin());
}

// In the order given, and each once.
template <typename T>
Result<std::vector<T>> parse_each(const Texts& names, Result<T> (*parse)(std::string_view)) {
  std::vector<T> values;
  for (const std::string& name : names) {
    const Result<T> value = parse(name);
    LITECHECK_TRY(value);
    if (!std::ranges::contains(values, *value)) values.push_back(*value);
  }
  return values;
}

bool has_cases(OpCode op, DataType type) { return cases::find_op(op)->types().contains(type); }

// An op need not have all of the types, but a name that adds nothing is a slip.
Status check_each_name_counts(const std::vector<OpCode>& ops, const std::vector<DataType>& types) {
  for (const DataType type : types) {
    LITECHECK_REQUIRE(std::ranges::any_of(ops, [&](OpCode op) { return has_cases(op, type); }),
                      "{} has no {} cases", joined(ops | std::views::transform(op_name), " or "),
                      type_name(type));
  }
  for (const OpCode op : ops) {
    LITECHECK_REQUIRE(std::ranges::any_of(types, std::bind_front(has_cases, op)),
                      "{} has no {} cases", op_name(op),
                      joined(types | std::views::transform(type_name), " or "));
  }
  return {};
}

Status check_cap(const std::vector<FailureKind>& kinds, const std::vector<DataType>& types) {
  LITECHECK_REQUIRE(std::ranges::contains(kinds, FailureKind::kMismatch),
                    "max_error is for the kind mismatch");
  const auto is_like_first = [&](DataType type) { return is_float(type) == is_float(types[0]); };
  LITECHECK_REQUIRE(std::ranges::all_of(types, is_like_first),
                    "max_error is in steps for integers and a share for floats; give each an "
                    "entry of its own");
  return {};
}

Result<cases::Conditions> read_conditions(const Texts& texts, OpCode op, DataType type) {
  cases::Conditions conditions;
  for (const std::string& text : texts) {
    const Result<cases::Conditions> parsed =
        cases::parse_conditions(text, cases::example_spec(op, type));
    LITECHECK_TRY(parsed);
    LITECHECK_REQUIRE(!parsed->empty(), "a condition is empty; {}", kHowToMatchAll);
    conditions.append_range(*parsed);
  }
  return conditions;
}

// A condition that no case can break widens the entry unseen. It may hold for one type throughout.
Status check_each_condition_counts(std::span<const KnownFailure> entries) {
  for (size_t i = 0; i < entries[0].conditions.size(); ++i) {
    const auto is_idle = [&](const KnownFailure& entry) {
      return entry.conditions[i].always_holds(entry.type);
    };
    LITECHECK_REQUIRE(!std::ranges::all_of(entries, is_idle),
                      "'{}' is true of every case; mend it, or {}",
                      cases::to_text(entries[0].conditions[i]), kHowToMatchAll);
  }
  return {};
}

Status add_entry(const toml::table& entry, KnownFailures& known) {
  Result<Fields> fields = read_fields(entry);
  LITECHECK_TRY(fields);
  const auto ops = parse_each(fields->texts["op"], cases::supported_op);
  LITECHECK_TRY(ops);
  const auto kinds = parse_each(fields->texts["kind"], parse_kind);
  LITECHECK_TRY(kinds);
  const auto types = parse_each(fields->texts["type"], cases::supported_type);
  LITECHECK_TRY(types);
  LITECHECK_TRY(check_each_name_counts(*ops, *types));
  if (fields->max_error) LITECHECK_TRY(check_cap(*kinds, *types));

  Result<Texts> pattern = Texts{};
  if (fields->texts.contains("pattern"))
    pattern = cases::parse_pattern(joined(fields->texts["pattern"], ","));
  LITECHECK_TRY(pattern);
  LITECHECK_REQUIRE(pattern->empty() || fields->texts["conditions"].empty(),
                    "an entry has a pattern or conditions, not both");

  const std::string reason = printable_line(trimmed(fields->texts["reason"][0]));
  const size_t first = known.size();
  for (const OpCode op : *ops) {
    for (const DataType type : *types) {
      if (!has_cases(op, type)) continue;
      const auto conditions = read_conditions(fields->texts["conditions"], op, type);
      LITECHECK_TRY(conditions);
      for (const FailureKind kind : *kinds) {
        known.push_back({op,
                         type,
                         kind,
                         *conditions,
                         kind == FailureKind::kMismatch ? fields->max_error : std::nullopt,
                         reason,
                         entry.source().begin.line,
                         {},
                         *pattern});
      }
    }
  }
  return check_each_condition_counts(std::span(known).subspan(first));
}

class KnownLoader {
 public:
  Status load(const fs::path& path) {
    const bool is_included = !files.empty();
    std::error_code error;
    const fs::path real = fs::weakly_canonical(path, error);
    if (!error && !read_.insert(real).second) return {};
    files.push_back(path.string());
    const std::string name = printable_line(path.string());
    LITECHECK_REQUIRE(files.size() <= kMaxFiles, "{}: over {} files are included", name, kMaxFiles);
    const Result<Buffer> content = read_file(path, kMaxKnownFileBytes);
    LITECHECK_REQUIRE(content, "{}: {}{}", name, content.error(),
                      is_included ? "" : "; give --known a TOML file");
    Result<KnownFile> file = parse_known_file(as_text(content->bytes()));
    LITECHECK_REQUIRE(file, "{}: {}", name, file.error());
    for (KnownFailure& entry : file->entries) {
      if (is_included) entry.included_file = name;
      entries.push_back(std::move(entry));
    }
    // A link's neighbours are not those of the file that was written.
    const fs::path folder = (fs::is_symlink(path, error) ? real : path).parent_path();
    for (const std::string& include : file->includes) {
      const Status loaded = load(folder / include);
      LITECHECK_REQUIRE(loaded, "{} includes {}", name, loaded.error());
    }
    return {};
  }

  KnownFailures entries;
  std::vector<std::string> files;

 private:
  std::set<fs::path> read_;
};

}  // namespace

bool is_excused(const KnownFailures& known, const oracle::Trial& trial, const TestResult& result) {
  if (!std::ranges::contains(known, trial.node().code(), &KnownFailure::op)) return false;
  const cases::Spec spec = cases::describe(trial);
  const double error = error_size(trial, result).amount();
  return std::ranges::any_of(known, [&](const KnownFailure& entry) {
    return entry.excuses(spec, result.judgement.symptom.kind, error);
  });
}

Result<KnownFile> parse_known_file(std::string_view toml) {
  toml::table document;
  try {
    document = toml::parse(toml);
  } catch (const toml::parse_error& error) {
    return fail("line {}: not valid TOML in UTF-8: {}", error.source().begin.line,
                printable_line(error.description()));
  }
  KnownFile file;
  for (const auto& [key, node] : document) {
    const uint32_t line = key.source().begin.line;
    if (lower_case(key.str()) == "include") {
      const Result<Texts> paths = read_texts(node, "include");
      LITECHECK_REQUIRE(paths, "line {}: {}", line, paths.error());
      LITECHECK_REQUIRE(!std::ranges::contains(*paths, ""), "line {}: include needs a path", line);
      file.includes.append_range(*paths);
      continue;
    }
    const toml::array* entries = node.as_array();
    LITECHECK_REQUIRE(lower_case(key.str()) == "known" && entries != nullptr &&
                          (entries->empty() || entries->is_array_of_tables()),
                      "line {}: found '{}'; start each entry with the line [[known]]", line,
                      printable_line(key.str()));
    for (const toml::node& entry : *entries) {
      const Status added = add_entry(*entry.as_table(), file.entries);
      LITECHECK_REQUIRE(added, "line {}: {}", entry.source().begin.line,
                        printable_line(added.error()));
    }
  }
  return file;
}

Result<KnownFailures> load_known_failures(const fs::path& path) {
  KnownLoader loader;
  LITECHECK_TRY(loader.load(path));
  return std::move(loader.entries);
}

std::vector<std::string> known_failure_files(const fs::path& path) {
  KnownLoader loader;
  std::ignore = loader.load(path);
  return std::move(loader.files);
}

}  // namespace litecheck::harness
