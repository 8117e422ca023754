#include <algorithm>
#include <cfloat>

#include "oracle/coordinates.h"
#include "oracle/validity.h"

namespace litecheck::oracle::densify_ops {
namespace {

// Weights may have a scale for each channel.
Status require_sound_scales(const Quantization& quantization) {
  LITECHECK_REQUIRE(quantization.scales.size() == quantization.zero_points.size(),
                    "a tensor does not have one zero point for each scale");
  for (size_t i = 0; i < quantization.scales.size(); ++i) {
    LITECHECK_REQUIRE(quantization.scales[i] > 0 && quantization.scales[i] <= FLT_MAX,
                      "a scale is not a positive number");
    LITECHECK_REQUIRE(std::in_range<int8_t>(quantization.zero_points[i]),
                      "a zero point is outside int8");
  }
  return {};
}

Result<Inferred> check_densify(const Node& node) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  LITECHECK_REQUIRE(!input.sparsity.empty(), "the input is no sparse constant");
  LITECHECK_TRY(require_elements(input));
  // LiteRT overwrites the output's type.
  LITECHECK_REQUIRE(output.type == input.type, "{}an output of another type", kNotJudged);
  if (input.is_quantized()) LITECHECK_TRY(require_sound_scales(input.quantization));
  LITECHECK_REQUIRE(is_float(input.type) || input.quantization == output.quantization ||
                        (!input.is_quantized() && !output.is_quantized()),
                    "{}operands that differ in quantization, where the op does not rescale",
                    kNotJudged);
  return Inferred{{input.shape}};
}

// Goes down the levels to one element. Empty if it is not stored.
std::optional<size_t> find_stored(const Tensor& sparse, const Coordinates& at) {
  int64_t found = 0;
  for (const SparseLevel& level : sparse.sparsity) {
    const auto axis = static_cast<size_t>(level.axis);
    const int64_t position = level.is_in_block ? at[axis] % level.extent
                                               : at[axis] / (sparse.shape[axis] / level.extent);
    if (level.segments.empty()) {
      found = found * level.extent + position;
      continue;
    }
    const auto parent = static_cast<size_t>(found);
    const auto end = level.indices.begin() + level.segments[parent + 1];
    const auto entry =
        std::lower_bound(level.indices.begin() + level.segments[parent], end, position);
    if (entry == end || *entry != position) return std::nullopt;
    found = entry - level.indices.begin();
  }
  return static_cast<size_t>(found);
}

// Converters leave out the stored value 0, whatever the zero point.
RealOutputs evaluate_densify(const Node& node) {
  const Tensor& sparse = node.input(0);
  const std::vector<double> stored = to_doubles(sparse.type, sparse.data);
  std::vector<double> values;
  values.reserve(sparse.count());
  for_each_position(sparse.shape, [&](const Coordinates& at) {
    const std::optional<size_t> place = find_stored(sparse, at);
    values.push_back(place ? stored[*place] : 0);
  });
  return only({.values = {}, .stored = from_doubles(sparse.type, values)});
}

Allowance allow_densify(const Node& node, size_t /*output*/) {
  const Tensor& sparse = node.input(0);
  Allowance allowance;
  allowance.standing.edge_if(sparse.data.empty(), "a sparse tensor that stores nothing");
  const auto is_sooner = [](const SparseLevel& a, const SparseLevel& b) {
    return std::pair(a.is_in_block, a.axis) < std::pair(b.is_in_block, b.axis);
  };
  allowance.standing.edge_if(!std::ranges::is_sorted(sparse.sparsity, is_sooner),
                             "a traversal in another order than that of the axes");
  return allowance;
}

}  // namespace

std::vector<Rule> rows() {
  return {
      {OpCode::DENSIFY,
       kOneInput,
       {DataType::FLOAT32, DataType::INT8},
       check_densify,
       evaluate_densify,
       allow_densify,
       kMovesData},
  };
}

}  // namespace litecheck::oracle::densify_ops
