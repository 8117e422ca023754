#include <CLI/CLI.hpp>

#include "fuzz/tool/nightly.h"
#include "fuzz/tool/repro.h"
#include "harness/guarded_main.h"
#include "harness/interrupt.h"
#include "harness/targets/child_process.h"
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
  if (arguments.fuzzers != own_folder())
    plan.repro_command += " --fuzzers " + shell_word(arguments.fuzzers);
  if (arguments.timeout != Arguments{}.timeout)
    plan.repro_command += fmt::format(" --timeout {}", arguments.timeout);
  for (const FuzzTarget& target : all_targets()) {
    if (arguments.targets.empty() || std::ranges::count(arguments.targets, target.name) != 0)
      plan.targets.push_back(&target);
  }
  fs::create_directories(plan.out);
  harness::catch_interrupts();
  Result<FuzzReport> report = run_nightly(plan);
  LITECHECK_TRY(report);
  const auto save = [&](const std::string& chosen, const char* usual, const std::string& content) {
    const fs::path path = chosen.empty() ? plan.out / usual : fs::path(chosen);
    const Status written = write_file_atomically(path, as_bytes(content));
    if (!written)
      report->errors.push_back(fmt::format("cannot write {}: {}", path.string(), written.error()));
  };
  save(arguments.json, "report.json", to_json(*report));
  save(arguments.junit, "report.xml", to_junit(*report));
  save("", "report.txt", to_text(*report));
  fmt::print("{}", to_text(*report));
  for (const std::string& error : report->errors)
    fmt::print(stderr, "litecheck-fuzz: {}\n", printable_line(error));
  return report->exit_status();
}

Result<int> run(int count, char** words) {
  Arguments arguments;
  CLI::App app("Runs litecheck's fuzzers, and replays what they find.", "litecheck-fuzz");
  define_commands(app, arguments);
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
