#include "kernels/gather.h"

#include <cstring>

#include "kernels/operands.h"

namespace litecheck::kernels {
namespace {

// Each offset is that of a run of elements which are neighbours in the input too.
struct GatherPlan {
  AxisOffsets axes;
  size_t element_bytes;
  size_t run_bytes;
  size_t fill_operand;
  ZeroElement zero;
};

// `kRunBytes` is 0 for runs of any size.
template <size_t kRunBytes>
void gather_runs(const GatherPlan& plan, const Operands& operands) {
  const size_t run = kRunBytes == 0 ? plan.run_bytes : kRunBytes;
  const size_t size = plan.element_bytes;
  const auto* input = operands.input<uint8_t>(0);
  const void* given = operands.input<void>(plan.fill_operand);
  const void* fill = given == nullptr ? plan.zero.data() : given;
  auto* output = operands.output<uint8_t>();
  for_each_offset(plan.axes, [&](int64_t offset) {
    if (offset == kOutside) {
      repeat_element(fill, size, output, run);
    } else {
      std::copy_n(input + static_cast<size_t>(offset) * size, run, output);
    }
    output += run;
  });
}

}  // namespace

std::vector<int64_t> evenly_spaced(int64_t count, int64_t first, int64_t step) {
  std::vector<int64_t> offsets(static_cast<size_t>(count));
  for (int64_t i = 0; i < count; ++i) offsets[static_cast<size_t>(i)] = first + i * step;
  return offsets;
}

std::vector<int64_t> strides_of(const Shape& shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Eval bind_copy(const Node& node) {
  return [bytes = node.output().byte_size()](const Operands& operands) {
    std::copy_n(operands.input<uint8_t>(0), bytes, operands.output<uint8_t>());
    return EvalStatus{};
  };
}

Result<Eval> bind_gather(const Node& node, AxisOffsets axes, size_t fill_operand) {
  if (node.output().count() == 0) return bind_fill(node);
  int64_t run = 1;
  while (!axes.empty() && axes.back() == evenly_spaced(std::ssize(axes.back()), 0, run)) {
    run *= std::ssize(axes.back());
    axes.pop_back();
  }
  const size_t size = element_size(node.output().type);
  GatherPlan plan{std::move(axes), size, size * static_cast<size_t>(run), fill_operand,
                  zero_element_of(node.output())};
  const auto gather = plan.run_bytes == 1   ? gather_runs<1>
                      : plan.run_bytes == 2 ? gather_runs<2>
                      : plan.run_bytes == 4 ? gather_runs<4>
                                            : gather_runs<0>;
  return [plan = std::move(plan), gather](const Operands& operands) {
    gather(plan, operands);
    return EvalStatus{};
  };
}

Eval bind_fill(const Node& node, size_t fill_operand) {
  const Tensor& output = node.output();
  return [fill_operand, zero = zero_element_of(output), size = element_size(output.type),
          bytes = output.byte_size()](const Operands& operands) {
    const void* given = operands.input<void>(fill_operand);
    repeat_element(given == nullptr ? zero.data() : given, size, operands.output<uint8_t>(), bytes);
    return EvalStatus{};
  };
}

void repeat_element(const void* element, size_t size, uint8_t* output, size_t bytes) {
  if (bytes == 0) return;
  std::memcpy(output, element, size);
  for (size_t full = size; full < bytes; full *= 2)
    std::memcpy(output + full, output, std::min(full, bytes - full));
}

ZeroElement zero_element_of(const Tensor& tensor) { return {zero_point_of(tensor), 0}; }

}  // namespace litecheck::kernels
