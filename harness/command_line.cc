#include "harness/command_line.h"

#include <CLI/CLI.hpp>

#include "harness/targets/child_process.h"

namespace litecheck::harness {
namespace {

// Unlike CLI::Range, this refuses NaN.
CLI::Validator seconds() {
  const auto check = [](const std::string& text) {
    double value = 0;
    const bool is_fine = CLI::detail::lexical_cast(text, value) && value >= 0.001 && value <= 86400;
    return is_fine ? "" : "'" + text + "' is not a number of seconds from 0.001 to 86400";
  };
  return {check, ""};
}

void add_kernel_options(CLI::App& command, CommandLine& line) {
  command
      .add_option("--target", line.target,
                  "reference, litert:ref, litert:builtin, litert:xnnpack, tflm, exec:COMMAND, "
                  "or for replay, recorded")
      ->capture_default_str();
  command
      .add_option_function<std::string>(
          "--rounding",
          [&line](const std::string& name) {
            line.rounding =
                name == "single" ? kernels::Rounding::kSingle : kernels::Rounding::kDouble;
          },
          "How the built-in kernels requantize; double by default")
      ->transform(CLI::IsMember({"double", "single"}, CLI::ignore_case));
  command
      .add_option("--max-tensor-bytes", line.limits.tensor_bytes,
                  "Refuse a model whose tensors take more; 1GiB by default")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->check(CLI::Range(uint64_t{1}, uint64_t{2} << 30).description(""))
      ->type_name("SIZE");
}

void add_run_options(CLI::App& command, CommandLine& line) {
  add_kernel_options(command, line);
  command.add_option("--timeout", line.timeout, "For one case")
      ->check(seconds())
      ->type_name("SECONDS")
      ->capture_default_str();
  command.add_option("--startup-timeout", line.startup_timeout, "For the target to start")
      ->check(seconds())
      ->type_name("SECONDS")
      ->capture_default_str();
  command.add_flag("--fail-on-refusal", line.refusals_fail,
                   "Count a refused valid case as a finding, as for built-in targets");
  command.add_option("--known", line.known, "A TOML file of known failures")->type_name("FILE");
  command.add_option("--json", line.json, "Also write the report as JSON")->type_name("FILE");
  command.add_option("--junit", line.junit, "Also write the report as JUnit XML")
      ->type_name("FILE");
}

void add_check(CLI::App& app, CommandLine& line) {
  CLI::App& check = *app.add_subcommand("check", "Run generated cases on a target and judge them");
  check.add_option("--ops", line.ops, "Such as DIV,RELU6; all by default")->delimiter(',');
  check.add_option("--types", line.types, "Of float32,uint8,int8,int16,int32; all by default")
      ->delimiter(',');
  check
      .add_option("--tiers", line.tiers,
                  "Of typical,edge,extreme,malformed, or all; the first two by default")
      ->delimiter(',');
  check.add_option("--cases", line.cases, "For each op and type")
      ->type_name("N")
      ->capture_default_str();
  check.add_option("--seed", line.seed, "A number, or random")
      ->type_name("S")
      ->capture_default_str();
  check.add_option("--shard", line.shard, "Run the Ith of N equal shares of the cases")
      ->type_name("I/N");
  line.jobs = available_cores();
  check.add_option("--jobs", line.jobs, "Targets that run at once; one for each core by default")
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("J");
  check.add_option("--out", line.out, "Where reproducers go; findings by default")
      ->type_name("DIR");
  add_run_options(check, line);
}

void add_replay(CLI::App& app, CommandLine& line) {
  CLI::App& replay = *app.add_subcommand("replay", "Run case files on a target and judge them");
  replay.add_option("paths", line.paths, "Case files, or folders of them")
      ->required()
      ->type_name("FILE|DIR");
  replay.add_option("--out", line.out, "Shrink each failing case, and save it here")
      ->type_name("DIR");
  add_run_options(replay, line);
}

}  // namespace

Result<std::variant<CommandLine, TextToShow>> parse_command_line(int count,
                                                                 const char* const* words) {
  CommandLine line;
  CLI::App app("Checks TensorFlow Lite kernels against a float oracle.", "litecheck");
  app.set_version_flag("--version", "litecheck " LITECHECK_VERSION);
  app.require_subcommand(0, 1);
  add_check(app, line);
  add_replay(app, line);
  add_kernel_options(*app.add_subcommand("serve", "Be an exec: target, with the built-in kernels"),
                     line);
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    return TextToShow{text.str()};
  } catch (const CLI::ParseError& error) {
    return fail("{}; see `litecheck --help`", error.what());
  }
  LITECHECK_REQUIRE(!app.get_subcommands().empty(),
                    "name a command, such as check or replay; see `litecheck --help`");
  line.command = app.get_subcommands().front()->get_name();
  return line;
}

}  // namespace litecheck::harness
