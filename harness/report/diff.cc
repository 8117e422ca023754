#include "harness/report/diff.h"

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

constexpr uint64_t kMaxReportBytes = 256 << 20;
// In the order of the enum.
constexpr std::array<std::string_view, 6> kDifferenceNames{"new",   "lost",  "changed",
                                                           "fixed", "known", "unchecked"};

// Names stay text, so that a report of another version can be compared.
// They are the op, the type and any named kernel.
using StoredCellName = std::array<std::string, 3>;

StoredCellName whole_of(const StoredCellName& name) { return {name[0], name[1], ""}; }

struct StoredFinding {
  StoredCellName cell;
  std::string kind;
  std::string source;
  std::vector<std::string> conditions;
  std::string detail;
  uint64_t count;
  // Its steps or share; 0 where the report has none.
  double error;
};

struct StoredCell {
  uint64_t cases = 0;
  uint64_t verdicts = 0;
  std::set<std::string> known_kinds{};
};

struct StoredReport {
  std::vector<StoredFinding> findings;
  std::map<StoredCellName, StoredCell> cells;
  std::string doubt;

  [[nodiscard]] StoredCell cell(const StoredCellName& name) const {
    // Only `check` counts each kernel's cases.
    const bool counts_kernels =
        std::ranges::any_of(cells, [](const auto& one) { return !one.first[2].empty(); });
    const auto found = cells.find(counts_kernels ? name : whole_of(name));
    return found == cells.end() ? StoredCell{} : found->second;
  }
};

// Throws for a key that is missing or of the wrong type.
StoredReport stored_report(const nlohmann::json& json) {
  const auto text = [](const nlohmann::json& value) {
    return printable_line(value.get<std::string>());
  };
  const auto cell_of = [&](const nlohmann::json& item) {
    return StoredCellName{text(item.at("op")), text(item.at("type")),
                          printable_line(item.value("kernel", ""))};
  };
  const auto list = [&](const char* key) -> const nlohmann::json::array_t& {
    return json.at(key).get_ref<const nlohmann::json::array_t&>();
  };
  StoredReport report;
  nlohmann::json::array_t findings = list("findings");
  for (const nlohmann::json& item : list("findings"))
    findings.append_range(item.value("also", nlohmann::json::array_t{}));
  for (const nlohmann::json& item : findings) {
    StoredFinding finding{cell_of(item),
                          text(item.at("kind")),
                          printable_line(item.value("source", "")),
                          {},
                          text(item.at("detail")),
                          item.at("count").get<uint64_t>(),
                          std::max(item.value("error_steps", 0.0), item.value("error_share", 0.0))};
    for (const nlohmann::json& condition : item.at("conditions"))
      finding.conditions.push_back(text(condition));
    report.findings.push_back(std::move(finding));
  }
  nlohmann::json::array_t cells = list("cells");
  if (json.contains("kernels")) cells.append_range(list("kernels"));
  for (const nlohmann::json& item : cells) {
    const auto count = [&](const char* key) { return item.at(key).get<uint64_t>(); };
    report.cells[cell_of(item)] = {count("cases"),
                                   count("checked") + count("failed") + count("known")};
  }
  for (const nlohmann::json& item : list("known_failures")) {
    if (item.at("count").get<uint64_t>() > 0)
      report.cells[cell_of(item)].known_kinds.insert(text(item.at("kind")));
  }
  if (json.value("interrupted", false)) report.doubt = "was interrupted";
  if (json.value("more_findings", uint64_t{0}) > 0) report.doubt = "does not list all findings";
  if (!list("errors").empty()) report.doubt = "had an error: " + text(list("errors")[0]);
  return report;
}

Result<StoredReport> load_report(const std::string& path) {
  const Result<Buffer> content = read_file(path, kMaxReportBytes);
  LITECHECK_REQUIRE(content, "{}: {}", path, content.error());
  try {
    return stored_report(nlohmann::json::parse(as_text(content->bytes())));
  } catch (const nlohmann::json::exception& error) {
    return fail("{}: not a report from --json: {:.200}", path, error.what());
  }
}

std::set<std::string> parameters_of(const StoredFinding& finding) {
  std::set<std::string> names;
  for (const std::string& condition : finding.conditions)
    names.insert(condition.substr(0, condition.find(' ')));
  return names;
}

// Findings are paired by these in turn, as bounds move with the seed.
bool have_same_conditions(const StoredFinding& a, const StoredFinding& b) {
  return std::ranges::is_permutation(a.conditions, b.conditions);
}
bool have_same_parameters(const StoredFinding& a, const StoredFinding& b) {
  return parameters_of(a) == parameters_of(b);
}
bool have_related_conditions(const StoredFinding& a, const StoredFinding& b) {
  const std::set<std::string> own = parameters_of(a);
  const std::set<std::string> other = parameters_of(b);
  return own.empty() || other.empty() || std::ranges::find_first_of(own, other) != own.end();
}

std::string only_when(const StoredFinding& finding) {
  return finding.conditions.empty() ? "no conditions"
                                    : "only when " + joined(finding.conditions, " and ");
}

class ReportComparison {
 public:
  ReportComparison(StoredReport earlier, StoredReport later)
      : earlier_(std::move(earlier)), later_(std::move(later)) {}

