#include "cases/spec/narrow_weights_spec.h"
#include "cases/spec/pair_spec.h"
#include "cases/spec/shape_spec.h"
#include "cases/spec/weights_spec.h"
#include "model/weight_form.h"

// FULLY_CONNECTED and BATCH_MATMUL. The shape's parameters are those of the batches.
namespace litecheck::cases::matmul_ops {
namespace {

constexpr Parameter kKeepsRank = flag_parameter("keeps_rank");
// The input is cut in two along its last axis, so that a row of it spans two.
constexpr Parameter kFoldsInput = flag_parameter("folds_input");
// Of FULLY_CONNECTED, which takes its batches for further rows.
constexpr Parameter kAllRows =
    or_zero(in_family("rows", count_parameter("all_rows", Use::kSummary)));
constexpr Parameter kTransposesLeft = flag_parameter("transposes_left");
constexpr Parameter kTransposesRight = flag_parameter("transposes_right");

// Of FULLY_CONNECTED in uint8, as in an LSTM's cell.
constexpr std::array<std::string_view, 2> kOutputLabels{"uint8", "int16"};
constexpr Parameter kOutputType = choice_parameter("output_type", kOutputLabels);
// Of BATCH_MATMUL in int16, which is then 16x8.
constexpr Parameter kRightIsInt8 = flag_parameter("right_is_int8");

constexpr WeightedOp kFullyConnected{.may_have_int8_zero_point = true};

void draw_product(Choices& choices, int32_t usual_rank, Spec& spec) {
  const bool is_huge = choices.theme() == Theme::kHuge;
  const int32_t rank = is_huge ? 0 : choices.between(0, choices.percent(20) ? 4 : usual_rank);
  spec.set(kRank, rank);
  int32_t batches = 1;
  for (size_t axis = 0; axis < static_cast<size_t>(rank); ++axis) {
    spec.set(kExtents[axis], axis == 0 && choices.percent(12) ? choices.pick({4, 5, 8, 8, 9, 11})
                                                              : choices.pick({1, 1, 2, 2, 3}));
    batches *= spec.whole(kExtents[axis]);
  }

  std::array<int32_t, 3> sizes{};
  auto& [rows, columns, depth] = sizes;
  rows = choices.percent(4)        ? choices.between(18, 300)
         : choices.option(70, 100) ? choices.pick({2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 13, 17})
                                   : 1;
  columns = choices.percent(1) ? draw_long_size(choices) : draw_channels(choices);
  depth = draw_channels(choices);
  const int32_t products = (choices.percent(10) ? 100'000 : 12'000) / batches;
  if (is_huge) {
    // Two of the three sizes make the weights, the input or the output.
    for (int32_t& size : sizes) size = choices.between(257, 272);
    sizes[choices.pick({0U, 0U, 1U, 2U})] = 2;
  } else if (choices.percent(7)) {
    depth = draw_long_size(choices);
    fit_product(choices, std::span(sizes).first(2), products / depth);
  } else {
    fit_product(choices, sizes, products);
  }
  spec.set(kRows, rows);
  spec.set(kOutputChannels, columns);
  spec.set(kDepth, depth);
}

void draw_fully_connected(Choices& choices, Spec& spec) {
  draw_product(choices, 2, spec);
  spec.set(kKeepsRank, choices.option(35, 70));
  spec.set(kFoldsInput, choices.percent(20));
  draw_weighted(kFullyConnected, choices, spec);
  if (spec.type() == DataType::UINT8) spec.set(kOutputType, choices.percent(5));
}

Layout lay_out_fully_connected(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  layout.op.options.Set(
      schema::FullyConnectedOptionsT{.fused_activation_function = activation_of(spec),
                                     .keep_num_dims = spec.flag(kKeepsRank),
                                     .quantized_bias_type = bias_type_option(spec)});
  const int32_t depth = spec.whole(kDepth);
  Shape shape = shape_of(spec);
  shape.insert(shape.end(), {spec.whole(kRows), depth});
  if (spec.flag(kFoldsInput) && !spec.flag(kKeepsRank) && depth % 2 == 0) {
    shape.back() /= 2;
    shape.rbegin()[1] *= 2;
  }
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, std::move(shape)));
  add_weights(spec, {spec.whole(kOutputChannels), depth}, 0, layout);
  add_bias_and_output(spec, spec.whole(kOutputChannels), layout);
  if (spec.flag(kOutputType)) {
    layout.outputs[0].type = DataType::INT16;
    layout.outputs[0].quantization.zero_points = {0};
  }
  return layout;
}

Shape batches_of(const Shape& shape) {
  return {shape.begin(), shape.end() - std::min<ptrdiff_t>(2, std::ssize(shape))};
}

