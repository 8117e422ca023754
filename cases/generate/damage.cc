#include "cases/generate/damage.h"

#include <cmath>
#include <limits>

#include "cases/generate/data.h"
#include "cases/ops/registry.h"
#include "model/half.h"
#include "model/option_fields.h"
#include "model/validate.h"
#include "oracle/expectation.h"

namespace litecheck::cases {
namespace {

constexpr int kMaxDamages = 8;
constexpr uint64_t kMaxDamagedBytes = 1 << 20;

template <typename Items>
auto& any_of(Items& items, Choices& choices) {
  return items[choices.below(static_cast<uint32_t>(items.size()))];
}

// Repeats or cuts the bytes of a tensor that has data, after its shape or type has changed.
void refit_data(Tensor& tensor) {
  if (tensor.data.empty()) return;
  const ByteSpan old = tensor.data.bytes();
  tensor.data = Buffer::make<uint8_t>(tensor.byte_size(), [&](std::span<uint8_t> bytes) {
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = old[i % old.size()];
  });
  if (tensor.data.empty()) tensor.is_constant = false;  // As it would be read from a file.
}

void damage_options(Subgraph& graph, Choices& choices) {
  schema::BuiltinOptionsUnion& options = graph.operators[0].options;
  const auto fields = static_cast<uint32_t>(option_field_count(options));
  if (fields == 0 || choices.percent(10)) return options.Reset();
  const size_t field = choices.below(fields);
  // Most checks are of a sign or of an overflow.
  set_option_field(options, field,
                   choices.percent(45) ? choices.pick({0, 0, -1, 1 << 30, INT32_MAX, INT32_MAX})
                                       : hostile_integer(choices));
}

void damage_quantization(Subgraph& graph, Choices& choices) {
  Tensor& tensor = any_of(graph.tensors, choices);
  Quantization& quantization = tensor.quantization;
  if (quantization.scales.empty() || quantization.zero_points.empty()) {
    quantization = Quantization::per_tensor(0.5F, choices.between(0, 2));
    if (!choices.percent(50)) return;
    for (Tensor& other : graph.tensors) {
      if (other.type == tensor.type) other.quantization = quantization;
    }
    return;
  }
  switch (choices.below(7)) {
    case 0:
      quantization = {};
      break;
    case 1:
      quantization.scales.push_back(1);
      quantization.zero_points.push_back(0);
      break;
    case 2:
      quantization.zero_points.push_back(0);
      break;
    case 3:
      if (tensor.rank() > 1) quantization.axis = hostile_integer(choices);
      break;
    case 4: {
      const int64_t zero_point = choices.percent(10) ? int64_t{1} << 32 : hostile_integer(choices);
      any_of(quantization.zero_points, choices) = zero_point;
      break;
    }
    default: {
      const float scale = hostile_float(choices);
      any_of(quantization.scales, choices) = scale;
    }
  }
}

// Keeps scales that must be equal equal, so that the op stays valid.
void damage_all_scales(Subgraph& graph, Choices& choices) {
  const float scale = hostile_float(choices);
  for (Tensor& tensor : graph.tensors) std::ranges::fill(tensor.quantization.scales, scale);
}

void damage_type(Subgraph& graph, Choices& choices) {
  using enum DataType;
  const DataType type = choices.pick({FLOAT32, UINT8, INT8, INT16, INT32, INT64, FLOAT64, UINT16});
  const Tensor& chosen = any_of(graph.tensors, choices);
  const DataType old_type = chosen.type;
  const bool changes_all_alike = choices.percent(30);
  for (Tensor& tensor : graph.tensors) {
    if (changes_all_alike ? tensor.type != old_type : &tensor != &chosen) continue;
    tensor.type = type;
    if (holds_codes(type) && tensor.quantization.scales.empty()) {
      tensor.quantization = Quantization::per_tensor(1, 0);
    }
    refit_data(tensor);
  }
}

void damage_shape(Subgraph& graph, Choices& choices) {
  const Operator& op = graph.operators[0];
  const int32_t index = any_of(op.inputs, choices);
  if (index == kAbsent) return;
  Tensor& tensor = graph.tensor(index);
  Shape& shape = tensor.shape;
  const uint32_t kind = shape.empty() ? 0 : choices.below(4);
  if (kind == 0) {
    shape.insert(shape.begin(), static_cast<size_t>(choices.between(1, 2)), 1);
    shape.resize(std::min<size_t>(shape.size(), 8));
  } else if (kind == 1) {
    shape.erase(shape.begin());
  } else {
    int32_t& extent = any_of(shape, choices);
    extent = kind == 2 ? 0 : extent + 1;
  }
  if (tensor.rank() == 1) tensor.quantization.axis = 0;  // As it would be read from a file.
  if (tensor.data.empty() && tensor.count() > 0 && !tensor.is_variable) {
    // It was empty, and now needs values.
    Random random(0);
    fill_input(tensor, random);
    if (!std::ranges::contains(graph.inputs, index)) graph.inputs.push_back(index);
  }
  refit_data(tensor);
}

void damage_operands(Subgraph& graph, Choices& choices) {
  Operator& op = graph.operators[0];
  switch (choices.below(4)) {
    case 0:
      op.inputs.pop_back();
      break;
    case 1:
      any_of(op.inputs, choices) = kAbsent;
      break;
    case 2:
      op.inputs.push_back(op.inputs.front());
      break;
    default:
      op.outputs.push_back(static_cast<int32_t>(graph.tensors.size()));
      graph.outputs = op.outputs;
      graph.tensors.push_back(graph.tensors.back());
  }
}

// The same position in every input, so that pairs such as INT32_MIN and -1 meet.
void damage_values(Subgraph& graph, Choices& choices) {
  const size_t position = choices.below(1U << 16);
  for (Tensor& tensor : graph.tensors) {
    if (tensor.data.empty() || !has_values(tensor.type) || choices.percent(20)) continue;
    std::vector<double> values = to_doubles(tensor.type, tensor.data);
    const double zero = static_cast<double>(tensor.zero_point());
    const double hostile = is_float(tensor.type)
                               ? hostile_float(choices)
                               : choices.pick({zero, zero - 1, -0x1p63, 0x1p63, 7.0});
    values[position % values.size()] = hostile;
    // A bool is a byte, and may hold more than 1.
    tensor.data =
        from_doubles(tensor.type == DataType::BOOL ? DataType::UINT8 : tensor.type, values);
  }
}

// One entry of a constant list of axes, sizes or paddings, or of a bias.
void damage_indices(Subgraph& graph, Choices& choices) {
  std::vector<Tensor*> lists;
  for (Tensor& tensor : graph.tensors) {
    const bool is_index = tensor.type == DataType::INT32 || tensor.type == DataType::INT64;
    if (is_index && tensor.is_constant && !tensor.data.empty()) lists.push_back(&tensor);
  }
  if (lists.empty()) return damage_options(graph, choices);
  Tensor& list = *any_of(lists, choices);
  std::vector<double> values = to_doubles(list.type, list.data);
  double& entry = any_of(values, choices);
  // Narrowed to 32 bits, the entry is as it was.
  entry = list.type == DataType::INT64 && choices.percent(40) ? entry + 0x1p32
                                                              : hostile_integer(choices);
  list.data = from_doubles(list.type, values);
}

// Each input takes some of the hostile values all over, so that every pair of them meets in time,
// with no third to get the case refused first.
void scatter_values(Subgraph& graph, Choices& choices) {
  Random random(choices.below(1U << 16));
  for (const int32_t index : graph.inputs) {
    Tensor& tensor = graph.tensor(index);
    if (tensor.data.empty() || !has_values(tensor.type)) continue;
    std::vector<double> values = to_doubles(tensor.type, tensor.data);
    const auto zero = static_cast<double>(tensor.zero_point());
    for (const double hostile : {zero, zero - 1, 0.0, -0x1p63, 0x1p63}) {
      if (!choices.percent(40)) continue;
      const double put = is_float(tensor.type) ? hostile_float(choices) : hostile;
      for (double& value : values) value = random.below(3) == 0 ? put : value;
    }
    tensor.data = from_doubles(tensor.type, values);
  }
}

// A file holds blocks with float16 scales, and with no zero point or axis.
void mend_blocks(Quantization& quantization) {
  if (quantization.block_size <= 0) return;
  for (float& scale : quantization.scales) scale = from_half(to_half(scale));
  quantization.zero_points.assign(quantization.scales.size(), 0);
  quantization.axis = 0;
}

// Where the oracle still finds the operator valid, its stored shapes must be right; elsewhere it
// knows none that is. False if they would be huge.
bool mend_outputs(Subgraph& graph) {
  // No file can hold a sparse constant whose levels do not fit its shape and its data.
  const auto is_sparse = [](const Tensor& tensor) { return !tensor.sparsity.empty(); };
  if (std::ranges::any_of(graph.tensors, is_sparse) && !validate(graph)) return false;
  if (!oracle::infer_shapes(graph, 0)) return true;
  // As it would be read from a file.
  for (Tensor& tensor : graph.tensors) {
    if (tensor.rank() == 1) tensor.quantization.axis = 0;
  }
  set_version(graph);
  return validate(graph, {.tensor_bytes = kMaxDamagedBytes}).has_value();
}

}  // namespace

int32_t hostile_integer(Choices& choices) {
  return choices.pick({0, -1, 1, 2, 4, 5, 7, -7, 128, -129, 256, 32767, 32768, 65537, 1 << 30,
                       INT32_MAX, INT32_MIN});
}

float hostile_float(Choices& choices) {
  using Limits = std::numeric_limits<float>;
  if (choices.percent(30)) return static_cast<float>(choices.magnitude(-126, 127));
  return choices.pick({0.0F, -0.0F, -1.0F, Limits::denorm_min(), Limits::min(), Limits::max(),
                       Limits::lowest(), Limits::infinity(), -Limits::infinity(),
                       Limits::quiet_NaN()});
}

void damage(Subgraph& graph, Choices& choices) {
  for (int attempt = 0; attempt < kMaxDamages; ++attempt) {
    Subgraph damaged = graph;
    damaged.later_feeds.clear();  // They would not fit a damaged input.
    choices.pick({damage_values, damage_values, damage_options, damage_options, damage_indices,
                  damage_shape, damage_quantization, damage_quantization, damage_all_scales,
                  damage_type, damage_shape, damage_operands})(damaged, choices);
    if (choices.percent(45)) scatter_values(damaged, choices);
    for (Tensor& tensor : damaged.tensors) mend_blocks(tensor.quantization);
    if (!mend_outputs(damaged)) continue;
    graph = std::move(damaged);
    return;
  }
}

}  // namespace litecheck::cases
