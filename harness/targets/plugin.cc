#include "harness/targets/plugin.h"

#include <dlfcn.h>

#include "harness/targets/code_coverage.h"
#include "harness/targets/kernel_call.h"
#include "harness/targets/runtime_call.h"
#include "harness/targets/serve.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

Outcome outcome_of(const char* reason) {
  if (reason == nullptr) return {Outcome::Kind::kDone};
  return {.kind = Outcome::Kind::kRefused, .detail = printable_line(reason)};
}

class LoadedKernels final : public KernelLibrary {
 public:
  explicit LoadedKernels(const litecheck_kernel* kernels) : kernels_(kernels) {}

  Memory& memory() override { return fenced_memory(); }

  std::expected<size_t, Outcome> scratch_bytes(size_t kernel,
                                               const kernels::Params& params) override {
    return kernels_[kernel].scratch_bytes(&params);
  }

  Outcome call(size_t kernel, const kernels::Params& params,
               std::span<uint8_t* const> at) override {
    const litecheck_buffers buffers{at[0],
                                    at[1],
                                    at[2],
                                    reinterpret_cast<const int32_t*>(at[3]),
                                    reinterpret_cast<const int32_t*>(at[4]),
                                    reinterpret_cast<const float*>(at[5]),
                                    at[6],
                                    at[7]};
    return outcome_of(kernels_[kernel].run(&params, &buffers));
  }

 private:
  const litecheck_kernel* kernels_;
};

void add_output(const litecheck_request* request, const int32_t* shape, size_t rank,
                const void* data, size_t size) {
  auto& outcome = *static_cast<Outcome*>(request->context);
  outcome.shapes.emplace_back(shape, shape + rank);
  outcome.outputs.push_back(Buffer::copy_of(ByteSpan(static_cast<const uint8_t*>(data), size)));
}

size_t arena_bytes(const litecheck_target& target, ByteSpan file, const Subgraph* graph) {
  if (target.arena_bytes == nullptr) return 0;
  const TensorTotals totals = tensor_totals(file, graph);
  return target.arena_bytes(totals.bytes, totals.count);
}

}  // namespace

Result<Plugin> Plugin::adopt(const litecheck_target& target) {
  Result<Declaration> declaration = declaration_of(target);
  LITECHECK_TRY(declaration);
  return Plugin(target, std::move(*declaration));
}

Result<Plugin> Plugin::load(const std::filesystem::path& path) {
  make_profiles_add_up(path);
  // A bare name would be looked for among the system's libraries.
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  LITECHECK_REQUIRE(library != nullptr, "it cannot be loaded: {}", dlerror());
  save_counts_on_death(library);
  const void* target = dlsym(library, "litecheck_plugin");
  LITECHECK_REQUIRE(target != nullptr,
                    "it does not export litecheck_plugin, which LITECHECK_KERNELS or "
                    "LITECHECK_RUNTIME defines");
  Result<Plugin> plugin = adopt(*static_cast<const litecheck_target*>(target));
  if (plugin)
    plugin->run_again_ =
        reinterpret_cast<decltype(run_again_)>(dlsym(library, "litecheck_run_again"));
  return plugin;
}

Outcome Plugin::run(const Subgraph& graph, const BufferLayout& layout) const {
  if (declaration_.is_kernel_level()) {
    LoadedKernels kernels(target_->kernels);
    return run_kernel(graph, layout, declaration_, kernels);
  }
  const Frame request = run_request(graph);
  return run_runtime(request.blobs[0].bytes(), std::span(request.blobs).subspan(1),
                     validate(graph, {}) ? &graph : nullptr, layout);
}

Outcome Plugin::run(ByteSpan file, std::span<const Buffer> inputs, const BufferLayout& layout,
                    const Limits& limits, std::span<const Frame> agains) const {
  Result<Subgraph> graph = graph_with_inputs(file, inputs, limits);
  for (const Frame& again : agains) {
    Result<std::vector<Feed>> feeds =
        graph.and_then([&](const Subgraph& main) { return read_feeds(again, main, limits); });
    if (!feeds) return {.kind = Outcome::Kind::kNotTried, .detail = feeds.error()};
    graph->later_feeds.push_back(std::move(*feeds));
  }
  if (!declaration_.is_kernel_level()) {
    return run_runtime(file, inputs, graph ? &*graph : nullptr, layout);
  }
  return graph ? run(*graph, layout)
               : Outcome{.kind = Outcome::Kind::kNotTried, .detail = graph.error()};
}

Outcome Plugin::run_runtime(ByteSpan file, std::span<const Buffer> inputs, const Subgraph* graph,
                            const BufferLayout& layout) const {
  const auto later = graph == nullptr ? std::span<const std::vector<Feed>>{} : graph->later_feeds;
  if (!later.empty() && run_again_ == nullptr) return cannot_run_again();
  const size_t arena_size = arena_bytes(*target_, file, graph);
  const std::vector<Piece> pieces = runtime_pieces(file, arena_size, inputs, graph);
  std::vector<litecheck_bytes> placed(inputs.size());
  const auto call = [&](std::span<uint8_t* const> at) {
    for (size_t i = 0; i < inputs.size(); ++i) placed[i] = {at[2 + i], inputs[i].size()};
    Outcome answer{Outcome::Kind::kDone};
    const litecheck_request request{{at[0], file.size()}, placed.data(), placed.size(), at[1],
                                    arena_size,           add_output,    &answer};
    const char* reason = target_->run_model(&request);
    std::vector<litecheck_bytes> shapes(inputs.size());
    for (size_t step = 0; step < later.size() && reason == nullptr; ++step) {
      for (auto&& [feed, shape, data] : std::views::zip(later[step], shapes, placed)) {
        shape = {feed.shape.data(), std::span(feed.shape).size_bytes()};
        data = {feed.data.bytes().data(), feed.data.size()};
      }
      reason = run_again_(&request, shapes.data());
    }
    return reason == nullptr ? std::move(answer) : outcome_of(reason);
  };
  return run_guarded(graph, pieces, {}, layout, fenced_memory(), std::cref(call));
}

Frame Plugin::answer(const Frame& request, const Limits& limits) const {
  if (request.tag == kHelloTag) return hello_reply(declaration_);
  if (request.tag != kPlacedRunTag && request.tag != kRunTag) return refusal("unknown tag");
  const Result<PlacedRun> asked =
      request.tag == kRunTag ? PlacedRun{request.blobs, {}, {}} : read_placed_request(request);
  if (!asked) return refusal(asked.error());
  if (asked->blobs.empty()) return refusal("the request has no model");
  return to_reply(
      run(asked->blobs[0].bytes(), asked->blobs.subspan(1), asked->layout, limits, asked->agains));
}

}  // namespace litecheck::harness
