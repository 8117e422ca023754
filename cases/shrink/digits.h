#pragma once

#include <cstdlib>
#include <format>

namespace litecheck::cases {

// Rounds to that many significant decimal digits.
inline double to_digits(double value, int digits) {
  return std::strtod(std::format("{:.{}g}", value, digits).c_str(), nullptr);
}

}  // namespace litecheck::cases
