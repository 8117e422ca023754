#include "harness/cli/command_line.h"

#include <CLI/CLI.hpp>

#include "harness/support/arguments.h"
#include "harness/support/child_process.h"

namespace litecheck::harness {
namespace {

// Unlike CLI::Range, this refuses NaN.
CLI::Validator number_of(const std::string& unit, double least, double most) {
  const auto check = [=](const std::string& text) {
    double value = 0;
    const bool is_fine = CLI::detail::lexical_cast(text, value) && value >= least && value <= most;
    return is_fine
               ? ""
               : std::format("'{}' is not a number of {} from {} to {}", text, unit, least, most);
  };
  return {check, ""};
}

CLI::Validator seconds() { return number_of("seconds", 0.001, 86400); }

void add_criteria_options(CLI::App& command, CommandLine& line) {
  command
      .add_option_function<std::string>(
          "--precision",
          [&line](const std::string& name) { line.criteria.is_half_precision = name == "float16"; },
          "With float16, the target may compute and store floats in half precision")
      ->transform(CLI::IsMember({"float32", "float16"}, CLI::ignore_case));
  command
      .add_option("--tolerance", line.criteria.tolerance,
                  "A quantized value this near the real result also passes")
      ->check(number_of("steps", 0, 65536))
      ->type_name("STEPS");
  command.add_flag("--ieee", line.criteria.judges_nan,
                   "Judge NaN inputs too, as IEEE 754 and TensorFlow have them");
}

void add_allow_unchecked(CLI::App& command, CommandLine& line) {
  command.add_flag("--allow-unchecked", line.allows_unchecked,
                   "Exit with 0 even if a part of what was asked for got no verdict");
}

void add_fail_on_refusal(CLI::App& command, CommandLine& line) {
  command.add_flag("--fail-on-refusal", line.refusals_fail,
                   "Count a refused valid case as a finding, as for built-in targets");
}

void add_embed(CLI::App& command, CommandLine& line) {
  command.add_option("--embed", line.embed, "A plug-in's source, to go at the end of the C test")
      ->type_name("FILE");
}

void add_tensor_limit(CLI::App& command, CommandLine& line) {
  command
      .add_option("--max-tensor-bytes", line.limits.tensor_bytes,
                  "Refuse a model whose tensors take more; 1GiB by default")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->check(CLI::Range(uint64_t{1}, uint64_t{2} << 30).description(""))
      ->type_name("SIZE");
}

void add_kernel_options(CLI::App& command, CommandLine& line) {
  command
      .add_option("--target", line.target,
                  "reference, simd, litert:ref, litert:builtin, litert:xnnpack, tflm, "
                  "plugin:PATH, exec:COMMAND, or for replay, recorded")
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
  add_tensor_limit(command, line);
}

void add_target_options(CLI::App& command, CommandLine& line) {
  add_kernel_options(command, line);
  command
      .add_option("--timeout", line.timeout, "For one case; 10 by default, and 60 on litert:gpu")
      ->check(seconds())
      ->type_name("SECONDS");
  command
      .add_option("--startup-timeout", line.startup_timeout, "For the target to start, and to end")
      ->check(seconds())
      ->type_name("SECONDS")
      ->capture_default_str();
}

void add_match(CLI::App& command, CommandLine& line) {
  command
      .add_option(
          "--match", line.match,
          "Also require the very bits of a rounding rule, such as double, or of another target")
      ->type_name("RULE|TARGET");
}

void add_run_options(CLI::App& command, CommandLine& line,
                     const std::string& out_help = "Where reproducers go; findings by default") {
  add_target_options(command, line);
  line.jobs = available_cores();
  command
      .add_option("--jobs", line.jobs,
                  "The most targets that run at once; one for each core by default")
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("J");
  command.add_option("--time", line.time, "Stop after about this long")
      ->check(seconds())
      ->type_name("SECONDS");
  command.add_option("--out", line.out, out_help)->type_name("DIR");
  CLI::Option* no_shrink = command.add_flag("--no-shrink", line.skips_shrinking,
                                            "Report failing cases as they are, without conditions");
  command
      .add_option("--shrink-time", line.shrink_time,
                  "For shrinking one failure; by default 30 on a slow target, else no limit")
      ->check(seconds())
      ->excludes(no_shrink)
      ->type_name("SECONDS");
  add_criteria_options(command, line);
  add_allow_unchecked(command, line);
  add_fail_on_refusal(command, line);
  command.add_option("--known", line.known, "A TOML file of known failures")->type_name("FILE");
  command
      .add_option("--write-known", line.write_known, "Add the findings to a known-failures file")
      ->excludes(no_shrink)
      ->type_name("FILE");
  command.add_flag("--verbose", line.is_verbose, "Print every finding, row and note");
  command.add_option("--json", line.json, "Also write the report as JSON")->type_name("FILE");
  command.add_option("--html", line.html, "Also write the report as one HTML page")
      ->type_name("FILE");
  command.add_option("--junit", line.junit, "Also write the report as JUnit XML")
      ->type_name("FILE");
}

void add_scope_options(CLI::App& command, CommandLine& line) {
  command.add_option("--ops", line.ops, "Such as DIV,RELU6; all by default")->delimiter(',');
  command
      .add_option("--types", line.types,
                  "Of float32,float16,uint8,int8,int16,int32,int64,bool,complex64,int4,hybrid; all "
                  "by default")
      ->delimiter(',');
  command
      .add_option("--where", line.where,
                  "Only cases that meet these, such as 'stride <= 2', or 'CONV_2D: stride <= 2' "
                  "for one op")
      ->allow_extra_args(false)
      ->type_name("CONDITIONS");
}

void add_case_options(CLI::App& command, CommandLine& line, const std::string& cases_help) {
  add_scope_options(command, line);
  command
      .add_option("--tiers", line.tiers,
                  "Of typical,edge,extreme,malformed, or all; the first two by default")
      ->delimiter(',');
  command.add_option("--cases", line.cases, cases_help)->type_name("N");
  command.add_option("--seed", line.seed, "A number, or random")
      ->type_name("S")
      ->capture_default_str();
}

void add_check(CLI::App& app, CommandLine& line) {
  CLI::App& check = *app.add_subcommand("check", "Run generated cases on a target and judge them");
  add_case_options(check, line,
                   "For each op and type; 2000 by default, or as many as --time allows");
  check.add_option("--shard", line.shard, "Run the Ith of N equal shares of the cases")
      ->type_name("I/N");
  check
      .add_option(
          "--graphs", line.graphs,
          "How many multi-op cases to run too; five times --cases by default, and none with --ops")
      ->type_name("N");
  add_match(check, line);
  add_run_options(check, line);
}

void add_graphs(CLI::App& app, CommandLine& line) {
  CLI::App& command =
      *app.add_subcommand("graphs", "Run generated multi-op cases and sequences, and judge them");
  command
      .add_option("--graphs", line.graphs,
                  "How many; 20000 by default, or as many as --time allows")
      ->type_name("N");
  command.add_option("--ops", line.ops, "What they may be made of; all ops by default")
      ->delimiter(',');
  command
      .add_option("--types", line.types, "Such as float32,int8; those and uint8,int16 by default")
      ->delimiter(',');
  command
      .add_option("--pieces-of", line.model, "Run each few layers in a row of this model instead")
      ->excludes("--ops", "--types")
      ->type_name("FILE");
  command.add_option("--seed", line.seed, "A number, or random")
      ->type_name("S")
      ->capture_default_str();
  command.add_option("--shard", line.shard, "Run the Ith of N equal shares of them")
      ->type_name("I/N");
  add_run_options(command, line);
}

void add_model(CLI::App& app, CommandLine& line) {
  CLI::App& model = *app.add_subcommand("model", "Judge a real model on a target, layer by layer");
  model.add_option("model", line.model, "A .tflite file")->required()->type_name("FILE");
  model
      .add_option(
          "--input", line.inputs,
          ".npy, raw bytes or a folder of frames for each input, or one .npz; generated by default")
      ->allow_extra_args(false)
      ->type_name("FILE|DIR");
  model.add_option("--signature", line.signature, "The signature that --input is for")
      ->needs("--input")
      ->type_name("NAME");
  model
      .add_option("--against", line.against,
                  "A second runtime, which judges the layers that the oracle cannot")
      ->type_name("TARGET");
  model.add_option("--seed", line.seed, "For generated inputs")
      ->type_name("S")
      ->capture_default_str();

  add_match(model, line);
  add_run_options(model, line);
  model.add_option("--dump", line.dump, "Judge the tensors that a device wrote out, not a target")
      ->each([&line](const std::string& /*path*/) { line.target = "recorded"; })
      ->excludes("--target", "--input", "--against", "--match")
      ->type_name("DIR|NPZ");
}

void add_replay(CLI::App& app, CommandLine& line) {
  CLI::App& replay = *app.add_subcommand("replay", "Run case files on a target and judge them");
  replay.add_option("paths", line.paths, "Case files, or folders of them")
      ->required()
      ->type_name("FILE|DIR");
  replay
      .add_option(
          "--tiers", line.tiers,
          "With extreme or all, a file that has no agreed answer passes if the target survives it")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_match(replay, line);
  add_run_options(replay, line, "Shrink each failing case, and save it here");
}

void add_rounding(CLI::App& app, CommandLine& line) {
  CLI::App& command =
      *app.add_subcommand("rounding", "Name the rounding rule that a target follows");
  add_case_options(command, line, "For each op and type; 500 by default");
  add_run_options(command, line);
}

void add_export(CLI::App& app, CommandLine& line) {
  CLI::App& command = *app.add_subcommand("export", "Write cases as a self-contained C test");
  CLI::Option* paths =
      command
          .add_option("paths", line.paths,
                      "Case files, or folders of them; a generated suite by default")
          ->type_name("FILE|DIR");
  command.add_option("--out", line.out, "The C file")->required()->type_name("FILE");
  add_embed(command, line);
  command.add_option("--level", line.level, "Which kind of plug-in it tests; both by default")
      ->transform(CLI::IsMember({"kernel", "model", "both"}, CLI::ignore_case));
  add_case_options(command, line, "For each op and type; 10 by default");
  command
      .add_option("--max-case-bytes", line.max_case_bytes, "For the tensors of a generated case")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->type_name("SIZE");
  command.add_option("--match", line.match, "Allow only the results of this rounding rule")
      ->type_name("RULE");
  command
      .add_option("--known", line.known, "Leave out the cases that these known failures describe")
      ->type_name("FILE");
  for (const char* name : {"--known", "--match", "--ops", "--types", "--where", "--cases", "--seed",
                           "--max-case-bytes"})
    command.get_option(name)->excludes(paths);
  command.get_option("--tiers")->allow_extra_args(false);
  add_criteria_options(command, line);
  add_tensor_limit(command, line);
  add_allow_unchecked(command, line);
}

// It takes each option that a finding's replay line can have.
void add_bug_report(CLI::App& app, CommandLine& line) {
  CLI::App& command = *app.add_subcommand(
      "bug-report", "Write up a failing case in Markdown, with a reproducer that stands alone");
  command.add_option("case", line.paths, "A finding's reproducer")
      ->required()
      ->expected(1)
      ->allow_extra_args(false)
      ->type_name("FILE");
  command.add_option("--out", line.out, "The Markdown file; standard output by default")
      ->type_name("FILE");
  add_embed(command, line);
  add_target_options(command, line);
  add_match(command, line);
  add_criteria_options(command, line);
  add_fail_on_refusal(command, line);
  command.add_option("--tiers", line.tiers, "Ignored, so that a replay line's options all work")
      ->allow_extra_args(false);
}

void add_diff(CLI::App& app, CommandLine& line) {
  CLI::App& command =
      *app.add_subcommand("diff", "Compare two JSON reports: what is new, fixed and changed");
  command.add_option("reports", line.paths, "The earlier and the later")
      ->required()
      ->expected(2)
      ->type_name("FILE");
  command.add_option("--json", line.json, "Also write the differences as JSON")->type_name("FILE");
}

}  // namespace

Result<std::variant<CommandLine, TextToShow>> parse_command_line(int count,
                                                                 const char* const* words) {
  CommandLine line;
  CLI::App app("Checks TensorFlow Lite kernels against a float oracle.", "litecheck");
  app.set_version_flag("--version", "litecheck " LITECHECK_VERSION);
  app.require_subcommand(0, 1);
  add_check(app, line);
  add_graphs(app, line);
  add_replay(app, line);
  add_model(app, line);
  CLI::App& show = *app.add_subcommand("show", "Print case files in words");
  show.add_option("paths", line.paths, "Case files, or folders of them")
      ->required()
      ->type_name("FILE|DIR");
  add_criteria_options(show, line);
  add_tensor_limit(show, line);
  add_diff(app, line);
  add_bug_report(app, line);
  add_export(app, line);
  add_rounding(app, line);
  CLI::App& list =
      *app.add_subcommand("list", "Print each op and type that `check` runs on a target");
  add_scope_options(list, line);
  add_target_options(list, line);
  add_kernel_options(
      *app.add_subcommand("serve", "Be an exec: target, with built-in kernels or a plug-in"), line);
  LITECHECK_TRY(check_option_values(app, {words, static_cast<size_t>(count)}));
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
