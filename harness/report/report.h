#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "cases/case_text.h"
#include "harness/ledger.h"
#include "model/case_file.h"

namespace litecheck::harness {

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
  // The file that was replayed.
  std::string source{};
};

struct CellReport {
  OpCode op;
  DataType type;
  Tally tally;
  // Most frequent first.
  std::vector<Refusal> refusals{};
  // Why it has fewer cases than were asked for, unless the whole run was cut short.
  std::string stopped{};
};

struct KnownReport {
  KnownFailure entry;
  uint64_t hits;
  // Where there was no hit: how many cases that it describes were seen to pass.
  uint64_t passes;

  // A fault seldom shows in every case that meets its conditions, so one pass says little.
  [[nodiscard]] bool is_stale() const { return hits == 0 && passes >= 20; }
};

struct Report {
  std::string command;
  std::string target;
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

  [[nodiscard]] Tally total() const;
  [[nodiscard]] int exit_status() const;
};

// Adds the cell, and how each known failure of its op and type fared.
void add_cell(Report& report, OpCode op, DataType type, const Ledger& ledger,
              const KnownFailures& known,
              const std::function<cases::Spec(uint64_t)>& describe_case);

// One line of a finding.
std::string labelled(std::string_view label, std::string_view text);

std::string to_text(const Report& report);
std::string to_text(const Finding& finding, uint64_t out_of);
std::string to_json(const Report& report);
std::string to_junit(const Report& report);

}  // namespace litecheck::harness
