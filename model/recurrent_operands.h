#pragma once

#include "model/operands.h"

// Where the format keeps the operands of SVDF and of UNIDIRECTIONAL_SEQUENCE_LSTM.
namespace litecheck {

inline constexpr Operand kWeightsOperand{Role::kWeights};
inline constexpr Operand kBiasOperand{Role::kBias};
inline constexpr Operand kStateOperand{Role::kState};
inline constexpr Operand kOptionalWeights{.role = Role::kWeights, .is_optional = true};
inline constexpr Operand kOptionalBias{.role = Role::kBias, .is_optional = true};

namespace svdf {

inline constexpr size_t kFeatureWeights = 1;
inline constexpr size_t kTimeWeights = 2;
inline constexpr size_t kBias = 3;
inline constexpr size_t kState = 4;

inline constexpr OperandList kOperands{kDataOperand, kWeightsOperand, kWeightsOperand,
                                       kOptionalBias, kStateOperand};
inline constexpr TypeSet kTypes{DataType::FLOAT32, DataType::INT8};

}  // namespace svdf

namespace lstm {

// Without an input gate, 1 minus the forget gate stands for it (CIFG).
enum Gate : uint8_t { kInputGate, kForgetGate, kCellGate, kOutputGate };
inline constexpr std::array kGates{kInputGate, kForgetGate, kCellGate, kOutputGate};

constexpr size_t input_weights(Gate gate) { return size_t{1} + gate; }
constexpr size_t recurrent_weights(Gate gate) { return size_t{5} + gate; }
// The cell gate has none.
constexpr size_t peephole_weights(Gate gate) { return gate == kOutputGate ? 11 : size_t{9} + gate; }
constexpr size_t bias(Gate gate) { return size_t{12} + gate; }
inline constexpr size_t kProjectionWeights = 16;
inline constexpr size_t kProjectionBias = 17;
inline constexpr size_t kOutputState = 18;
inline constexpr size_t kCellState = 19;
constexpr size_t norm_weights(Gate gate) { return size_t{20} + gate; }

// Older files leave the weights of layer normalization off the list.
inline constexpr size_t kShortList = 20;
inline constexpr size_t kFullList = 24;

// The intermediates of the integer form: each gate's sums before they are normalized, and then the
// hidden values before they are projected.
inline constexpr size_t kHiddenIntermediate = 4;
inline constexpr size_t kIntermediates = 5;

// The integer form's steps: of what goes into a gate's curve, of what comes out, and of a value
// that has been normalized.
inline constexpr double kGateInputStep = 0x1p-12;
inline constexpr double kGateOutputStep = 0x1p-15;
inline constexpr double kNormalizedStep = 0x1p-10;
// What the float form adds to a variance.
inline constexpr double kVarianceEpsilon = 1e-8F;

// clang-format off
inline constexpr OperandList kOperands{
    kDataOperand,
    kOptionalWeights, kWeightsOperand, kWeightsOperand, kWeightsOperand,
    kOptionalWeights, kWeightsOperand, kWeightsOperand, kWeightsOperand,
    kOptionalWeights, kOptionalWeights, kOptionalWeights,
    kOptionalBias, kBiasOperand, kBiasOperand, kBiasOperand,
    kOptionalWeights, kOptionalBias,
    kStateOperand, kStateOperand,
    kOptionalWeights, kOptionalWeights, kOptionalWeights, kOptionalWeights};
// clang-format on
inline constexpr TypeSet kTypes{DataType::FLOAT32, DataType::INT8, DataType::INT16};

using Options = schema::UnidirectionalSequenceLSTMOptionsT;

// The optional parts that a node has.
struct Variant {
  explicit Variant(const Node& node)
      : has_input_gate(node.has_input(input_weights(kInputGate))),
        has_peepholes(node.has_input(peephole_weights(kOutputGate))),
        has_projection(node.has_input(kProjectionWeights)),
        has_layer_norm(node.has_input(norm_weights(kForgetGate))) {}

  [[nodiscard]] bool has(Gate gate) const { return has_input_gate || gate != kInputGate; }
  [[nodiscard]] bool has_peephole(Gate gate) const {
    return has_peepholes && has(gate) && gate != kCellGate;
  }
  [[nodiscard]] bool is_plain() const {
    return has_input_gate && !has_peepholes && !has_projection && !has_layer_norm;
  }

  bool has_input_gate;
  bool has_peepholes;
  bool has_projection;
  bool has_layer_norm;
};

}  // namespace lstm
}  // namespace litecheck