void describe_fully_connected(const Node& node, Spec& spec) {
  const auto options = node.options_or_defaults<schema::FullyConnectedOptionsT>();
  const Shape& input = node.input(0).shape;
  const int32_t depth = node.input(1).shape[1];
  spec.set(kActivation, options.fused_activation_function);
  spec.set(kKeepsRank, options.keep_num_dims);
  spec.set(kFoldsInput, input.back() != depth);
  spec.set(kDepth, depth);
  spec.set(kOutputChannels, node.input(1).shape[0]);
  // Rounded up, as a row may span several of the input's matrices.
  const int64_t lines = extent_from_end(input, 1);
  spec.set(kRows, depth == 0 ? lines : (lines * input.back() + depth - 1) / depth);
  spec.set(kAllRows, depth == 0 ? lines : element_count(input) / depth);
  describe_shape(batches_of(input), spec);
  describe_weighted(kFullyConnected, node, spec);
  if (spec.type() == DataType::UINT8) spec.set(kOutputType, node.output().type == DataType::INT16);
}

void draw_batch_matmul(Choices& choices, Spec& spec) {
  draw_product(choices, 3, spec);
  spec.set(kTransposesLeft, choices.percent(35));
  spec.set(kTransposesRight, choices.percent(35));
  draw_pair(choices, spec);
  draw_output_quantization(choices, spec);
  if (spec.type() == DataType::INT16) spec.set(kRightIsInt8, choices.percent(15));
}

Layout lay_out_batch_matmul(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  layout.op.options.Set(schema::BatchMatMulOptionsT{.adj_x = spec.flag(kTransposesLeft),
                                                    .adj_y = spec.flag(kTransposesRight)});
  const auto add = [&](Side side, const Parameter& outer, const Parameter& inner,
                       bool is_transposed) {
    Tensor operand = make_operand(spec, side, side);
    operand.shape.insert(operand.shape.end(), {spec.whole(is_transposed ? inner : outer),
                                               spec.whole(is_transposed ? outer : inner)});
    if (side == Side::kRight && spec.flag(kRightIsInt8)) operand.type = DataType::INT8;
    const Content content =
        operand.is_constant && side == Side::kRight ? Content::kWeights : Content::kActivation;
    layout.add_input(content, std::move(operand));
  };
  add(Side::kLeft, kRows, kDepth, spec.flag(kTransposesLeft));
  add(Side::kRight, kDepth, kOutputChannels, spec.flag(kTransposesRight));
  add_rescaled_output(spec, double{layout.inputs[0].scale()} * layout.inputs[1].scale(),
                      Activation::NONE, layout);
  return layout;
}

void describe_batch_matmul(const Node& node, Spec& spec) {
  const auto options = node.options_or_defaults<schema::BatchMatMulOptionsT>();
  const Shape& output = node.output().shape;
  spec.set(kTransposesLeft, options.adj_x);
  spec.set(kTransposesRight, options.adj_y);
  if (spec.type() == DataType::INT16) spec.set(kRightIsInt8, node.input(1).type == DataType::INT8);
  spec.set(kDepth, extent_from_end(node.input(0).shape, options.adj_x ? 1 : 0));
  spec.set(kRows, extent_from_end(output, 1));
  spec.set(kOutputChannels, output.back());
  describe_pair(node, batches_of(node.input(0).shape), batches_of(node.input(1).shape),
                batches_of(output), spec);
  describe_output_quantization(node.output(), double{node.input(0).scale()} * node.input(1).scale(),
                               spec);
}

int32_t fully_connected_version(const Node& node) {
  const bool keeps_type = node.output().type == node.input(0).type;
  const DataType type = oracle::type_of(node);
  const bool is_int4 = type == DataType::INT4;
  const bool is_int8_on_floats = type == kHybrid && node.input(1).type == DataType::INT8;
  if (node.input(0).type == DataType::INT16 && keeps_type) return is_int4 ? 13 : 11;
  if (is_int8_on_floats && has_scale_for_each_channel(node)) return 12;
  if (node.input_count() == 2) return 6;
  if (node.options_or_defaults<schema::FullyConnectedOptionsT>().keep_num_dims) return 5;
  if (is_int4) return version_by_type<10>(node);
  if (is_int8_on_floats) return asks_for_asymmetric_inputs(node) ? 9 : 3;
  return keeps_type ? version_by_type<4>(node) : 1;
}

int32_t batch_matmul_version(const Node& node) {
  const bool is_asymmetric = oracle::type_of(node) == kHybrid && asks_for_asymmetric_inputs(node);
  return is_asymmetric ? 4 : version_by_type<2, 3>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      with_any_weights<draw_fully_connected, lay_out_fully_connected, describe_fully_connected>(
          OpCode::FULLY_CONNECTED, fully_connected_version),
      with_any_weights<draw_batch_matmul, lay_out_batch_matmul, describe_batch_matmul>(
          OpCode::BATCH_MATMUL, batch_matmul_version),
  };
}

}  // namespace litecheck::cases::matmul_ops
