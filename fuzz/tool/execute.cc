#include "fuzz/tool/execute.h"

#include <unistd.h>

#include "harness/interrupt.h"
#include "harness/targets/child_process.h"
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

void print_words(const Model& model) {
  for (size_t i = 0; i < std::min(model.operators.size(), kMaxLayersInWords); ++i) {
    const Model layer = cut_out(model, i);
    const Node node(layer);
    std::string verdict = "an op that litecheck does not know";
    if (oracle::find_rule(node.code()) != nullptr) {
      const Result<oracle::Signature> signature = oracle::check(node);
      verdict = signature ? "valid" : "invalid: " + signature.error();
    }
    fmt::print("op {}\t{}, {}\n", i, op_name(node.code()), verdict);
    for (const cases::Line& line : cases::case_text(layer))
      fmt::print("{}\t{}\n", line.label, line.text);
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

std::vector<std::string> Fuzzers::command(const FuzzTarget& target) const {
  return {"env", "ASAN_OPTIONS=handle_abort=1:max_allocation_size_mb=1024",
          "UBSAN_OPTIONS=print_stacktrace=1", fs::absolute(program(target)),
          fmt::format("-timeout={}", timeout_seconds)};
}

Result<std::optional<Diagnosis>> Fuzzers::run(const FuzzTarget& target,
                                              std::span<const fs::path> inputs) const {
  LITECHECK_REQUIRE(access(program(target).c_str(), X_OK) == 0,
                    "{} is missing or cannot be run; `./dev fuzz` builds it",
                    program(target).string());
  std::vector<std::string> words = command(target);
  for (const fs::path& input : inputs) words.push_back(fs::absolute(input));
  const Seconds patience =
      kSpareTime + Seconds{timeout_seconds} * static_cast<double>(inputs.size());
  const Result<Execution> execution = execute(words, patience, OnInterrupt::kFinish);
  LITECHECK_TRY(execution);
  if (execution->succeeded) return std::nullopt;
  return diagnose(execution->log);
}

Result<std::vector<std::optional<Diagnosis>>> Fuzzers::run_each(
    const FuzzTarget& target, std::span<const fs::path> inputs) const {
  std::vector<std::optional<Diagnosis>> verdicts;
  // The step shrinks after a failure and grows after a pass.
  size_t step = std::min(inputs.size(), kInputsInOneProcess);
  while (!inputs.empty()) {
    const size_t count = std::min(step, inputs.size());
    const Result<std::optional<Diagnosis>> verdict = run(target, inputs.first(count));
    LITECHECK_TRY(verdict);
    step = *verdict ? 1 : std::min(2 * step, kInputsInOneProcess);
    if (*verdict && count > 1) continue;
    verdicts.insert(verdicts.end(), count, *verdict);
    inputs = inputs.subspan(count);
  }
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
  const std::optional<Model> model = target.decode(bytes->bytes());
  if (case_file) {
    LITECHECK_REQUIRE(model, "the input stands for no model");
    return write_file_atomically(*case_file, write_case({*model}).bytes());
  }
  if (model) {
    print_words(*model);
  } else {
    fmt::print("input\t{}\n", target.describe(bytes->bytes()));
  }
  return {};
}

}  // namespace litecheck::fuzz
