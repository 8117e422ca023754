#include "harness/measure/power/fusion.h"

#include <algorithm>
#include <cmath>

#include "harness/measure/power/rewrite.h"
#include "model/walker.h"

namespace litecheck::harness::power {
namespace fusions {
namespace {

using enum OpCode;
using Reals = std::vector<double>;

bool is_float_constant(const Tensor& tensor) {
  return tensor.is_constant && tensor.type == DataType::FLOAT32 && tensor.sparsity.empty() &&
         tensor.count() > 0 &&
         std::ranges::all_of(tensor.data.as<float>(), [](float one) { return std::isfinite(one); });
}

// The first operator takes over the second one's result.
void absorb_second(const Link& link, Activation activation) {
  *activation_field(link.first()) = activation;
  link.first().outputs[0] = link.result();
  erase_op(link.graph, link.to);
}

bool fold_clamp(const Link& link) {
  const Activation* field = activation_field(link.first());
  const Activation clamp = clamp_of(link.second().code);
  if (field == nullptr || *field != Activation::NONE || clamp == Activation::NONE ||
      !link.is_private() ||
      !are_alike(link.graph.tensor(link.middle()), link.graph.tensor(link.result())))
    return false;
  absorb_second(link, clamp);
  return true;
}

// Where the pad is just what SAME would add. With a stride, that depends on the input's size.
template <bool is_resized>
bool merge_pad(const Link& link) {
  if (!link.joins({PAD}, {CONV_2D, DEPTHWISE_CONV_2D}) || link.operand != 0) return false;
  const Tensor& image = link.graph.tensor(link.source());
  const Tensor& pads = link.graph.tensor(link.first().inputs[1]);
  const Tensor& filter = link.graph.tensor(link.second().inputs[1]);
  const auto merge = [&](auto* options) {
    if (options == nullptr || options->padding != Padding::VALID) return false;
    const std::array strides{options->stride_h, options->stride_w};
    const std::array dilations{options->dilation_h_factor, options->dilation_w_factor};
    std::vector<int64_t> same(8);
    for (size_t axis = 1; axis <= 2; ++axis) {
      const int32_t stride = strides[axis - 1];
      if (stride > 1 && (is_resized || image.open_axes != 0)) return false;
      const int32_t span = (filter.shape[axis] - 1) * dilations[axis - 1] + 1;
      const int32_t total = std::max(span - 1 - (image.shape[axis] - 1) % stride, 0);
      same[2 * axis] = total / 2;
      same[2 * axis + 1] = total - total / 2;
    }
    if (to_integers(pads) != same) return false;
    options->padding = Padding::SAME;
    link.middle() = link.source();
    return true;
  };
  return pads.is_constant && filter.is_constant &&
         are_alike(image, link.graph.tensor(link.middle())) &&
         (merge(link.second().options.AsConv2DOptions()) ||
          merge(link.second().options.AsDepthwiseConv2DOptions()));
}

// A float operator that multiplies `data` by a constant, or adds one to it.
struct ConstantStep {
  OpCode code;
  int32_t data;
  Shape shape;
  Reals values;

  [[nodiscard]] double apply(double value, size_t index) const {
    const double own = values[index % values.size()];
    return code == MUL ? value * own : value + own;
  }
};

std::optional<ConstantStep> constant_step(const Subgraph& graph, const Operator& op) {
  if (!is_among(op.code, {ADD, SUB, MUL})) return std::nullopt;
  const size_t side = op.code == SUB || graph.tensor(op.inputs[1]).is_constant ? 1 : 0;
  const Tensor& constant = graph.tensor(op.inputs[side]);
  if (!is_float_constant(constant)) return std::nullopt;
  Reals values = to_doubles(constant.type, constant.data);
  for (double& value : values) value = op.code == SUB ? -value : value;
  return ConstantStep{op.code == MUL ? MUL : ADD, op.inputs[1 - side], constant.shape, values};
}

bool merge_chain(const Link& link) {
  std::optional<ConstantStep> wide = constant_step(link.graph, link.first());
  std::optional<ConstantStep> narrow = constant_step(link.graph, link.second());
  if (!wide || !narrow || wide->code != narrow->code || !link.is_private() ||
      activation_of(link.first()) != Activation::NONE)
    return false;
  const int32_t data = wide->data;
  if (wide->values.size() < narrow->values.size()) std::swap(wide, narrow);
  if (narrow->values.size() > 1 && narrow->shape != wide->shape) return false;
  while (wide->shape.size() < narrow->shape.size()) wide->shape.insert(wide->shape.begin(), 1);
  for (size_t i = 0; i < wide->values.size(); ++i)
    wide->values[i] = narrow->apply(wide->values[i], i);
  const int32_t merged = add_constant(link.graph, {.shape = wide->shape}, wide->values);
  link.second() =
      arithmetic_op(wide->code, {data, merged}, link.result(), activation_of(link.second()));
  erase_op(link.graph, link.from);
  return true;
}

// The float constants of a convolution or a FULLY_CONNECTED.
struct Affine {
  Shape shape;
  Reals weights;
  Reals bias;
  bool is_depthwise;

