#include <algorithm>
#include <cmath>
#include <ranges>

#include "cases/generate/stacked_feeds.h"
#include "cases/shrink/digits.h"
#include "cases/shrink/shrink.h"
#include "model/weight_form.h"

namespace litecheck::cases {
namespace {

// Larger tensors are only simplified as a whole.
constexpr size_t kMaxValuesOneByOne = 64;

// Distances from the origin that are plainer than `distance`, plainest first.
std::vector<double> plainer_values(double distance, DataType type) {
  std::vector<double> values{0, 1};
  if (type != DataType::BOOL) {
    values.insert(values.end(), {-1, 2, 4, 8});
    if (std::isfinite(distance)) values.push_back(to_digits(distance, 1));
    if (!is_float(type)) values.push_back(std::trunc(distance / 2));
  }
  values.erase(std::ranges::find(values, distance), values.end());
  return values;
}

// The other elements keep their bytes: a double would round an int64, and change a NaN's payload.
Buffer with_elements_set(const Tensor& tensor, size_t first, size_t count, double value) {
  const Buffer element = from_doubles(tensor.type, {&value, 1});
  return Buffer::make<uint8_t>(tensor.data.size(), [&](std::span<uint8_t> bytes) {
    std::ranges::copy(tensor.data.bytes(), bytes.begin());
    for (size_t i = first; i < first + count; ++i) {
      std::ranges::copy(element.bytes(), &bytes[i * element.size()]);
    }
  });
}

void shrink_tensor(DescribedTrial& failing, int32_t index, size_t invocations,
                   const StillFails& still_fails) {
  const auto stacked = [&] {
    Subgraph graph = failing.trial.graph;
    if (invocations > 1) stack_feeds(graph);
    return graph;
  };
  const Tensor original = unpacked(stacked().tensor(index));
  if (!has_values(original.type) || original.data.empty()) return;
  const std::vector<double> values = to_doubles(original.type, original.data);
  const double origin = oracle::origin_of(original);
  const auto attempt = [&](size_t first, size_t count, double distance) {
    Subgraph graph = stacked();
    Tensor& tensor = graph.tensor(index);
    Buffer changed = with_elements_set(unpacked(tensor), first, count, origin + distance);
    if (tensor.type == DataType::INT4) changed = pack_int4(changed.as<int8_t>());
    if (changed == tensor.data) return true;
    tensor.data = std::move(changed);
    unstack_feeds(graph, invocations);
    DescribedTrial variant(oracle::make_trial(std::move(graph), failing.trial.criteria));
    if (!still_fails(variant)) return false;
    failing = std::move(variant);
    return true;
  };
  if (attempt(0, values.size(), 0) || attempt(0, values.size(), 1)) return;
  if (values.size() > kMaxValuesOneByOne) return;
  for (size_t i = 0; i < values.size(); ++i) {
    for (const double plain : plainer_values(values[i] - origin, original.type)) {
      if (attempt(i, 1, plain)) break;
    }
  }
}

}  // namespace

DescribedTrial shrink_values(DescribedTrial failing, const StillFails& still_fails) {
  const Layout layout = find_op(failing.spec.op())->lay_out(failing.spec);
  const std::vector<int32_t> operands = failing.trial.graph.operators[0].inputs;
  for (const auto [laid_out, operand] : std::views::zip(layout.op.inputs, operands)) {
    if (laid_out == kAbsent || operand == kAbsent) continue;
    if (layout.contents[static_cast<size_t>(laid_out)] != Content::kFixed)
      shrink_tensor(failing, operand, layout.invocations, still_fails);
  }
  return failing;
}

}  // namespace litecheck::cases
