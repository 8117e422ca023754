#pragma once

#include "cases/generate/data.h"
#include "cases/generate/unusual_values.h"
#include "cases/ops/registry.h"
#include "oracle/trial.h"

namespace litecheck::cases {

using oracle::Trial;

// How an output's quantization is fitted to the real results.
struct Fit {
  // Below 1 the range is too narrow, and results saturate.
  double gain = 1;
  // A range fitted after the activation hides a kernel that ignores it.
  bool is_after_activation = true;
  enum class Snap : uint8_t {
    kNone,
    kPowerOfTwo,       // A multiplier that makes ties.
    kBelowPowerOfTwo,  // One whose mantissa rounds up to 1 in a narrow type.
  } snap = Snap::kNone;
};

struct DataPlan {
  uint64_t seed = 0;
  Pattern pattern = Pattern::kAny;
  // Takes its place where sums or rows are long.
  std::optional<Pattern> long_pattern{};
  Fit fit{};
  UnusualValues unusual{};
};

// Both refuse knobs that make an invalid operator or one of over a few million values.
Result<Trial> build(const Spec& spec, const DataPlan& plan);
// With the values of another valid case of the op, cut or repeated to fit.
Result<Trial> rebuild(const Spec& spec, const Subgraph& donor, Carry carry = {});
// The operator alone, which is enough to describe its knobs.
Result<Subgraph> build_without_data(const Spec& spec);

// The parameters of any case. An invalid one has none.
Spec describe(const Trial& trial);

// How many values the operator reads, constants included.
size_t input_values(const Subgraph& graph);

}  // namespace litecheck::cases
