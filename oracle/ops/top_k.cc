#include "oracle/ranking.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle::top_k_ops {
namespace {

Status require_index_type(const Tensor& tensor) {
  LITECHECK_REQUIRE(tensor.type == DataType::INT32 || tensor.type == DataType::INT16,
                    "indices are of type {}", type_name(tensor.type));
  LITECHECK_REQUIRE(!tensor.is_quantized(), "{}indices with a scale", kNotJudged);
  return {};
}

Result<Inferred> check_top_k(const Node& node) {
  LITECHECK_REQUIRE(node.output_count() == 2, "there are not two outputs");
  const Tensor& count = node.input(1);
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  LITECHECK_TRY(require_index_type(count));
  LITECHECK_TRY(require_index_type(node.output(1)));
  Shape shape = node.input(0).shape;
  LITECHECK_REQUIRE(!shape.empty() && count.count() == 1, "the input is a scalar, or k is not one");
  const double k = to_doubles(count.type, count.data)[0];
  const double length = shape.back();
  LITECHECK_REQUIRE(k <= length, "k is larger than a row");
  // LiteRT takes it as 0.
  LITECHECK_REQUIRE(k >= 0, "{}a negative k", kNotJudged);
  LITECHECK_REQUIRE(length <= code_range(node.output(1).type).max,
                    "{}rows that are too long for their indices", kNotJudged);
  shape.back() = static_cast<int32_t>(k);
  return Inferred{{shape, shape}, length / std::max(k, 1.0)};
}

// The format does not say which of equal elements comes first.
RealOutputs follow_top_k(const Node& node, std::span<const Buffer> shown) {
  const Tensor& input = node.input(0);
  const Tensor& indices = node.output(1);
  const auto length = static_cast<size_t>(input.shape.back());
  const auto k = static_cast<size_t>(indices.shape.back());
  const size_t size = element_size(input.type);
  const std::vector<RankKey> keys = rank_keys(input);
  const std::vector<double> claimed =
      shown.empty() ? std::vector(indices.count(), -1.0) : to_doubles(indices.type, shown[1]);
  std::vector<uint8_t> values;
  std::vector<double> chosen;
  for (size_t row = 0; row * k < indices.count(); ++row) {
    const std::vector<size_t> order = ranked(std::span(keys).subspan(row * length, length),
                                             std::span(claimed).subspan(row * k, k));
    for (const size_t index : std::span(order).first(k)) {
      values.append_range(input.data.bytes().subspan((row * length + index) * size, size));
      chosen.push_back(static_cast<double>(index));
    }
  }
  return {{.values = {}, .stored = Buffer::copy_of(values)},
          {.values = {}, .stored = from_doubles(indices.type, chosen)}};
}

Allowance allow_top_k(const Node& node, size_t /*output*/) {
  Allowance allowance;
  allowance.standing.extreme_if(has_denormal(node.input(0)), "a denormal, which may compare as 0");
  return allowance;
}

}  // namespace

std::vector<Rule> rows() {
  return {
      {.code = OpCode::TOPK_V2,
       .operands = {{kDataOperand, kConstantIndices}, OperandList::Repeats::kOutput},
       .types = kNumericTypes - TypeSet{DataType::BOOL},
       .check = check_top_k,
       .evaluate = [](const Node& node) { return follow_top_k(node, {}); },
       .allow = allow_top_k,
       .traits = {.takes_infinity = true},
       .follow = follow_top_k},
  };
}

}  // namespace litecheck::oracle::top_k_ops
