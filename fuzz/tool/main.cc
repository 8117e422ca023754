#include <CLI/CLI.hpp>
#include <print>

#include "fuzz/tool/nightly.h"
#include "fuzz/tool/repro.h"
#include "harness/support/arguments.h"
#include "harness/support/child_process.h"
#include "harness/support/destinations.h"
#include "harness/support/guarded_main.h"
#include "harness/support/interrupt.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::fuzz {
namespace {

const fs::path& own_folder() {
  static const fs::path kFolder = fs::read_symlink("/proc/self/exe").parent_path();
  return kFolder;
}

struct Arguments {
  std::string fuzzers = own_folder();
  int timeout = 10;
  std::vector<std::string> targets;
  std::vector<std::string> paths;
  bool shows_each = false;

  int seconds = 300;
  size_t jobs = harness::available_cores();
  std::string corpus = LITECHECK_SOURCE_DIR "/corpus";
  std::string work = own_folder().parent_path().parent_path() / "fuzz-work";
  std::string out = "findings/fuzz";
  std::string json;
  std::string junit;
  bool promotes = false;
};

void define_commands(CLI::App& app, Arguments& arguments) {
  std::vector<std::string> names;
  for (const FuzzTarget& target : all_targets()) names.emplace_back(target.name);
  const CLI::Validator is_target = CLI::IsMember(names, CLI::ignore_case);

  CLI::App& run = *app.add_subcommand("run", "Fuzz, then group, minimize and report what failed");
  run.add_option("--seconds", arguments.seconds, "Of fuzzing, shared between the targets")
      ->check(CLI::Range(0, 30 * 86400).description(""))
      ->capture_default_str();
  run.add_option("--targets", arguments.targets, "All by default")
      ->delimiter(',')
      ->transform(is_target);
  run.add_option("--jobs", arguments.jobs, "One for each core by default")
      ->check(CLI::Range(1, 1024).description(""));
  run.add_option("--corpus", arguments.corpus, "The tracked corpus")->check(CLI::ExistingDirectory);
  run.add_flag("--promote", arguments.promotes, "Add inputs with new edges to the tracked corpus");
  run.add_option("--out", arguments.out, "For reproducers and reports")
      ->type_name("DIR")
      ->capture_default_str();
  run.add_option("--json", arguments.json, "OUT/report.json by default")->type_name("FILE");
  run.add_option("--junit", arguments.junit, "OUT/report.xml by default")->type_name("FILE");

  CLI::App& again = *app.add_subcommand("repro", "Run crash files, folders or zips again");
  again.add_option("paths", arguments.paths, "Files, folders or zips")->required();
  again.add_option("--target", arguments.targets, "Where the path does not tell")
      ->allow_extra_args(false)
      ->transform(is_target);
  again.add_flag("--each", arguments.shows_each, "Show every input in full");

  for (CLI::App* command : {&run, &again}) {
    command->add_option("--timeout", arguments.timeout, "Seconds for one input")
        ->check(CLI::Range(1, 86400).description(""))
        ->capture_default_str();
    command->add_option("--fuzzers", arguments.fuzzers, "Where the fuzz_* programs are")
        ->check(CLI::ExistingDirectory);
    command
        ->add_option("--work", arguments.work,
                     "The working corpus, failing inputs and unpacked zips")
        ->type_name("DIR");
  }

  CLI::App& decode =
      *app.add_subcommand("decode", "Print an input in words, or write it as a case file");
  decode.add_option("target", arguments.targets)
      ->required()
      ->expected(1)
      ->allow_extra_args(false)
      ->transform(is_target);
  decode.add_option("files", arguments.paths, "The input, and the case file to write")
      ->required()
      ->expected(1, 2);
  app.require_subcommand(1);
}

Result<int> fuzz_and_report(const Arguments& arguments) {
  NightlyPlan plan{.fuzzers = {arguments.fuzzers, arguments.timeout},
                   .targets = {},
                   .seconds = arguments.seconds,
                   .jobs = arguments.jobs,
                   .tracked_corpus = arguments.corpus,
                   .dictionary = LITECHECK_SOURCE_DIR "/fuzz/litecheck.dict",
                   .work = arguments.work,
                   .out = arguments.out,
                   .promotes = arguments.promotes,
                   .repro_command = "./dev repro"};
  if (!fs::equivalent(fs::current_path(), LITECHECK_SOURCE_DIR)) {
    plan.repro_command = shell_word(LITECHECK_SOURCE_DIR "/dev") + " repro";
  }
  // `./dev` would first build fuzzers that are not wanted.
  if (arguments.fuzzers != own_folder())
    plan.repro_command = std::format("{} repro --fuzzers {}",
                                     shell_word(fs::read_symlink("/proc/self/exe").string()),
                                     shell_word(arguments.fuzzers));
  if (arguments.timeout != Arguments{}.timeout)
    plan.repro_command += std::format(" --timeout {}", arguments.timeout);
  for (const FuzzTarget& target : all_targets()) {
    if (arguments.targets.empty() || std::ranges::count(arguments.targets, target.name) != 0)
      plan.targets.push_back(&target);
  }
  const auto report_file = [&](const char* option, const std::string& chosen, const char* usual) {
    return harness::Destination{chosen.empty() ? "--out" : option,
                                chosen.empty() ? (plan.out / usual).string() : chosen};
  };
  const std::array files{report_file("--json", arguments.json, "report.json"),
                         report_file("--junit", arguments.junit, "report.xml"),
                         report_file("--out", "", "report.txt")};
  LITECHECK_TRY(harness::check_destinations(files, inputs_of(plan)));
  harness::catch_interrupts();
  return run_nightly(plan, [&](FuzzReport& report) {
    harness::save_reports({{files[0].path, [&] { return to_json(report); }},
                           {files[1].path, [&] { return to_junit(report); }},
                           {files[2].path, [&] { return to_text(report); }}},
                          [&](std::string error) { report.errors.push_back(std::move(error)); });
    std::print("{}", to_text(report));
    std::fflush(stdout);
    for (const std::string& error : report.errors)
      std::print(stderr, "litecheck-fuzz: {}\n", printable_line(error));
  });
}

Result<int> run(int count, char** words) {
  Arguments arguments;
  CLI::App app("Runs litecheck's fuzzers, and replays what they find.", "litecheck-fuzz");
  define_commands(app, arguments);
  LITECHECK_TRY(harness::check_option_values(
      app, std::span<const char* const>(words, static_cast<size_t>(count))));
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return fail("{}; see --help", error.what());
  }
  if (app.got_subcommand("run")) return fuzz_and_report(arguments);
  const FuzzTarget* target =
      arguments.targets.empty() ? nullptr : find_target(arguments.targets.back());
  if (app.got_subcommand("repro")) {
    return repro({{arguments.fuzzers, arguments.timeout},
                  arguments.paths,
                  target,
                  fs::path(arguments.work) / "unzipped",
                  arguments.shows_each});
  }
  LITECHECK_REQUIRE(target != nullptr, "decode needs a target");
  const auto case_file =
      arguments.paths.size() > 1 ? std::optional<fs::path>(arguments.paths[1]) : std::nullopt;
  LITECHECK_TRY(decode_here(*target, arguments.paths[0], case_file));
  return 0;
}

}  // namespace
}  // namespace litecheck::fuzz

int main(int count, char** words) {
  return litecheck::harness::guarded_main("litecheck-fuzz",
                                          [&] { return litecheck::fuzz::run(count, words); });
}