  [[nodiscard]] size_t channel_of(size_t weight) const {
    return is_depthwise ? weight % bias.size() : weight / (weights.size() / bias.size());
  }

  // As new tensors, since the old ones may be shared.
  void store(Subgraph& graph, Operator& op) const {
    op.inputs = {op.inputs[0], add_constant(graph, {.shape = shape}, weights),
                 add_constant(graph, {.shape = {static_cast<int32_t>(bias.size())}}, bias)};
  }
};

std::optional<Affine> affine_of(const Subgraph& graph, Operator& op) {
  if (!is_among(op.code, {CONV_2D, DEPTHWISE_CONV_2D, FULLY_CONNECTED}) ||
      activation_field(op) == nullptr || !is_float_constant(graph.tensor(op.inputs[1])))
    return std::nullopt;
  const Tensor& weights = graph.tensor(op.inputs[1]);
  const bool is_depthwise = op.code == DEPTHWISE_CONV_2D;
  Reals bias(static_cast<size_t>(is_depthwise ? weights.shape.back() : weights.shape.front()));
  if (op.inputs.size() > 2 && op.inputs[2] != kAbsent) {
    if (!is_float_constant(graph.tensor(op.inputs[2]))) return std::nullopt;
    bias = to_doubles(DataType::FLOAT32, graph.tensor(op.inputs[2]).data);
  }
  return Affine{weights.shape, to_doubles(weights.type, weights.data), bias, is_depthwise};
}

// A scalar, or a constant for each output channel, after the product.
bool fold_backwards(const Link& link) {
  std::optional<Affine> affine = affine_of(link.graph, link.first());
  const std::optional<ConstantStep> step = constant_step(link.graph, link.second());
  if (!affine || !step || step->shape.size() > link.graph.tensor(link.middle()).shape.size())
    return false;
  const size_t count = step->values.size();
  if (count > 1 && (count != affine->bias.size() || std::cmp_not_equal(count, step->shape.back())))
    return false;
  for (size_t i = 0; i < affine->bias.size(); ++i)
    affine->bias[i] = step->apply(affine->bias[i], i);
  for (size_t i = 0; step->code == MUL && i < affine->weights.size(); ++i)
    affine->weights[i] = step->apply(affine->weights[i], affine->channel_of(i));
  affine->store(link.graph, link.first());
  absorb_second(link, activation_of(link.second()));
  return true;
}

// A scalar before it. An addend must not meet padding.
bool fold_forwards(const Link& link) {
  const std::optional<ConstantStep> step = constant_step(link.graph, link.first());
  std::optional<Affine> affine = affine_of(link.graph, link.second());
  if (!affine || !step || step->values.size() > 1 ||
      step->shape.size() > link.graph.tensor(step->data).shape.size())
    return false;
  const auto pads = [](const auto* options) {
    return options != nullptr && options->padding == Padding::SAME;
  };
  if (step->code == ADD && (pads(link.second().options.AsConv2DOptions()) ||
                            pads(link.second().options.AsDepthwiseConv2DOptions())))
    return false;
  for (size_t i = 0; i < affine->weights.size(); ++i) {
    const double product = affine->weights[i] * step->values[0];
    if (step->code == MUL) affine->weights[i] = product;
    if (step->code == ADD) affine->bias[affine->channel_of(i)] += product;
  }
  link.middle() = step->data;
  affine->store(link.graph, link.second());
  erase_op(link.graph, link.from);
  return true;
}

bool fold_constant(const Link& link) {
  return link.is_private() && activation_of(link.first()) == Activation::NONE &&
         (fold_backwards(link) || fold_forwards(link));
}

bool has_plain_codes(const Tensor& tensor) {
  return holds_codes(tensor.type) && tensor.quantization.scales.size() == 1;
}

bool can_run_in_float(const Subgraph& graph, const Operator& op) {
  const bool is_product = is_among(op.code, {CONV_2D, DEPTHWISE_CONV_2D, FULLY_CONNECTED});
  const bool takes_indices = is_among(
      op.code, {MEAN, SUM, REDUCE_MAX, RESHAPE, TRANSPOSE, PAD, SLICE, STRIDED_SLICE, EXPAND_DIMS});
  if (!is_product && !takes_indices &&
      !is_among(op.code, {ADD, SUB, MUL, MINIMUM, MAXIMUM, BATCH_MATMUL, AVERAGE_POOL_2D,
                          MAX_POOL_2D, RELU, RELU6, RELU_N1_TO_1, LEAKY_RELU, ABS, LOGISTIC, TANH,
                          CONCATENATION, SQUEEZE, QUANTIZE, DEQUANTIZE}))
    return false;
  const auto can_convert = [&](int32_t index) {
    if (index == kAbsent) return true;
    const Tensor& tensor = graph.tensor(index);
    if (!tensor.is_constant) return has_plain_codes(tensor);
    return tensor.is_quantized() && has_values(tensor.type) && tensor.sparsity.empty() &&
           tensor.quantization.block_size == 0;
  };
  const Tensor& output = graph.tensor(op.outputs[0]);
  return (has_plain_codes(output) || (op.code == DEQUANTIZE && output.type == DataType::FLOAT32)) &&
         std::ranges::all_of(std::span(op.inputs).first(takes_indices ? 1 : op.inputs.size()),
                             can_convert);
}

Reals dequantized(const Tensor& tensor) {
  const Quantization& by = tensor.quantization;
  const size_t inner =
      by.scales.size() == 1
          ? 1
          : static_cast<size_t>(
                element_count(std::span(tensor.shape).subspan(static_cast<size_t>(by.axis) + 1)));
  Reals values = to_doubles(tensor.type, tensor.data);
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t channel = i / inner % by.scales.size();
    const int64_t zero =
        channel < by.zero_points.size() ? by.zero_points[channel] : tensor.zero_point();
    values[i] = (values[i] - static_cast<double>(zero)) * by.scales[channel];
  }
  return values;
}

// Runs quantized operators in float. Each result is clamped to its tensor's range, and rounded only
// for the readers that stay quantized. Tells whether an unrounded one is read.
bool skip_rounding(Subgraph& graph) {
  std::map<int32_t, int32_t> unrounded;
  bool has_skipped = false;
  const auto float_like = [&](int32_t index) {
    const Tensor& like = graph.tensor(index);
    return add_tensor(graph, {.shape = like.shape, .open_axes = like.open_axes});
  };
  const auto emit = [&](OpCode code, std::vector<int32_t> inputs, int32_t output) {
    graph.operators.push_back({.code = code, .inputs = std::move(inputs), .outputs = {output}});
    return output;
  };
  const auto real_operand = [&](int32_t index) {
    const Tensor& tensor = graph.tensor(index);
    if (tensor.is_constant)
      return add_constant(graph, {.shape = tensor.shape}, dequantized(tensor));
    if (!unrounded.contains(index)) return emit(DEQUANTIZE, {index}, float_like(index));
    has_skipped = true;
    return unrounded[index];
  };
  for (Operator& op : std::exchange(graph.operators, {})) {
    if (!can_run_in_float(graph, op)) {
      graph.operators.push_back(std::move(op));
      continue;
    }
    for (int32_t& index : op.inputs) {
      if (index != kAbsent && graph.tensor(index).is_quantized()) index = real_operand(index);
    }
    const int32_t output = op.outputs[0];
    const Tensor codes = graph.tensor(output);
    int32_t real = op.outputs[0] = codes.is_quantized() ? float_like(output) : output;
    graph.operators.push_back(
        is_among(op.code, {QUANTIZE, DEQUANTIZE}) ? copying_op(op.inputs[0], real) : op);
    if (!codes.is_quantized()) continue;
    const CodeRange range = code_range(codes.type);
    for (const auto& [code, end] : {std::pair(MAXIMUM, range.min), std::pair(MINIMUM, range.max)}) {
      const double limit = static_cast<double>(end - codes.zero_point()) * codes.scale();
      real = emit(code, {real, add_constant(graph, {}, std::array{limit})}, float_like(output));
    }
    unrounded[emit(QUANTIZE, {real}, output)] = real;
  }
  return has_skipped;
}

}  // namespace
}  // namespace fusions

std::array<bool, kFusionNames.size()> fuse_legally(Model& model, const Subgraph& bound) {
  const std::vector<std::vector<Feed>> feeds = feeds_of(bound);
  const bool is_resized = std::ranges::any_of(feeds, [&](const std::vector<Feed>& later) {
    return !std::ranges::equal(later, feeds[0], {}, &Feed::shape, &Feed::shape);
  });
  std::array used{
      apply_to_links(model, fusions::fold_clamp),
      apply_to_links(model, is_resized ? &fusions::merge_pad<true> : &fusions::merge_pad<false>),
      apply_to_links(model, fusions::merge_chain), apply_to_links(model, fusions::fold_constant),
      false};
  for (Subgraph& graph : model.subgraphs) used.back() |= fusions::skip_rounding(graph);
  return used;
}

}  // namespace litecheck::harness::power
