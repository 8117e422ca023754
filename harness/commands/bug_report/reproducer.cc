#include "harness/commands/bug_report/reproducer.h"

#include "harness/commands/bug_report/python_script.h"
#include "harness/commands/export.h"
#include "harness/support/child_process.h"
#include "harness/support/interrupt.h"
#include "harness/targets/kernel_call.h"
#include "harness/triage/findings.h"
#include "model/log_text.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// Returns its line of versions. A report whose script passes would waste its reader's time.
Result<std::string> see_script_fail(std::string_view script, const Observation& seen,
                                    const TargetChoice& target) {
  const Result<std::unique_ptr<ChildProcess>> started =
      ChildProcess::start({target.command[0], "-"});
  LITECHECK_TRY(started);
  ChildProcess& python = **started;
  const auto deadline = std::chrono::steady_clock::now() + target.startup_timeout + target.timeout;
  std::string output;
  std::string errors;
  while (!python.ending()) {
    LITECHECK_REQUIRE(!is_interrupted() && std::chrono::steady_clock::now() < deadline,
                      "its Python script did not end");
    if (script.empty()) python.close_input();
    python.pump(script, output, errors, Seconds{0.05});
  }
  while (python.pump(script, output, errors, Seconds{0})) {
  }
  LITECHECK_REQUIRE(!python.ending()->is_clean,
                    "it fails under litecheck ({}), but not in a script of its own; the fault may "
                    "depend on what memory held before",
                    seen.result.judgement.detail);
  const bool has_answered = seen.result.outcome.kind == Outcome::Kind::kDone;
  LITECHECK_REQUIRE(!output.empty() && (!has_answered || errors.contains(kScriptFailed)),
                    "its Python script {}, and for another reason: {}", python.ending()->text,
                    diagnosis(errors));
  return printable_line(split_lines(output)[0]);
}

// Empty if no exported test can show the fault.
Result<std::optional<Reproducer>> c_reproducer(const Observation& seen, std::string title,
                                               const std::optional<std::string>& plugin_source) {
  const Trial& trial = seen.loaded.trial;
  const bool is_kernel = seen.declaration.is_kernel_level();
  CProgram program({.kernel = is_kernel, .model = !is_kernel});
  if (!program.can_take(trial) || (trial.expectation.given && seen.has_wrong_values()))
    return std::nullopt;
  const Result<std::string> plugin = read_plugin_source(plugin_source);
  LITECHECK_TRY(plugin);
  LITECHECK_TRY(program.add("the case", trial,
                            seen.result.outcome.layout.value_or(
                                seen.loaded.test.layout.value_or(layout_for(trial.graph))),
                            {.is_named = true, .file = seen.loaded.file}));
  return Reproducer{
      .target_title = std::move(title),
      .file_name = "reproducer.c",
      .language = "c",
      .source = program.source(*plugin),
      .command = std::format("cc -std=c99{} reproducer.c{} -lm && ./a.out",
                             seen.kind() == FailureKind::kOverrun ? " -fsanitize=address" : "",
                             plugin_source ? "" : " plugin.c"),
      .needs = plugin_source ? "a C compiler and the code that the plug-in at its end calls"
                             : "a C compiler and the plug-in's sources, here `plugin.c`"};
}

Reproducer shell_reproducer(const Observation& seen, std::string title,
                            const RunSettings& settings) {
  Finding finding = finding_of(seen.loaded, seen.result);
  finding.is_extreme = seen.loaded.trial.expectation.tier == oracle::Tier::kExtreme;
  set_reproducer(finding, "case.tflite", settings);
  return {.target_title = std::move(title),
          .file_name = "reproducer.sh",
          .language = "sh",
          .source = std::format("base64 -d >case.tflite <<'END_OF_CASE'\n{}END_OF_CASE\n{}\n",
                                base64_lines(seen.loaded.file.bytes()), finding.replay),
          .command = "sh reproducer.sh",
          .needs = "litecheck and the target"};
}

}  // namespace

Result<Reproducer> make_reproducer(const Observation& seen, const RunSettings& settings,
                                   const std::optional<std::string>& plugin_source) {
  if (seen.declaration.host != Declaration::Host::kUnknown) {
    const std::string title = seen.declaration.is_kernel_level() ? "a kernel" : "a runtime";
    return c_reproducer(seen, title, plugin_source).transform([&](std::optional<Reproducer> c) {
      return c ? std::move(*c) : shell_reproducer(seen, title, settings);
    });
  }
  LITECHECK_REQUIRE(!plugin_source, "--embed is for a plug-in or a board; leave it out");
  const PythonRuntime* runtime = find_python_runtime(settings.target.name);
  if (runtime == nullptr) return shell_reproducer(seen, "a runtime", settings);
  const std::string title(runtime->title);
  const std::optional<std::string> script = python_script(*runtime, seen, settings.target.timeout);
  if (!script) return shell_reproducer(seen, title, settings);
  const Result<std::string> version = see_script_fail(*script, seen, settings.target);
  LITECHECK_TRY(version);
  return Reproducer{title,
                    *version,
                    "reproducer.py",
                    "python",
                    *script,
                    "python3 reproducer.py",
                    "the runtime's wheel and NumPy"};
}

}  // namespace litecheck::harness
