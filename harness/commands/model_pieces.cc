#include "harness/commands/model_pieces.h"

#include "cases/graphs/prune.h"
#include "harness/commands/model_loader.h"
#include "harness/triage/trace.h"
#include "model/text.h"

namespace litecheck::harness {

Result<ModelPieces> ModelPieces::of(const ModelPlan& plan, const RunSettings& settings) {
  // With real weights, intervals are too wide to judge anything after more layers than this.
  constexpr size_t kMaxLayers = 4;
  const std::string name = printable_line(plan.file.string());
  const Result<LoadedModel> loaded = load_model(plan, settings.limits);
  LITECHECK_TRY(loaded);
  Result<EntryInputs> inputs = inputs_for(*loaded, 0, plan.seed, settings.limits);
  LITECHECK_REQUIRE(inputs, "{}: {}", name, inputs.error());
  inputs->invocations.resize(1);

  ModelPieces pieces(settings);
  pieces.whole_ = case_with_inputs(loaded->model, inputs->invocations);
  pieces.trace_ = trace(pieces.whole_, settings.limits);
  LITECHECK_REQUIRE(!pieces.trace_.empty(),
                    "{}: the built-in kernels cannot run all of it; `litecheck model` says why",
                    name);
  Subgraph& graph = pieces.whole_.model.main();
  for (auto&& [stored, traced] : std::views::zip(graph.tensors, pieces.trace_[0].tensors)) {
    stored.shape = traced.shape;
    stored.open_axes = 0;
  }
  const std::set<int32_t> changing = cases::changing_tensors(graph);
  std::vector<size_t> layers;
  for (size_t step = 0; step < graph.operators.size(); ++step) {
    const std::vector<int32_t>& outputs = graph.operators[step].outputs;
    if (!outputs.empty() && changing.contains(outputs[0])) layers.push_back(step);
  }
  for (size_t length = 2; length <= kMaxLayers; ++length) {
    for (size_t first = 0; first + length <= layers.size(); ++first)
      pieces.runs_.emplace_back(layers[first], layers[first + length - 1] + 1);
  }
  LITECHECK_REQUIRE(!pieces.runs_.empty(), "{}: it has fewer than two layers", name);
  return pieces;
}

Result<oracle::GraphTrial> ModelPieces::piece(size_t index) const {
  const auto [first, last] = runs_.at(index);
  Case test = whole_;
  cases::cut(test, trace_, last, SIZE_MAX);
  cases::cut(test, trace_, 0, first);
  cases::prune(test);
  Result<oracle::GraphTrial> made =
      oracle::make_graph_trial(std::move(test), criteria_, {.tensors = limits_});
  LITECHECK_REQUIRE(
      made && oracle::has_one_answer(made->trial.expectation.tier) && made->sharpness.judged > 0,
      "no piece has a value that can be judged from its inputs and outputs alone");
  return made;
}

}  // namespace litecheck::harness
