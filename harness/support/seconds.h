#pragma once

#include <chrono>

namespace litecheck::harness {

using Seconds = std::chrono::duration<double>;

}  // namespace litecheck::harness
