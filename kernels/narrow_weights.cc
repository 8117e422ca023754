#include "kernels/narrow_weights.h"

#include <cmath>

#include "kernels/operands.h"

namespace litecheck::kernels {
namespace {

constexpr size_t kWeightsInput = 1;
// Of any op with weights.
constexpr size_t kMostInputs = 4;

Status check_scale_count(const Tensor& tensor) {
  const Quantization& quantization = tensor.quantization;
  const int64_t scales = std::ssize(quantization.scales);
  if (const int32_t block = quantization.block_size; block != 0) {
    LITECHECK_REQUIRE(block > 0 && tensor.rank() > 0 && tensor.shape.back() % block == 0 &&
                          scales * block == element_count(tensor.shape),
                      "{} scales for blocks of {} do not cover {}", scales, block,
                      shape_text(tensor.shape));
    return {};
  }
  LITECHECK_REQUIRE(scales == 1 || (quantization.axis >= 0 && quantization.axis < tensor.rank() &&
                                    scales == tensor.shape[static_cast<size_t>(quantization.axis)]),
                    "{} scales do not fit axis {} of {}", scales, quantization.axis,
                    shape_text(tensor.shape));
  return {};
}

// Each value becomes the nearest that its group's codes can stand for.
void round_to_grid(const WeightUse& use, const float* values, std::span<float> rounded) {
  const auto stride = static_cast<size_t>(use.group_stride);
  const size_t span = static_cast<size_t>(use.group_length) * stride;
  for (size_t outer = 0; outer < rounded.size(); outer += span) {
    for (size_t first = outer; first < outer + stride; ++first) {
      float low = 0;
      float high = 0;
      for (size_t i = first; i < outer + span; i += stride) {
        low = std::min(low, values[i]);
        high = std::max(high, values[i]);
      }
      const float step = use.is_asymmetric ? (high - low) / 255 : std::max(high, -low) / 127;
      if (step == 0) {
        for (size_t i = first; i < outer + span; i += stride) rounded[i] = 0;
        continue;
      }
      // In steps from 0.
      const float lowest = use.is_asymmetric ? std::round(low / step) : -127;
      const float highest = use.is_asymmetric ? lowest + 255 : 127;
      for (size_t i = first; i < outer + span; i += stride)
        rounded[i] = step * std::min(std::max(std::round(values[i] / step), lowest), highest);
    }
  }
}

std::array<const void*, kMostInputs> inputs_of(const Operands& operands) {
  std::array<const void*, kMostInputs> inputs{};
  std::ranges::copy(operands.inputs, inputs.begin());
  return inputs;
}

Eval unpacking(Eval ordinary, size_t count) {
  return [ordinary = std::move(ordinary),
          codes = std::vector<int8_t>(count)](const Operands& operands) mutable {
    for (size_t i = 0; i < codes.size(); ++i)
      codes[i] = int4_at(operands.input<uint8_t>(kWeightsInput), i);
    auto inputs = inputs_of(operands);
    inputs[kWeightsInput] = codes.data();
    return ordinary({inputs, operands.outputs});
  };
}

}  // namespace

CodedTensor::CodedTensor(const Tensor& tensor)
    : type_(tensor.type),
      count_(tensor.count()),
      run_(scale_run(tensor)),
      quantization_(tensor.quantization) {}

Result<CodedTensor> CodedTensor::check(const Tensor& tensor) {
  Tensor full = tensor;
  std::vector<int64_t>& zero_points = full.quantization.zero_points;
  if (zero_points.size() == 1)
    zero_points.resize(full.quantization.scales.size(), tensor.zero_point());
  LITECHECK_TRY(check_scales(full.quantization));
  LITECHECK_TRY(check_scale_count(full));
  const auto [lowest, highest] = std::ranges::minmax(zero_points);
  const CodeRange range = code_range(tensor.type);
  LITECHECK_REQUIRE(lowest >= range.min && highest <= range.max, "a zero point is outside {}",
                    type_name(tensor.type));
  return CodedTensor(full);
}

void CodedTensor::dequantize(const void* data, float* values) const {
  const auto* bytes = static_cast<const uint8_t*>(data);
  for (size_t first = 0; first < count_; first += run_) {
    const size_t channel = first / run_ % quantization_.scales.size();
    const float scale = quantization_.scales[channel];
    const int64_t zero_point = quantization_.zero_points[channel];
    for (size_t i = first; i < first + run_; ++i) {
      const int code = type_ == DataType::INT4   ? int4_at(bytes, i)
                       : type_ == DataType::INT8 ? int{static_cast<int8_t>(bytes[i])}
                                                 : int{bytes[i]};
      values[i] = scale * static_cast<float>(code - zero_point);
    }
  }
}

Subgraph with_wide_weights(const Node& node, bool is_on_floats) {
  Subgraph graph;
  graph.operators = {node.op()};
  Operator& op = graph.operators.front();
  for (std::vector<int32_t>* indices : {&op.inputs, &op.outputs}) {
    for (int32_t& index : *indices) {
      if (index == kAbsent) continue;
      graph.tensors.push_back(node.graph().tensor(index));
      index = static_cast<int32_t>(graph.tensors.size() - 1);
    }
  }
  Tensor& weights = graph.tensor(op.inputs[kWeightsInput]);
  weights = {.type = is_on_floats ? DataType::FLOAT32 : DataType::INT8,
             .shape = weights.shape,
             .quantization = is_on_floats ? Quantization{} : weights.quantization};
  weights.quantization.zero_points.resize(weights.quantization.scales.size());
  return graph;
}

Result<Eval> prepare_any_weights(const Node& node, Rounding rounding, Prepare ordinary,
                                 WeightUse (*use)(const Node& node)) {
  const size_t data_index = reference_kernels().find(node.code())->operands.data_index();
  const Tensor& data = node.input(data_index);
  if (!has_narrow_weights(data, node.input(kWeightsInput))) return ordinary(node, rounding);

  Tensor weights = node.input(kWeightsInput);
  LITECHECK_REQUIRE(weight_forms(node.code()).contains(data, weights) && weights.count() > 0,
                    "{} weights of this form are not supported on {}", type_name(weights.type),
                    type_name(data.type));
  if (weights.type == DataType::UINT8) weights.type = DataType::INT8;
  Result<CodedTensor> coded = CodedTensor::check(weights);
  LITECHECK_TRY(coded);
  const bool is_on_floats = is_hybrid(data, weights);
  const Subgraph wide = with_wide_weights(node, is_on_floats);
  Result<Eval> eval = ordinary(only_node(wide), rounding);
  LITECHECK_TRY(eval);

  const WeightUse usage = use(node);
  const auto& [scales, zero_points, axis, block_size] = weights.quantization;
  LITECHECK_REQUIRE(scales.size() == 1 || block_size != 0 || axis == usage.channel_axis,
                    "the weights' channels are on axis {}, not {}", usage.channel_axis, axis);
  LITECHECK_REQUIRE(std::ranges::count(zero_points, 0) == std::ssize(zero_points),
                    "the zero points of hybrid and int4 weights must be 0");
  if (!is_on_floats) return unpacking(std::move(*eval), weights.count());
  return [eval = std::move(*eval), coded = std::move(*coded), usage, data_index,
          rounded = std::vector<float>(data.count()),
          real = std::vector<float>(weights.count())](const Operands& operands) mutable {
    round_to_grid(usage, operands.input<float>(data_index), rounded);
    coded.dequantize(operands.input<void>(kWeightsInput), real.data());
    auto inputs = inputs_of(operands);
    inputs[data_index] = rounded.data();
    inputs[kWeightsInput] = real.data();
    return eval({inputs, operands.outputs});
  };
}

}  // namespace litecheck::kernels
