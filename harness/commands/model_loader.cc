#include "harness/commands/model_loader.h"

#include "harness/commands/case_loader.h"
#include "harness/commands/npy.h"
#include "harness/judge/layers.h"
#include "kernels/interpreter.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// Enough for what a first invocation leaves to be read, changed and read again.
constexpr size_t kInvocationsWithState = 3;

size_t invocation_count(const Model& model) { return has_state(model) ? kInvocationsWithState : 1; }

Result<std::vector<Feed>> read_user_inputs(const Subgraph& graph,
                                           const std::vector<std::string>& paths,
                                           const Limits& limits) {
  LITECHECK_REQUIRE(paths.size() == graph.inputs.size(),
                    "the model has {} inputs and got {}; give --input once for each, in order",
                    graph.inputs.size(), paths.size());
  std::vector<Feed> feeds;
  for (size_t i = 0; i < paths.size(); ++i) {
    const Tensor& input = graph.tensor(graph.inputs[i]);
    Result<Buffer> data = read_file(paths[i], max_file_bytes(limits));
    if (data) data = read_input_data(data->bytes(), input);
    LITECHECK_REQUIRE(data, "--input {}: {}", printable_line(paths[i]), data.error());
    feeds.push_back({input.shape, *data});
  }
  return feeds;
}

// How often a layer has no result on the built-in kernels.
Result<size_t> count_stand_ins(const Model& model, size_t subgraph, const EntryInputs& inputs,
                               const Limits& limits) {
  Random random(0);
  LayerJudge clean(
      model, {}, {.tensors = limits},
      {.run_clean =
           [&](const Subgraph& layer) { return kernels::run_graph(layer, {.limits = limits}); },
       .stand_in =
           [&](const Tensor& tensor) {
             return generated_data(tensor, inputs.guess.integers, random);
           }});
  return clean.walk(subgraph, inputs.invocations).transform([](const Chain& chain) {
    return chain.stand_ins;
  });
}

bool calls_subgraphs(const Subgraph& graph) {
  return std::ranges::any_of(graph.operators, [](const Operator& op) {
    return is_control(op.code) && !called_subgraphs(op).empty();
  });
}

}  // namespace

Result<LoadedModel> load_model(const ModelPlan& plan, const Limits& limits) {
  const std::string name = printable_line(plan.file.string());
  const Result<Buffer> content = read_file(plan.file, max_file_bytes(limits));
  LITECHECK_REQUIRE(content, "{}: {}; give a .tflite file", name, content.error());
  Result<ModelFile> file = read_model(content->bytes(), limits);
  LITECHECK_REQUIRE(file, "{}: {}", name, file.error());
  LoadedModel loaded{*content, file->metadata, file->model, {}, file->deviations};
  for (const Subgraph& graph : loaded.model.subgraphs) {
    const Status sound = validate(graph, limits);
    LITECHECK_REQUIRE(sound, "{}: {}", name, sound.error());
  }
  if (!plan.inputs.empty()) {
    const Result<std::vector<Feed>> feeds =
        read_user_inputs(loaded.model.main(), plan.inputs, limits);
    LITECHECK_TRY(feeds);
    loaded.given.assign(invocation_count(loaded.model), *feeds);
  } else if (file->metadata.contains("litecheck/input/0")) {
    const Result<Case> stored = to_case(std::move(*file), limits);
    LITECHECK_REQUIRE(stored, "{}: {}", name, stored.error());
    loaded.given = feeds_of(bound_sequence(*stored));
  }
  return loaded;
}

Result<EntryInputs> inputs_for(const LoadedModel& loaded, size_t subgraph, uint64_t seed,
                               const Limits& limits) {
  const Subgraph& graph = loaded.model.subgraphs[subgraph];
  const bool is_given = subgraph == 0 && !loaded.given.empty();
  const std::vector<Guess> guesses = is_given ? std::vector<Guess>(1) : guesses_for(graph);
  Result<EntryInputs> best;
  size_t fewest = SIZE_MAX;
  for (const Guess& guess : guesses) {
    EntryInputs inputs{is_given ? loaded.given : Invocations{}, guess};
    for (Random random(seed);
         !is_given && inputs.invocations.size() < invocation_count(loaded.model);)
      inputs.invocations.push_back(generated_feeds(graph, guess, random));
    if (guesses.size() == 1 && !calls_subgraphs(graph)) return inputs;
    const Result<size_t> stand_ins = count_stand_ins(loaded.model, subgraph, inputs, limits);
    // Each further guess could take as long to meet the limit.
    if (!stand_ins) return fewest == SIZE_MAX ? std::unexpected(stand_ins.error()) : best;
    if (*stand_ins < fewest) std::tie(best, fewest) = std::pair(std::move(inputs), *stand_ins);
    if (fewest == 0) break;
  }
  return best;
}

}  // namespace litecheck::harness
