#pragma once

// The headers that nearly every file needs, which take longer to parse than most files to compile.
// No file may rely on this one: the linters build without it.

#ifdef __cplusplus

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <expected>
#include <filesystem>
#include <format>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "schema_generated.h"

// libstdc++ exports the engine of std::format only to C++20, so each file would spend seconds on a
// copy of its own. model/precompiled.cc has the one copy.
#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE == 16
#define LITECHECK_FORMAT_ENGINE                                                  \
  template std::__format::_Sink_iter<char> std::__format::__do_vformat_to<char>( \
      std::__format::_Sink_iter<char>, std::string_view, std::format_context&)
extern LITECHECK_FORMAT_ENGINE;
#endif

#endif
