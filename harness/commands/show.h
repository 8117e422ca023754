#pragma once

#include <span>
#include <string>

#include "model/validate.h"
#include "oracle/criteria.h"

namespace litecheck::harness {

// Prints case files in words. Returns the exit status.
int show_cases(std::span<const std::string> paths, const Limits& limits,
               const oracle::Criteria& criteria);

}  // namespace litecheck::harness
