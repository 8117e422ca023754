#include "oracle/bounds.h"
#include "oracle/index_range.h"
#include "oracle/movers.h"
#include "oracle/values.h"

// Ops that write at indices that come with the data.
namespace litecheck::oracle::scatter_ops {
namespace {

using enum DataType;

// The new axis. Of the negative ones the format has only -1.
Result<size_t> hot_axis_of(const Node& node) {
  const int32_t stored = node.options_or_defaults<schema::OneHotOptionsT>().axis;
  LITECHECK_REQUIRE(stored >= -1, "the axis is below -1");
  return require_axis(stored, node.input(0).rank() + 1);
}

Result<Inferred> check_one_hot(const Node& node) {
  LITECHECK_TRY(require_index_type(node.input(0), {INT32, INT64}));
  const Result<int64_t> depth = require_one_index(node.input(1));
  LITECHECK_TRY(depth);
  for (size_t i = 2; i < 4; ++i) {
    LITECHECK_TRY(require_moved(node.output(), node.input(i)));
    LITECHECK_REQUIRE(node.input(i).count() == 1, "on or off is not one value");
  }
  const Result<size_t> axis = hot_axis_of(node);
  LITECHECK_TRY(axis);
  Indices extents = extents_of(node.input(0));
  extents.insert(extents.begin() + static_cast<ptrdiff_t>(*axis), *depth);
  return inferred_from(extents);
}

// An index out of range equals no position, and so leaves all of them off.
Sources map_one_hot(const Node& node, size_t /*output*/) {
  constexpr int64_t kOn = 0;
  constexpr int64_t kOff = 1;
  const size_t axis = *hot_axis_of(node);
  const Indices indices = index_values(node.input(0));
  const auto inner = static_cast<size_t>(count_from(node.input(0).shape, axis));
  Sources sources;
  sources.reserve(node.output().count());
  for (size_t first = 0; first < indices.size(); first += inner) {
    for (int64_t position = 0; position < node.output().shape[axis]; ++position) {
      for (size_t i = first; i < first + inner; ++i)
        sources.push_back(indices[i] == position ? kOn : kOff);
    }
  }
  return sources;
}

Allowance allow_one_hot(const Node& node, size_t /*output*/) {
  Allowance allowance;
  allowance.standing.edge_if(std::ranges::contains(selected_places(node, 0), -1),
                             "an index that has no place");
  return allowance;
}

Result<Inferred> check_update(const Node& node) {
  const Tensor& whole = node.input(0);
  LITECHECK_TRY(require_moved(whole, node.output()));
  LITECHECK_TRY(require_moved(whole, node.input(1)));
  LITECHECK_TRY(require_index_type(node.input(2), {INT32, INT64}));
  LITECHECK_REQUIRE(node.input(2).shape == Shape{whole.rank()}, "there is no start for each axis");
  LITECHECK_REQUIRE(std::ranges::equal(whole.shape, node.input(1).shape, std::greater_equal{}),
                    "the update does not fit into the operand");
  return Inferred{{whole.shape}};
}

// Each start is moved as little as it takes for the update to fit.
Indices clamped_starts(const Node& node) {
  Indices starts = index_values(node.input(2));
  for (size_t axis = 0; axis < starts.size(); ++axis) {
    starts[axis] =
        std::clamp<int64_t>(starts[axis], 0, node.input(0).shape[axis] - node.input(1).shape[axis]);
  }
  return starts;
}

Sources map_update(const Node& node, size_t output) {
  const Indices starts = clamped_starts(node);
  Sources sources = in_order(node, output);
  int64_t next = std::ssize(sources);
  for_each_position(node.input(1).shape, [&](Coordinates at) {
    for (size_t axis = 0; axis < starts.size(); ++axis) at[axis] += starts[axis];
    sources[static_cast<size_t>(index_of(node.input(0).shape, at))] = next++;
  });
  return sources;
}

Allowance allow_update(const Node& node, size_t /*output*/) {
  Allowance allowance;
  allowance.standing.edge_if(clamped_starts(node) != index_values(node.input(2)),
                             "a start that is clamped");
  return allowance;
}

Result<Inferred> check_scatter(const Node& node) {
  const Shape& indices = node.input(0).shape;
  LITECHECK_TRY(require_moved(node.input(1), node.output()));
  LITECHECK_REQUIRE(origin_of(node.output()) == 0, "{}a sum of codes with a zero point",
                    kNotJudged);
  LITECHECK_TRY(require_index_type(node.input(0), {INT32}));
  Result<Inferred> inferred = require_vector(node.input(2)).and_then(inferred_from);
  LITECHECK_TRY(inferred);
  const Shape& shape = inferred->output_shapes[0];
  LITECHECK_REQUIRE(!indices.empty() && indices.back() <= std::ssize(shape),
                    "the last axis of the indices holds no position in the output");
  Shape updates(indices.begin(), indices.end() - 1);
  updates.insert(updates.end(), shape.begin() + indices.back(), shape.end());
  LITECHECK_REQUIRE(node.input(1).shape == updates, "the updates are no slice for each position");
  LITECHECK_REQUIRE(indices.back() > 0 && !updates.empty(),
                    "{}positions of no indices, or a scalar update", kNotJudged);
  return inferred;
}

// Calls `visit(element, update)` for each update whose position is in range.
template <typename Visit>
void for_each_update(const Node& node, Visit visit) {
  const auto depth = static_cast<size_t>(node.input(0).shape.back());
  const auto slice = static_cast<size_t>(count_from(node.output().shape, depth));
  size_t first = 0;
  for (const int64_t place : selected_places(node, 0)) {
    for (size_t i = 0; place >= 0 && i < slice; ++i)
      visit(static_cast<size_t>(place) * slice + i, first + i);
    first += slice;
  }
}

// What goes to one element of the output. Updates at the same position add up.
struct Sum {
  double value = 0;
  double magnitudes = 0;
  double terms = 0;
};

std::vector<Sum> sums_of(const Node& node) {
  const std::vector<double> updates = to_doubles(node.input(1).type, node.input(1).data);
  std::vector<Sum> sums(node.output().count());
  for_each_update(node, [&](size_t element, size_t update) {
    sums[element].value += updates[update];
    sums[element].magnitudes += std::abs(updates[update]);
    ++sums[element].terms;
  });
  return sums;
}

// A lone update is added to 0, which rounds nothing but may flush it.
double sum_error(const Precision& precision, const Sum& sum) {
  return sum.terms <= 1 ? sum.terms * precision.flush
                        : float_sum_error(precision, sum.magnitudes, sum.terms);
}

// Bools add up to whether any is true.
RealOutputs evaluate_scatter(const Node& node) {
  const DataType type = node.output().type;
  RealOutput output;
  if (type == INT64) {
    std::vector<uint64_t> sums(node.output().count());
    for_each_update(node, [&](size_t element, size_t update) {
      sums[element] += node.input(1).data.as<uint64_t>()[update];
    });
    output.stored = Buffer::copy_of(sums);
    return only(std::move(output));
  }
  for (const Sum& sum : sums_of(node)) {
    output.values.push_back(sum.value);
    if (is_float(type)) output.errors.push_back(sum_error(kFloat32, sum));
  }
  if (!is_float(type)) output.stored = from_doubles(type, std::exchange(output.values, {}));
  return only(std::move(output));
}

std::vector<double> scatter_half_errors(const Node& node) {
  std::vector<double> errors;
  for (const Sum& sum : sums_of(node)) errors.push_back(sum_error(kFloat16, sum));
  return errors;
}

Allowance allow_scatter(const Node& node, size_t /*output*/) {
  const DataType type = node.output().type;
  Allowance allowance;
  allowance.standing.extreme_if(std::ranges::contains(selected_places(node, 0), -1),
                                "an index out of range");
  if (is_float(type) || type == BOOL) return allowance;
  // Doubles round near the end of int64, so stay a bit short of it.
  const double largest = type == INT64 ? 0x1p63 * (1 - 0x1p-20) : code_range(type).max;
  for (const Sum& sum : sums_of(node)) {
    allowance.standing.extreme_if(sum.terms > 1 && sum.magnitudes > largest,
                                  "a sum that can overflow");
  }
  return allowance;
}

}  // namespace

std::vector<Rule> rows() {
  constexpr Operand kPositions{Role::kIndices};
  return {
      mover<map_one_hot>(OpCode::ONE_HOT,
                         {kPositions, kConstantIndices, kDataOperand, kDataOperand}, kNumericTypes,
                         check_one_hot, allow_one_hot),
      mover<map_update>(OpCode::DYNAMIC_UPDATE_SLICE, {kDataOperand, kDataOperand, kPositions},
                        kNumericTypes, check_update, allow_update),
      {OpCode::SCATTER_ND,
       {kPositions, kDataOperand, kConstantIndices},
       kNumericTypes - TypeSet{INT16},
       check_scatter,
       evaluate_scatter,
       allow_scatter,
       {.shares_quantization = true, .takes_nan = true},
       scatter_half_errors},
  };
}

}  // namespace litecheck::oracle::scatter_ops
