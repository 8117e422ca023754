#include <map>

#include "harness/report/report.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

Severity severity_of(const Finding& finding) {
  switch (finding.kind) {
    case FailureKind::kMismatch:
      return finding.error.is_small() ? Severity::kNear : Severity::kFar;
    case FailureKind::kShape:
    case FailureKind::kWholeModel:
      return Severity::kFar;
    case FailureKind::kInexact:
      return Severity::kNear;
    case FailureKind::kRefused:
    case FailureKind::kAccepted:
      return Severity::kValidation;
    case FailureKind::kCrash:
    case FailureKind::kTimeout:
    case FailureKind::kProtocol:
    case FailureKind::kOverrun:
    case FailureKind::kUnwritten:
    case FailureKind::kChangedInput:
    case FailureKind::kMemoryDependent:
      break;
  }
  return Severity::kBreakdown;
}

std::vector<ListedFinding> listed_among(const Report& report, std::vector<size_t> members) {
  std::ranges::stable_sort(members, {}, [&](size_t i) {
    const Finding& finding = report.findings[i];
    return std::tuple(!finding.remark.empty(), severity_of(finding), finding.tier);
  });
  std::vector<ListedFinding> listed;
  std::map<std::tuple<OpCode, DataType, std::string>, size_t> leads;
  for (const size_t i : members) {
    const Finding& finding = report.findings[i];
    const bool is_of_a_cell = finding.source.empty() && !finding.graphs;
    const std::tuple cell{finding.op, finding.type, finding.kernel};
    if (is_of_a_cell && leads.contains(cell)) {
      listed[leads[cell]].others.push_back(i);
      continue;
    }
    // One that is in doubt itself speaks for no other.
    if (is_of_a_cell && finding.remark.empty()) leads[cell] = listed.size();
    listed.push_back({i});
  }
  return listed;
}

CauseReport cause_of(const Report& report, const std::vector<size_t>& members) {
  const size_t worst =
      std::ranges::min(members, {}, [&](size_t i) { return severity_of(report.findings[i]); });
  CauseReport cause{.findings = members,
                    .listed = listed_among(report, members),
                    .worst = worst,
                    .severity = severity_of(report.findings[worst])};
  if (severity_of(report.findings[cause.example()]) == cause.severity)
    cause.worst = cause.example();
  std::set<std::tuple<OpCode, DataType, std::string>> cells;
  for (const size_t i : cause.findings) {
    const Finding& finding = report.findings[i];
    cause.tier = std::min(cause.tier, finding.tier);
    cause.count += finding.count;
    if (finding.kind == FailureKind::kMismatch) cause.error |= finding.error;
    if (cells.emplace(finding.op, finding.type, finding.kernel).second)
      cause.out_of += cases_of(report, finding);
  }
  cause.out_of = std::max(cause.out_of, cause.count);
  return cause;
}

std::string error_text(const ErrorSize& error) {
  if (error.is_unbounded) return "values that are wrong outright";
  std::vector<std::string> sizes;
  if (error.steps > 0)
    sizes.push_back(std::format("{:.0f} step{}", error.steps, error.steps == 1 ? "" : "s"));
  if (error.share > 1) {
    sizes.push_back(std::format("{:.3g} times their size", error.share));
  } else if (error.share > 0) {
    sizes.push_back(std::format("{:.3g}%", 100 * error.share));
  }
  return std::format("values out by up to {}", joined(sizes, " or "));
}

std::string harm_text(const Finding& example, const ErrorSize& error) {
  // In the order of the kinds.
  static constexpr std::array<std::string_view, kFailureKindNames.size()> kHarms{
      "",
      "outputs of the wrong shape",
      "a crash",
      "a hang",
      "a garbled reply",
      "valid cases refused",
      "a wrong whole from right layers",
      "malformed cases accepted",
      "legal values, but other bits",
      "an access outside its buffers",
      "output left unwritten",
      "a changed input",
      "results that depend on memory"};
  return example.kind == FailureKind::kMismatch
             ? error_text(error)
             : std::string(kHarms[static_cast<size_t>(example.kind)]);
}

}  // namespace

