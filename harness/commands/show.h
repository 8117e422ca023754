#pragma once

#include <span>
#include <string>

#include "model/validate.h"
#include "oracle/expectation.h"

namespace litecheck::harness {

inline constexpr size_t kShownValues = 8;

// A few of `count` values, from `first` on.
std::string values_text(size_t first, size_t count,
                        const std::function<std::string(size_t)>& value);
std::string allowed_values_text(const oracle::ExpectedOutput& output, size_t first = 0);

// Prints case files in words. Returns the exit status.
int show_cases(std::span<const std::string> paths, const Limits& limits,
               const oracle::Criteria& criteria);

}  // namespace litecheck::harness
