#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "model/model.h"
#include "model/random.h"
#include "oracle/criteria.h"

namespace litecheck::cases {

// One named property of a case. Parameters are constants, told apart by address.
struct Parameter {
  enum class Kind : uint8_t {
    kCount,      // A whole number, at least 0.
    kChoice,     // An index into `labels`.
    kZeroPoint,  // A whole number of either sign.
    kReal,       // A scale or a magnitude.
  };
  enum class Use : uint8_t {
    kKnob,        // A case is built from it, and the shrinker turns it.
    kHiddenKnob,  // The same, but its name would mean little in a condition.
    kSummary,     // The largest of a family of knobs, as `stride` is of `stride_h` and `stride_w`.
    kDerived,     // Follows from the knobs.
    kData,        // Follows from the tensors' values.
  };

  std::string_view name;
  Kind kind;
  Use use;
  double simplest;
  std::span<const std::string_view> labels;
  // Parameters that say the same of different axes or operands share a family.
  std::string_view family;
  // Whether it is a size that kernels cut into vectors.
  bool fills_lanes = false;
  // For a count whose simplest value is 1: whether some case has 0, as a scalar or an empty tensor.
  bool may_be_zero = false;

  [[nodiscard]] bool is_knob() const { return use == Use::kKnob || use == Use::kHiddenKnob; }
};

using Use = Parameter::Use;

constexpr Parameter count_parameter(std::string_view name, Use use = Use::kKnob,
                                    double simplest = 1) {
  return {name, Parameter::Kind::kCount, use, simplest, {}, name};
}
constexpr Parameter lanes_parameter(std::string_view name) {
  Parameter parameter = count_parameter(name);
  parameter.fills_lanes = true;
  return parameter;
}
// The first label is the simplest.
constexpr Parameter choice_parameter(std::string_view name,
                                     std::span<const std::string_view> labels,
                                     Use use = Use::kKnob) {
  return {name, Parameter::Kind::kChoice, use, 0, labels, name};
}
inline constexpr std::array<std::string_view, 2> kFlagLabels{"false", "true"};
constexpr Parameter flag_parameter(std::string_view name, Use use = Use::kKnob) {
  return choice_parameter(name, kFlagLabels, use);
}
constexpr Parameter zero_point_parameter(std::string_view name, Use use = Use::kKnob) {
  return {name, Parameter::Kind::kZeroPoint, use, 0, {}, name};
}
constexpr Parameter real_parameter(std::string_view name, Use use = Use::kKnob) {
  return {name, Parameter::Kind::kReal, use, 1, {}, name};
}
constexpr Parameter in_family(std::string_view family, Parameter parameter) {
  parameter.family = family;
  return parameter;
}

constexpr Parameter or_zero(Parameter parameter) {
  parameter.may_be_zero = true;
  return parameter;
}

// An op, its type and the values of its parameters. One that is not set has its simplest value.
class Spec {
 public:
  struct Entry {
    const Parameter* parameter;
    double value;

    friend bool operator==(const Entry&, const Entry&) = default;
  };

  // Cases that are built from it are judged by `criteria`.
  Spec(OpCode op, DataType type, const oracle::Criteria& criteria = {})
      : op_(op), type_(type), criteria_(criteria) {
    entries_.reserve(48);
  }

  [[nodiscard]] OpCode op() const { return op_; }
  [[nodiscard]] DataType type() const { return type_; }
  [[nodiscard]] const oracle::Criteria& criteria() const { return criteria_; }
  // Cases of the types that hold codes are drawn with scales and zero points.
  [[nodiscard]] bool is_quantized() const { return holds_codes(type_); }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

  [[nodiscard]] double get(const Parameter& parameter) const {
    const size_t place = place_of(parameter);
    return place < entries_.size() ? entries_[place].value : parameter.simplest;
  }
  [[nodiscard]] int32_t whole(const Parameter& parameter) const {
    return static_cast<int32_t>(get(parameter));
  }
  [[nodiscard]] bool flag(const Parameter& parameter) const { return get(parameter) != 0; }

  // Takes numbers, flags and enums.
  template <typename T>
  void set(const Parameter& parameter, T value) {
    store(parameter, static_cast<double>(value));
  }

  friend bool operator==(const Spec&, const Spec&) = default;

 private:
  static size_t hash_of(const Parameter& parameter) {
    return reinterpret_cast<uintptr_t>(&parameter) * kGoldenRatio >> 56;
  }
  // The end, for one that is not set.
  [[nodiscard]] size_t place_of(const Parameter& parameter) const {
    const size_t first = first_with_hash_[hash_of(parameter)];
    size_t place = first == 0 ? entries_.size() : first - 1;
    while (place < entries_.size() && entries_[place].parameter != &parameter) ++place;
    return place;
  }
  void store(const Parameter& parameter, double value);

  OpCode op_;
  DataType type_;
  oracle::Criteria criteria_;
  std::vector<Entry> entries_;
  // Where a search may start, counted from 1; 0 if no entry has that hash.
  std::array<uint8_t, 256> first_with_hash_{};
};

}  // namespace litecheck::cases
