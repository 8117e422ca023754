#include "kernels/gather.h"

#include "kernels/operands.h"

namespace litecheck::kernels {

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
  return bind_eval<float, uint8_t, int8_t, int16_t, int32_t>(
      node, Result<AxisOffsets>(std::move(axes)),
      [fill_operand, zero = zero_point_of(node.output())]<typename T>(T, const AxisOffsets& offsets,
                                                                      const Operands& operands) {
        const T* input = operands.input<T>(0);
        const T* given = operands.input<T>(fill_operand);
        const T fill = given == nullptr ? static_cast<T>(zero) : *given;
        T* output = operands.output<T>();
        for_each_offset(offsets, [&](int64_t offset) {
          // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): Prepare required input 0.
          *output++ = offset == kOutside ? fill : input[offset];
        });
        return EvalStatus{};
      });
}

}  // namespace litecheck::kernels
