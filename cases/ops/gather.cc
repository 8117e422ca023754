#include "cases/spec/index_spec.h"
#include "model/half.h"

// GATHER, GATHER_ND and EMBEDDING_LOOKUP. The shape's parameters are the table's.
namespace litecheck::cases::gather_ops {
namespace {

using enum DataType;

constexpr Parameter kConstantTable = flag_parameter("constant_table");
constexpr Parameter kInt16Indices = flag_parameter("int16_indices");
constexpr Parameter kBatchDims = count_parameter("batch_dims", Use::kKnob, 0);
constexpr Parameter kNegativeBatchDims = flag_parameter("negative_batch_dims");

constexpr Parameter kLookups = or_zero(count_parameter("positions"));
constexpr Parameter kFloatOutput = flag_parameter("float_output");
constexpr Parameter kScaleByRow = flag_parameter("scale_by_row");
// Of an int4 table; 0 for none.
constexpr Parameter kBlockSize = count_parameter("block_size", Use::kKnob, 0);
constexpr Parameter kRowSize = or_zero(count_parameter("row_size", Use::kSummary));
constexpr Parameter kOddRowSize = flag_parameter("odd_row_size", Use::kDerived);

void draw_index_type(Choices& choices, Spec& spec) {
  draw_index_width(choices, spec);
  spec.set(kInt16Indices, choices.option(8, 15));
}

Layout lay_out_table(const Spec& spec, Shape table, Shape indices) {
  Layout layout = lay_out_mover(spec, std::move(table));
  layout.inputs[0].is_constant = spec.flag(kConstantTable);
  add_selectors(spec, layout, spec.flag(kInt16Indices) ? INT16 : index_type_of(spec),
                std::move(indices), Reach::kInRange);
  return layout;
}

void describe_table(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  spec.set(kConstantTable, node.input(0).is_constant);
  describe_index_width(node.input(1), spec);
  spec.set(kInt16Indices, node.input(1).type == INT16);
  describe_selectors(node, 1, spec);
}

void draw_gather(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 800, spec);
  draw_axis(choices, spec);
  const Shape shape = shape_of(spec);
  const size_t axis = axis_of(spec, shape).index;
  spec.set(kBatchDims, choices.option(35, 70) ? choices.between(0, static_cast<int32_t>(axis)) : 0);
  spec.set(kNegativeBatchDims, choices.option(10, 30));
  draw_positions(choices, kMaxSpecRank + 1 - spec.whole(kRank),
                 1500 * int64_t{shape[axis]} / element_count(shape), spec);
  draw_index_type(choices, spec);
  draw_selectors(choices, spec);
  spec.set(kConstantTable, choices.percent(25));
}

Layout lay_out_gather(const Spec& spec) {
  const Shape shape = shape_of_rank(spec, 1);
  const WorkingAxis axis = axis_of(spec, shape);
  const int32_t batch_axes = std::min(spec.whole(kBatchDims), static_cast<int32_t>(axis.index));
  const Shape positions = positions_of(spec);
  Shape indices(shape.begin(), shape.begin() + batch_axes);
  indices.append_range(positions);
  Layout layout = lay_out_table(spec, shape, std::move(indices));
  const bool counts_from_end = spec.flag(kNegativeBatchDims) && !positions.empty();
  layout.op.options.Set(schema::GatherOptionsT{
      .axis = axis.stored,
      .batch_dims = counts_from_end ? -static_cast<int32_t>(positions.size()) : batch_axes});
  return layout;
}

void describe_gather(const Node& node, Spec& spec) {
  const auto options = node.options_or_defaults<schema::GatherOptionsT>();
  const Tensor& indices = node.input(1);
  describe_table(node, spec);
  describe_axis(node.input(0).shape, options.axis, spec);
  const int32_t batch_axes = options.batch_dims + (options.batch_dims < 0 ? indices.rank() : 0);
  spec.set(kBatchDims, batch_axes);
  spec.set(kNegativeBatchDims, options.batch_dims < 0);
  describe_positions(std::span(indices.shape).subspan(static_cast<size_t>(batch_axes)), spec);
}

int32_t gather_version(const Node& node) {
  if (node.input(1).type == INT16) return 6;
  if (node.options_or_defaults<schema::GatherOptionsT>().batch_dims != 0) return 5;
  return node.input(0).type == BOOL ? 3 : version_by_type<2, 4>(node);
}

void draw_gather_nd(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 800, spec);
  draw_tuples(choices, spec);
  draw_index_type(choices, spec);
  spec.set(kConstantTable, choices.percent(25));
}

Layout lay_out_gather_nd(const Spec& spec) {
  const Shape shape = shape_of_rank(spec, 1);
  return lay_out_table(spec, shape, tuples_shape(spec, shape));
}

void describe_gather_nd(const Node& node, Spec& spec) {
  describe_table(node, spec);
  describe_tuples(node.input(1), spec);
}

