#include <cmath>

#include "cases/spec/index_spec.h"

// Ops whose results are shapes or sequences of indices.
namespace litecheck::cases::shapes_ops {
namespace {

using enum DataType;

constexpr Parameter kInt64Output = flag_parameter("int64_output");

void draw_rank(Choices& choices, Spec& spec) { draw_data_input(choices, 0, 400, spec); }

Layout lay_out_rank(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  layout.outputs = {{.type = spec.flag(kInt64Output) ? INT64 : INT32}};
  return layout;
}

// The input is never read, so the oracle lets a scale pass on any type.
void describe_rank(const Node& node, Spec& spec) {
  describe_shape(node.input(0).shape, spec);
  if (spec.is_quantized()) describe_quantization(node.input(0), kInput, spec);
}

void draw_shape_op(Choices& choices, Spec& spec) {
  draw_rank(choices, spec);
  spec.set(kInt64Output, choices.percent(30));
}

Layout lay_out_shape_op(const Spec& spec) {
  Layout layout = lay_out_rank(spec);
  layout.op.options.Set(schema::ShapeOptionsT{.out_type = layout.outputs[0].type});
  return layout;
}

void describe_shape_op(const Node& node, Spec& spec) {
  describe_rank(node, spec);
  spec.set(kInt64Output, node.output().type == INT64);
}

// The ranks of the shapes that BROADCAST_ARGS is given.
constexpr std::array kRanks{in_family("rank", or_zero(count_parameter("left_rank"))),
                            in_family("rank", or_zero(count_parameter("right_rank")))};

void draw_broadcast_args(Choices& choices, Spec& spec) {
  const int32_t rank = choices.between(1, 8);
  for (const Parameter& knob : kRanks)
    spec.set(knob, choices.percent(40) ? choices.between(0, rank) : rank);
}

void draw_extents(Subgraph& graph, Random& random) {
  for (Tensor& tensor : std::span(graph.tensors).first(kRanks.size())) {
    std::vector<double> extents(tensor.count());
    // Against 1 an extent of 0 wins, so the result is not the larger of the two.
    for (double& extent : extents)
      extent = std::array<double, 8>{1, 1, 1, 0, 2, 3, 7, 70000}[random.below(8)];
    tensor.data = from_doubles(tensor.type, extents);
  }
}

void make_extents_broadcast(Subgraph& graph) {
  const std::vector<double> left = to_doubles(graph.tensors[0].type, graph.tensors[0].data);
  std::vector<double> right = to_doubles(graph.tensors[1].type, graph.tensors[1].data);
  for (size_t i = 1; i <= std::min(left.size(), right.size()); ++i) {
    double& extent = right[right.size() - i];
    if (extent != 1 && left[left.size() - i] != 1) extent = left[left.size() - i];
  }
  graph.tensors[1].data = from_doubles(graph.tensors[1].type, right);
}

Layout lay_out_broadcast_args(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  for (const Parameter& knob : kRanks)
    layout.add_input(Content::kActivation, {.type = spec.type(), .shape = {spec.whole(knob)}});
  layout.outputs.push_back({.type = spec.type()});
  layout.draw_data = draw_extents;
  layout.mend_data = make_extents_broadcast;
  return layout;
}

void describe_broadcast_args(const Node& node, Spec& spec) {
  for (size_t i = 0; i < kRanks.size(); ++i) spec.set(kRanks[i], node.input(i).count());
}

// RANGE's operands, as magnitudes and signs. The distance is from the start to the limit.
constexpr Parameter kStart = real_parameter("start");
constexpr Parameter kNegativeStart = flag_parameter("negative_start");
constexpr Parameter kDelta = real_parameter("delta");
constexpr Parameter kDescends = flag_parameter("descends");
constexpr Parameter kDistance = real_parameter("distance");

void draw_range(Choices& choices, Spec& spec) {
  int32_t count = choices.percent(4) ? draw_long_size(choices) : draw_channels(choices);
  if (choices.theme() == Theme::kHuge) count = choices.between(65537, 68000);
  if (choices.option(4, 0)) count = 0;
  double start = choices.percent(65) ? choices.between(1, 8) : 0;
  double delta = choices.pick({1, 1, 2, 3});
  if (spec.criteria().is_half_precision) {
    // The operands decide the output's shape, so they must stay as they are drawn.
    count = std::min(count, 32);
  } else if (choices.option(40, 80)) {
    const int32_t widest = spec.type() == INT64 ? 40 : 13;
    const bool is_whole = !is_float(spec.type());
    start = choices.magnitude(is_whole ? 0 : -4, widest + 10);
    delta = choices.magnitude(is_whole ? 0 : -6, count > 300 ? 13 : widest);
    // Floats are finer than the step.
    start = is_whole ? std::floor(start) : std::min(start, delta * 4096);
    if (is_whole) delta = std::floor(delta);
  }
  spec.set(kStart, start);
  spec.set(kNegativeStart, start > 0 && choices.percent(35));
  spec.set(kDelta, delta);
  spec.set(kDescends, choices.percent(35));
  // The limit is on a step, or short of it.
  const double short_by = choices.percent(50) ? delta / 2 : 0;
  spec.set(kDistance, std::max(count * delta - short_by, 0.0));
}

Layout lay_out_range(const Spec& spec) {
  const auto stored = [&](double value) {
    return is_float(spec.type()) ? double{static_cast<float>(value)} : std::ceil(value);
  };
  const double start = stored(spec.get(kStart)) * (spec.flag(kNegativeStart) ? -1 : 1);
  const double sign = spec.flag(kDescends) ? -1 : 1;
  const double distance = is_float(spec.type()) ? spec.get(kDistance) : stored(spec.get(kDistance));
  Layout layout{{.code = spec.op()}};
  for (const double value : {start, start + sign * distance, sign * stored(spec.get(kDelta))})
    add_indices(layout, {}, {value}, spec.type());
  layout.outputs.push_back({.type = spec.type()});
  return layout;
}

void describe_range(const Node& node, Spec& spec) {
  const auto value_of = [&](size_t i) {
    return to_doubles(node.input(i).type, node.input(i).data)[0];
  };
  spec.set(kStart, std::abs(value_of(0)));
  spec.set(kNegativeStart, value_of(0) < 0);
  spec.set(kDelta, std::abs(value_of(2)));
  spec.set(kDescends, value_of(2) < 0);
  spec.set(kDistance, std::abs(value_of(1) - value_of(0)));
  spec.set(kElements, node.output().count());
}

int32_t range_version(const Node& node) { return node.input(0).type == INT64 ? 2 : 1; }

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::SHAPE, draw_shape_op, lay_out_shape_op, describe_shape_op, first_version},
      {OpCode::RANK, draw_rank, lay_out_rank, describe_rank, first_version},
      {OpCode::BROADCAST_ARGS, draw_broadcast_args, lay_out_broadcast_args, describe_broadcast_args,
       first_version},
      {OpCode::RANGE, draw_range, lay_out_range, describe_range, range_version},
  };
}

}  // namespace litecheck::cases::shapes_ops
