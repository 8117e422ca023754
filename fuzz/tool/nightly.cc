#include "fuzz/tool/nightly.h"

#include <fcntl.h>
#include <sys/file.h>

#include <map>

#include "fuzz/tool/inputs.h"
#include "fuzz/tool/minimize.h"
#include "harness/interrupt.h"
#include "harness/progress.h"
#include "harness/targets/child_process.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::fuzz {
namespace {

using harness::Seconds;

// A shallow fault gives a failing input every second. The smallest of each sort are run again, and
// the rest wait in the work folder until those are fixed.
constexpr size_t kMaxCrashesToConfirm = 100;
constexpr size_t kMaxTimeoutsToConfirm = 4;
// For loading a large corpus, and for the last jobs to end.
constexpr Seconds kSpareTime{1200};

struct Folders {
  fs::path tracked;
  fs::path corpus;
  fs::path generated;
  fs::path failures;
  fs::path jobs;
};

// "#91234: cov: 812 ft: 3071 corp: 402 exec/s: 9000 oom/timeout/crash: 0/0/0 ..."
void read_status(std::string_view log, TargetRun& run) {
  for (const std::string_view line : split_lines(log)) {
    const size_t mark = line.find(": cov: ");
    if (!line.starts_with('#') || mark == std::string_view::npos) continue;
    const std::string_view rest = line.substr(mark + 7);
    run.executions = parse_number<uint64_t>(line.substr(1, mark - 1)).value_or(run.executions);
    run.edges = parse_number<uint64_t>(rest.substr(0, rest.find(' '))).value_or(run.edges);
  }
}

// libFuzzer merges a job's corpus when the job ends. These are of jobs that did not.
void salvage_jobs(const Folders& folders) {
  for (const fs::path& file : files_in(folders.jobs)) {
    if (file.parent_path().filename().string().starts_with('C'))
      fs::rename(file, folders.corpus / file.filename());
  }
  fs::remove_all(folders.jobs);
}

class Nightly {
 public:
  explicit Nightly(const NightlyPlan& plan) : plan_(plan), work_(fs::absolute(plan.work)) {}

