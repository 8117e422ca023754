#pragma once

#include "cases/data.h"
#include "oracle/expectation.h"

namespace litecheck::cases {

// A model of one operator with data in its inputs, and what the oracle expects of it.
struct Trial {
  Model model;
  oracle::Expectation expectation;
};

// For a model of one operator that the oracle knows.
Trial make_trial(Model model);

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
};

// Both refuse knobs that make an invalid operator or one of over a few million values.
Result<Trial> build(const Spec& spec, const DataPlan& plan);
// With the values of another valid case of the op, cut or repeated to fit.
Result<Trial> rebuild(const Spec& spec, const Model& donor, Carry carry = {});
// The operator alone, which is enough to describe its knobs.
Result<Model> build_without_data(const Spec& spec);

// The type that names a case of a known op, even a malformed one.
DataType type_of(const Node& node);

// The parameters of any case. An invalid one has none.
Spec describe(const Trial& trial);

// How many values the operator reads, constants included.
size_t input_values(const Model& model);

}  // namespace litecheck::cases
