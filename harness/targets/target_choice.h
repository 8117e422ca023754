#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/support/pace.h"
#include "kernels/interpreter.h"
#include "model/outcome.h"

namespace litecheck::harness {

// What `--target` names, and how to start it.
struct TargetChoice {
  std::string name;
  enum class Origin : uint8_t { kBuiltIn, kExternal, kRecorded } origin = Origin::kExternal;
  // Speaks the exec: protocol. A built-in target is this program's own `serve`.
  std::vector<std::string> command{};
  // What to try when it does not start.
  std::string advice{};
  Seconds timeout{10};
  // Also for it to end, after its input has.
  Seconds startup_timeout{60};
  Speed speed = Speed::kFast;
  // The type that it computes all others in, if there is one.
  std::optional<DataType> own_type{};
  // What the command takes to compute in half precision, if it can be asked to.
  std::optional<std::string> half_precision_argument{};
  // Whether it knows kRenewTag, and kBundleTag.
  bool renews = false;
  bool takes_bundles = false;
};

// The words of the name that may be files which it runs.
std::vector<std::string> files_of_target(const std::string& name);
// The kernel set of a built-in target, or null.
const kernels::KernelSet* find_kernel_set(std::string_view name);

// The PATH of plugin:PATH.
std::optional<std::string> plugin_path(const std::string& name);

// `rounding` and `limits` are passed to a built-in target.
Result<TargetChoice> choose_target(const std::string& name, kernels::Rounding rounding,
                                   const Limits& limits);

}  // namespace litecheck::harness
