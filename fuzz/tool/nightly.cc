#include "fuzz/tool/nightly.h"

#include <fcntl.h>
#include <sys/file.h>

#include <map>

#include "fuzz/tool/failure_store.h"
#include "fuzz/tool/inputs.h"
#include "fuzz/tool/minimize.h"
#include "harness/support/child_process.h"
#include "harness/support/interrupt.h"
#include "harness/support/progress.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::fuzz {
namespace {

using harness::Seconds;

// A shallow fault gives a failing input every second. The smallest of each sort are run again, and
// the rest wait in the work folder until those are fixed.
constexpr size_t kMaxCrashesToConfirm = 100;
constexpr size_t kMaxTimeoutsToConfirm = 4;
// Of the inputs that do not fail again, the rest are kept only in the work folder.
constexpr size_t kMaxUnrepeatedToCopy = 200;
// For loading a large corpus, and for the last jobs to end.
constexpr Seconds kWindDownTime{1200};

struct Folders {
  fs::path tracked;
  fs::path corpus;
  fs::path generated;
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

// libFuzzer merges a job's corpus, and reads its log, when the job ends. These are of jobs that did
// not.
Status salvage_jobs(const Folders& folders, FailureStore& store) {
  for (const fs::path& file : files_in(folders.jobs)) {
    if (file.parent_path().filename().string().starts_with('C')) {
      fs::rename(file, folders.corpus / file.filename());
    } else if (file.extension() == ".log") {
      LITECHECK_TRY(store.record(
          std::format("\n{}\n", as_text(read_file(file, 1 << 30).value_or(Buffer{}).bytes()))));
    }
  }
  fs::remove_all(folders.jobs);
  return {};
}

// Trouble with one file must not cost the report of all that was found.
template <typename Step>
Status catching_file_errors(Step step) try {
  return step();
} catch (const fs::filesystem_error& error) {
  return fail("{}", error.what());
}

class Nightly {
 public:
  explicit Nightly(const NightlyPlan& plan) : plan_(plan), work_(fs::absolute(plan.work)) {}