  ReportDiff run() && {
    diff_.doubt = later_.doubt;
    for (const auto are_alike :
         {have_same_conditions, have_same_parameters, have_related_conditions})
      pair_off(are_alike);
    for (const StoredFinding& finding : later_.findings)
      add(Difference::Kind::kNew, finding, only_when(finding) + "; " + finding.detail);
    for (const StoredFinding& finding : earlier_.findings)
      add(fate_of(finding), finding, only_when(finding));
    for (const auto& [name, cell] : later_.cells) {
      if (cell.cases > 0 && cell.verdicts == 0 && earlier_.cell(name).verdicts > 0) {
        diff_.differences.push_back(
            {Difference::Kind::kLost, name[0], name[1], "",
             (name[2].empty() ? "it" : name[2]) + " had cases judged, and now has none"});
      }
    }
    std::ranges::stable_sort(diff_.differences, {}, &Difference::kind);
    return std::move(diff_);
  }

 private:
  void add(Difference::Kind kind, const StoredFinding& finding, std::string text) {
    if (!finding.cell[2].empty()) text = finding.cell[2] + ": " + text;
    diff_.differences.push_back({kind, finding.cell[0], finding.cell[1], finding.kind,
                                 finding.source.empty() ? text : finding.source + ": " + text});
  }

  void pair_off(bool (*are_alike)(const StoredFinding&, const StoredFinding&)) {
    std::vector<StoredFinding> unpaired;
    for (StoredFinding& now : later_.findings) {
      const auto before = std::ranges::find_if(earlier_.findings, [&](const StoredFinding& one) {
        return one.cell == now.cell && one.kind == now.kind && one.source == now.source &&
               are_alike(one, now);
      });
      if (before == earlier_.findings.end()) {
        unpaired.push_back(std::move(now));
        continue;
      }
      compare(*before, now);
      earlier_.findings.erase(before);
    }
    later_.findings = std::move(unpaired);
  }

  void compare(const StoredFinding& before, const StoredFinding& now) {
    const auto percent = [](const StoredFinding& finding, const StoredReport& report) {
      return 100 * static_cast<double>(finding.count) /
             static_cast<double>(
                 std::max({report.cell(finding.cell).cases, finding.count, uint64_t{1}}));
    };
    const auto differ = [](double a, double b) { return std::max(a, b) > 3 * std::min(a, b); };
    std::vector<std::string> changes;
    if (!have_same_conditions(before, now))
      changes.push_back(std::format("{}, was {}", only_when(now), only_when(before)));
    const double old_rate = percent(before, earlier_);
    const double rate = percent(now, later_);
    // A few cases more or less are chance.
    if (differ(old_rate, rate) && std::max(before.count, now.count) >= 20)
      changes.push_back(std::format("in {:.3g}% of cases, was {:.3g}%", rate, old_rate));
    if (before.error > 0 && now.error > 0 && differ(before.error, now.error))
      changes.push_back(std::format("out by {:.3g}, was {:.3g}", now.error, before.error));
    if (changes.empty()) {
      ++diff_.unchanged;
    } else {
      add(Difference::Kind::kChanged, now, joined(changes, "; "));
    }
  }

  [[nodiscard]] Difference::Kind fate_of(const StoredFinding& gone) const {
    const StoredCell cell = later_.cell(gone.cell);
    if (later_.cell(whole_of(gone.cell)).known_kinds.contains(gone.kind))
      return Difference::Kind::kKnown;
    return cell.verdicts > 0 && later_.doubt.empty() ? Difference::Kind::kFixed
                                                     : Difference::Kind::kUnchecked;
  }

  StoredReport earlier_;
  StoredReport later_;
  ReportDiff diff_;
};

}  // namespace

int ReportDiff::exit_status() const {
  const auto is_worse = [](const Difference& one) { return one.kind <= Difference::Kind::kLost; };
  if (std::ranges::any_of(differences, is_worse)) return 1;
  return doubt.empty() ? 0 : 2;
}

Result<ReportDiff> diff_reports(const std::string& earlier_path, const std::string& later_path) {
  Result<StoredReport> earlier = load_report(earlier_path);
  LITECHECK_TRY(earlier);
  Result<StoredReport> later = load_report(later_path);
  LITECHECK_TRY(later);
  return ReportComparison(std::move(*earlier), std::move(*later)).run();
}

std::string to_text(const ReportDiff& diff) {
  std::string text;
  std::array<size_t, kDifferenceNames.size()> counts{};
  for (const Difference& one : diff.differences) {
    const auto kind = static_cast<size_t>(one.kind);
    ++counts[kind];
    text += std::format("{:<9} {} {}{}{}: {}\n", kDifferenceNames[kind], one.op, one.type,
                        one.failure.empty() ? "" : " ", one.failure, one.text);
  }
  if (!diff.doubt.empty()) text += std::format("note      the later run {}\n", diff.doubt);
  for (size_t kind = 0; kind < counts.size(); ++kind)
    text += std::format("{} {}, ", counts[kind], kDifferenceNames[kind]);
  return text + std::format("{} the same\n", diff.unchanged);
}

std::string to_json(const ReportDiff& diff) {
  nlohmann::ordered_json json{{"exit_status", diff.exit_status()}, {"same", diff.unchanged}};
  for (const std::string_view name : kDifferenceNames)
    json[std::string(name)] = nlohmann::ordered_json::array();
  for (const Difference& one : diff.differences) {
    json[std::string(kDifferenceNames[static_cast<size_t>(one.kind)])].push_back(
        {{"op", one.op}, {"type", one.type}, {"kind", one.failure}, {"text", one.text}});
  }
  return json.dump(2) + '\n';
}

}  // namespace litecheck::harness
