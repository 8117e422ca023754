#include "fuzz/targets/utilities.h"

#include <cmath>

#include "fuzz/target.h"
#include "kernels/activation_range.h"
#include "kernels/window.h"

namespace litecheck::fuzz {
namespace {

using kernels::Multiplier;
using kernels::Rounding;
using Wide = __int128;

// The arguments, in words, if the result is wrong.
using Complaint = std::optional<std::string>;

template <typename... Args>
Complaint unless(bool is_right, std::format_string<Args...> format, Args&&... args) {
  if (is_right) return std::nullopt;
  return std::format(format, std::forward<Args>(args)...);
}

// value / 2^shift, rounded down. Written with division, unlike the kernels.
Wide floor_divide(Wide value, int shift) {
  if (shift > 120) return value < 0 ? -1 : 0;
  const Wide divisor = Wide{1} << shift;
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

Wide round_ties_up(Wide value, int shift) {
  return shift <= 0 ? value * (Wide{1} << std::min(-shift, 40))
                    : floor_divide(floor_divide(value, shift - 1) + 1, 1);
}

Wide round_ties_away(Wide value, int shift) {
  return value < 0 ? -round_ties_up(-value, shift) : round_ties_up(value, shift);
}

// Past 2^30 a result need only be large, with the right sign.
bool agrees(int32_t got, Wide exact) {
  constexpr int32_t kLarge = 1 << 30;
  return std::clamp(got, -kLarge, kLarge) == std::clamp<Wide>(exact, -kLarge, kLarge);
}

Multiplier any_multiplier(cases::ByteChoices& choices) {
  const int32_t mantissa = choices.percent(5) ? 0 : choices.between(1 << 30, INT32_MAX);
  return {mantissa, choices.percent(10) ? choices.between(-31, 1024) : choices.between(-31, 32)};
}

Complaint check_quantize_multiplier(cases::ByteChoices& choices) {
  const auto real = choices.any<double>();
  const bool below_one = choices.percent(50);
  const Result<Multiplier> got =
      below_one ? kernels::quantize_multiplier_below_one(real) : kernels::quantize_multiplier(real);
  const bool is_legal = real >= 0 && (below_one ? real < 1 : std::isfinite(real));
  if (!got || !is_legal) return unless(got.has_value() == is_legal, "{}", real);
  const long double error =
      std::abs(std::ldexp(static_cast<long double>(got->mantissa), got->shift - 31) - real);
  const bool is_right =
      got->mantissa == 0 ? real < 0x1p-32 : got->mantissa >= (1 << 30) && error <= real * 0x1p-31L;
  return unless(is_right && !(below_one && got->shift > 0), "{} gave {} << {}", real, got->mantissa,
                got->shift);
}

Complaint check_rescale(cases::ByteChoices& choices) {
  const auto value = choices.any<int32_t>();
  Multiplier multiplier = any_multiplier(choices);
  multiplier.shift -= choices.between(0, 63);  // As DIV lowers it.
  const Wide product = Wide{value} * multiplier.mantissa;
  const Wide once = round_ties_up(product, 31 - multiplier.shift);
  const Wide twice =
      multiplier.shift > 0 ? once : round_ties_away(round_ties_up(product, 31), -multiplier.shift);
  return unless(agrees(kernels::rescale(value, multiplier, Rounding::kSingle), once) &&
                    agrees(kernels::rescale(value, multiplier, Rounding::kDouble), twice),
                "{} times {} << {}", value, multiplier.mantissa, multiplier.shift);
}

Complaint check_rescale_wide(cases::ByteChoices& choices) {
  const int64_t bits = choices.any<int64_t>();
  const int64_t value = bits >> choices.between(0, 63);
  const Multiplier multiplier = any_multiplier(choices);
  const Wide mantissa = std::min<Wide>(round_ties_up(multiplier.mantissa, 16), 32767);
  const Wide limit = Wide{1} << 47;
  const Wide exact =
      round_ties_up(std::clamp<Wide>(value, -limit, limit) * mantissa, 15 - multiplier.shift);
  return unless(agrees(kernels::rescale_wide(value, multiplier), exact), "{} times {} << {}", value,
                multiplier.mantissa, multiplier.shift);
}

Complaint check_reciprocal(cases::ByteChoices& choices) {
  const int32_t divisor = choices.between(1, INT32_MAX);
  const auto [mantissa, shift] = kernels::reciprocal(divisor);
  return unless(
      std::abs(std::ldexp(static_cast<long double>(mantissa) * divisor, shift - 31) - 1) <= 0x1p-27,
      "{}", divisor);
}

Complaint check_quantize(cases::ByteChoices& choices) {
  const auto real = choices.any<float>();
  const float scale = std::abs(choices.any<float>());
  const CodeRange range =
      code_range(choices.pick({DataType::UINT8, DataType::INT8, DataType::INT16}));
  const int32_t zero_point = choices.between(range.min, range.max);
  const int32_t got = kernels::quantize(real, scale, zero_point, range);
  const long double exact = static_cast<long double>(real) / scale + zero_point;
  const long double nearest =
      std::isnan(exact) ? zero_point : std::clamp<long double>(exact, range.min, range.max);
  const bool is_ordinary = scale > 0x1p-100F && scale < 0x1p100F;
  const bool round_trips =
      !is_ordinary || kernels::quantize(kernels::dequantize(got, scale, zero_point), scale,
                                        zero_point, range) == got;
  return unless(std::abs(got - nearest) <= 0.5L + 0x1p-8L && round_trips,
                "{} at scale {}, zero point {} gave {}", real, scale, zero_point, got);
}

Complaint check_plan_axis(cases::ByteChoices& choices) {
  const auto size = [&] {
    return choices.percent(50) ? choices.any<int32_t>() : choices.between(0, 9);
  };
  const kernels::Sweep sweep{size(), size(), size(), size()};
  const bool is_same = choices.percent(50);
  const Result<kernels::WindowAxis> got =
      kernels::plan_axis(sweep, is_same ? Padding::SAME : Padding::VALID);
  const Wide span = (Wide{sweep.filter} - 1) * sweep.dilation + 1;
  const Wide starts = is_same ? sweep.input : sweep.input - span + 1;
  const bool is_legal = std::min({sweep.input, sweep.filter, sweep.stride, sweep.dilation}) > 0 &&
                        span <= INT32_MAX && starts > 0;
  bool is_right = got.has_value() == is_legal;
  if (got && is_legal) {
    const Wide last_start = Wide{got->output - 1} * sweep.stride;
    const Wide padding = std::max<Wide>(last_start + span - sweep.input, 0);
    is_right = last_start < starts && last_start + sweep.stride >= starts &&
               got->pad_before == padding / 2 && Wide{got->pad_before} + got->pad_after == padding;
  }
  return unless(is_right, "input {}, filter {}, stride {}, dilation {}", sweep.input, sweep.filter,
                sweep.stride, sweep.dilation);
}

struct Utility {
  std::string_view name;
  Complaint (*check)(cases::ByteChoices&);
};
constexpr auto kUtilities = std::to_array<Utility>({
    {"quantize_multiplier", check_quantize_multiplier},
    {"rescale", check_rescale},
    {"rescale_wide", check_rescale_wide},
    {"reciprocal", check_reciprocal},
    {"quantize", check_quantize},
    {"plan_axis", check_plan_axis},
});

}  // namespace

uint32_t utility_count() { return kUtilities.size(); }

void check_a_utility(cases::ByteChoices& choices) {
  const Utility& utility = kUtilities[choices.below(utility_count())];
  if (const Complaint complaint = utility.check(choices)) {
    report_failure(std::format("wrong result: {}", utility.name), *complaint);
  }
}

std::string utility_name(cases::ByteChoices& choices) {
  return std::string(kUtilities[choices.below(utility_count())].name);
}

}  // namespace litecheck::fuzz