  Result<int> run(const std::function<void(FuzzReport&)>& publish) && {
    fs::create_directories(work_);
    const harness::FileDescriptor lock(
        open((work_ / "lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666));
    LITECHECK_REQUIRE(flock(lock.number(), LOCK_EX | LOCK_NB) == 0,
                      "another run is using {}; wait for it, or choose another --work",
                      work_.string());
    for (const FuzzTarget* target : plan_.targets) {
      const Status status = catching_file_errors([&] { return attend_to(*target); });
      if (!status) report_.errors.push_back(std::format("{}: {}", target->name, status.error()));
    }
    for (auto& [signature, cause] : causes_) {
      progress_->show("minimizing: " + signature);
      const Status saved =
          catching_file_errors([&] { return cause.unrepeated ? keep(cause) : save(cause); });
      if (!saved) report_.errors.push_back(saved.error());
      report_.findings.push_back(std::move(cause.finding));
    }
    const auto has_run = [](const TargetRun& run) { return run.executions > 0; };
    if (inputs_replayed_ == 0 && std::ranges::none_of(report_.runs, has_run) &&
        report_.errors.empty() && report_.findings.empty()) {
      report_.errors.emplace_back("no input was run; check --corpus, or give more --seconds");
    }
    report_.interrupted = harness::is_interrupted();
    progress_.reset();
    publish(report_);
    for (const FailureStore& store : gone_through_) store.mark_reported();
    return report_.exit_status();
  }

 private:
  struct Cause {
    FuzzFinding finding;
    const FuzzTarget* target;
    fs::path input;
    std::optional<UnrepeatedFailure> unrepeated{};
  };

  Status attend_to(const FuzzTarget& target) {
    const Folders folders{fs::absolute(plan_.tracked_corpus) / target.name,
                          work_ / "corpus" / target.name, work_ / "generated" / target.name,
                          work_ / "jobs" / target.name};
    fs::create_directories(folders.corpus);
    FailureStore store(work_, target.name);
    LITECHECK_TRY(salvage_jobs(folders, store));
    // libFuzzer passes over a starting input that fails, so tracked and generated ones are run
    // apart.
    LITECHECK_TRY(sort_by_cause(target, files_in(folders.tracked)));
    Status fuzzed;
    if (!harness::is_interrupted() && plan_.seconds > 0) fuzzed = fuzz(target, folders, store);
    LITECHECK_TRY(salvage_jobs(folders, store));
    // Merging runs the inputs again, so it may leave failures too.
    if (fuzzed && plan_.promotes && !harness::is_interrupted())
      fuzzed = promote(target, folders, store);
    LITECHECK_TRY(confirm_failures(target, store));
    gone_through_.push_back(std::move(store));
    return fuzzed;
  }

  Status fuzz(const FuzzTarget& target, const Folders& folders, FailureStore& store) {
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
        {std::format("-fork={}", plan_.jobs), "-ignore_crashes=1", "-ignore_timeouts=1",
         "-ignore_ooms=1", std::format("-max_total_time={}", seconds),
         std::format("-max_len={}", target.max_input_bytes), "-dict=" + plan_.dictionary.string(),
         "-artifact_prefix=" + store.unreported_folder().string() + '/', folders.corpus,
         folders.generated});
    if (fs::is_directory(folders.tracked)) command.push_back(folders.tracked);

    TargetRun& run = report_.runs.emplace_back(TargetRun{target.name});
    Status recorded;
    const auto start = std::chrono::steady_clock::now();
    const Result<Execution> execution =
        execute(command, Seconds{seconds} + kWindDownTime, OnInterrupt::kStop,
                [&](std::string_view output) {
                  read_status(output, run);
                  if (Status status = store.record(output); !status) recorded = std::move(status);
                  progress_->show(std::format("{}: {} executions, {} edges", target.name,
                                              run.executions, run.edges));
                });
    LITECHECK_TRY(execution);
    read_status(execution->log, run);
    run.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
    run.working_corpus = files_in(folders.corpus).size();
    LITECHECK_REQUIRE(execution->log.contains("INFO: exiting") || harness::is_interrupted(),
                      "it did not run as a libFuzzer in fork mode ({}); build it with Clang, as "
                      "`./dev fuzz` does",
                      diagnose(execution->log).detail);
    return recorded;
  }

  // Returns how many of the inputs fail.
  Result<size_t> sort_by_cause(const FuzzTarget& target, const std::vector<fs::path>& inputs) {
    const auto verdicts = plan_.fuzzers.run_each(target, inputs);
    LITECHECK_TRY(verdicts);
    inputs_replayed_ += inputs.size();
    for (const UnrepeatedFailure& failure : verdicts->unrepeated) add_unrepeated(target, failure);
    size_t failing = 0;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::optional<Diagnosis>& diagnosis = verdicts->each[i];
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

  void add_unrepeated(const FuzzTarget& target, UnrepeatedFailure failure) {
    Diagnosis diagnosis = failure.diagnosis;
    diagnosis.signature += std::format(", in {} and not by one input alone", target.name);
    const std::string signature = diagnosis.signature;
    const FuzzFinding finding{.diagnosis = std::move(diagnosis),
                              .targets = {target.name},
                              .count = failure.inputs.size(),
                              .repeats = false,
                              .printed = failure.log};
    causes_.try_emplace(signature, Cause{finding, &target, {}, std::move(failure)});
  }

  Status confirm_failures(const FuzzTarget& target, const FailureStore& store) {
    std::map<bool, size_t> confirmed;
    // By kind.
    std::map<std::string_view, std::vector<fs::path>> unrepeated;
    size_t waiting = 0;
    size_t retired = 0;
    bool has_new_input = false;
    for (const auto& [file, kind, was_reported] : store.inputs()) {
      has_new_input |= !was_reported;
      const bool is_timeout = kind == "timeout";
      if (confirmed[is_timeout] == (is_timeout ? kMaxTimeoutsToConfirm : kMaxCrashesToConfirm)) {
        ++waiting;
        continue;
      }
      const Result<size_t> failing = sort_by_cause(target, {file});
      LITECHECK_TRY(failing);
      confirmed[is_timeout] += *failing;
      if (*failing > 0) continue;
      if (was_reported) {
        store.retire(file);
        ++retired;
      } else {
        unrepeated[kind].push_back(file);
      }
    }
    const std::string printed = store.printed();
    if (!has_new_input && !printed.empty()) unrepeated["crash"] = {};
    for (const auto& [kind, inputs] : unrepeated) {
      const Diagnosis diagnosis{
          .kind = std::string(kind),
          .signature = std::string(kind),
          .detail = inputs.empty()
                        ? "the fuzzer failed, and left no input"
                        : "the fuzzer failed on this input, which passes when it is run again",
          .stack = {}};
      add_unrepeated(target, {diagnosis, printed, inputs});
    }
    if (waiting > 0) {
      report_.notes.push_back(std::format("{} more failing inputs wait in {}", waiting,
                                          store.reported_folder().string()));
    }
    if (retired > 0) {
      report_.notes.push_back(
          std::format("{} inputs that an earlier run reported pass now; they are kept in {}",
                      retired, store.retired_folder().string()));
    }
    return {};
  }

  Status promote(const FuzzTarget& target, const Folders& folders,
                 const FailureStore& store) const {
    fs::create_directories(folders.tracked / "seeds");
    fs::create_directories(folders.generated);
    std::vector<std::string> command = plan_.fuzzers.command(target);
    command.insert(command.begin() + 1, "LITECHECK_FUZZ_EDGES_ONLY=1");
    command.insert(command.end(), {"-set_cover_merge=1", "-use_counters=0",
                                   "-artifact_prefix=" + store.unreported_folder().string() + '/',
                                   folders.tracked / "seeds", folders.generated, folders.corpus});
    const Result<Execution> execution = execute(command, kWindDownTime, OnInterrupt::kStop);
    LITECHECK_REQUIRE(execution && execution->succeeded, "the merge into {} failed",
                      folders.tracked.string());
    return {};
  }

  [[nodiscard]] std::string replay_command(const fs::path& path) const {
    return plan_.repro_command + ' ' +
           shell_word(fs::absolute(path).lexically_proximate(fs::current_path()));
  }

  // Copies the inputs in their order, with the log. What does not repeat cannot be minimized.
  Status keep(Cause& cause) const {
    FuzzFinding& finding = cause.finding;
    const UnrepeatedFailure& failure = cause.unrepeated.value();
    std::string identity = finding.diagnosis.signature + failure.log;
    for (const fs::path& input : failure.inputs) identity += input.string();
    const fs::path folder =
        plan_.out / cause.target->name / (content_name(as_bytes(identity)) + "-unrepeated");
    if (!failure.log.empty()) {
      LITECHECK_TRY(write_file_atomically(folder / "fuzzer.log", as_bytes(failure.log)));
      finding.log = folder / "fuzzer.log";
    }
    for (size_t i = 0; i < std::min(failure.inputs.size(), kMaxUnrepeatedToCopy); ++i) {
      const Result<Buffer> bytes = read_file(failure.inputs[i], 1 << 30);
      LITECHECK_TRY(bytes);
      const fs::path copy = folder / std::format("{:03}-{}", i, content_name(bytes->bytes()));
      LITECHECK_TRY(write_file_atomically(copy, bytes->bytes()));
      if (i > 0) continue;
      finding.original = finding.reproducer = failure.is_batch ? folder : copy;
      finding.replay = replay_command(folder);
      if (failure.is_batch) continue;
      finding.reproducer_bytes = bytes->size();
      finding.words = in_words(*cause.target, copy);
    }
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
    finding.replay = replay_command(finding.reproducer);
    return {};
  }

  const NightlyPlan& plan_;
  fs::path work_;
  // Its line goes before the report is printed.
  std::optional<harness::Progress> progress_{std::in_place};
  size_t inputs_replayed_ = 0;
  std::map<std::string, Cause> causes_;
  // Those of which each input is in the report.
  std::vector<FailureStore> gone_through_;
  FuzzReport report_;
};

}  // namespace

Result<int> run_nightly(const NightlyPlan& plan, const std::function<void(FuzzReport&)>& publish) {
  return Nightly(plan).run(publish);
}

std::vector<std::string> inputs_of(const NightlyPlan& plan) {
  std::vector<std::string> inputs{plan.dictionary};
  for (const FuzzTarget& target : all_targets()) {
    inputs.push_back(plan.fuzzers.program(target));
    for (const fs::path& folder :
         {plan.tracked_corpus, plan.work / "corpus", plan.work / "failures", plan.work / "reported",
          plan.work / "passing-now"})
      std::ranges::copy(files_in(folder / target.name), std::back_inserter(inputs));
  }
  return inputs;
}

}  // namespace litecheck::fuzz
