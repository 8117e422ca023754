#include "harness/commands/show.h"

#include "cases/generate/case_text.h"
#include "harness/commands/case_loader.h"
#include "harness/judge/match.h"
#include "harness/report/report.h"
#include "harness/support/console.h"
#include "model/text.h"
#include "oracle/compare.h"

namespace litecheck::harness {
namespace {

constexpr size_t kMaxShownIntervals = 8;

std::string allowed_text(const oracle::ExpectedOutput& output) {
  std::vector<std::string> intervals;
  for (size_t i = 0; i < std::min(output.exact.size(), kMaxShownIntervals); ++i) {
    const auto [low, high] = oracle::allowed_values(output, i);
    intervals.push_back(is_exact(output.type) ? element_text(output.type, output.bytes, i)
                        : low < high          ? std::format("{:.10g}..{:.10g}", low, high)
                                              : std::format("{:.10g}", low));
  }
  return joined(intervals, " ") + (output.exact.size() > kMaxShownIntervals ? " ..." : "");
}

std::string case_in_words(const std::filesystem::path& path, LoadedCase loaded) {
  Trial& trial = loaded.trial;
  oracle::Expectation& expectation = trial.expectation;
  const Invocation& first = loaded.test.invocations.front();
  std::string text =
      std::format("{}: {} {}, {}\n", printable_line(path.string()), op_name(trial.node().code()),
                  type_name(oracle::type_of(trial.node())), oracle::tier_name(expectation.tier));
  if (!expectation.reason.empty()) text += labelled("because", expectation.reason);
  for (const cases::Line& line : cases::case_text(trial.graph))
    text += labelled(line.label, line.text);
  if (loaded.test.layout) text += labelled("buffers", to_text(*loaded.test.layout));
  for (const std::string& deviation : loaded.deviations) text += labelled("note", deviation);
  for (const std::string& subgraph : other_subgraphs(loaded.test.model))
    text += labelled("note", subgraph + " is not shown");
  if (const size_t count = loaded.test.invocations.size(); count > 1)
    text += labelled("note", std::format("this is the first of {} invocations", count));
  if (!oracle::has_one_answer(expectation.tier)) return text;

  if (!first.wanted.empty()) expectation = allowing_only(std::move(expectation), first.wanted);
  text += labelled("allowed", allowed_text(expectation.outputs[0]) +
                                  (first.wanted.empty() ? "" : " (bit for bit, under --match)"));
  if (first.recorded.empty()) return text;
  const Judgement judgement = judge(trial, Outcome::done(trial.graph, first.recorded));
  return text + labelled("recorded", judgement.is_right() ? "right" : "wrong: " + judgement.detail);
}

}  // namespace

int show_cases(std::span<const std::string> paths, const Limits& limits,
               const oracle::Criteria& criteria) {
  std::string gap;
  const auto show = [&](const std::filesystem::path& path, LoadedCase loaded) {
    print(stdout, std::exchange(gap, "\n") + case_in_words(path, std::move(loaded)));
    return Status{};
  };
  return for_each_case(paths, limits, criteria, show) ? 0 : 2;
}

}  // namespace litecheck::harness
