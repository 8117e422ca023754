#include "harness/triage/findings.h"

#include "cases/generate/case_text.h"
#include "cases/graphs/graph_text.h"
#include "harness/triage/diagnosis.h"
#include "harness/triage/error_size.h"
#include "model/case_outputs.h"
#include "model/file_io.h"
#include "model/text.h"
#include "oracle/compare.h"

namespace litecheck::harness {
namespace {

// A board's console ends its lines with CRLF.
std::string with_plain_line_ends(std::string_view log) {
  return std::views::split(log, std::string_view("\r\n")) | std::views::join_with('\n') |
         std::ranges::to<std::string>();
}

}  // namespace

Node writer_of(const Subgraph& graph, std::optional<size_t> output) {
  for (size_t step = 0; output && step < graph.operators.size(); ++step) {
    if (std::ranges::contains(graph.operators[step].outputs,
                              graph.outputs[*output % graph.outputs.size()]))
      return {graph, step};
  }
  return {graph, graph.operators.size() - 1};
}

std::vector<GraphBox> drawing_of(const Subgraph& graph) {
  constexpr size_t kMaxBoxes = 32;
  std::vector<GraphBox> boxes;
  if (graph.inputs.size() + graph.operators.size() > kMaxBoxes) return boxes;
  std::map<int32_t, size_t> writers;
  const auto add = [&](std::string label, std::span<const int32_t> read,
                       std::span<const int32_t> written) {
    GraphBox box{std::move(label)};
    for (const int32_t index : read) {
      if (writers.contains(index)) box.sources.push_back(writers[index]);
    }
    for (const int32_t index : written) {
      writers[index] = boxes.size();
      box.is_output |= std::ranges::contains(graph.outputs, index);
    }
    if (!written.empty())
      box.label += std::format("  t{} {} {}", written[0], type_name(graph.tensor(written[0]).type),
                               shape_text(graph.tensor(written[0]).shape));
    boxes.push_back(std::move(box));
  };
  for (const int32_t& index : graph.inputs) add("input", {}, {&index, 1});
  for (const Operator& op : graph.operators) add(op_name(op.code), op.inputs, op.outputs);
  return boxes;
}

CellMap map_of(std::string_view what, const Trial& trial, const Outcome& outcome) {
  constexpr size_t kMaxColumns = 48;
  constexpr size_t kMaxRows = 16;
  const oracle::Comparison worst = oracle::compare(trial.expectation, outcome.outputs);
  const oracle::ExpectedOutput& expected = trial.expectation.outputs[worst.output];
  const size_t count = expected.exact.size();
  const size_t width = static_cast<size_t>(expected.shape.empty() ? 1 : expected.shape.back()) *
                       element_size(expected.type) / value_size(expected.type);
  const size_t columns = std::min(width, kMaxColumns);
  const size_t rows = std::min(count / width, kMaxRows);
  const size_t first_row = std::min(worst.index / width / rows * rows, count / width - rows);
  const size_t first_column = std::min(worst.index % width / columns * columns, width - columns);
  CellMap map{
      std::format("{} {}: {} of {} wrong; the last axis runs across, from element {}", what,
                  shape_text(expected.shape), worst.wrong, count, first_row * width + first_column),
      columns,
      {}};
  for (size_t cell = 0; cell < rows * columns; ++cell) {
    const size_t i = (first_row + cell / columns) * width + first_column + cell % columns;
    map.wrong.push_back(!oracle::allows(expected, outcome.outputs[worst.output], i));
  }
  return map;
}

namespace {

Node blamed_node(const Trial& trial, const TestResult& result) {
  const Subgraph& graph = trial.graph;
  const FailureKind kind = result.judgement.symptom.kind;
  std::optional<size_t> wrong;
  if (kind == FailureKind::kMismatch)
    wrong = oracle::compare(trial.expectation, result.outcome.outputs).output;
  const auto& expected = trial.expectation.outputs;
  for (size_t i = 0; kind == FailureKind::kShape && !wrong &&
                     i < std::min(expected.size(), result.outcome.shapes.size());
       ++i) {
    if (result.outcome.shapes[i] != expected[i].shape) wrong = i;
  }
  return writer_of(graph, wrong);
}

Finding finding_of(const Trial& trial, const TestResult& result, Case test,
                   std::vector<cases::Line> lines) {
  const auto& [outcome, judgement] = result;
  const FailureKind kind = judgement.symptom.kind;
  const Node node = blamed_node(trial, result);
  Finding finding{.op = node.code(),
                  .type = oracle::type_of(node),
                  .kind = kind,
                  .tier = trial.expectation.tier,
                  .detail = judgement.detail,
                  .log = printable(with_plain_line_ends(outcome.log)),
                  .words = {},
                  .input_values = cases::input_values(test),
                  .ops = cases::ops_of(test.model),
                  .smallest = std::move(test),
                  .is_extreme = trial.expectation.tier == oracle::Tier::kExtreme};
  finding.error = error_size(trial, result);
  finding.kernel = outcome.kernel;
  for (cases::Line& line : lines)
    finding.words.emplace_back(std::move(line.label), std::move(line.text));
  const bool has_values = kind == FailureKind::kMismatch || kind == FailureKind::kInexact;
  spread_outputs(has_values ? outcome.outputs : std::vector<Buffer>{}, &Invocation::recorded,
                 *finding.smallest);
  spread_outputs(judgement.wanted, &Invocation::wanted, *finding.smallest);
  if (kind == FailureKind::kMismatch) finding.maps = {map_of("the reproducer", trial, outcome)};
  // In a sequence that may hold for another step than the one that failed.
  if (outcome.fell_back && trial.graph.later_feeds.empty())
    finding.words.emplace_back("ran on", "the kernels that the target falls back to");
  finding.smallest->layout = outcome.layout;
  if (outcome.layout && (kind >= FailureKind::kOverrun ||
                         outcome.layout != BufferLayout{.fill = outcome.layout->fill}))
    finding.words.emplace_back("buffers", to_text(*outcome.layout));
  return finding;
}

}  // namespace

Finding finding_of(const Trial& trial, const TestResult& result) {
  Finding finding = finding_of(trial, result, case_of(trial.graph), cases::case_text(trial.graph));
  finding.input_values = cases::input_values(trial.graph);
  finding.diagnosis = std::make_shared<Diagnosis>(
      Diagnosis{result.judgement.symptom.signature, {cases::describe(trial)}});
  return finding;
}

Finding finding_of(const oracle::GraphTrial& graph, const TestResult& result) {
  Finding finding = finding_of(graph.trial, result, graph.test, cases::graph_text(graph.test));
  finding.graphs = {{}, {finding.type}};
  finding.drawing = drawing_of(graph.trial.graph);
  return finding;
}

void set_reproducer(Finding& finding, const std::filesystem::path& path,
                    const RunSettings& settings, std::span<const std::string> command) {
  finding.reproducer = path.string();
  finding.smallest.reset();
  std::vector<std::string> words{"litecheck"};
  words.append_range(command);
  if (command.empty()) words.emplace_back("replay");
  words.insert(words.end(), {"--target", settings.target.name});
  if (!finding.kernel.empty()) words.push_back("--kernel=" + finding.kernel);
  words.append_range(settings.replay_options);
  if (finding.is_extreme) words.emplace_back("--tiers=extreme");
  words.push_back(finding.reproducer.starts_with('-') ? "./" + finding.reproducer
                                                      : finding.reproducer);
  finding.replay = joined(words | std::views::transform(shell_word), " ");
}

Result<std::filesystem::path> save_case_file(const Finding& finding, const Buffer& file,
                                             const RunSettings& settings) {
  std::filesystem::path path = settings.reproducer_folder /
                               std::format("{}-{}-{:.8}.tflite", lower_case(op_name(finding.op)),
                                           type_name(finding.type), content_name(file.bytes()));
  const Status written = write_file_atomically(path, file.bytes());
  LITECHECK_REQUIRE(written, "cannot write {}: {}; choose another --out",
                    printable_line(path.string()), written.error());
  return path;
}

Status save_reproducer(Finding& finding, const RunSettings& settings) {
  return save_case_file(finding, write_case(*finding.smallest), settings)
      .transform(
          [&](const std::filesystem::path& path) { set_reproducer(finding, path, settings); });
}

}  // namespace litecheck::harness
