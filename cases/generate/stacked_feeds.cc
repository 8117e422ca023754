#include "cases/generate/stacked_feeds.h"

#include <utility>

namespace litecheck::cases {

void add_invocation_axis(Subgraph& graph, size_t invocations) {
  if (invocations == 1) return;
  for (const int32_t index : graph.inputs) {
    Shape& shape = graph.tensor(index).shape;
    shape.insert(shape.begin(), static_cast<int32_t>(invocations));
  }
}

void stack_feeds(Subgraph& graph) {
  if (graph.later_feeds.empty()) return;
  add_invocation_axis(graph, graph.invocation_count());
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    Buffer& data = graph.tensor(graph.inputs[i]).data;
    std::vector<uint8_t> bytes(std::from_range, data.bytes());
    for (const std::vector<Feed>& feeds : graph.later_feeds)
      bytes.append_range(feeds[i].data.bytes());
    data = Buffer::copy_of(bytes);
  }
  graph.later_feeds.clear();
}

void unstack_feeds(Subgraph& graph, size_t invocations) {
  if (invocations == 1) return;
  graph.later_feeds.resize(invocations - 1);
  for (const int32_t index : graph.inputs) {
    Tensor& input = graph.tensor(index);
    input.shape.erase(input.shape.begin());
    const Buffer all = std::exchange(input.data, {});
    const auto part = [&, size = input.byte_size()](size_t invocation) {
      return Buffer::copy_of(all.bytes().subspan(invocation * size, size));
    };
    input.data = part(0);
    for (size_t i = 1; i < invocations; ++i)
      graph.later_feeds[i - 1].push_back({input.shape, part(i)});
  }
}

}  // namespace litecheck::cases
