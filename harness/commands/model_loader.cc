#include "harness/commands/model_loader.h"

#include "harness/commands/case_loader.h"
#include "harness/commands/npy.h"
#include "harness/commands/stand_ins.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

Status feed_user_inputs(Subgraph& graph, const std::vector<std::string>& paths,
                        const Limits& limits) {
  LITECHECK_REQUIRE(paths.size() == graph.inputs.size(),
                    "the model has {} inputs and got {}; give --input once for each, in order",
                    graph.inputs.size(), paths.size());
  for (size_t i = 0; i < paths.size(); ++i) {
    Tensor& input = graph.tensor(graph.inputs[i]);
    Result<Buffer> data = read_file(paths[i], max_file_bytes(limits));
    if (data) data = read_input_data(data->bytes(), input);
    LITECHECK_REQUIRE(data, "--input {}: {}", printable_line(paths[i]), data.error());
    input.data = *data;
  }
  return {};
}

}  // namespace

Result<LoadedModel> load_model(const ModelPlan& plan, const Limits& limits) {
  const std::string name = printable_line(plan.file.string());
  const Result<Buffer> content = read_file(plan.file, max_file_bytes(limits));
  LITECHECK_REQUIRE(content, "{}: {}; give a .tflite file", name, content.error());
  Result<ModelFile> file = read_model(content->bytes(), limits);
  LITECHECK_REQUIRE(file, "{}: {}", name, file.error());
  LoadedModel loaded{*content, file->metadata, file->model, 1, file->deviations};

  for (Subgraph& graph : loaded.model.subgraphs) {
    StandIns stand_ins(graph, plan.seed);
    for (const int32_t index : graph.inputs) stand_ins.supply(graph, index);
  }
  if (!plan.inputs.empty()) {
    LITECHECK_TRY(feed_user_inputs(loaded.model.main(), plan.inputs, limits));
  } else if (file->metadata.contains("litecheck/input/0")) {
    const Result<Case> stored = to_case(std::move(*file), limits);
    LITECHECK_REQUIRE(stored, "{}: {}", name, stored.error());
    loaded.model.main() = bound_graph(*stored, 0);
    loaded.invocations = stored->invocations.size();
  }

  for (Subgraph& graph : loaded.model.subgraphs) {
    for (size_t layer = 0; layer < graph.operators.size(); ++layer) {
      const Status mended = mend_shapes(graph, layer, limits, loaded.deviations);
      LITECHECK_REQUIRE(mended, "{}: layer {}: {}", name, layer, mended.error());
    }
    const Status sound = validate(graph, limits);
    LITECHECK_REQUIRE(sound, "{}: {}", name, sound.error());
  }
  return loaded;
}

}  // namespace litecheck::harness
