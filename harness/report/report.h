#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "cases/case_text.h"
#include "harness/layers/model_rules.h"
#include "harness/ledger.h"
#include "harness/targets/exec_target.h"
#include "model/case_file.h"

namespace litecheck::harness {

// Which elements of an output are wrong, as rows of its last axis. Of a large one, a part.
struct CellMap {
  std::string caption;
  size_t columns;
  std::vector<bool> wrong;
};

// One cause of failure in one op and type. Text from targets has been made printable; paths and
// the command are as they are.
struct Finding {
  OpCode op;
  DataType type;
  FailureKind kind;
  // The lowest among its cases.
  oracle::Tier tier;
  uint64_t count = 1;
  cases::Conditions conditions{};

  // These are of the reproducer.
  std::string detail;
  std::string log;
  std::vector<cases::Line> words;
  size_t input_values;
  Case smallest;

  std::string remark{};
  std::string reproducer{};
  std::string replay{};
  // The file that was replayed, or the layer of a model.
  std::string source{};
  std::optional<size_t> layer{};
  std::vector<CellMap> maps{};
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
  cases::CoverageSummary pairs{};
};

struct KnownReport {
  KnownFailure entry;
  uint64_t hits;
  // Where there was no hit: how many cases that it describes were seen to pass.
  uint64_t passes;

  // A fault seldom shows in every case that meets its conditions, so one pass says little.
  [[nodiscard]] bool is_stale() const { return hits == 0 && passes >= 20; }
};

struct LayerReport {
  enum class Verdict : uint8_t { kRight, kWrong, kKnown, kUnchecked };

  std::string op;
  // Of its first output.
  std::string name{};
  std::string type{};
  Verdict verdict = Verdict::kUnchecked;
  std::string reason{};
  double error = 0;
  double drift = 0;
  double drifted_share = 0;
};
inline constexpr std::string_view kLayerLegend =
    "Error is the layer's own, as a share of its bound. Drift is how far legal rounding has taken "
    "the target from a clean run by then.";

struct Report {
  std::string command;
  std::string target;
  // "model", or "kernel" where litecheck's Prepare stood in for the target's.
  std::string level = "model";
  // What --match held it to.
  std::optional<std::string> match;
  std::optional<uint64_t> seed;
  double seconds = 0;
  bool interrupted = false;
  std::vector<CellReport> cells;
  std::vector<Finding> findings;
  // The entries for the ops and types that were run.
  std::vector<KnownReport> known;
  // What kept something from being checked or saved.
  std::set<std::string> errors;
  std::set<std::string> remarks;

  // For `model`.
  std::vector<LayerReport> layers;
  std::vector<RuleWarning> warnings;
  std::string whole_model;
  bool is_whole_model_unchecked = false;
  bool allows_unchecked = false;

  [[nodiscard]] size_t unchecked_layers() const;
  [[nodiscard]] Tally total() const;
  // Also where it refused every case that has an answer: refusing the rest is then no evidence.
  [[nodiscard]] bool has_checked_nothing() const;
  [[nodiscard]] int exit_status() const;
};

// Adds the cell, and how each known failure of its op and type fared.
void add_cell(Report& report, OpCode op, DataType type, const Ledger& ledger,
              const KnownFailures& known,
              const std::function<cases::Spec(uint64_t)>& describe_case);

// The ledgers of a run whose cases come one at a time, booked under their place in `specs`.
struct Books {
  std::map<std::pair<OpCode, DataType>, Ledger> ledgers;
  std::vector<cases::Spec> specs;
};
// Stops the target, and adds what it and the books have to say.
void close_run(Report& report, ExecTarget& target, const Books& books, const KnownFailures& known);

// The cells as a table, with null where an op has no such cell.
struct Grid {
  std::vector<DataType> types;
  std::vector<std::pair<OpCode, std::vector<const Tally*>>> rows;
};
Grid grid_of(const Report& report);

// Wording that the formats share.
std::string cell_text(const Tally& tally);
std::string_view verdict_name(LayerReport::Verdict verdict);
std::string drift_text(const LayerReport& layer);
std::string notes_text(const Report& report);
std::string summary_text(const Report& report);
// One line of a finding.
std::string labelled(std::string_view label, std::string_view text);

std::string to_text(const Report& report);
std::string to_text(const Finding& finding, uint64_t out_of);
std::string to_json(const Report& report);
std::string to_junit(const Report& report);
std::string to_html(const Report& report);

}  // namespace litecheck::harness
