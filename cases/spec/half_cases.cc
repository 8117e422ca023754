#include "cases/spec/half_cases.h"

#include <array>
#include <utility>

#include "model/half_ops.h"

namespace litecheck::cases {
namespace {

void set_all_of(const Spec& from, Spec& to) {
  for (const auto& [parameter, value] : from.entries()) to.set(*parameter, value);
}

void narrow_types(std::vector<Tensor>& tensors) {
  for (Tensor& tensor : tensors) {
    if (tensor.type != DataType::FLOAT32) continue;
    tensor.data = from_doubles(DataType::FLOAT16, to_doubles(tensor.type, tensor.data));
    tensor.type = DataType::FLOAT16;
  }
}

}  // namespace

Spec as_float32(const Spec& spec) {
  if (!is_float(spec.type()) || spec.type() == DataType::FLOAT32) return spec;
  oracle::Criteria criteria = spec.criteria();
  criteria.is_half_precision |= spec.type() == DataType::FLOAT16;
  Spec wide(spec.op(), DataType::FLOAT32, criteria);
  set_all_of(spec, wide);
  return wide;
}

void draw_with_half(const OpCases& row, Choices& choices, Spec& spec) {
  if (spec.type() != DataType::FLOAT16) return row.draw(choices, spec);
  Spec wide = as_float32(spec);
  row.draw(choices, wide);
  set_all_of(wide, spec);
}

Layout lay_out_with_half(const OpCases& row, const Spec& spec) {
  if (spec.type() != DataType::FLOAT16) return row.lay_out(spec);
  Layout layout = row.lay_out(as_float32(spec));
  narrow_types(layout.inputs);
  if (auto* options = layout.op.options.AsCastOptions()) options->in_data_type = spec.type();
  if (!is_conversion(spec.op())) narrow_types(layout.outputs);
  return layout;
}

void describe_with_half(const OpCases& row, const Node& node, Spec& spec) {
  if (spec.type() != DataType::FLOAT16) return row.describe(node, spec);
  Subgraph graph = widened(node);
  if (is_conversion(node.code())) graph.tensor(graph.outputs.front()).type = node.output().type;
  Spec wide = as_float32(spec);
  row.describe(only_node(graph), wide);
  set_all_of(wide, spec);
}

int32_t version_with_half(const OpCases& row, const Node& node) {
  using enum OpCode;
  if (!is_half_node(node)) return row.version(node);
  // For the other ops the converter writes the version of float32.
  static constexpr auto kVersions = std::to_array<std::pair<OpCode, int32_t>>({
      {ADD, 6},
      {CAST, 5},
      {CONCATENATION, 6},
      {COS, 2},
      {DEQUANTIZE, 3},
      {DYNAMIC_UPDATE_SLICE, 3},
      {FILL, 4},
      {GELU, 3},
      {MUL, 8},
      {SIN, 2},
      {SLICE, 8},
      {SOFTMAX, 4},
      {TRANSPOSE, 9},
      {UNPACK, 5},
  });
  for (const auto& [code, version] : kVersions) {
    if (code == node.code()) return version;
  }
  const Subgraph graph = widened(node);
  return row.version(only_node(graph));
}

}  // namespace litecheck::cases
