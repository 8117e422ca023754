#include "harness/measure/power/graph_search.h"

#include <ranges>

#include "cases/graphs/graph_generator.h"
#include "cases/graphs/graph_text.h"
#include "harness/judge/judge.h"
#include "harness/measure/power/rewrite.h"

namespace litecheck::harness::power {
namespace {

void try_graph_fault(const oracle::GraphTrial& graph, uint64_t index, GraphRecord& record) {
  ++record.graphs;
  const std::optional<Outcome> outcome = record.fault->run(graph.test.model, graph.trial.graph);
  if (!outcome) return;
  ++record.reached;
  const Verdict verdict = judge(graph.trial, *outcome).verdict;
  record.refused += verdict == Verdict::kRefused;
  // The graph must fail by the mistake alone.
  if (verdict == Verdict::kFailed &&
      judge(graph.trial, run_model(graph.test.model, graph.trial.graph)).is_right())
    record.hits.push_back(index);
}

}  // namespace

size_t GraphSurvey::found() const {
  return static_cast<size_t>(
      std::ranges::count_if(records, [](const GraphRecord& one) { return !one.hits.empty(); }));
}

std::string GraphSurvey::text() const {
  std::string text =
      "| Id | Fault | After | First hit | Hits | In graphs | Reached | Refused |\n"
      "|---|---|---|---|---|---|---|---|\n";
  for (const GraphRecord& one : records) {
    text += std::format("| {} | {} | {} | {} | {} | {} | {} | {} |\n", one.fault->id,
                        one.fault->mistake, one.fault->source,
                        one.hits.empty() ? "-" : std::to_string(one.hits[0]), one.hits.size(),
                        one.graphs, one.reached, one.refused);
  }
  text += std::format("\n{} of {} faults are found.\n\n| Fusion | Graphs |\n|---|---|\n", found(),
                      records.size());
  for (const auto& [name, count] : std::views::zip(kFusionNames, fused))
    text += std::format("| {} | {} |\n", name, count);
  for (const std::string& alarm : alarms) text += "\n" + alarm;
  return text + std::format("\n{} alarms on legal fusions.\n", alarms.size());
}

Result<GraphSurvey> survey_graphs(uint64_t seed, uint64_t graphs) {
  GraphSurvey survey;
  for (const GraphFault& fault : graph_faults()) survey.records.push_back({&fault});
  for (uint64_t index = 0; index < graphs; ++index) {
    const Result<oracle::GraphTrial> graph = cases::generate_graph(seed, index, {});
    LITECHECK_TRY(graph);
    for (GraphRecord& record : survey.records) {
      if (index < kGraphsForFaults && record.hits.size() < kEnoughHits)
        try_graph_fault(*graph, index, record);
    }
    Model model = graph->test.model;
    const auto used = fuse_legally(model, graph->trial.graph);
    for (size_t i = 0; i < used.size(); ++i) survey.fused[i] += used[i];
    const Judgement judgement =
        judge(graph->trial, run_model(std::move(model), graph->trial.graph));
    if (judgement.is_right()) continue;
    std::string& alarm =
        survey.alarms.emplace_back(std::format("Graph {}: {}\n", index, judgement.detail));
    for (const cases::Line& line : cases::graph_text(graph->test))
      alarm += std::format("  {:12}{}\n", line.label, line.text);
  }
  return survey;
}

}  // namespace litecheck::harness::power
