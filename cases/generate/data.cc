#include "cases/generate/data.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "cases/spec/shape_spec.h"
#include "model/vectorized.h"
#include "model/weight_form.h"

namespace litecheck::cases {
namespace {

// The whole numbers that a tensor is drawn from. Floats are these times a factor.
struct Codes {
  int64_t low;
  int64_t high;
  int64_t zero;
};

Codes codes_for(const Tensor& tensor, Content content) {
  if (tensor.type == DataType::FLOAT32) return {-(1 << 23), 1 << 23, 0};
  if (content == Content::kAddend) return {INT32_MIN / 2 + 1, INT32_MAX / 2, 0};
  if (content == Content::kFactor) return {-23170, 23170, 0};
  const auto [min, max] = code_range(tensor.type);
  const bool is_narrow = content == Content::kWeights && tensor.type == DataType::INT8;
  const int64_t low = is_narrow ? -max : min;
  return {low, max, std::max(tensor.zero_point(), low)};
}

Pattern draw_pattern(Random& random) {
  using enum Pattern;
  constexpr std::array kWeighted{kUniform, kUniform, kUniform,  kUniform, kUniform, kUniform,
                                 kUniform, kOctaves, kOctaves,  kOctaves, kRuns,    kRuns,
                                 kOneEnd,  kSmall,   kNegative, kSparse};
  return kWeighted[random.below(kWeighted.size())];
}

// Calls `use(next)`, where `next()` gives one code after another.
template <typename Use>
void with_pattern(Pattern pattern, Codes codes, Random& random, Use use) {
  const auto between = [&random](int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random.below(static_cast<uint64_t>(high - low + 1)));
  };
  const auto within = [&](int64_t reach) {
    return between(std::max(codes.zero - reach, codes.low),
                   std::min(codes.zero + reach, codes.high));
  };
  switch (pattern) {
    case Pattern::kSmall:
      return use([&] { return within(7); });
    case Pattern::kOctaves: {
      const auto octaves =
          static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(codes.high - codes.low)));
      return use([&] { return within(int64_t{1} << between(0, octaves)); });
    }
    case Pattern::kRuns:
      return use([&, kind = size_t{0}, left = int64_t{0}]() mutable {
        if (--left < 0) {
          left = between(0, 20);
          kind = random.below(4);
        }
        const int64_t any = between(codes.low, codes.high);
        return kind == 0 ? codes.low : kind == 1 ? codes.high : kind == 2 ? codes.zero : any;
      });
    case Pattern::kOneEnd: {
      const int64_t start = random.below(2) == 0 ? codes.low : codes.high - 1;
      return use([&] { return start + between(0, 1); });
    }
    case Pattern::kNegative:
      return use([&] { return between(codes.low, std::max(codes.zero - 1, codes.low + 1)); });
    case Pattern::kSparse:
      return use(
          [&] { return random.below(8) == 0 ? between(codes.low, codes.high) : codes.zero; });
    default:
      return use([&] { return between(codes.low, codes.high); });
  }
}

LITECHECK_VECTORIZED Buffer draw_codes(size_t count, Pattern pattern, Codes codes, Random& random) {
  return Buffer::make<int32_t>(count, [&](std::span<int32_t> values) {
    Random local = random;  // In a register.
    with_pattern(pattern, codes, local, [&](auto next) {
      for (int32_t& value : values) value = static_cast<int32_t>(next());
    });
    random = local;
  });
}

// Floats mostly span about the activations' limits, so that those cut. Some pass what exp or a
// 16-bit float can take, and a few lie anywhere.
float draw_float_factor(Pattern pattern, Random& random) {
  if (pattern == Pattern::kSmall) return 1;
  const uint64_t kind = random.below(16);
  const auto [lowest, octaves] = kind == 0  ? std::pair(-30, 61U)
                                 : kind < 4 ? std::pair(5, 13U)
                                            : std::pair(-1, 6U);
  return std::ldexp(1.0F, lowest + static_cast<int>(random.below(octaves)) - 23);
}

