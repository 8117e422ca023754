#include "harness/commands/serve.h"

#include "harness/commands/worker_batch.h"
#include "harness/targets/plugin.h"
#include "harness/targets/serve.h"
#include "kernels/runtime.h"
#include "oracle/workload.h"

namespace litecheck::harness {

namespace {

Invoker load_on_kernels(const Model& model, const kernels::Settings& settings) {
  return std::bind_front(&kernels::Runtime::invoke, std::make_shared<kernels::Runtime>(
                                                        model, settings, oracle::shape_outputs));
}

}  // namespace

Status serve_kernels(const kernels::Settings& settings) {
  Server server([&](const Model& model) { return load_on_kernels(model, settings); },
                settings.limits);
  const BatchRunner run = [&](const Subgraph& graph, std::string_view /*kernel*/) {
    return kernels::outcome_of(graph, settings);
  };
  const auto reply = [&](const Frame& request) {
    return request.tag == kBatchTag ? answer_batch(request, run) : server.answer(request);
  };
  return serve_frames(reply, settings.limits);
}

Status serve_plugin(const std::filesystem::path& path, const Limits& limits) {
  const Result<Plugin> plugin = Plugin::load(path);
  const BatchRunner run = [&](const Subgraph& graph, std::string_view kernel) {
    return plugin->run(graph, layout_for(graph), kernel);
  };
  const auto reply = [&](const Frame& request) {
    if (!plugin) return hello_reply(std::unexpected(plugin.error()));
    return request.tag == kBatchTag ? answer_batch(request, run) : plugin->answer(request, limits);
  };
  return serve_frames(reply, limits);
}

}  // namespace litecheck::harness
