#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "model/node.h"

namespace litecheck {

enum class Role : uint8_t {
  kData,
  kWeights,
  kBias,
  kIndices,    // Axes, sizes, paddings and the like.
  kState,      // A variable tensor, which the op also writes.
  kCondition,  // Bools that pick among the data.
};

// One place in an op's list of inputs.
struct Operand {
  Role role;
  bool is_optional = false;
  // Whether Prepare needs its values. If they come at run time, the op is prepared only then.
  bool must_be_constant = false;
};

inline constexpr Operand kDataOperand{Role::kData};
inline constexpr Operand kConstantIndices{.role = Role::kIndices, .must_be_constant = true};

// The operands that an op takes. Its first data operand, or else its first of all, has the type
// that names a case.
class OperandList {
 public:
  enum class Repeats : uint8_t { kNothing, kLastInput, kOutput };

  constexpr OperandList(std::initializer_list<Operand> inputs, Repeats repeats = Repeats::kNothing)
      : count_(inputs.size()), repeats_(repeats) {
    std::ranges::copy(inputs, inputs_.begin());
  }

  // For any place that `fits` allows.
  [[nodiscard]] constexpr const Operand& operator[](size_t index) const {
    return inputs_[std::min(index, count_ - 1)];
  }

  // The first place that has the role.
  [[nodiscard]] constexpr std::optional<size_t> find(Role role) const {
    for (size_t index = 0; index < count_; ++index) {
      if (inputs_[index].role == role) return index;
    }
    return std::nullopt;
  }
  [[nodiscard]] constexpr size_t data_index() const { return find(Role::kData).value_or(0); }

  // Whether the node has each operand that it must, and none too many.
  [[nodiscard]] bool fits(const Node& node) const {
    const size_t places =
        repeats_ == Repeats::kLastInput ? std::max(node.input_count(), count_) : count_;
    for (size_t index = 0; index < places; ++index) {
      if (!(*this)[index].is_optional && !node.has_input(index)) return false;
    }
    return node.input_count() <= places &&
           (node.output_count() == 1 || (repeats_ == Repeats::kOutput && node.output_count() > 1));
  }

  // For a node that fits: whether the values that Prepare needs are there yet.
  [[nodiscard]] bool has_its_constants(const Node& node) const {
    for (size_t index = 0; index < node.input_count(); ++index) {
      const Tensor* input = node.optional_input(index);
      if (input == nullptr || !(*this)[index].must_be_constant) continue;
      if (!input->has_data()) return false;
    }
    return true;
  }

 private:
  // Rows are constants, so a longer list does not compile.
  std::array<Operand, 24> inputs_{};
  size_t count_;
  Repeats repeats_;
};

// The format's lists that several ops share.
inline constexpr OperandList kOneInput{kDataOperand};
inline constexpr OperandList kTwoInputs{kDataOperand, kDataOperand};
inline constexpr OperandList kDataAndIndices{kDataOperand, kConstantIndices};
inline constexpr OperandList kDataWeightsAndBias{
    kDataOperand, {Role::kWeights}, {.role = Role::kBias, .is_optional = true}};

}  // namespace litecheck
