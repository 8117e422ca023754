#include "kernels/half_kernel.h"

#include <algorithm>
#include <vector>

#include "model/half.h"

namespace litecheck::kernels {
namespace {

class HalfEval {
 public:
  HalfEval(const Node& node, std::shared_ptr<const Subgraph> wide, Eval wide_eval)
      : wide_(std::move(wide)),
        wide_eval_(std::move(wide_eval)),
        inputs_(node.input_count()),
        outputs_(node.output_count()) {
    for (size_t i = 0; i < node.input_count(); ++i) {
      if (node.has_input(i)) set_aside(node.input(i), i, input_scratch_);
    }
    for (size_t i = 0; i < node.output_count(); ++i) set_aside(node.output(i), i, output_scratch_);
  }

  EvalStatus operator()(const Operands& operands) {
    std::copy_n(operands.inputs.begin(), inputs_.size(), inputs_.begin());
    std::copy_n(operands.outputs.begin(), outputs_.size(), outputs_.begin());
    for (auto& [place, values] : input_scratch_) {
      const auto* halves = operands.input<uint16_t>(place);
      std::transform(halves, halves + values.size(), values.begin(), from_half);
      inputs_[place] = values.data();
    }
    for (auto& [place, values] : output_scratch_) outputs_[place] = values.data();
    if (const EvalStatus status = wide_eval_({inputs_, outputs_}); !status) return status;
    for (const auto& [place, values] : output_scratch_)
      std::ranges::transform(values, operands.output<uint16_t>(place), to_half);
    return {};
  }

 private:
  struct Scratch {
    size_t place;
    std::vector<float> values;
  };

  static void set_aside(const Tensor& tensor, size_t place, std::vector<Scratch>& scratch) {
    if (tensor.type != DataType::FLOAT16) return;
    // A sparse constant stores fewer elements than its shape has.
    const size_t count =
        tensor.is_constant ? tensor.data.size() / sizeof(uint16_t) : tensor.count();
    // An operand without elements keeps its own address, which is not null.
    if (count > 0) scratch.push_back({place, std::vector<float>(count)});
  }

  std::shared_ptr<const Subgraph> wide_;
  Eval wide_eval_;
  std::vector<const void*> inputs_;
  std::vector<void*> outputs_;
  std::vector<Scratch> input_scratch_;
  std::vector<Scratch> output_scratch_;
};

}  // namespace

Eval bind_half(const Node& node, std::shared_ptr<const Subgraph> wide, Eval wide_eval) {
  return HalfEval(node, std::move(wide), std::move(wide_eval));
}

}  // namespace litecheck::kernels
