#include "harness/commands/layer_list.h"

#include "model/text.h"

namespace litecheck::harness {

std::vector<size_t> list_layers(const LoadedModel& loaded, Report& report) {
  for (const std::string& deviation : loaded.deviations) report.remarks.add(deviation);
  std::vector<size_t> first_layers;
  for (const auto& [subgraph, graph] : std::views::enumerate(loaded.model.subgraphs)) {
    first_layers.push_back(report.layers.size());
    for (size_t index = 0; index < graph.operators.size(); ++index) {
      const size_t earlier_warnings = report.warnings.size();
      check_rules(graph, index, report.warnings);
      for (RuleWarning& warning : report.warnings | std::views::drop(earlier_warnings))
        warning.layer = report.layers.size();
      const Operator& op = graph.operators[index];
      LayerReport& layer = report.layers.emplace_back(
          LayerReport{static_cast<size_t>(subgraph),
                      op.custom_name.empty() ? op_name(op.code) : printable_line(op.custom_name)});
      layer.judgement.reason = "the run did not get to it";
      if (op.outputs.empty()) continue;
      layer.name = printable_line(graph.tensor(op.outputs[0]).name);
      layer.type = type_name(graph.tensor(op.outputs[0]).type);
    }
  }
  return first_layers;
}

}  // namespace litecheck::harness
