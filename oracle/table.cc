#include "oracle/table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "oracle/values.h"

namespace litecheck::oracle {
namespace {

constexpr int32_t kCodesPerEntry = 128;
constexpr size_t kTableEntries = 513;

// In output steps.
struct TableEntry {
  double value;
  double doubt;
};

class Int16Table {
 public:
  Int16Table(const Node& node, double (*function)(double x))
      : function_(function), input_step_(step_of(node.input(0))), step_(step_of(node.output())) {}

  // Below the function's domain it is as at 0.
  [[nodiscard]] double exact(double code) const {
    const double y = function_(code * input_step_);
    return (std::isnan(y) ? function_(0) : y) / step_;
  }

  // The entry at or below the code, and the next.
  std::pair<TableEntry, TableEntry> entries_around(int16_t code) {
    const auto index = static_cast<size_t>((code - INT16_MIN) / kCodesPerEntry);
    for (const size_t i : {index, index + 1}) {
      if (!entries_[i])
        entries_[i] = entry_at(static_cast<int32_t>(i) * kCodesPerEntry + INT16_MIN);
    }
    return {*entries_[index], *entries_[index + 1]};
  }

 private:
  static double saturated(double steps) { return std::clamp<double>(steps, INT16_MIN, INT16_MAX); }

  // A pole stands in the table as the end of the range.
  [[nodiscard]] double finite(double code) const {
    const double steps = exact(code);
    return std::isfinite(steps) ? steps : saturated(steps);
  }

  // LiteRT spreads 512 intervals over 65535 codes, so it takes an entry up to one code early. It
  // moves the entry by half of what the chord misses in the middle of the interval that follows.
  // Scaling by 65536/65535 and float32 take less than 2^-15 of the entry, and float32 moves each
  // position by less than 2^-6 of a code. The four roundings to whole steps add up to less than 2.
  [[nodiscard]] TableEntry entry_at(int32_t code) const {
    const double steps = finite(code);
    const double position = code - (code - INT16_MIN) / 65536.0;
    const double early = finite(position);
    const double next = finite(position + kCodesPerEntry);
    const double bias = std::abs((early + next) / 2 - finite(position + kCodesPerEntry / 2.0)) / 2;
    const double shift = std::max(std::abs(early - steps), std::abs(finite(code - 1) - steps));
    const double reach =
        1.02 * (bias + shift) + 0x1p-13 * std::abs(next - early) + 0x1p-15 * std::abs(steps) + 2;
    const double value = saturated(steps);
    return {value, std::max(saturated(steps + reach) - value, value - saturated(steps - reach))};
  }

  double (*function_)(double x);
  double input_step_;
  double step_;
  std::array<std::optional<TableEntry>, kTableEntries> entries_{};
};

}  // namespace

// A result lies on the line between two entries, and is then rounded.
std::vector<double> interpolation_errors(const Node& node, double (*function)(double x)) {
  Int16Table table(node, function);
  std::vector<double> errors;
  errors.reserve(node.input(0).count());
  for (const int16_t code : node.input(0).data.as<int16_t>()) {
    const auto [below, above] = table.entries_around(code);
    const double share = static_cast<double>((code - INT16_MIN) % kCodesPerEntry) / kCodesPerEntry;
    errors.push_back(std::abs(std::lerp(below.value, above.value, share) - table.exact(code)) +
                     std::lerp(below.doubt, above.doubt, share) + 0.5);
  }
  return errors;
}

double largest_rise(const Node& node, double (*function)(double x)) {
  Int16Table table(node, function);
  double largest = 0;
  for (const int16_t code : node.input(0).data.as<int16_t>()) {
    const auto [below, above] = table.entries_around(code);
    largest = std::max(largest, std::abs(above.value - below.value) + below.doubt + above.doubt);
  }
  return largest;
}

}  // namespace litecheck::oracle
