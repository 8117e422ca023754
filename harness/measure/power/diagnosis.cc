#include "harness/measure/power/diagnosis.h"

#include <cstdio>
#include <cstdlib>
#include <print>

#include "harness/commands/check.h"
#include "harness/measure/power/pairs.h"
#include "harness/measure/power/search.h"
#include "harness/targets/serve.h"
#include "harness/triage/common_causes.h"
#include "harness/triage/diagnosis.h"
#include "model/text.h"
#include "oracle/workload.h"

namespace litecheck::harness::power {

namespace {

Subgraph with_shaped_outputs(Subgraph graph) {
  const auto is_open = [&](int32_t index) { return graph.tensor(index).open_axes != 0; };
  if (std::ranges::any_of(graph.outputs, is_open)) oracle::shape_outputs(graph);
  return graph;
}

}  // namespace

bool are_true(const std::vector<cases::Conditions>& reported, const Fault& fault,
              cases::Series series, uint64_t cases) {
  series.seed = ~series.seed;
  const cases::Conditions needs =
      cases::parse_conditions(fault.needs, cases::example_spec(series.op, series.type)).value();
  double failing = 0;
  double missed = 0;
  double covered = 0;
  double needless = 0;
  for (uint64_t index = 0; index < cases; ++index) {
    const oracle::Trial trial = default_trial(fault, series, index);
    if (!trial.expectation.is_valid()) continue;
    const cases::Spec spec = cases::describe(trial);
    const bool is_covered = std::ranges::any_of(
        reported, [&](const cases::Conditions& one) { return cases::all_hold(one, spec); });
    const bool fails = shows(fault, trial);
    failing += fails;
    missed += fails && !is_covered;
    covered += is_covered;
    needless += is_covered && !cases::all_hold(needs, spec);
  }
  return missed <= 0.05 * failing && needless <= 0.05 * covered;
}

Result<Diagnosis> diagnose(const std::vector<const Fault*>& faults, const cases::Series& series,
                           uint64_t cases, const std::string& program) {
  const Fault& fault = *faults.front();
  const TemporaryFolder folder;
  std::vector<std::string> command{program, "serve"};
  for (const Fault* one : faults) command.emplace_back(one->id);
  const RunSettings settings{.target = {.name = std::string(fault.id), .command = command},
                             .rule = oracle::parse_rule(fault.rule),
                             .refusals_fail = fault.setting == Setting::kFailOnRefusal,
                             .reproducer_folder = folder.path()};
  Result<Report> report = check({{{series}, cases}}, settings, [] {});
  LITECHECK_TRY(report);
  LITECHECK_REQUIRE(report->errors.empty(), "{}", report->errors.lines().front());
  report->cause_groups = group_by_cause(report->findings);
  Diagnosis diagnosis{.findings = listed_findings(*report).size(),
                      .causes = report->cause_groups.size()};
  for (const Finding& finding : report->findings) {
    diagnosis.kinds.push_back(finding.kind);
    diagnosis.input_values.push_back(finding.input_values);
    diagnosis.forms.push_back(finding.diagnosis->forms());
  }
  return diagnosis;
}

Outcome run_stored(const Fault& fault, Subgraph graph) {
  return run_planted(fault, with_shaped_outputs(std::move(graph)));
}

Status serve_planted(const std::vector<const Fault*>& faults) {
  const Runner run = [&](const Subgraph& graph) {
    Outcome outcome = faults.size() == 1
                          ? run_stored(*faults[0], graph)
                          : run_both(*faults[0], *faults[1], with_shaped_outputs(graph));
    if (outcome.kind != Outcome::Kind::kCrash) return outcome;
    std::print(stderr, "runtime error: {}\n", outcome.detail);
    std::_Exit(1);
  };
  Server server(repeating(run));
  return serve_frames(std::bind_front(&Server::answer, &server));
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "litecheck-power-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace litecheck::harness::power
