#include "oracle/movers.h"

#include <cstring>
#include <numeric>

#include "oracle/values.h"

namespace litecheck::oracle {
namespace {

// A data operand, and the sources that stand for its elements. It is read where it lies, as a table
// may be far larger than what is taken from it.
struct SourceOperand {
  const uint8_t* bytes;
  int64_t first;
  int64_t end;
};

std::vector<SourceOperand> source_operands(const Node& node) {
  const OperandList& roles = find_rule(node.code())->operands;
  std::vector<SourceOperand> operands;
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (!node.has_input(i) || roles[i].role != Role::kData) continue;
    const Tensor& input = node.input(i);
    const int64_t first = operands.empty() ? 0 : operands.back().end;
    operands.push_back({input.data.bytes().data(), first, first + element_count(input.shape)});
  }
  return operands;
}

Buffer collect_sources(const std::vector<SourceOperand>& operands, const Sources& sources,
                       const Tensor& output) {
  const size_t size = element_size(output.type);
  // Bytes are little-endian, so a narrower zero is the start of this one.
  const auto zero = static_cast<int64_t>(origin_of(output));
  return Buffer::make<uint8_t>(sources.size() * size, [&](std::span<uint8_t> bytes) {
    for (size_t i = 0; i < sources.size();) {
      const size_t start = i++;
      const void* from = &zero;
      if (sources[start] != kZero) {
        const SourceOperand& operand =
            *std::ranges::upper_bound(operands, sources[start], {}, &SourceOperand::end);
        from = operand.bytes + static_cast<size_t>(sources[start] - operand.first) * size;
        while (i < sources.size() && sources[i] == sources[i - 1] + 1 && sources[i] < operand.end)
          ++i;
      }
      std::memcpy(&bytes[start * size], from, (i - start) * size);
    }
  });
}

}  // namespace

Sources in_order(const Node& node, size_t output) {
  Sources sources(node.output(output).count());
  std::iota(sources.begin(), sources.end(), 0);
  return sources;
}

void append_run(Sources& sources, int64_t first, int64_t count) {
  sources.resize(sources.size() + static_cast<size_t>(count));
  std::iota(sources.end() - count, sources.end(), first);
}

RealOutputs move_data(const Node& node, IndexMap* map) {
  const std::vector<SourceOperand> operands = source_operands(node);
  RealOutputs outputs(node.output_count());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& output = node.output(i);
    outputs[i].stored =
        collect_sources(operands, output.count() == 0 ? Sources{} : map(node, i), output);
  }
  return outputs;
}

Result<Indices> require_table(const Tensor& tensor, const Shape& shape, bool may_be_int64) {
  Result<Indices> indices = require_indices(tensor, may_be_int64);
  LITECHECK_REQUIRE(!indices || tensor.shape == shape, "an operand of indices is not of shape {}",
                    shape_text(shape));
  return indices;
}

Result<Indices> require_vector(const Tensor& tensor, bool may_be_int64) {
  return require_table(tensor, {static_cast<int32_t>(tensor.count())}, may_be_int64);
}

Result<int64_t> require_one_index(const Tensor& tensor, bool may_be_int64) {
  const Result<Indices> indices = require_indices(tensor, may_be_int64);
  LITECHECK_TRY(indices);
  LITECHECK_REQUIRE(indices->size() == 1, "an axis or a depth is not one value");
  return indices->front();
}

Status require_index_type(const Tensor& tensor, TypeSet types) {
  LITECHECK_REQUIRE(!is_float(tensor.type), "indices are of type {}", type_name(tensor.type));
  LITECHECK_REQUIRE(types.contains(tensor.type), "{}{} indices for this op", kNotJudged,
                    type_name(tensor.type));
  return {};
}

Result<Inferred> inferred_from(const Indices& extents) {
  LITECHECK_REQUIRE(extents.size() <= kMaxRank, "{}a rank above 8", kNotJudged);
  const Result<Shape> shape = require_extents(extents);
  LITECHECK_TRY(shape);
  return Inferred{{*shape}};
}

}  // namespace litecheck::oracle
