#include <nlohmann/json.hpp>

#include "harness/report/report.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

using Json = nlohmann::ordered_json;

Json tally_json(const Tally& tally) {
  Json json{{"cases", tally.cases},     {"checked", tally.checked},
            {"values", tally.values},   {"saturated", tally.saturated},
            {"refused", tally.refused}, {"fell_back", tally.fell_back},
            {"failed", tally.failed},   {"known", tally.known},
            {"skipped", tally.skipped}, {"compared", tally.compared}};
  for (const oracle::Tier tier : oracle::kTiers) {
    json["tiers"][std::string(oracle::tier_name(tier))] = tally.tiers[static_cast<size_t>(tier)];
  }
  json["spread"] = tally.spread;
  return json;
}

void add_error_size(Json& json, const ErrorSize& error) {
  if (error.steps > 0) json["error_steps"] = error.steps;
  if (error.share > 0) json["error_share"] = error.share;
  if (error.is_unbounded) json["error_unbounded"] = true;
}

Json cause_json(const Report& report, const CauseReport& cause,
                std::span<const ListedFinding> all) {
  const auto number_of = [&](const ListedFinding& one) {
    return std::ranges::lower_bound(all, one.lead, {}, &ListedFinding::lead) - all.begin();
  };
  Json json{
      {"findings", cause.listed | std::views::transform(number_of) | std::ranges::to<std::set>()},
      {"example", number_of(cause.listed.front())},
      {"severity", kSeverityNames[static_cast<size_t>(cause.severity)]},
      {"tier", oracle::tier_name(cause.tier)},
      {"count", cause.count},
      {"cases", cause.out_of},
      {"summary", cause_text(report, cause)}};
  add_error_size(json, cause.error);
  return json;
}

Json finding_json(const Finding& finding) {
  Json json{{"op", op_name(finding.op)},        {"type", type_name(finding.type)},
            {"kind", kind_name(finding.kind)},  {"tier", oracle::tier_name(finding.tier)},
            {"count", finding.count},           {"conditions", finding.conditions},
            {"reproducer", finding.reproducer}, {"input_values", finding.input_values},
            {"detail", finding.detail},         {"log", finding.log},
            {"replay", finding.replay}};
  json["ops"] = finding.ops | std::views::transform(op_name) | std::ranges::to<std::vector>();
  if (finding.kind == FailureKind::kMismatch) add_error_size(json, finding.error);
  if (!finding.kernel.empty()) json["kernel"] = finding.kernel;
  if (!finding.alternatives.empty()) json["alternatives"] = finding.alternatives;
  if (!finding.remark.empty()) json["note"] = finding.remark;
  if (!finding.source.empty()) json["source"] = finding.source;
  if (finding.layer) json["layer"] = *finding.layer;
  return json;
}

Json listed_json(const Report& report, const ListedFinding& listed) {
  Json json = finding_json(report.findings[listed.lead]);
  for (const size_t other : listed.others)
    json["also"].push_back(finding_json(report.findings[other]));
  return json;
}

Json refusals_json(const std::vector<Refusal>& refusals) {
  Json list = Json::array();
  for (const Refusal& refusal : refusals)
    list.push_back({{"reason", refusal.reason}, {"count", refusal.count}});
  return list;
}

Json cell_json(const CellReport& cell) {
  Json json{{"op", op_name(cell.op)}, {"type", type_name(cell.type)}};
  if (!cell.kernel.empty()) json["kernel"] = cell.kernel;
  json.update(tally_json(cell.tally));
  json["refusals"] = refusals_json(cell.refusals);
  if (cell.pairs.reachable > 0)
    json["pairs"] = {{"reached", cell.pairs.reached},
                     {"reachable", cell.pairs.reachable},
                     {"missed", cell.pairs.missed}};
  if (!cell.stopped.empty()) json["stopped"] = cell.stopped;
  if (!cell.rounding) return json;
  json["rule"] = cell.rounding->rule;
  json["fits"] = cell.rounding->fits;
  json["left_out"] = cell.tally.cases - cell.tally.compared;
  for (const auto& [rule, cases] : cell.rounding->closest)
    json["closest"].push_back({{"rule", rule}, {"cases", cases}});
  return json;
}

Json graphs_json(const GraphReport& graphs) {
  Json json = tally_json(graphs.tally);
  json["output_values"] = graphs.output_values;
  json["sharp_values"] = graphs.sharp_values;
  json["refusals"] = refusals_json(graphs.refusals);
  return json;
}

Json known_json(const KnownReport& known) {
  Json json{{"op", op_name(known.op)},       {"type", type_name(known.type)},
            {"kind", kind_name(known.kind)}, {"line", known.line},
            {"reason", known.reason},        {"count", known.hits},
            {"stale", known.is_stale()}};
  if (!known.included_file.empty()) json["file"] = known.included_file;
  return json;
}

Json layer_json(const LayerReport& layer) {
  const LayerJudgement& judgement = layer.judgement;
  return {{"op", layer.op},
          {"name", layer.name},
          {"type", layer.type},
          {"subgraph", layer.subgraph},
          {"verdict", lower_case(verdict_name(layer))},
          {"reason", judgement.reason},
          {"generated_operands", judgement.has_generated_operands},
          {"error", judgement.error},
          {"drift", judgement.drift},
          {"drifted_share", judgement.drifted_share}};
}

Json warning_json(const RuleWarning& warning) {
  return {{"layer", warning.layer}, {"tensor", warning.tensor}, {"text", warning.text}};
}

template <typename Item>
Json list_of(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

}  // namespace

std::string to_json(const Report& report) {
  Json json{{"command", report.command}, {"target", report.target}, {"level", report.level}};
  if (!report.adapter.empty()) json["adapter"] = report.adapter;
  if (report.match) json["match"] = *report.match;
  if (!report.criteria.empty()) json["criteria"] = report.criteria;
  if (report.seed) json["seed"] = *report.seed;
  json["exit_status"] = report.exit_status();
  json["interrupted"] = report.interrupted;
  json["seconds"] = report.seconds;
  json.update(tally_json(report.total()));
  const std::vector<ListedFinding> listed = listed_findings(report);
  json["causes"] = Json::array();
  for (const CauseReport& cause : ranked_causes(report))
    json["causes"].push_back(cause_json(report, cause, listed));
  json["findings"] = Json::array();
  for (const ListedFinding& one : listed) json["findings"].push_back(listed_json(report, one));
  json["more_findings"] = report.more_findings;
  json["cells"] = list_of(report.cells, cell_json);
  if (!report.kernels.empty()) json["kernels"] = list_of(report.kernels, cell_json);
  if (report.graphs) json["graphs"] = graphs_json(*report.graphs);
  json["known_failures"] = list_of(report.known, known_json);
  if (report.command == "model") {
    json["layers"] = list_of(report.layers, layer_json);
    json["unchecked"] = report.unchecked_layers();
    json["warnings"] = list_of(report.warnings, warning_json);
    json["whole_model"] = report.whole_model;
  }
  json["not_checked"] = report.not_checked.lines();
  json["errors"] = report.errors.lines();
  json["notes"] = report.remarks.lines();
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace litecheck::harness