Buffer draw_integer_bias(const Tensor& bias, Pattern pattern, Random& random) {
  // Mostly about the size of one product. Converters also emit ones that fill the accumulator.
  const bool is_wide = bias.type == DataType::INT64;
  uint64_t bits = (is_wide ? 14 : 6) + random.below(9);
  if (random.below(is_wide ? 4 : 5) == 0) bits = is_wide ? 23 + random.below(23) : random.below(31);
  if (pattern == Pattern::kSmall) bits = 2;
  std::vector<double> values(bias.count());
  for (double& value : values) {
    value = static_cast<double>(static_cast<int64_t>(random.next()) >> (63 - bits));
  }
  return from_doubles(bias.type, values);
}

constexpr int64_t kRootOfLargestInt64 = 3'037'000'499;

// Each half is drawn apart from a few values, so that elements often differ in one half alone: in
// the high one for a kernel that narrows to 32 bits, in the low one for one that goes by a double.
Buffer draw_int64(size_t count, Content content, Pattern pattern, Random& random) {
  return Buffer::make<int64_t>(count, [&](std::span<int64_t> values) {
    for (int64_t& value : values) {
      const uint64_t high =
          std::array<uint64_t, 4>{0, UINT32_MAX, INT32_MAX, 1U << 31}[random.below(4)];
      const uint64_t bits =
          pattern == Pattern::kUniform ? random.next() : high << 32 | (1 + random.below(4));
      value = std::max(static_cast<int64_t>(bits), -INT64_MAX);
      if (content == Content::kAddend) value %= int64_t{1} << 62;
      if (content == Content::kFactor) value %= kRootOfLargestInt64;
    }
  });
}

Buffer draw_int4(const Tensor& tensor, Pattern pattern, Random& random) {
  const Buffer codes =
      draw_codes(tensor.count(), pattern, codes_for(tensor, Content::kWeights), random);
  return pack_int4(std::vector<int8_t>(codes.as<int32_t>().begin(), codes.as<int32_t>().end()));
}

void spread_scales(std::vector<float>& scales, Random& random) {
  if (scales.size() < 2) return;
  const size_t largest = random.below(scales.size());
  const bool keeps_ties = random.below(4) == 0;
  // A channel that training left dead has a tiny scale.
  const size_t dead = random.below(scales.size() * 16);
  for (size_t i = 0; i < scales.size(); ++i) {
    if (i == largest) continue;
    scales[i] *= keeps_ties ? 1.0F / static_cast<float>(1 << random.below(4))
                            : static_cast<float>(8192 + random.below(57344)) * 0x1p-16F;
    if (i == dead) scales[i] *= 1.0F / static_cast<float>(1 << random.below(24));
  }
}

double nonzero(double code, Codes codes) {
  const auto zero = static_cast<double>(codes.zero);
  if (code != zero) return code;
  return codes.zero < codes.high ? zero + 1 : zero - 1;
}

// For each element of `to`, the index of the element of `from` that it takes.
std::vector<size_t> source_indices(const Shape& from, const Shape& to, bool keeps_end) {
  std::vector<size_t> indices{0};
  for (size_t distance = std::max(from.size(), to.size()); distance-- > 0;) {
    const auto old_extent = static_cast<size_t>(extent_from_end(from, distance));
    const auto new_extent = static_cast<size_t>(extent_from_end(to, distance));
    const size_t start = keeps_end && new_extent < old_extent ? old_extent - new_extent : 0;
    std::vector<size_t> longer;
    longer.reserve(indices.size() * new_extent);
    for (const size_t outer : indices) {
      for (size_t i = 0; i < new_extent; ++i) {
        longer.push_back(outer * old_extent + (start + i) % old_extent);
      }
    }
    indices = std::move(longer);
  }
  return indices;
}

void carry_scales(const std::vector<float>& donor, std::vector<float>& scales, bool keeps_end) {
  if (scales.size() < 2) return;
  const std::vector<size_t> sources = source_indices(
      {static_cast<int32_t>(donor.size())}, {static_cast<int32_t>(scales.size())}, keeps_end);
  float largest = 0;
  for (const size_t source : sources) largest = std::max(largest, donor[source]);
  for (size_t i = 0; i < scales.size(); ++i) {
    scales[i] = static_cast<float>(double{scales[i]} / largest * donor[sources[i]]);
  }
}

}  // namespace

