#include "kernels/arena_plan.h"

#include <map>
#include <utility>

namespace litecheck::kernels {
namespace {

size_t slot_size(const Tensor& tensor) {
  return (tensor.byte_size() + 2 * kArenaAlignment - 1) / kArenaAlignment * kArenaAlignment;
}

// Best fit among the freed slots, else new space at the end.
class Allocator {
 public:
  size_t take(size_t bytes) {
    const auto fit = free_by_size_.lower_bound(bytes);
    if (fit == free_by_size_.end()) return std::exchange(end_, end_ + bytes);
    const auto [size, offset] = *fit;
    free_by_size_.erase(fit);
    if (size > bytes) give_back(offset + bytes, size - bytes);
    return offset;
  }
  void give_back(size_t offset, size_t bytes) { free_by_size_.emplace(bytes, offset); }
  [[nodiscard]] size_t end() const { return end_; }

 private:
  std::multimap<size_t, size_t> free_by_size_;
  size_t end_ = 0;
};

}  // namespace

ArenaPlan plan_arena(const Subgraph& graph) {
  // A tensor's slot is freed after the operator whose index stands here.
  constexpr size_t kNever = SIZE_MAX;
  std::vector<size_t> last_use(graph.tensors.size(), kNever);
  const auto last_use_of = [&](int32_t index) -> size_t& {
    return last_use[static_cast<size_t>(index)];
  };
  for (size_t step = 0; step < graph.operators.size(); ++step) {
    const Operator& op = graph.operators[step];
    for (const int32_t index : op.outputs) last_use_of(index) = step;
    for (const int32_t index : op.inputs) {
      if (index != kAbsent && last_use_of(index) != kNever) last_use_of(index) = step;
    }
  }
  for (const int32_t index : graph.outputs) last_use_of(index) = kNever;

  ArenaPlan plan{.offsets = std::vector<size_t>(graph.tensors.size())};
  Allocator allocator;
  const auto place = [&](int32_t index) {
    plan.offsets[static_cast<size_t>(index)] = allocator.take(slot_size(graph.tensor(index)));
  };
  for (int32_t index = 0; std::cmp_less(index, graph.tensors.size()); ++index) {
    const Tensor& tensor = graph.tensor(index);
    if (tensor.is_variable && !tensor.is_constant) plan.variables.push_back(index);
  }
  std::ranges::for_each(plan.variables, place);
  std::ranges::for_each(graph.inputs, place);
  for (size_t step = 0; step < graph.operators.size(); ++step) {
    const auto release = [&](int32_t index) {
      if (index == kAbsent || last_use_of(index) != step) return;
      last_use_of(index) = kNever;  // An operator may read one tensor twice.
      allocator.give_back(plan.offsets[static_cast<size_t>(index)], slot_size(graph.tensor(index)));
    };
    const Operator& op = graph.operators[step];
    std::ranges::for_each(op.outputs, place);
    std::ranges::for_each(op.inputs, release);
    std::ranges::for_each(op.outputs, release);
  }
  plan.size = allocator.end();
  return plan;
}

}  // namespace litecheck::kernels
