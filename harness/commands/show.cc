#include "harness/commands/show.h"

#include "cases/generate/case_text.h"
#include "cases/graphs/graph_text.h"
#include "harness/commands/case_loader.h"
#include "harness/judge/match.h"
#include "harness/report/report.h"
#include "harness/support/console.h"
#include "model/case_outputs.h"
#include "model/text.h"
#include "oracle/compare.h"

namespace litecheck::harness {
namespace {

std::string case_in_words(const std::filesystem::path& path, LoadedCase loaded,
                          const Limits& limits) {
  const Trial& trial = loaded.trial;
  const oracle::Expectation& expectation = trial.expectation;
  const std::string what =
      loaded.is_graph
          ? std::format("a graph of {} operators", cases::ops_of(loaded.test.model).size())
          : op_name(trial.node().code()) + ' ' + type_name(oracle::type_of(trial.node()));
  std::string text = std::format("{}: {}, {}\n", printable_line(path.string()), what,
                                 oracle::tier_name(expectation.tier));
  if (!expectation.reason.empty()) text += labelled("because", expectation.reason);
  for (const cases::Line& line :
       loaded.is_graph ? cases::graph_text(loaded.test) : cases::case_text(trial.graph))
    text += labelled(line.label, line.text);
  if (loaded.test.layout) text += labelled("buffers", to_text(*loaded.test.layout));
  for (const std::string& deviation : loaded.deviations) text += labelled("note", deviation);
  for (const std::string& subgraph : other_subgraphs(loaded.test.model))
    text += labelled("note", subgraph + " is not shown");
  if (const size_t count = loaded.test.invocations.size(); count > 1)
    text += labelled("note", std::format("this is the first of {} invocations", count));
  if (!oracle::has_one_answer(expectation.tier)) return text;
  if (const std::optional<std::string> values = unjudged_values(loaded))
    text += labelled("unjudged", *values);

  const std::vector<Buffer> wanted = gather_outputs(loaded.test, &Invocation::wanted);
  text +=
      labelled("allowed", wanted.empty()
                              ? allowed_values_text(expectation.outputs[0])
                              : allowed_values_text(allowing_only(expectation, wanted).outputs[0]) +
                                    " (bit for bit, under --match)");
  const size_t recorded = count_with(loaded.test, &Invocation::recorded);
  if (recorded == 0) return text;
  Result<LoadedCase> part = first_invocations(std::move(loaded), recorded, limits);
  if (!part) return text + labelled("recorded", part.error());
  if (!wanted.empty())
    part->trial.expectation = allowing_only(std::move(part->trial.expectation), wanted);
  const Judgement judgement =
      judge(part->trial,
            recorded_outcome(part->trial, gather_outputs(part->test, &Invocation::recorded)));
  return text + labelled("recorded", judgement.is_right() ? "right" : "wrong: " + judgement.detail);
}

}  // namespace

std::string values_text(size_t first, size_t count,
                        const std::function<std::string(size_t)>& value) {
  const size_t end = std::min(count, first + kShownValues);
  return joined(std::views::iota(first, end) | std::views::transform(value), " ") +
         (end < count ? " ..." : "");
}

std::string allowed_values_text(const oracle::ExpectedOutput& output, size_t first) {
  return values_text(first, output.exact.size(), [&](size_t i) {
    const auto [low, high] = oracle::allowed_values(output, i);
    return is_exact(output.type) ? element_text(output.type, output.bytes, i)
           : low < high          ? std::format("{:.10g}..{:.10g}", low, high)
                                 : std::format("{:.10g}", low);
  });
}

int show_cases(std::span<const std::string> paths, const Limits& limits,
               const oracle::Criteria& criteria) {
  std::string gap;
  const auto show = [&](const std::filesystem::path& path, LoadedCase loaded) {
    print(stdout, std::exchange(gap, "\n") + case_in_words(path, std::move(loaded), limits));
    return Status{};
  };
  return for_each_case(paths, limits, criteria, show) ? 0 : 2;
}

}  // namespace litecheck::harness
