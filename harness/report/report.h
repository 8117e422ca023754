#pragma once

#include <set>

#include "harness/judge/finding.h"
#include "harness/judge/layers.h"
#include "harness/judge/model_rules.h"
#include "harness/judge/tally.h"

namespace litecheck::harness {

// Lines of which a large run can have any number. It keeps the first, and counts the rest.
class Notes {
 public:
  void add(std::string line);
  [[nodiscard]] bool empty() const { return kept_.empty(); }
  // The last is the count of the rest, if there are any.
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  std::vector<std::string> kept_;
  uint64_t others_ = 0;
};

using CellName = std::pair<OpCode, DataType>;

// Worst first.
enum class Severity : uint8_t {
  kBreakdown,   // It went down, or misused memory.
  kFar,         // Values that are far out, or the wrong shape.
  kNear,        // Values that rounding could explain.
  kValidation,  // It refused what it should run, or ran what it should refuse.
};
inline constexpr std::array<std::string_view, 4> kSeverityNames{"breakdown", "far", "near",
                                                                "validation"};

// What a report lists as one finding: the ways in which one cause shows in one op and type.
struct ListedFinding {
  // The one that shows it best.
  size_t lead;
  std::vector<size_t> others{};
};

// The findings that one fix seems likely to mend.
struct CauseReport {
  std::vector<size_t> findings;
  // The same, as they are listed. The first shows the cause best.
  std::vector<ListedFinding> listed{};
  // The one that does most harm.
  size_t worst;
  Severity severity;
  oracle::Tier tier = oracle::Tier::kMalformed;
  // Of its mismatches.
  ErrorSize error{};
  // Cases that failed, and all cases of its ops and types.
  uint64_t count = 0;
  uint64_t out_of = 0;

  [[nodiscard]] size_t example() const { return listed.front().lead; }
  // The findings that are not listed with the example.
  [[nodiscard]] std::vector<size_t> elsewhere() const;
  [[nodiscard]] double share() const {
    return static_cast<double>(count) / static_cast<double>(out_of);
  }
};

// Pairs of feature values that passing cases reached.
struct PairReport {
  size_t reached = 0;
  size_t reachable = 0;
  std::vector<std::string> missed{};
};

// Which rounding rule a target follows.
struct RoundingReport {
  // An arithmetic, "none", "undecided" or "unknown".
  std::string rule;
  // The full names of the rules that fit every case.
  std::vector<std::string> fits;
  // Where none does: the one that fits most cases, then the one that fits most of the rest.
  std::vector<std::pair<std::string, uint64_t>> closest;
  std::string explanation;
};

struct CellReport {
  OpCode op;
  DataType type;
  Tally tally;
  // Most frequent first.
  std::vector<Refusal> refusals{};
  // Why it has fewer cases than were asked for, unless the whole run was cut short.
  std::string stopped{};
  // For `check`.
  PairReport pairs{};
  // For `rounding`.
  std::optional<RoundingReport> rounding{};
  // For the part of a cell that is one named kernel's.
  std::string kernel{};
};

// An entry of the known-failures file, for one op, type and kind.
struct KnownReport {
  OpCode op;
  DataType type;
  FailureKind kind;
  std::string reason;
  uint32_t line;
  // Empty for the file that --known names.
  std::string included_file;
  uint64_t hits = 0;
  // Where there was no hit: how many cases that it describes were seen to pass.
  uint64_t passes = 0;

  // A fault seldom shows in every case that meets its conditions, so one pass says little.
  static constexpr uint64_t kPassesUntilStale = 20;
  [[nodiscard]] bool is_stale() const { return hits == 0 && passes >= kPassesUntilStale; }
};

struct GraphReport {
  // Its values are those that were held closely enough to count as judged.
  Tally tally{};
  // All values of the judged graphs, and those held within 2 steps, or 1e-4 of a float's scale.
  uint64_t output_values = 0;
  uint64_t sharp_values = 0;
  std::vector<Refusal> refusals{};
};

struct LayerReport {
  size_t subgraph;
  std::string op;
  // Of its first output.
  std::string name{};
  std::string type{};
  LayerJudgement judgement{};
  // Whether a known-failures entry describes its failure.
  bool is_known = false;

