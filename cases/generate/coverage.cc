#include "cases/generate/coverage.h"

#include <cmath>
#include <mdspan>
#include <ranges>

#include "cases/generate/generator.h"
#include "cases/generate/run_time_shapes.h"
#include "cases/spec/quantization_spec.h"

namespace litecheck::cases {
namespace {

using Kind = Parameter::Kind;

// A class of a knob's values.
struct ValueClass {
  double example;
  std::string_view text;
};
constexpr std::array<ValueClass, 4> kLaneClasses{
    {{1, "= 1"}, {4, "in 2..7"}, {8, "% 8 = 0"}, {12, "> 8 with a tail"}}};
// Counted from the middle of the type.
constexpr std::array<ValueClass, 4> kZeroPointClasses{
    {{-128, "lowest"}, {-5, "low"}, {0, "in the middle"}, {5, "high"}}};
// Only the multiplier has the third.
constexpr std::array<ValueClass, 3> kRealClasses{
    {{0.25, "a power of two"}, {0.3, "no power of two"}, {3, ">= 1"}}};
constexpr size_t kCountClasses = 4;

// A float32 scale keeps a multiplier from being one exactly.
bool is_near_power_of_two(double value) {
  constexpr uint64_t kMantissa = (uint64_t{1} << 52) - 1;
  constexpr uint64_t kNear = uint64_t{1} << 30;
  return ((std::bit_cast<uint64_t>(value) + kNear) & kMantissa) < 2 * kNear;
}

struct Feature {
  const Parameter& knob;
  DataType type;

  [[nodiscard]] double middle_code() const { return type == DataType::UINT8 ? 128 : 0; }

  [[nodiscard]] size_t classes() const {
    if (knob.kind == Kind::kChoice) return knob.labels.size();
    if (knob.kind == Kind::kReal) return &knob == &kMultiplier ? 3 : 2;
    return kCountClasses;
  }

  [[nodiscard]] size_t class_of(double value) const {
    if (knob.kind == Kind::kReal) {
      if (&knob == &kMultiplier && value >= 1) return 2;
      return is_near_power_of_two(value) ? 0 : 1;
    }
    if (knob.kind == Kind::kZeroPoint) {
      const double offset = value - middle_code();
      return offset <= -128 ? 0 : offset < 0 ? 1 : offset == 0 ? 2 : 3;
    }
    const auto above = static_cast<size_t>(std::max(value - knob.simplest, 0.0));
    if (!knob.fills_lanes) return std::min(above, classes() - 1);
    return value < 8 ? std::min<size_t>(above, 1) : static_cast<int64_t>(value) % 8 == 0 ? 2 : 3;
  }

  [[nodiscard]] double example(size_t index) const {
    if (knob.kind == Kind::kReal) return kRealClasses[index].example;
    if (knob.kind == Kind::kZeroPoint) return kZeroPointClasses[index].example + middle_code();
    return knob.fills_lanes ? kLaneClasses[index].example
                            : knob.simplest + static_cast<double>(index);
  }

