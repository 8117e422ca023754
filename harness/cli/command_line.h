#pragma once

#include <string>
#include <variant>
#include <vector>

#include "kernels/fixed_point.h"
#include "model/validate.h"
#include "oracle/criteria.h"

namespace litecheck::harness {

// The arguments as typed. Names in them have not been looked up yet.
struct CommandLine {
  std::string command;

  std::string target = "reference";
  kernels::Rounding rounding = kernels::Rounding::kDouble;
  Limits limits;
  // Each target has its own default.
  std::optional<double> timeout;
  double startup_timeout = 60;
  bool refusals_fail = false;
  bool allows_unchecked = false;
  bool skips_shrinking = false;
  bool is_verbose = false;
  std::optional<double> time;
  std::optional<double> shrink_time;
  size_t jobs = 1;
  oracle::Criteria criteria;
  std::optional<std::string> match;
  std::optional<std::string> known;
  std::optional<std::string> write_known;
  // A folder, or the one file that export or bug-report writes.
  std::optional<std::string> out;
  std::optional<std::string> json;
  std::optional<std::string> junit;
  std::optional<std::string> html;

  // check and export
  std::vector<std::string> ops;
  std::vector<std::string> types;
  std::vector<std::string> tiers{"typical", "edge"};
  std::vector<std::string> where;
  // Each command has its own default.
  std::optional<std::string> cases;
  std::optional<std::string> graphs;
  std::string seed = "1";
  std::string shard = "1/1";

  // replay, show, export, bug-report and diff
  std::vector<std::string> paths;

  // model, and for graphs the one to cut into pieces
  std::string model;
  std::optional<std::string> against;
  std::optional<std::string> signature;
  std::optional<std::string> dump;
  std::vector<std::string> inputs;

  // export
  std::optional<std::string> embed;
  std::string level = "both";
  uint64_t max_case_bytes = UINT64_MAX;
};

// The help or the version.
struct TextToShow {
  std::string text;
};

Result<std::variant<CommandLine, TextToShow>> parse_command_line(int count,
                                                                 const char* const* words);

}  // namespace litecheck::harness
