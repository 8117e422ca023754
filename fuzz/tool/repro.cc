#include "fuzz/tool/repro.h"

#include <format>
#include <map>
#include <print>

#include "fuzz/check_model.h"
#include "fuzz/tool/inputs.h"
#include "fuzz/tool/report.h"
#include "harness/report/report.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::fuzz {
namespace {

constexpr size_t kMaxInputsShownInFull = 5;

struct Replayed {
  Input input;
  const FuzzTarget* target;
  std::optional<Diagnosis> failure;
};

// A fuzzer passes a model that is too large for it, which for a user's case file says nothing.
Status check_was_run(const Input& input) {
  if (!is_named_as_a_model(input)) return {};
  const Result<Buffer> bytes = read_file(input.file, 1 << 30);
  LITECHECK_TRY(bytes);
  LITECHECK_REQUIRE(
      read_model(bytes->bytes(), cases::kFuzzLimits) || !read_model(bytes->bytes()),
      "{}: not run, as the fuzzers take at most 1 MiB of tensors; use `litecheck replay`",
      input.name);
  return {};
}

std::string in_full(const Replayed& one, const Fuzzers& fuzzers) {
  const std::string head =
      std::format("{}  {}   {}\n", one.failure ? "FAIL" : "ok  ", printable_line(one.input.name),
                  one.failure ? one.failure->signature : std::string(one.target->name));
  const std::string debugger =
      std::format("gdb -ex run --args {} {}", shell_word(fuzzers.program(*one.target)),
                  shell_word(fs::absolute(one.input.file)));
  return head +
         failure_text(one.failure.value_or(Diagnosis{}), in_words(*one.target, one.input.file)) +
         harness::labelled(
             "debug", printable_line("ASAN_OPTIONS=abort_on_error=1:detect_leaks=0 " + debugger)) +
         '\n';
}

std::string batch_text(const UnrepeatedFailure& failure, const std::vector<Input>& inputs) {
  const auto name_of = [&](const fs::path& file) {
    return printable_line(std::ranges::find(inputs, file, &Input::file)->name);
  };
  return std::format("FAIL  {} inputs in one process   {}\n", failure.inputs.size(),
                     failure.diagnosis.signature) +
         harness::labelled("inputs", std::format("{} to {}", name_of(failure.inputs.front()),
                                                 name_of(failure.inputs.back()))) +
         failure_text(failure.diagnosis, {}) + printed_text(failure.log) + '\n';
}

std::string by_cause(const std::vector<Replayed>& all) {
  std::map<std::string, std::vector<const Replayed*>> causes;
  for (const Replayed& one : all) {
    if (one.failure) causes[one.failure->signature].push_back(&one);
  }
  std::string text;
  for (const auto& [signature, inputs] : causes) {
    const Replayed* smallest = std::ranges::min(
        inputs, {}, [](const Replayed* one) { return fs::file_size(one->input.file); });
    text += std::format("FAIL  {:>5} inputs   {}   smallest: {}\n", inputs.size(), signature,
                        printable_line(smallest->input.name));
  }
  return text.empty() ? text
                      : text + "Name one input, or add --each, for its stack and its case.\n";
}

}  // namespace

Result<int> repro(const ReproPlan& plan) {
  std::vector<std::string> errors;
  std::map<const FuzzTarget*, std::vector<Input>> by_target;
  for (const std::string& path : plan.paths) {
    Result<std::vector<Input>> inputs = gather_inputs(path, plan.unzip_folder);
    if (inputs && inputs->empty()) inputs = fail("it holds no inputs");
    if (!inputs) errors.push_back(std::format("{}: {}", path, inputs.error()));
    for (const Input& input : inputs.value_or(std::vector<Input>{})) {
      by_target[plan.target != nullptr ? plan.target : guess_target(input)].push_back(input);
    }
  }
  if (const auto unknown = by_target.extract(nullptr)) {
    std::vector<std::string_view> names;
    for (const FuzzTarget& target : all_targets()) names.push_back(target.name);
    errors.push_back(std::format(
        "cannot tell the fuzz target of {} ({} such inputs); add --target with one of {}",
        unknown.mapped()[0].name, unknown.mapped().size(), joined(names, ", ")));
  }

  std::vector<Replayed> all;
  std::string failed_batches;
  for (const auto& [target, inputs] : by_target) {
    std::vector<fs::path> files;
    std::ranges::transform(inputs, std::back_inserter(files), &Input::file);
    const auto verdicts = plan.fuzzers.run_each(*target, files);
    if (!verdicts) {
      errors.push_back(verdicts.error());
      continue;
    }
    for (const UnrepeatedFailure& failure : verdicts->unrepeated)
      failed_batches += batch_text(failure, inputs);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Status was_run = verdicts->each[i] ? Status{} : check_was_run(inputs[i]);
      if (was_run) {
        all.push_back({inputs[i], target, verdicts->each[i]});
      } else {
        errors.push_back(was_run.error());
      }
    }
  }
  if (plan.shows_each || all.size() <= kMaxInputsShownInFull) {
    for (const Replayed& one : all) std::print("{}", in_full(one, plan.fuzzers));
  } else {
    std::print("{}", by_cause(all));
  }
  const auto failed =
      std::ranges::count_if(all, [](const Replayed& one) { return one.failure.has_value(); });
  std::print("{}", failed_batches);
  if (!all.empty()) {
    std::print("{} of {} inputs fail{}\n", failed, all.size(),
               failed_batches.empty() ? "" : " alone, and some failed together");
  }
  for (const std::string& error : errors)
    std::print(stderr, "litecheck-fuzz: {}\n", printable_line(error));
  if (failed > 0 || !failed_batches.empty()) return 1;
  return errors.empty() ? 0 : 2;
}

}  // namespace litecheck::fuzz
