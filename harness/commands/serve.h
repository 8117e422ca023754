#pragma once

#include <filesystem>

#include "kernels/interpreter.h"

// Being an exec: target, and a worker, until standard input ends.

namespace litecheck::harness {

Status serve_kernels(const kernels::Settings& settings);
// If the plug-in cannot be loaded, the reply to hello says why.
Status serve_plugin(const std::filesystem::path& path, const Limits& limits);

}  // namespace litecheck::harness
