#include "cases/spec/narrow_weights_spec.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "cases/spec/pair_spec.h"
#include "cases/spec/weights_spec.h"
#include "model/weight_form.h"
#include "oracle/bounds.h"

namespace litecheck::cases {
namespace {

constexpr std::array kInt4DataTypes{DataType::INT8, DataType::INT16, DataType::FLOAT32};
constexpr std::array<std::string_view, 3> kInt4DataLabels{"int8", "int16", "float32"};
constexpr Parameter kInt4DataType = choice_parameter("input_type", kInt4DataLabels);
constexpr Parameter kAsymmetricInputs = flag_parameter("asymmetric_inputs");
// 0 where the weights have no blocks.
constexpr Parameter kWeightBlock = count_parameter("block_size", Use::kKnob, 0);

bool is_narrow(const Spec& spec) { return spec.type() == kHybrid || spec.type() == DataType::INT4; }
bool is_matrix_product(OpCode op) {
  return op == OpCode::FULLY_CONNECTED || op == OpCode::BATCH_MATMUL;
}
bool may_have_blocks(const Spec& spec) {
  return spec.type() == DataType::INT4 && weight_forms(spec.op()).has_blocks;
}

DataType data_type_of(const Spec& spec) {
  return spec.type() == kHybrid ? DataType::FLOAT32
                                : kInt4DataTypes[static_cast<size_t>(spec.whole(kInt4DataType))];
}
void set_int4_data_type(DataType type, Spec& spec) {
  spec.set(kInt4DataType, std::ranges::find(kInt4DataTypes, type) - kInt4DataTypes.begin());
}

// The largest, where there are several.
const Parameter& weight_scale_knob(OpCode op) {
  return op == OpCode::BATCH_MATMUL ? quantization_knobs(Side::kRight).scale
                                    : kFilterQuantization.scale;
}

// Narrow weights have no zero point.
void copy_parameters(const Spec& from, Spec& to) {
  for (const auto& [parameter, value] : from.entries()) {
    if (parameter != &kFilterQuantization.zero_point) to.set(*parameter, value);
  }
}

void draw_weight_blocks(Choices& choices, Spec& spec) {
  const int32_t size = choices.pick({32, 32, 32, 64, 128, 256});
  spec.set(kWeightBlock, size);
  spec.set(kDepth, size * choices.between(1, size == 32 ? 7 : 3));
  spec.set(kRows, std::min(spec.whole(kRows), 9));
  spec.set(kOutputChannels, std::min(spec.whole(kOutputChannels), 35));
}

// Rows or images of different ranges show a kernel that takes the wrong one's scale. One of a
// single sign puts its zero point at an end, and one that is all 0 has no scale.
void vary_group_ranges(Tensor& data, size_t length, Random& random) {
  std::vector<float> values(std::from_range, data.data.as<float>());
  for (size_t first = 0; first < values.size(); first += length) {
    const uint64_t kind = random.below(16);
    const float gain = kind == 0 ? 0 : std::ldexp(1.0F, -static_cast<int>(random.below(5)));
    for (float& value : std::span(values).subspan(first, length))
      value = gain * (kind > 3 ? value : kind == 1 ? -std::abs(value) : std::abs(value));
  }
  data.data = Buffer::copy_of(values);
}

// A file holds them as float16.
void round_block_scales(Subgraph& graph) {
  for (float& scale : graph.tensors[1].quantization.scales)
    scale = static_cast<float>(oracle::round_to_half(std::clamp(scale, 0x1p-14F, 0x1p15F)));
}

// Those that bfloat16 holds too have a tighter bound.
void shorten_block_scales(Tensor& weights) {
  for (float& scale : weights.quantization.scales)
    scale = std::bit_cast<float>(std::bit_cast<uint32_t>(scale) & 0xFFFF0000U);
}

Quantization hybrid_quantization(const Spec& spec, const Operator& op, const Tensor& weights) {
  Quantization quantization;
  size_t scales = 1;
  if (spec.whole(kWeightBlock) > 0) {
    quantization.block_size = std::gcd(spec.whole(kWeightBlock), weights.shape.back());
    scales = weights.count() / static_cast<size_t>(quantization.block_size);
  } else if (spec.flag(kPerChannel)) {
    const auto* product = op.options.AsBatchMatMulOptions();
    const int32_t axis = product != nullptr ? weights.rank() - (product->adj_y ? 2 : 1)
                                            : oracle::find_rule(op.code)->traits.channel_axis;
    scales = static_cast<size_t>(weights.shape[static_cast<size_t>(axis)]);
    if (scales > 1) quantization.axis = axis;
  }
  quantization.scales.assign(scales, static_cast<float>(spec.get(weight_scale_knob(op.code))));
  quantization.zero_points.resize(scales);
  return quantization;
}

void make_hybrid(const Spec& spec, Layout& layout) {
  Tensor& weights = layout.inputs[1];
  weights.quantization = hybrid_quantization(spec, layout.op, weights);
  layout.contents[1] = Content::kWeights;
  if (auto* options = layout.op.options.AsFullyConnectedOptions())
    options->asymmetric_quantize_inputs = spec.flag(kAsymmetricInputs);
  if (auto* options = layout.op.options.AsBatchMatMulOptions())
    options->asymmetric_quantize_inputs = spec.flag(kAsymmetricInputs);

  const bool has_blocks = weights.quantization.block_size != 0;
  if (has_blocks) layout.mend_data = round_block_scales;
  layout.draw_data = [op = spec.op(), has_blocks](Subgraph& graph, Random& random) {
    if (has_blocks && random.below(4) != 0) shorten_block_scales(graph.tensors[1]);
    Tensor& data = graph.tensors[oracle::find_rule(op)->operands.data_index()];
    if (data.count() == 0 || random.below(3) == 0) return;
    const int64_t length =
        is_matrix_product(op) ? data.shape.back() : element_count(std::span(data.shape).subspan(1));
    vary_group_ranges(data, static_cast<size_t>(length), random);
  };
}

}  // namespace

void draw_any_weights(decltype(OpCases::draw) ordinary, Choices& choices, Spec& spec) {
  if (!is_narrow(spec)) return ordinary(choices, spec);
  const bool is_int4 = spec.type() == DataType::INT4;
  if (is_int4) {
    using enum DataType;
    const DataType type = choices.pick({INT8, INT8, INT16, FLOAT32, FLOAT32, FLOAT32});
    set_int4_data_type(weight_forms(spec.op()).int4_data.contains(type) ? type : INT8, spec);
  }
  Spec wide(spec.op(), data_type_of(spec), spec.criteria());
  ordinary(choices, wide);
  if (spec.op() == OpCode::BATCH_MATMUL && choices.percent(70))
    draw_lone_constant(choices, Side::kRight, wide);
  copy_parameters(wide, spec);
  if (wide.is_quantized()) return;
  spec.set(weight_scale_knob(spec.op()), choices.magnitude(-11, -6) * (is_int4 ? 16 : 1));
  spec.set(kPerChannel, choices.option(60, 80));
  if (is_matrix_product(spec.op())) spec.set(kAsymmetricInputs, choices.percent(50));
  if (may_have_blocks(spec) && choices.percent(40)) draw_weight_blocks(choices, spec);
}

Layout lay_out_any_weights(decltype(OpCases::lay_out) ordinary, const Spec& spec) {
  if (!is_narrow(spec)) return ordinary(spec);
  Spec wide(spec.op(), data_type_of(spec), spec.criteria());
  copy_parameters(spec, wide);
  Layout layout = ordinary(wide);
  Tensor& weights = layout.inputs[1];
  weights.type = spec.type() == kHybrid ? DataType::INT8 : DataType::INT4;
  // The runtimes' bindings cannot feed int4.
  weights.is_constant |= weights.type == DataType::INT4;
  if (!wide.is_quantized()) make_hybrid(spec, layout);
  return layout;
}

void describe_any_weights(decltype(OpCases::describe) ordinary, const Node& node, Spec& spec) {
  if (!is_narrow(spec)) return ordinary(node, spec);
  const DataType data_type = node.input(oracle::find_rule(spec.op())->operands.data_index()).type;
  if (spec.type() == DataType::INT4) {
    set_int4_data_type(data_type, spec);
    // Those that only some types of data have.
    for (const Parameter* parameter :
         {&kInput.scale, &kInput.zero_point, &kNarrowBias, &kPerChannel, &kFilterQuantization.scale,
          &kMultiplier, &kOutputScale, &kOutputZeroPoint})
      spec.set(*parameter, parameter->simplest);
  }
  Spec wide(spec.op(), data_type, spec.criteria());
  ordinary(node, wide);
  copy_parameters(wide, spec);

  const Quantization& quantization = node.input(1).quantization;
  spec.set(kPerChannel, quantization.scales.size() > 1 && quantization.block_size == 0);
  spec.set(weight_scale_knob(spec.op()), std::ranges::max(quantization.scales));
  if (is_matrix_product(spec.op())) spec.set(kAsymmetricInputs, asks_for_asymmetric_inputs(node));
  if (may_have_blocks(spec)) spec.set(kWeightBlock, quantization.block_size);
}

}  // namespace litecheck::cases