  [[nodiscard]] std::string text(size_t index) const {
    const std::string name =
        std::format("{}{}", knob.use == Use::kHiddenKnob ? "last " : "", knob.name);
    if (knob.kind == Kind::kChoice) return std::format("{} = {}", name, knob.labels[index]);
    if (knob.kind == Kind::kCount && !knob.fills_lanes)
      return std::format("{} {} {}", name, index + 1 < classes() ? "=" : ">=", example(index));
    return std::format("{} {}", name,
                       knob.kind == Kind::kReal ? kRealClasses[index].text
                       : knob.fills_lanes       ? kLaneClasses[index].text
                                                : kZeroPointClasses[index].text);
  }
};

// Calls `visit(feature, value, first_bit)`. Of the knobs that each axis has, the last axis's count.
template <typename Visit>
void for_each_feature(const Spec& spec, Visit visit) {
  const std::span<const Spec::Entry> entries = spec.entries();
  const auto are_alike = [&](size_t a, size_t b) {
    return std::max(a, b) < entries.size() &&
           entries[a].parameter->name == entries[b].parameter->name;
  };
  size_t first_bit = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Feature feature{*entries[i].parameter, spec.type()};
    const bool is_of_last_axis = feature.knob.use == Use::kHiddenKnob &&
                                 feature.knob.kind != Kind::kZeroPoint && !are_alike(i - 1, i) &&
                                 are_alike(i, i + 1);
    if (feature.knob.use != Use::kKnob && !is_of_last_axis) continue;
    visit(feature, entries[i].value, first_bit);
    first_bit += feature.classes();
  }
}

// The value that each feature has, as its place among all values of all features.
struct ValueSet {
  std::vector<size_t> bits;
  size_t all_values = 0;
};

ValueSet values_of(const Subgraph& graph) {
  const Node node = only_node(graph);
  Spec spec(node.code(), oracle::type_of(node));
  find_op(node.code())->describe(node, spec);
  describe_run_time_shapes(node, spec);
  ValueSet values;
  values.bits.reserve(spec.entries().size());
  for_each_feature(spec, [&](const Feature& feature, double value, size_t first_bit) {
    values.bits.push_back(first_bit + feature.class_of(value));
    values.all_values = first_bit + feature.classes();
  });
  return values;
}

// Rows of whole words, so that one case's values are added to a row a word at a time.
template <typename Word>
auto as_square(std::span<Word> words, size_t all_values) {
  return std::mdspan(words.data(), all_values, (all_values + 63) / 64);
}

struct FeatureValue {
  Feature feature;
  size_t index;
  size_t bit;
};

// Whether a valid operator has both values. Some need room, as a fourth axis does, and some need
// an option, so the other knobs are tried low and high.
bool can_meet(const Spec& example, const FeatureValue& first, const FeatureValue& second) {
  for (const size_t count : {0U, 3U}) {
    for (const size_t choice : {0U, 1U}) {
      Spec spec(example.op(), example.type());
      for_each_feature(example, [&](const Feature& feature, double, size_t) {
        const Kind kind = feature.knob.kind;
        if (kind == Kind::kCount) spec.set(feature.knob, feature.example(count));
        if (kind == Kind::kChoice) spec.set(feature.knob, feature.example(choice));
      });
      for (const FeatureValue* value : {&first, &second})
        spec.set(value->feature.knob, value->feature.example(value->index));
      const Result<Subgraph> graph = build_without_data(spec);
      if (!graph) continue;
      const std::vector<size_t> bits = values_of(*graph).bits;
      if (std::ranges::contains(bits, first.bit) && std::ranges::contains(bits, second.bit))
        return true;
    }
  }
  return false;
}

}  // namespace

void PairCoverage::add(const Trial& trial, DataType type) {
  const oracle::Expectation& expectation = trial.expectation;
  // Damage can leave a valid case of another type, which has other features.
  if (!oracle::has_one_answer(expectation.tier) || oracle::type_of(trial.node()) != type) return;
  const size_t results = expectation.outputs[0].exact.size();
  if (results == 0 || 2 * expectation.saturated > results) return;
  const auto [bits, all_values] = values_of(trial.graph);
  std::vector<uint64_t> row((all_values + 63) / 64);
  for (const size_t bit : bits) row[bit / 64] |= uint64_t{1} << (bit % 64);
  met_.resize(std::max(met_.size(), all_values * row.size()));
  const auto met = as_square(std::span(met_), all_values);
  for (const size_t bit : bits) {
    for (size_t word = 0; word < row.size(); ++word) met[bit, word] |= row[word];
  }
}

PairCoverage& PairCoverage::operator|=(const PairCoverage& other) {
  met_.resize(std::max(met_.size(), other.met_.size()));
  for (auto [mine, theirs] : std::views::zip(met_, other.met_)) mine |= theirs;
  return *this;
}

CoverageSummary PairCoverage::summary(OpCode op, DataType type) const {
  const Spec& example = example_spec(op, type);
  size_t all_values = 0;
  for_each_feature(
      example, [&](const Feature& feature, double, size_t) { all_values += feature.classes(); });
  const auto met = as_square(std::span(met_), all_values);
  const auto have_met = [&](const FeatureValue& a, const FeatureValue& b) {
    return met_.size() == met.size() && (met[a.bit, b.bit / 64] >> (b.bit % 64) & 1) != 0;
  };
  std::vector<FeatureValue> values;
  for_each_feature(example, [&](const Feature& feature, double, size_t first_bit) {
    for (size_t index = 0; index < feature.classes(); ++index) {
      const FeatureValue value{feature, index, first_bit + index};
      if (have_met(value, value) || can_meet(example, value, value)) values.push_back(value);
    }
  });

  CoverageSummary summary;
  for (size_t i = 0; i < values.size(); ++i) {
    for (const FeatureValue& earlier : std::span(values).first(i)) {
      const FeatureValue& later = values[i];
      if (have_met(earlier, later)) {
        ++summary.reached;
      } else if (&earlier.feature.knob != &later.feature.knob &&
                 can_meet(example, earlier, later)) {
        summary.missed.push_back(earlier.feature.text(earlier.index) + " with " +
                                 later.feature.text(later.index));
      }
    }
  }
  summary.reachable = summary.reached + summary.missed.size();
  return summary;
}

}  // namespace litecheck::cases