void fill(Tensor& tensor, Content content, Pattern pattern, Random& random) {
  if (content == Content::kFixed) return;
  if (pattern == Pattern::kAny) pattern = draw_pattern(random);
  if (content == Content::kBias && tensor.type != DataType::FLOAT32) {
    tensor.data = draw_integer_bias(tensor, pattern, random);
    return;
  }
  if (content == Content::kWeights) spread_scales(tensor.quantization.scales, random);
  if (tensor.type == DataType::INT4) {
    tensor.data = draw_int4(tensor, pattern, random);
    return;
  }
  if (tensor.type == DataType::INT64 && pattern != Pattern::kSmall) {
    tensor.data = draw_int64(tensor.count(), content, pattern, random);
    return;
  }
  const Codes codes = codes_for(tensor, content);
  const float factor = draw_float_factor(pattern, random);
  const Buffer drawn = draw_codes(tensor.count(), pattern, codes, random);
  with_type(tensor.type, [&]<typename T>(T) {
    tensor.data = Buffer::make<T>(tensor.count(), [&](std::span<T> values) {
      std::ranges::transform(drawn.as<int32_t>(), values.begin(),
                             [](int32_t code) { return static_cast<T>(code); });
      if (content == Content::kDivisor) {
        const auto zero = static_cast<double>(codes.zero);
        std::ranges::replace(values, static_cast<T>(zero), static_cast<T>(nonzero(zero, codes)));
      }
      if constexpr (std::is_floating_point_v<T>) {
        for (T& value : values) value *= factor;
      }
    });
  });
}

void fill_input(Tensor& tensor, Random& random) {
  const auto [min, max] = code_range(tensor.type);
  if (has_values(tensor.type) && !is_numeric(tensor.type)) {
    Tensor wide{.shape = {static_cast<int32_t>(tensor.byte_size() / value_size(tensor.type))}};
    fill(wide, Content::kActivation, Pattern::kAny, random);
    tensor.data = from_doubles(tensor.type, to_doubles(wide.type, wide.data));
  } else if (is_numeric(tensor.type) && tensor.zero_point() >= min && tensor.zero_point() <= max &&
             (holds_codes(tensor.type) || tensor.zero_point() == 0)) {
    fill(tensor, Content::kActivation, Pattern::kAny, random);
  } else {
    tensor.data = Buffer::copy_of(std::vector<uint8_t>(tensor.byte_size()));
  }
}

void carry_over(const Tensor& donor, Tensor& tensor, Content content, Carry carry) {
  if (content == Content::kFixed) return;
  if (tensor.type == DataType::INT4) {
    Tensor codes = unpacked(tensor);
    carry_over(unpacked(donor), codes, content, carry);
    tensor.quantization = codes.quantization;
    tensor.data = pack_int4(codes.data.as<int8_t>());
    return;
  }
  if (content == Content::kWeights) {
    carry_scales(donor.quantization.scales, tensor.quantization.scales, carry.keeps_end);
  }
  if (is_exact(tensor.type)) {
    const std::vector<size_t> sources = source_indices(donor.shape, tensor.shape, carry.keeps_end);
    with_type(tensor.type, [&]<typename T>(T) {
      tensor.data = Buffer::make<T>(sources.size(), [&](std::span<T> values) {
        std::ranges::transform(sources, values.begin(),
                               [&](size_t i) { return donor.data.as<T>()[i]; });
      });
    });
    return;
  }
  const std::vector<double> old_values = to_doubles(donor.type, donor.data);
  const Codes codes = codes_for(tensor, content);
  const bool shifts = carry.keeps_real_values && tensor.is_quantized();
  const auto shift = static_cast<double>(shifts ? tensor.zero_point() - donor.zero_point() : 0);
  std::vector<double> values;
  values.reserve(tensor.count());
  for (const size_t source : source_indices(donor.shape, tensor.shape, carry.keeps_end)) {
    double value = old_values[source];
    if (shift != 0) {
      value = std::clamp(value + shift, static_cast<double>(codes.low),
                         static_cast<double>(codes.high));
    }
    const bool must_not_be_zero = content == Content::kDivisor &&
                                  old_values[source] != static_cast<double>(donor.zero_point());
    values.push_back(must_not_be_zero ? nonzero(value, codes) : value);
  }
  tensor.data = from_doubles(tensor.type, values);
}

}  // namespace litecheck::cases
