#pragma once

#include "harness/commands/bug_report/observation.h"
#include "harness/support/seconds.h"

namespace litecheck::harness {

// A target that ships as a wheel.
struct PythonRuntime {
  std::string_view target;
  std::string_view title;
  // Defines VERSION, `load` and `invoke(loaded, *inputs)`.
  std::string_view functions;
  std::string_view load_call;
};

// Null for any other target.
const PythonRuntime* find_python_runtime(std::string_view target);

// How the script's last line starts when it has been given a wrong answer.
inline constexpr std::string_view kScriptFailed = "FAILED: ";

// It needs only the runtime and NumPy. It prints their versions, and exits with 0 only if the fault
// is gone. Empty if the model has an input or an output of a type that it cannot spell out.
std::optional<std::string> python_script(const PythonRuntime& runtime, const Observation& seen,
                                         Seconds timeout);

// In lines of 96 letters.
std::string base64_lines(ByteSpan bytes);

}  // namespace litecheck::harness