  [[nodiscard]] bool is_unchecked() const {
    return judgement.verdict != Verdict::kPassed && judgement.verdict != Verdict::kFailed;
  }
  [[nodiscard]] bool is_wrong() const { return judgement.verdict == Verdict::kFailed && !is_known; }
};

inline constexpr std::string_view kCellLegend =
    "other cases were r: refused, f: handed to other kernels, k: known failures, s: skipped as "
    "bound to crash or hang";
inline constexpr std::string_view kLayerLegend =
    "Error is the layer's own, as a share of its bound. Drift is how far legal rounding has taken "
    "the target from a clean run by then.";

struct Report {
  std::string command;
  std::string target;
  // The file of `model`, or the one that was cut into pieces.
  std::string model;

  // "model", or "kernel" where litecheck's Prepare stood in for the target's.
  std::string level = "model";
  // The GPU that the target named, if any.
  std::string adapter;
  // What --match held it to.
  std::optional<std::string> match;
  // The options that changed what counts as right.
  std::string criteria;
  std::optional<uint64_t> seed;
  double seconds = 0;
  bool interrupted = false;
  std::vector<CellReport> cells;
  // For `check`: the parts of those that are each one named kernel's.
  std::vector<CellReport> kernels;
  // Cases of several operators, or of several invocations without state.
  std::optional<GraphReport> graphs;
  std::vector<Finding> findings;
  // Indexes of findings. One that is in no group is a cause of its own.
  std::vector<std::vector<size_t>> cause_groups;
  // Findings past the cap, which are only counted.
  uint64_t more_findings = 0;
  // The entries for the ops and types that were run.
  std::vector<KnownReport> known;
  // What was asked for, and got no verdict.
  Notes not_checked;
  // Whether that is so of the whole run, which no option excuses.
  bool has_checked_nothing = false;
  bool allows_unchecked = false;
  // What kept something from being run or saved.
  Notes errors;
  Notes remarks;
  // For `model`.
  std::vector<LayerReport> layers;
  std::vector<RuleWarning> warnings;
  std::string whole_model;

  [[nodiscard]] size_t unchecked_layers() const;
  [[nodiscard]] Tally total() const;
  // Whether all that was asked for got a verdict.
  [[nodiscard]] bool is_fully_checked() const;
  [[nodiscard]] int exit_status() const;
};

// The cells as a table, with null where an op has no such cell.
struct Grid {
  std::vector<DataType> types;
  std::vector<std::pair<OpCode, std::vector<const Tally*>>> rows;
};
Grid grid_of(const Report& report);

// Worst first.
std::vector<CauseReport> ranked_causes(const Report& report);
// Those of all causes, in the order of their leads.
std::vector<ListedFinding> listed_findings(const Report& report);
// How many cases of its op and type were run.
uint64_t cases_of(const Report& report, const Finding& finding);

// A terminal gets the first few of each list, and a count of the rest.
enum class Length : uint8_t { kShort, kFull };

// Wording that the formats share.
std::string first_few(std::vector<std::string> names, size_t most);
// "ADD int8", and then the name of a kernel, if there is one.
std::string subject_name(OpCode op, DataType type, std::string_view kernel);
// "ADD uint8 int8, MUL int8".
std::string cells_text(std::span<const CellName> cells, size_t most_ops);
// The ops and types, layers or files of these findings.
std::string places_text(const Report& report, std::span<const size_t> findings, size_t most);
// The same for a cause, without the one file that its `cause_text` would name again.
std::string cause_places(const Report& report, const CauseReport& cause, size_t most);
// How large and how common its error is.
std::string cause_text(const Report& report, const CauseReport& cause);
std::string cell_text(const Tally& tally);
std::string_view verdict_name(const LayerReport& layer);
// Its drift, or why it is unchecked.
std::string layer_remark(const LayerReport& layer);
std::string notes_text(const Report& report, Length length);
std::string summary_text(const Report& report);
// A command that writes up the worst cause, if one has a case file that `replay` takes.
std::optional<std::string> bug_report_command(const Report& report);
// The lines of a log that say most, as lines of a finding.
std::string log_excerpt(std::string_view log);
// One line of a finding.
std::string labelled(std::string_view label, std::string_view text);

std::string to_text(const Report& report, Length length = Length::kShort);
std::string to_text(const Finding& finding, uint64_t out_of);
std::string to_json(const Report& report);
std::string to_junit(const Report& report);
std::string to_html(const Report& report);

}  // namespace litecheck::harness
