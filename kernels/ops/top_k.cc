#include <cmath>

#include "kernels/kernel.h"
#include "kernels/operands.h"

namespace litecheck::kernels::top_k_ops {
namespace {

// An integer that is smaller for a larger element. NaN comes last, and -0 equals 0.
using SortKey = int64_t (*)(const void* elements, size_t index);

template <typename T>
int64_t sort_key(const void* elements, size_t index) {
  const T value = static_cast<const T*>(elements)[index];
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return INT64_MAX;
    const int64_t magnitude = std::bit_cast<int32_t>(std::abs(value));
    return value < 0 ? magnitude : -magnitude;
  } else {
    return ~int64_t{value};
  }
}

struct TopK {
  size_t rows;
  size_t k;
  size_t element_bytes;
  bool has_narrow_indices;
  SortKey key;
  // One row's keys, each with its index.
  std::vector<std::pair<int64_t, size_t>> order;

  EvalStatus operator()(const Operands& operands) {
    for (size_t row = 0; row < rows; ++row) {
      const uint8_t* elements = operands.input<uint8_t>(0) + row * order.size() * element_bytes;
      for (size_t i = 0; i < order.size(); ++i) order[i] = {key(elements, i), i};
      std::partial_sort(order.begin(), order.begin() + static_cast<ptrdiff_t>(k), order.end());
      for (size_t place = 0; place < k; ++place) {
        const size_t index = order[place].second;
        const size_t slot = row * k + place;
        std::copy_n(elements + index * element_bytes, element_bytes,
                    operands.output<uint8_t>() + slot * element_bytes);
        if (has_narrow_indices) {
          operands.output<int16_t>(1)[slot] = static_cast<int16_t>(index);
        } else {
          operands.output<int32_t>(1)[slot] = static_cast<int32_t>(index);
        }
      }
    }
    return {};
  }
};

bool is_plain_index(const Tensor& tensor) {
  return (tensor.type == DataType::INT32 || tensor.type == DataType::INT16) &&
         !tensor.is_quantized();
}

Result<Eval> prepare_top_k(const Node& node, Rounding /*rounding*/) {
  LITECHECK_REQUIRE(node.output_count() == 2, "the number of outputs is wrong");
  const Tensor& input = node.input(0);
  const Tensor& count = node.input(1);
  const Tensor& indices = node.output(1);
  LITECHECK_TRY(check_moved(input, node.output()));
  LITECHECK_REQUIRE(is_plain_index(count) && count.count() == 1 && is_plain_index(indices),
                    "k must be one int32 or int16, and the indices of one of those types");
  LITECHECK_REQUIRE(input.rank() > 0, "the input is a scalar");
  const auto k = static_cast<int32_t>(to_doubles(count.type, count.data)[0]);
  const int32_t length = input.shape.back();
  LITECHECK_REQUIRE(k >= 0 && k <= length, "k is {}, and a row has {} elements", k, length);
  LITECHECK_REQUIRE(length <= code_range(indices.type).max, "a row is too long for int16 indices");
  Shape shape = input.shape;
  shape.back() = k;
  LITECHECK_TRY(check_shape(node.output(), shape));
  LITECHECK_TRY(check_shape(indices, shape));
  const size_t rows = k == 0 ? 0 : indices.count() / static_cast<size_t>(k);
  return TopK{.rows = rows,
              .k = static_cast<size_t>(k),
              .element_bytes = element_size(input.type),
              .has_narrow_indices = indices.type == DataType::INT16,
              .key = with_type(input.type, []<typename T>(T) -> SortKey { return sort_key<T>; }),
              .order = std::vector<std::pair<int64_t, size_t>>(
                  rows == 0 ? 0 : static_cast<size_t>(length))};
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::TOPK_V2,
       {{kDataOperand, kConstantIndices}, OperandList::Repeats::kOutput},
       kNumericTypes - TypeSet{DataType::BOOL},
       prepare_top_k},
  };
}

}  // namespace litecheck::kernels::top_k_ops
