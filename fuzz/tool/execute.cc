#include "fuzz/tool/execute.h"

#include <unistd.h>

#include <map>
#include <print>
#include <ranges>

#include "harness/support/child_process.h"
#include "harness/support/interrupt.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::fuzz {
namespace {

using harness::Seconds;

constexpr size_t kMaxLogBytes = 1 << 18;
constexpr size_t kInputsInOneProcess = 200;
constexpr size_t kMaxLayersInWords = 8;
// For starting, and for symbolizing a stack.
constexpr Seconds kSpareTime{60};

Result<Execution> decode_elsewhere(const FuzzTarget& target, const fs::path& input,
                                   const fs::path& case_file) {
  std::vector<std::string> command{"/proc/self/exe", "decode", std::string(target.name),
                                   fs::absolute(input)};
  if (!case_file.empty()) command.push_back(fs::absolute(case_file));
  return execute(command, Seconds{20}, OnInterrupt::kFinish);
}

std::optional<Diagnosis> diagnosis_of(const Execution& execution) {
  return execution.succeeded ? std::nullopt : std::optional(diagnose(execution.log));
}

void print_words(const Subgraph& graph) {
  for (size_t i = 0; i < std::min(graph.operators.size(), kMaxLayersInWords); ++i) {
    const Subgraph layer = cut_out(graph, i);
    const Node node = only_node(layer);
    const Result<oracle::Inferred> inferred = oracle::check(node);
    const std::string verdict = inferred ? "valid" : "invalid: " + inferred.error();
    std::print("op {}\t{}, {}\n", i, op_name(node.code()), verdict);
    for (const cases::Line& line : cases::case_text(layer))
      std::print("{}\t{}\n", line.label, line.text);
  }
}

}  // namespace

Result<Execution> execute(const std::vector<std::string>& command, Seconds patience,
                          OnInterrupt on_interrupt,
                          const std::function<void(std::string_view)>& on_output) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  const Result<std::unique_ptr<harness::ChildProcess>> started =
      harness::ChildProcess::start(command);
  LITECHECK_TRY(started);
  harness::ChildProcess& child = **started;
  child.close_input();
  std::string log;
  while (std::chrono::steady_clock::now() < deadline) {
    if (on_interrupt == OnInterrupt::kStop && harness::is_interrupted())
      return Execution{false, log};
    const std::optional<harness::ChildProcess::Ending> ending = child.ending();
    std::string_view nothing;
    std::string output;
    const bool moved = child.pump(nothing, output, output,
                                  Seconds{ending                   ? 0
                                          : child.is_output_open() ? 0.1
                                                                   : 0.001});
    if (on_output && !output.empty()) on_output(output);
    log += output;
    if (log.size() > 2 * kMaxLogBytes) log.erase(0, log.size() - kMaxLogBytes);
    if (ending && !moved) return Execution{ending->is_clean, log + "\nSUMMARY: it " + ending->text};
  }
  return Execution{false, log + "\ntimeout after the time limit"};
}

std::vector<std::string> Fuzzers::command(const FuzzTarget& target,
                                          std::string_view asan_options) const {
  return {"env",
          std::format("ASAN_OPTIONS=handle_abort=1:max_allocation_size_mb=1024:{}", asan_options),
          "UBSAN_OPTIONS=print_stacktrace=1", fs::absolute(program(target)),
          std::format("-timeout={}", timeout_seconds)};
}

Result<Execution> Fuzzers::run(const FuzzTarget& target, std::span<const fs::path> inputs) const {
  LITECHECK_REQUIRE(access(program(target).c_str(), X_OK) == 0,
                    "{} is missing or cannot be run; `./dev fuzz` builds it",
                    program(target).string());
  std::vector<std::string> words =
      command(target, inputs.size() == 1 ? "malloc_context_size=30:quarantine_size_mb=256" : "");
  for (const fs::path& input : inputs) words.push_back(fs::absolute(input));
  const Seconds patience =
      kSpareTime + Seconds{timeout_seconds} * static_cast<double>(inputs.size());
  return execute(words, patience, OnInterrupt::kFinish);
}

Result<std::optional<Diagnosis>> Fuzzers::run_one(const FuzzTarget& target,
                                                  const fs::path& input) const {
  return run(target, {&input, 1}).transform(diagnosis_of);
}

Result<Verdicts> Fuzzers::run_each(const FuzzTarget& target,
                                   std::span<const fs::path> inputs) const {
  Verdicts verdicts;
  // By signature.
  std::map<std::string, UnrepeatedFailure> failed_batches;
  // The step shrinks after a failure and grows after a pass.
  size_t step = std::min(inputs.size(), kInputsInOneProcess);
  while (!inputs.empty()) {
    const std::span<const fs::path> batch = inputs.first(std::min(step, inputs.size()));
    const Result<Execution> execution = run(target, batch);
    LITECHECK_TRY(execution);
    const std::optional<Diagnosis> failure = diagnosis_of(*execution);
    step = failure ? 1 : std::min(2 * step, kInputsInOneProcess);
    if (failure && batch.size() > 1) {
      failed_batches.try_emplace(
          failure->signature,
          UnrepeatedFailure{*failure, execution->log, {batch.begin(), batch.end()}, true});
      continue;
    }
    verdicts.each.insert(verdicts.each.end(), batch.size(), failure);
    inputs = inputs.subspan(batch.size());
  }
  for (const std::optional<Diagnosis>& failure : verdicts.each) {
    if (failure) failed_batches.erase(failure->signature);
  }
  verdicts.unrepeated.append_range(failed_batches | std::views::values);
  return verdicts;
}

std::vector<cases::Line> in_words(const FuzzTarget& target, const fs::path& input) {
  const Result<Execution> execution = decode_elsewhere(target, input, {});
  if (!execution || !execution->succeeded) return {{"input", "decoding it fails too"}};
  std::vector<cases::Line> lines;
  for (const std::string_view line : split_lines(execution->log)) {
    const size_t tab = line.find('\t');
    if (tab == std::string_view::npos) continue;
    lines.push_back({printable_line(line.substr(0, tab)), printable_line(line.substr(tab + 1))});
  }
  return lines;
}

bool write_decoded_case(const FuzzTarget& target, const fs::path& input,
                        const fs::path& case_file) {
  const Result<Execution> execution = decode_elsewhere(target, input, case_file);
  return execution && execution->succeeded;
}

Status decode_here(const FuzzTarget& target, const fs::path& input,
                   const std::optional<fs::path>& case_file) {
  const Result<Buffer> bytes = read_file(input, 1 << 30);
  LITECHECK_TRY(bytes);
  const std::optional<Subgraph> graph = target.decode(bytes->bytes());
  if (case_file) {
    LITECHECK_REQUIRE(graph, "the input stands for no model");
    std::error_code missing;
    LITECHECK_REQUIRE(!fs::equivalent(input, *case_file, missing),
                      "the case file would replace the input");
    return write_file_atomically(*case_file, write_case(case_of(*graph)).bytes());
  }
  if (graph) {
    print_words(*graph);
  } else {
    std::print("input\t{}\n", target.describe(bytes->bytes()));
  }
  return {};
}

}  // namespace litecheck::fuzz