std::vector<size_t> CauseReport::elsewhere() const {
  std::vector<size_t> rest = findings;
  std::erase_if(rest, [&](size_t i) {
    return i == example() || std::ranges::contains(listed.front().others, i);
  });
  return rest;
}

uint64_t cases_of(const Report& report, const Finding& finding) {
  if (finding.graphs && report.graphs) return report.graphs->tally.cases;
  for (const std::vector<CellReport>* cells : {&report.kernels, &report.cells}) {
    for (const CellReport& cell : *cells) {
      if (cell.op == finding.op && cell.type == finding.type &&
          (cell.kernel.empty() || cell.kernel == finding.kernel))
        return cell.tally.cases;
    }
  }
  return finding.count;
}

std::vector<CauseReport> ranked_causes(const Report& report) {
  std::vector<CauseReport> causes;
  std::set<size_t> grouped;
  for (const std::vector<size_t>& group : report.cause_groups) {
    causes.push_back(cause_of(report, group));
    grouped.insert_range(group);
  }
  for (size_t i = 0; i < report.findings.size(); ++i) {
    if (!grouped.contains(i)) causes.push_back(cause_of(report, {i}));
  }
  std::ranges::sort(causes, {}, [](const CauseReport& cause) {
    return std::tuple(cause.severity, cause.tier, -cause.share(), cause.findings[0]);
  });
  return causes;
}

std::vector<ListedFinding> listed_findings(const Report& report) {
  std::vector<ListedFinding> listed;
  for (const CauseReport& cause : ranked_causes(report)) listed.append_range(cause.listed);
  std::ranges::sort(listed, {}, &ListedFinding::lead);
  return listed;
}

std::string cause_text(const Report& report, const CauseReport& cause) {
  const Finding& example = report.findings[cause.example()];
  const std::string harm = harm_text(report.findings[cause.worst], cause.error);
  if (cause.findings.size() == 1 && !example.source.empty() && !example.layer)
    return std::format("{}, in {}", harm, printable_line(example.source));
  return std::format("{}, in {} of {} {} ({:.3g}%){}", harm, cause.count, cause.out_of,
                     example.layer ? "such layers" : "cases", 100 * cause.share(),
                     cause.tier == oracle::Tier::kTypical ? ", typical ones among them"
                                                          : ", none of them typical");
}

std::string first_few(std::vector<std::string> names, size_t most) {
  if (names.size() <= most) return joined(names, ", ");
  const size_t rest = names.size() - most;
  names.resize(most);
  return std::format("{}, and {} more", joined(names, ", "), rest);
}

std::string subject_name(OpCode op, DataType type, std::string_view kernel) {
  return std::format("{} {}{}{}", op_name(op), type_name(type), kernel.empty() ? "" : " ", kernel);
}

std::string cells_text(std::span<const CellName> cells, size_t most_ops) {
  std::map<std::string, std::vector<DataType>> types;
  for (const auto& [op, type] : cells) {
    std::vector<DataType>& own = types[op_name(op)];
    if (!std::ranges::contains(own, type)) own.push_back(type);
  }
  std::vector<std::string> ops;
  ops.reserve(types.size());
  for (const auto& [op, own] : types)
    ops.push_back(op + ' ' + joined(own | std::views::transform(type_name), " "));
  const bool is_cut = ops.size() > most_ops;
  return first_few(std::move(ops), most_ops) + (is_cut ? " ops" : "");
}

std::string places_text(const Report& report, std::span<const size_t> findings, size_t most) {
  std::vector<CellName> cells;
  std::vector<std::string> sources;
  for (const size_t i : findings) {
    const Finding& finding = report.findings[i];
    if (finding.source.empty() && !finding.kernel.empty()) {
      if (!std::ranges::contains(sources, finding.kernel)) sources.push_back(finding.kernel);
    } else if (finding.source.empty()) {
      cells.emplace_back(finding.op, finding.type);
    } else {
      sources.push_back(finding.layer ? std::format("layer {}", *finding.layer)
                                      : printable_line(finding.source));
    }
  }
  if (!cells.empty()) sources.insert(sources.begin(), cells_text(cells, most));
  return first_few(std::move(sources), most);
}

}  // namespace litecheck::harness
