#include "harness/commands/stand_ins.h"

#include "model/node.h"
#include "oracle/index_range.h"

namespace litecheck::harness {
namespace {

constexpr int64_t kMaxGuessedElements = 1 << 22;

bool is_plain_integer(DataType type) { return type == DataType::INT32 || type == DataType::INT64; }

Shape guessed_shape(const Tensor& input, int32_t open_extent) {
  Shape shape = input.shape;
  for (size_t axis = shape.size() == 1 ? 0 : 1; axis < shape.size(); ++axis) {
    if ((input.open_axes >> axis & 1) != 0 && shape[axis] == 1) shape[axis] = open_extent;
  }
  return element_count(shape) <= kMaxGuessedElements ? shape : input.shape;
}

// What every op that reads the tensor as indices can take.
std::optional<CodeRange> index_range(const Subgraph& graph, int32_t tensor) {
  std::optional<CodeRange> range;
  for (size_t step = 0; step < graph.operators.size(); ++step) {
    const std::vector<int32_t>& inputs = graph.operators[step].inputs;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::optional<Shape> limits =
          inputs[i] == tensor ? oracle::index_limits({graph, step}, i) : std::nullopt;
      if (limits)
        range = {0, std::min(range ? range->max : INT32_MAX,
                             std::max(std::ranges::min(*limits), 1) - 1)};
    }
  }
  return range;
}

}  // namespace

std::vector<Guess> guesses_for(const Subgraph& graph) {
  bool has_integers = false;
  bool is_open = false;
  for (const int32_t index : graph.inputs) {
    const Tensor& input = graph.tensor(index);
    has_integers |= is_plain_integer(input.type);
    is_open |= guessed_shape(input, 2) != input.shape;
  }
  constexpr std::array<CodeRange, 5> kRanges{{{1, 100}, {0, 9}, {0, 1}, {1, 1}, {0, 0}}};
  constexpr std::array kExtents{1, 64, 256, 16384};
  std::vector<Guess> guesses;
  for (const int32_t extent : std::span(kExtents).first(is_open ? kExtents.size() : 1)) {
    for (const CodeRange range : std::span(kRanges).first(has_integers ? kRanges.size() : 1))
      guesses.push_back({range, extent});
  }
  return guesses;
}

Buffer generated_data(const Tensor& tensor, CodeRange integers, Random& random) {
  if (!has_values(tensor.type)) return Buffer::copy_of(std::vector<uint8_t>(tensor.byte_size()));
  const CodeRange range = is_plain_integer(tensor.type) ? integers : code_range(tensor.type);
  std::vector<double> values(tensor.byte_size() / value_size(tensor.type));
  for (double& value : values) {
    value = is_float(tensor.type)
                ? static_cast<double>(random.below(1 << 24)) * 0x1p-23 - 1
                : range.min + static_cast<double>(random.below(
                                  static_cast<uint64_t>(int64_t{range.max} - range.min + 1)));
  }
  return from_doubles(tensor.type, values);
}

std::vector<Feed> generated_feeds(const Subgraph& graph, const Guess& guess, Random& random) {
  std::vector<Feed> feeds;
  for (const int32_t index : graph.inputs) {
    const Tensor input{graph.tensor(index).type,
                       guessed_shape(graph.tensor(index), guess.open_extent)};
    feeds.push_back(
        {input.shape,
         generated_data(input, index_range(graph, index).value_or(guess.integers), random)});
  }
  return feeds;
}

}  // namespace litecheck::harness