  Result<FuzzReport> run() && {
    fs::create_directories(work_);
    const harness::FileDescriptor lock(
        open((work_ / "lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666));
    LITECHECK_REQUIRE(flock(lock.number(), LOCK_EX | LOCK_NB) == 0,
                      "another run is using {}; wait for it, or choose another --work",
                      work_.string());
    for (const FuzzTarget* target : plan_.targets) {
      const Status status = attend_to(*target);
      if (!status) report_.errors.push_back(fmt::format("{}: {}", target->name, status.error()));
    }
    for (auto& [signature, cause] : causes_) {
      progress_.show("minimizing: " + signature);
      const Status saved = save(cause);
      if (!saved) report_.errors.push_back(saved.error());
      report_.findings.push_back(std::move(cause.finding));
    }
    const auto has_run = [](const TargetRun& run) { return run.executions > 0; };
    if (inputs_replayed_ == 0 && std::ranges::none_of(report_.runs, has_run) &&
        report_.errors.empty()) {
      report_.errors.emplace_back("no input was run; check --corpus, or give more --seconds");
    }
    report_.interrupted = harness::is_interrupted();
    return std::move(report_);
  }

 private:
  struct Cause {
    FuzzFinding finding;
    const FuzzTarget* target;
    fs::path input;
  };

  Status attend_to(const FuzzTarget& target) {
    const Folders folders{fs::absolute(plan_.tracked_corpus) / target.name,
                          work_ / "corpus" / target.name, work_ / "generated" / target.name,
                          work_ / "failures" / target.name, work_ / "jobs" / target.name};
    fs::create_directories(folders.corpus);
    fs::create_directories(folders.failures);
    salvage_jobs(folders);
    // libFuzzer passes over a starting input that fails, so tracked and generated ones are run
    // apart.
    LITECHECK_TRY(sort_by_cause(target, files_in(folders.tracked)));
    Status fuzzed;
    if (!harness::is_interrupted() && plan_.seconds > 0) fuzzed = fuzz(target, folders);
    salvage_jobs(folders);
    LITECHECK_TRY(confirm_failures(target, folders));
    LITECHECK_TRY(fuzzed);
    return plan_.promotes && !harness::is_interrupted() ? promote(target, folders) : Status{};
  }

  Status fuzz(const FuzzTarget& target, const Folders& folders) {
    fs::remove_all(folders.generated);
    for (const Buffer& seed : target.make_seeds()) {
      LITECHECK_TRY(
          write_file_atomically(folders.generated / content_name(seed.bytes()), seed.bytes()));
    }
    LITECHECK_TRY(sort_by_cause(target, files_in(folders.generated)));
    fs::create_directories(folders.jobs);
    const int seconds = std::max(plan_.seconds / static_cast<int>(plan_.targets.size()), 1);
    std::vector<std::string> command = plan_.fuzzers.command(target);
    command.insert(command.begin() + 1, "TMPDIR=" + folders.jobs.string());
    // Jobs do not symbolize: a failure is run again for that.
    command.insert(command.begin() + 1, "ASAN_SYMBOLIZER_PATH=");
    command.insert(
        command.end(),
        {fmt::format("-fork={}", plan_.jobs), "-ignore_crashes=1", "-ignore_timeouts=1",
         "-ignore_ooms=1", fmt::format("-max_total_time={}", seconds),
         fmt::format("-max_len={}", target.max_input_bytes), "-dict=" + plan_.dictionary.string(),
         "-artifact_prefix=" + folders.failures.string() + '/', folders.corpus, folders.generated});
    if (fs::is_directory(folders.tracked)) command.push_back(folders.tracked);

    TargetRun& run = report_.runs.emplace_back(TargetRun{target.name});
    const auto start = std::chrono::steady_clock::now();
    const Result<Execution> execution = execute(
        command, Seconds{seconds} + kSpareTime, OnInterrupt::kStop, [&](std::string_view output) {
          read_status(output, run);
          progress_.show(
              fmt::format("{}: {} executions, {} edges", target.name, run.executions, run.edges));
        });
    LITECHECK_TRY(execution);
    read_status(execution->log, run);
    run.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
    run.working_corpus = files_in(folders.corpus).size();
    LITECHECK_REQUIRE(execution->log.contains("INFO: exiting") || harness::is_interrupted(),
                      "it did not run as a libFuzzer in fork mode ({}); build it with Clang, as "
                      "`./dev fuzz` does",
                      diagnose(execution->log).detail);
    return {};
  }

  // Returns how many of the inputs fail.
  Result<size_t> sort_by_cause(const FuzzTarget& target, const std::vector<fs::path>& inputs) {
    const auto verdicts = plan_.fuzzers.run_each(target, inputs);
    LITECHECK_TRY(verdicts);
    inputs_replayed_ += inputs.size();
    size_t failing = 0;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::optional<Diagnosis>& diagnosis = (*verdicts)[i];
      if (!diagnosis) continue;
      Cause& cause =
          causes_.try_emplace(diagnosis->signature, Cause{{*diagnosis}, &target, inputs[i]})
              .first->second;
      cause.finding.targets.insert(target.name);
      ++cause.finding.count;
      ++failing;
    }
    return failing;
  }

  Status confirm_failures(const FuzzTarget& target, const Folders& folders) {
    std::multimap<uintmax_t, fs::path> by_size;
    for (const fs::path& file : files_in(folders.failures))
      by_size.emplace(fs::file_size(file), file);
    std::map<bool, size_t> confirmed;
    size_t waiting = 0;
    size_t passing = 0;
    const fs::path retired = work_ / "passing-now" / target.name;
    for (const auto& [size, file] : by_size) {
      const std::string name = file.filename().string();
      const bool is_timeout = name.starts_with("timeout-");
      if (name.starts_with("slow-unit-")) continue;
      if (confirmed[is_timeout] == (is_timeout ? kMaxTimeoutsToConfirm : kMaxCrashesToConfirm)) {
        ++waiting;
        continue;
      }
      const Result<size_t> failing = sort_by_cause(target, {file});
      LITECHECK_TRY(failing);
      confirmed[is_timeout] += *failing;
      if (*failing > 0) continue;
      ++passing;
      fs::create_directories(retired);
      fs::rename(file, retired / name);
    }
    if (waiting > 0) {
      report_.notes.push_back(
          fmt::format("{} more failing inputs wait in {}", waiting, folders.failures.string()));
    }
    if (passing > 0) {
      report_.notes.push_back(fmt::format(
          "{} inputs that failed once pass now; they are kept in {}", passing, retired.string()));
    }
    return {};
  }

  Status promote(const FuzzTarget& target, const Folders& folders) const {
    fs::create_directories(folders.tracked / "seeds");
    fs::create_directories(folders.generated);
    std::vector<std::string> command = plan_.fuzzers.command(target);
    command.insert(command.begin() + 1, "LITECHECK_FUZZ_EDGES_ONLY=1");
    command.insert(command.end(), {"-set_cover_merge=1", "-use_counters=0",
                                   "-artifact_prefix=" + folders.failures.string() + '/',
                                   folders.tracked / "seeds", folders.generated, folders.corpus});
    const Result<Execution> execution = execute(command, kSpareTime, OnInterrupt::kStop);
    LITECHECK_REQUIRE(execution && execution->succeeded, "the merge into {} failed",
                      folders.tracked.string());
    return {};
  }

  Status save(Cause& cause) const {
    FuzzFinding& finding = cause.finding;
    const fs::path folder = plan_.out / cause.target->name;
    const std::string stem = content_name(as_bytes(finding.diagnosis.signature));
    const Result<Buffer> original = read_file(cause.input, 1 << 30);
    LITECHECK_TRY(original);
    finding.original = folder / (stem + "-original");
    LITECHECK_TRY(write_file_atomically(finding.original, original->bytes()));
    finding.reproducer = finding.original;

    const fs::path scratch = work_ / "minimizing";
    fs::create_directories(scratch);
    const Result<Reproducer> smallest =
        minimize(plan_.fuzzers, *cause.target, cause.input, finding.diagnosis, scratch);
    LITECHECK_TRY(smallest);
    const FuzzTarget* target = cause.target;
    const bool is_case = smallest->target->name == "model_bytes";
    const fs::path file = is_case ? plan_.out / "model_bytes" / (stem + ".tflite") : folder / stem;
    LITECHECK_TRY(write_file_atomically(file, smallest->bytes.bytes()));
    const std::optional<Diagnosis> again =
        plan_.fuzzers.run_one(*smallest->target, file).value_or(std::nullopt);
    if (again && again->signature == finding.diagnosis.signature) {
      finding.diagnosis = *again;
      finding.reproducer = file;
      target = smallest->target;
    } else {
      fs::remove(file);
    }
    finding.reproducer_bytes = fs::file_size(finding.reproducer);
    finding.words = in_words(*target, finding.reproducer);
    finding.replay =
        plan_.repro_command + ' ' +
        shell_word(fs::absolute(finding.reproducer).lexically_proximate(fs::current_path()));
    return {};
  }

  const NightlyPlan& plan_;
  fs::path work_;
  harness::Progress progress_;
  size_t inputs_replayed_ = 0;
  std::map<std::string, Cause> causes_;
  FuzzReport report_;
};

}  // namespace

Result<FuzzReport> run_nightly(const NightlyPlan& plan) { return Nightly(plan).run(); }

}  // namespace litecheck::fuzz
