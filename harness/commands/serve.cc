#include "harness/commands/serve.h"

#include "harness/commands/case_loader.h"
#include "harness/commands/worker_batch.h"
#include "harness/targets/plugin.h"

namespace litecheck::harness {
namespace {

// The kernels take stored shapes on trust, and a user's file may have stale ones.
Outcome run_with_mended_shapes(const Subgraph& graph, const kernels::Settings& settings) {
  Outcome outcome = kernels::outcome_of(graph, settings);
  if (outcome.kind != Outcome::Kind::kRefused) return outcome;
  Subgraph mended = graph;
  std::set<std::string> deviations;
  for (size_t layer = 0; layer < mended.operators.size(); ++layer) {
    if (!mend_shapes(mended, layer, settings.limits, deviations)) return outcome;
  }
  return deviations.empty() ? outcome : kernels::outcome_of(mended, settings);
}

}  // namespace

Status serve_kernels(const kernels::Settings& settings) {
  const Runner run = [&](const Subgraph& graph) { return run_with_mended_shapes(graph, settings); };
  const auto reply = [&](const Frame& request) {
    return request.tag == kBatchTag ? answer_batch(request, run)
                                    : answer(request, run, settings.limits);
  };
  return serve_frames(reply, settings.limits);
}

Status serve_plugin(const std::filesystem::path& path, const Limits& limits) {
  const Result<Plugin> plugin = Plugin::load(path);
  const Runner run = [&](const Subgraph& graph) { return plugin->run(graph, layout_for(graph)); };
  const auto reply = [&](const Frame& request) {
    if (!plugin) return hello_reply(std::unexpected(plugin.error()));
    return request.tag == kBatchTag ? answer_batch(request, run) : plugin->answer(request, limits);
  };
  return serve_frames(reply, limits);
}

}  // namespace litecheck::harness