int32_t gather_nd_version(const Node& node) {
  if (node.input(0).type == BOOL) return 5;
  return node.input(1).type == INT16 ? 4 : version_by_type<1, 3>(node);
}

bool may_dequantize(DataType type) { return TypeSet{INT4, INT8, UINT8}.contains(type); }

void draw_embedding(Choices& choices, Spec& spec) {
  draw_data_input(choices, 2, 800, spec);
  const Shape shape = shape_of(spec);
  const int64_t most = std::max<int64_t>(1500 * int64_t{shape[0]} / element_count(shape), 2);
  spec.set(kLookups, std::min<int64_t>(draw_channels(choices), most));
  draw_selectors(choices, spec);
  spec.set(kConstantTable, choices.percent(70));
  if (!may_dequantize(spec.type())) return;
  spec.set(kFloatOutput, choices.percent(60));
  spec.set(kScaleByRow, choices.percent(50));
  if (spec.type() != INT4) return;
  spec.set(kInput.scale, choices.magnitude(-8, 2));
  if (choices.percent(30)) spec.set(kBlockSize, choices.pick({2, 4, 16, 32, 32, 64}));
}

// Neighbours differ, and the first is the largest. The file keeps those of blocks as float16.
std::vector<float> spread_out(double largest, size_t count, bool are_halves) {
  const auto stored = [&](double scale) {
    return are_halves ? from_half(to_half(std::clamp(scale, 0x1p-14, 0x1p15)))
                      : static_cast<float>(scale);
  };
  std::vector<float> scales(count);
  for (size_t i = 0; i < count; ++i)
    scales[i] = stored(stored(largest) * (1 - static_cast<double>(i * 7 % 23) / 29));
  return scales;
}

Tensor make_hybrid_table(const Spec& spec) {
  Tensor table{.type = spec.type(), .shape = shape_of_rank(spec, 2)};
  size_t scales = spec.flag(kScaleByRow) ? static_cast<size_t>(std::max(table.shape[0], 1)) : 1;
  const int32_t block = table.type == INT4 && table.count() > 0 ? spec.whole(kBlockSize) : 0;
  if (block > 0) {
    const int32_t blocks = (table.shape.back() + block - 1) / block;
    table.shape = {table.shape[0], blocks * block};
    scales = table.count() / static_cast<size_t>(block);
  }
  table.quantization = {.scales = spread_out(spec.get(kInput.scale), scales, block > 0),
                        .zero_points = std::vector<int64_t>(scales),
                        .block_size = block};
  return table;
}

Layout lay_out_embedding(const Spec& spec) {
  Layout layout{{.code = spec.op()}};
  add_selectors(spec, layout, INT32, {spec.whole(kLookups)}, Reach::kInRange);
  const bool is_packed = spec.type() == INT4;
  const bool dequantizes = is_packed || (may_dequantize(spec.type()) && spec.flag(kFloatOutput));
  Tensor table =
      dequantizes ? make_hybrid_table(spec) : make_tensor(spec, kInput, shape_of_rank(spec, 2));
  table.is_constant = is_packed || spec.flag(kConstantTable);
  layout.add_input(Content::kActivation, std::move(table));
  layout.outputs.push_back(dequantizes ? Tensor{.type = FLOAT32} : make_tensor(spec, kInput));
  return layout;
}

bool has_row_scales(const Tensor& table) {
  return table.quantization.scales.size() > 1 && table.quantization.block_size == 0;
}

void describe_embedding(const Node& node, Spec& spec) {
  const Tensor& table = node.input(1);
  describe_shape(table.shape, spec);
  describe_quantization(table, kInput, spec);
  const int64_t row_size = element_count(std::span(table.shape).subspan(1));
  spec.set(kRowSize, row_size);
  spec.set(kLookups, node.input(0).count());
  describe_selectors(node, 0, spec);
  if (table.type == INT4) {
    spec.set(kBlockSize, table.quantization.block_size);
    spec.set(kOddRowSize, row_size % 2);
  } else {
    spec.set(kConstantTable, table.is_constant);
    if (may_dequantize(table.type)) spec.set(kFloatOutput, node.output().type == FLOAT32);
  }
  if (may_dequantize(table.type)) spec.set(kScaleByRow, has_row_scales(table));
}

int32_t embedding_version(const Node& node) {
  return node.input(1).type == INT4 || has_row_scales(node.input(1)) ? 4 : 1;
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::GATHER, draw_gather, lay_out_gather, describe_gather, gather_version},
      {OpCode::GATHER_ND, draw_gather_nd, lay_out_gather_nd, describe_gather_nd, gather_nd_version},
      {OpCode::EMBEDDING_LOOKUP, draw_embedding, lay_out_embedding, describe_embedding,
       embedding_version},
  };
}

}  // namespace litecheck::cases::gather_ops
