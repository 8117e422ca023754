#include "harness/targets/target_choice.h"

#include <cstdlib>
#include <filesystem>
#include <format>

#include "kernels/sets/kernel_sets.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

namespace fs = std::filesystem;

// Stays valid even if the program is rebuilt during a run.
constexpr const char* kThisProgram = "/proc/self/exe";

constexpr std::string_view kExec = "exec:";
constexpr std::string_view kGpu = "litert:gpu";

struct Shim {
  std::string_view target;
  std::string_view script;
  std::string_view argument;
  // Not with a delegate, which takes or leaves a model's subgraphs together.
  bool takes_bundles = false;
};
constexpr std::array kShims{
    Shim{"litert:ref", "litert.py", "BUILTIN_REF", true},
    Shim{"litert:builtin", "litert.py", "BUILTIN_WITHOUT_DEFAULT_DELEGATES", true},
    Shim{"litert:xnnpack", "litert.py", "BUILTIN"},
    Shim{kGpu, "litert_gpu.py", ""},
    Shim{"tflm", "tflm.py", ""},
};

TargetChoice shim_target(const Shim& shim) {
  const fs::path prefix = fs::read_symlink(kThisProgram).parent_path().parent_path();
  const fs::path shims = prefix / "share/litecheck/shims";
  // `./dev` makes this one, beside the build's folder. An installed program has none.
  const fs::path own_python = prefix.parent_path() / "venv/bin/python";
  const char* chosen_python = std::getenv("LITECHECK_PYTHON");
  const std::string python = chosen_python != nullptr ? chosen_python
                             : fs::exists(prefix / "CMakeCache.txt") && fs::exists(own_python)
                                 ? own_python.string()
                                 : "python3";
  TargetChoice choice{
      .name = std::string(shim.target),
      .command = {python, shims / shim.script},
      .advice = std::format("if a module is missing, install the runtimes with "
                            "`python3 -m venv V && V/bin/pip install "
                            "--no-deps -r {}`, and set LITECHECK_PYTHON=V/bin/python",
                            shell_word(shims / "requirements.txt")),
      .renews = true,
      .takes_bundles = shim.takes_bundles};
  if (!shim.argument.empty()) choice.command.emplace_back(shim.argument);
  if (shim.target == kGpu) {
    // It compiles shaders for each model: seconds of work for one op, and more for a network.
    choice.timeout = Seconds{60};
    choice.speed = Speed::kSlow;
    choice.own_type = DataType::FLOAT32;
    choice.half_precision_argument = "float16";
  }
  return choice;
}

}  // namespace

const kernels::KernelSet* find_kernel_set(std::string_view name) {
  const auto sets = kernels::kernel_sets();
  const auto set = std::ranges::find(sets, lower_case(name), &kernels::KernelSet::name);
  return set == sets.end() ? nullptr : &*set;
}

std::optional<std::string> plugin_path(const std::string& name) {
  constexpr std::string_view kPlugin = "plugin:";
  if (!lower_case(name).starts_with(kPlugin)) return std::nullopt;
  return name.substr(kPlugin.size());
}

std::vector<std::string> files_of_target(const std::string& name) {
  if (const std::optional<std::string> path = plugin_path(name)) return {*path};
  if (!lower_case(name).starts_with(kExec)) return {};
  std::string command = name.substr(kExec.size());
  std::ranges::replace_if(
      command, [](char c) { return std::string_view("'\";&|<=:").contains(c); }, ' ');
  return command | std::views::split(' ') | std::ranges::to<std::vector<std::string>>();
}

Result<TargetChoice> choose_target(const std::string& name, kernels::Rounding rounding,
                                   const Limits& limits) {
  const std::string plain = lower_case(name);
  if (find_kernel_set(plain) != nullptr) {
    return TargetChoice{
        .name = plain,
        .origin = TargetChoice::Origin::kBuiltIn,
        .command = {kThisProgram, "serve", "--target", plain, "--rounding",
                    rounding == kernels::Rounding::kSingle ? "single" : "double",
                    "--max-tensor-bytes", std::to_string(limits.tensor_bytes)},
        .advice = "check that /proc is mounted and that this user may start processes"};
  }
  if (plain == "recorded") return TargetChoice{plain, TargetChoice::Origin::kRecorded};
  if (const auto* shim = std::ranges::find(kShims, plain, &Shim::target); shim != kShims.end()) {
    return shim_target(*shim);
  }
  if (const std::optional<std::string> path = plugin_path(name)) {
    LITECHECK_REQUIRE(!path->empty(), "plugin: needs a path, as in plugin:./my_kernels.so");
    return TargetChoice{.name = name,
                        .command = {kThisProgram, "serve", "--target", name, "--max-tensor-bytes",
                                    std::to_string(limits.tensor_bytes)},
                        .advice = "docs/plugins.md shows how to build one, with sanitizers too"};
  }

  if (plain.starts_with(kExec)) {
    const std::string command = name.substr(kExec.size());
    LITECHECK_REQUIRE(!trimmed(command).empty(), "exec: needs a command, as in exec:./my_runner");
    return TargetChoice{.name = name,
                        .command = {"/bin/sh", "-c", command},
                        .advice =
                            "check that the command runs from this folder and answers the "
                            "hello frame (docs/targets.md)",
                        .speed = Speed::kUnknown};
  }
  std::vector<std::string_view> names;
  for (const kernels::KernelSet& set : kernels::kernel_sets()) names.push_back(set.name);
  for (const Shim& shim : kShims) names.push_back(shim.target);
  return fail("unknown target '{}'; use {}, recorded, plugin:PATH or exec:COMMAND",
              printable_line(name), joined(names, ", "));
}

}  // namespace litecheck::harness
