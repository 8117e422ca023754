#pragma once

#include "harness/judge/verdict.h"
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
  std::vector<std::string> conditions{};

  // These are of the reproducer.
  std::string detail;
  std::string log;
  std::vector<std::pair<std::string, std::string>> words;
  size_t input_values;
  std::vector<OpCode> ops;
  // Until it is in a file.
  std::optional<Case> smallest;
  // Whether it takes --tiers for a replay to pass once the target survives.
  bool is_extreme = false;

  std::string remark{};
  std::string reproducer{};
  std::string replay{};
  // The file that was replayed, or the layer of a model.
  std::string source{};
  std::optional<size_t> layer{};
  std::vector<CellMap> maps{};
};

}  // namespace litecheck::harness
