#include "harness/triage/known_failures.h"

#include <toml++/toml.h>

#include <format>

#include "cases/generate/generator.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

constexpr uint64_t kMaxFileBytes = 4 << 20;
constexpr std::array<std::string_view, 5> kKeys{"op", "type", "kind", "conditions", "reason"};

constexpr std::string_view kHowToMatchAll =
    "to describe every case, leave `conditions` out or write `conditions = []`";

using Texts = std::vector<std::string>;
using Fields = std::map<std::string, Texts>;

// Each value is one string or a list of them.
Result<Fields> read_fields(const toml::table& entry) {
  Fields fields;
  for (const auto& [key, node] : entry) {
    const std::string name = lower_case(key.str());
    LITECHECK_REQUIRE(std::ranges::count(kKeys, name) != 0, "unknown key '{}'; the keys are {}",
                      key.str(), joined(kKeys, ", "));
    LITECHECK_REQUIRE(!fields.contains(name), "{} is given twice", name);
    Texts& texts = fields[name];
    const auto add = [&](const toml::node& item) -> Status {
      LITECHECK_REQUIRE(item.is_string(), "{} must be text in quotes", name);
      texts.push_back(item.as_string()->get());
      return {};
    };
    if (!node.is_array()) {
      LITECHECK_TRY(add(node));
      continue;
    }
    for (const toml::node& item : *node.as_array()) LITECHECK_TRY(add(item));
  }
  for (const char* name : {"op", "type", "kind", "reason"}) {
    LITECHECK_REQUIRE(!fields[name].empty() && !trimmed(fields[name][0]).empty(),
                      "the entry needs `{} = \"...\"`", name);
  }
  for (const char* name : {"op", "kind", "reason"}) {
    LITECHECK_REQUIRE(fields[name].size() == 1, "{} takes one value, not a list", name);
  }
  return fields;
}

Result<FailureKind> parse_kind(std::string_view name) {
  const auto* kind = std::ranges::find(kFailureKindNames, lower_case(trimmed(name)));
  LITECHECK_REQUIRE(kind != kFailureKindNames.end(), "unknown kind '{}'; use one of {}", name,
                    joined(kFailureKindNames, ", "));
  return static_cast<FailureKind>(kind - kFailureKindNames.begin());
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
  const Result<OpCode> op = cases::supported_op((*fields)["op"][0]);
  LITECHECK_TRY(op);
  const Result<FailureKind> kind = parse_kind((*fields)["kind"][0]);
  LITECHECK_TRY(kind);
  const size_t first = known.size();
  for (const std::string& name : (*fields)["type"]) {
    const Result<DataType> type = cases::supported_type(name);
    LITECHECK_TRY(type);
    LITECHECK_REQUIRE(cases::find_op(*op)->types().contains(*type), "{} has no {} cases",
                      op_name(*op), type_name(*type));
    const cases::Spec& example = cases::example_spec(*op, *type);
    cases::Conditions conditions;
    for (const std::string& text : (*fields)["conditions"]) {
      const Result<cases::Conditions> parsed = cases::parse_conditions(text, example);
      LITECHECK_TRY(parsed);
      LITECHECK_REQUIRE(!parsed->empty(), "a condition is empty; {}", kHowToMatchAll);
      conditions.insert(conditions.end(), parsed->begin(), parsed->end());
    }
    known.push_back({*op, *type, *kind, std::move(conditions),
                     printable_line(trimmed((*fields)["reason"][0])), entry.source().begin.line});
  }
  return check_each_condition_counts(std::span(known).subspan(first));
}

}  // namespace

Result<KnownFailures> parse_known_failures(std::string_view toml) {
  toml::table document;
  try {
    document = toml::parse(toml);
  } catch (const toml::parse_error& error) {
    return fail("line {}: not valid TOML in UTF-8: {}", error.source().begin.line,
                printable_line(error.description()));
  }
  KnownFailures known;
  for (const auto& [key, node] : document) {
    const toml::array* entries = node.as_array();
    LITECHECK_REQUIRE(lower_case(key.str()) == "known" && entries != nullptr &&
                          (entries->empty() || entries->is_array_of_tables()),
                      "line {}: found '{}'; start each entry with the line [[known]]",
                      key.source().begin.line, printable_line(key.str()));
    for (const toml::node& entry : *entries) {
      const Status added = add_entry(*entry.as_table(), known);
      LITECHECK_REQUIRE(added, "line {}: {}", entry.source().begin.line,
                        printable_line(added.error()));
    }
  }
  return known;
}

Result<KnownFailures> load_known_failures(const std::filesystem::path& path) {
  const Result<Buffer> content = read_file(path, kMaxFileBytes);
  LITECHECK_REQUIRE(content, "{}: {}; give --known a TOML file", printable_line(path.string()),
                    content.error());
  Result<KnownFailures> known = parse_known_failures(as_text(content->bytes()));
  LITECHECK_REQUIRE(known, "{}: {}", printable_line(path.string()), known.error());
  return known;
}

}  // namespace litecheck::harness
