#pragma once

#include <filesystem>

#include "harness/targets/declaration.h"
#include "model/validate.h"

namespace litecheck::harness {

// A user's kernels or runtime, in this process.
class Plugin {
 public:
  static Result<Plugin> adopt(const litecheck_target& target);
  // The library stays loaded.
  static Result<Plugin> load(const std::filesystem::path& path);

  [[nodiscard]] const Declaration& declaration() const { return declaration_; }

  // `kernel` is as for `run_kernel`.
  [[nodiscard]] Outcome run(const Subgraph& graph, const BufferLayout& layout,
                            std::string_view kernel = {}) const;
  // A runtime gets the file as it is, whether or not litecheck can read it.
  [[nodiscard]] Outcome run(ByteSpan file, std::span<const Buffer> inputs,
                            const BufferLayout& layout, const Limits& limits,
                            std::span<const Frame> agains = {}, std::string_view kernel = {}) const;

  // The reply to one request of the exec: protocol.
  [[nodiscard]] Frame answer(const Frame& request, const Limits& limits) const;

 private:
  Plugin(const litecheck_target& target, Declaration declaration)
      : target_(&target), declaration_(std::move(declaration)) {}

  // `graph` is null for a file that litecheck cannot read. It has the later invocations.
  [[nodiscard]] Outcome run_runtime(ByteSpan file, std::span<const Buffer> inputs,
                                    const Subgraph* graph, const BufferLayout& layout) const;

  const litecheck_target* target_;
  Declaration declaration_;
  decltype(&litecheck_run_again) run_again_ = nullptr;
};

}  // namespace litecheck::harness
