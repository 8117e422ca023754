#include "harness/commands/bug_report/markdown.h"

#include "bug_report_texts.h"
#include "harness/commands/show.h"
#include "harness/report/report.h"
#include "harness/triage/findings.h"
#include "model/text.h"
#include "oracle/compare.h"

namespace litecheck::harness {
namespace {

constexpr size_t kOutputsInAReport = 4;
// A longer reproducer is folded away.
constexpr int kUnfoldedLines = 120;

std::string code_block(std::string_view language, std::string_view text) {
  std::string fence = "```";
  while (text.contains(fence)) fence += '`';
  return std::format("{0}{1}\n{2}{0}\n", fence, language, text);
}

struct Sides {
  std::string expected;
  std::string got;
};

// The output that is most wrong, from near its worst value; or else the first few.
Sides outputs_in_words(const Observation& seen) {
  const oracle::Expectation& plain = seen.loaded.trial.expectation;
  const std::vector<Buffer>& got = seen.result.outcome.outputs;
  const bool has_got = seen.has_wrong_values();
  const oracle::Expectation expectation = has_got && plain.given ? plain.given(got) : plain;
  const oracle::Comparison worst =
      has_got ? oracle::compare(expectation, got) : oracle::Comparison{};
  const size_t first = worst.index / kShownValues * kShownValues;
  const size_t each_step = seen.loaded.trial.graph.outputs.size();
  Sides sides;
  for (const auto& [index, output] : std::views::enumerate(expectation.outputs) |
                                         std::views::drop(worst.output) |
                                         std::views::take(has_got ? 1 : kOutputsInAReport)) {
    const auto number = static_cast<size_t>(index);
    const std::string label = std::format("output {}", number % each_step);
    const std::string start = std::format(
        "{}{} {}{} = ",
        seen.loaded.test.invocations.size() > 1 ? std::format("step {}: ", number / each_step) : "",
        type_name(output.type), shape_text(output.shape),
        first > 0 ? std::format(", from value {}", first) : "");
    sides.expected += labelled(label, start + allowed_values_text(output, first));
    if (!has_got) continue;
    sides.got += labelled(label, start + values_text(first, output.exact.size(), [&](size_t i) {
                                   return element_text(output.type, got[number], i);
                                 }));
  }
  return sides;
}

std::string expected_section(const oracle::Expectation& expectation, const Sides& sides) {
  if (oracle::has_one_answer(expectation.tier)) {
    return std::format(
        "These are the stored values that the exact result allows. `a..b` is anything from a to "
        "b.{}\n\n{}",
        expectation.given ? " They may be only one of several right answers." : "",
        code_block("text", sides.expected));
  }
  return std::format("{}\n\n{}",
                     expectation.tier == oracle::Tier::kMalformed
                         ? "An error, as the model is malformed:"
                         : "Any answer or an error, as no one result is agreed on:",
                     code_block("text", printable_line(expectation.reason) + '\n'));
}

std::string reproducer_section(const Reproducer& reproducer) {
  std::string source = code_block(reproducer.language, reproducer.source);
  if (std::ranges::count(source, '\n') > kUnfoldedLines) {
    source = std::format("<details><summary>{}</summary>\n\n{}\n</details>\n", reproducer.file_name,
                         source);
  }
  return std::format(
      "Save this as `{}` and run `{}`. It needs only {}, and exits with 0 once the fault is "
      "gone.\n\n{}",
      reproducer.file_name, reproducer.command, reproducer.needs, source);
}

}  // namespace

std::string bug_report_markdown(const Observation& seen, const Reproducer& reproducer,
                                const RunSettings& settings) {
  const oracle::Expectation& expectation = seen.loaded.trial.expectation;
  const Finding finding = seen.loaded.is_graph ? finding_of(seen.loaded, seen.result)
                                               : finding_of(seen.loaded.trial, seen.result);
  std::string versions =
      labelled("target", reproducer.version.empty() ? printable_line(settings.target.name)
                                                    : reproducer.version);
  versions += labelled("found by",
                       printable_line(trimmed(std::format("litecheck {} {}", kVersion,
                                                          joined(settings.replay_options, " ")))));
  std::string words;
  for (const auto& [label, text] : finding.words) words += labelled(label, text);
  if (const size_t count = seen.loaded.test.invocations.size(); count > 1)
    words += labelled("invoked", std::format("{} times; these are the first inputs", count));
  const Sides sides = oracle::has_one_answer(expectation.tier) ? outputs_in_words(seen) : Sides{};
  return std::format(
      "# {} {}{}: {}, in {}\n\n{}\n## The case\n\n{}{}\n## Expected\n\n{}\n## Got\n\n{}\n"
      "## To reproduce\n\n{}",
      op_name(finding.op), type_name(finding.type),
      finding.ops.size() > 1 ? std::format(", in a graph of {} operators", finding.ops.size()) : "",
      kind_name(finding.kind), reproducer.target_title, code_block("text", versions),
      expectation.tier == oracle::Tier::kEdge ? "It is legal, though converters seldom emit it.\n\n"
                                              : "",
      code_block("text", words), expected_section(expectation, sides),
      code_block("text", sides.got + labelled("wrong", finding.detail) + log_excerpt(finding.log)),
      reproducer_section(reproducer));
}

}  // namespace litecheck::harness
