#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/targets/outcome.h"
#include "kernels/interpreter.h"
#include "oracle/rounding.h"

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
  Seconds startup_timeout{60};
  // What --match holds it to, if anything: one of the two.
  std::optional<oracle::RoundingRule> rule{};
  std::shared_ptr<const TargetChoice> peer{};

  [[nodiscard]] bool is_matched() const { return rule || peer; }
};

// The kernel set of a built-in target, or null.
const kernels::KernelSet* find_kernel_set(std::string_view name);

// The PATH of plugin:PATH.
std::optional<std::string> plugin_path(const std::string& name);

// `rounding` and `limits` are passed to a built-in target.
Result<TargetChoice> choose_target(const std::string& name, kernels::Rounding rounding,
                                   const Limits& limits);

}  // namespace litecheck::harness
