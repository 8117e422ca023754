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
  [[nodiscard]] double exact(int32_t code) const {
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
  [[nodiscard]] double finite(int32_t code) const {
    const double steps = exact(code);
    return std::isfinite(steps) ? steps : saturated(steps);
  }

  // LiteRT spreads 512 intervals over 65535 codes and scales by 65536/65535, so an entry is taken
  // up to one code early, and is off by 2^-16 of itself; float32 takes less than as much again. It
  // then moves the entry by half of what the chord misses in the middle of the interval that
  // follows. The four roundings on the way add up to less than 2.
  [[nodiscard]] TableEntry entry_at(int32_t code) const {
    const double steps = finite(code);
    const double chord = (steps + finite(code + kCodesPerEntry)) / 2;
    const double bias = std::abs(chord - finite(code + kCodesPerEntry / 2)) / 2;
    const double reach =
        1.02 * (bias + std::abs(steps - finite(code - 1))) + 0x1p-15 * std::abs(steps) + 2;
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
