#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include "harness/judge/verdict.h"
#include "model/case_file.h"

namespace litecheck::harness {

// Which elements of an output are wrong, as rows of its last axis. Of a large one, a part.
struct CellMap {
  std::string caption;
  size_t columns;
  std::vector<bool> wrong;
};

// A box in the drawing of a graph: an input or an operator. It reads earlier boxes.
struct GraphBox {
  std::string label;
  std::vector<size_t> sources{};
  bool is_output = false;
};

// How far the worst of some wrong values lie outside what is allowed.
struct ErrorSize {
  // Of integer outputs.
  double steps = 0;
  // Of float outputs, as a share of the real value.
  double share = 0;
  // Whether any has no distance: NaN, an infinity, a float for 0, or a type that must be exact.
  bool is_unbounded = false;

  [[nodiscard]] double amount() const { return is_unbounded ? HUGE_VAL : std::max(steps, share); }
  // Whether a fault in rounding could explain it.
  [[nodiscard]] bool is_small() const { return !is_unbounded && steps <= 2 && share <= 0x1p-8; }
  ErrorSize& operator|=(const ErrorSize& other) {
    return *this = {std::max(steps, other.steps), std::max(share, other.share),
                    is_unbounded || other.is_unbounded};
  }
};

// What triage has learned of a finding, in terms of its cases' parameters.
struct Diagnosis;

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
  // If there are any, each of its cases meets one of these too.
  std::vector<std::vector<std::string>> alternatives{};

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
  std::vector<GraphBox> drawing{};
  // Over all of its cases.
  ErrorSize error{.is_unbounded = true};
  std::shared_ptr<const Diagnosis> diagnosis{};
  // For a finding of graphs: the clauses that are true of each once it is shrunk, and their types.
  struct Graphs {
    std::vector<std::string> pattern;
    std::vector<DataType> types;
  };
  std::optional<Graphs> graphs{};
};

}  // namespace litecheck::harness
