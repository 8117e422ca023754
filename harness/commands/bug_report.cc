#include "harness/commands/bug_report.h"

#include "harness/commands/bug_report/markdown.h"
#include "harness/judge/match.h"
#include "harness/support/console.h"
#include "harness/triage/tester.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// What a GitHub issue holds.
constexpr size_t kUsualReportBytes = 65536;

Result<Observation> observe_failure(const std::string& path, const RunSettings& settings) {
  LITECHECK_REQUIRE(!std::filesystem::is_directory(path), "it is a folder; name one case file");
  Result<LoadedCase> loaded = load_case(path, settings.limits, settings.criteria);
  LITECHECK_TRY(loaded);
  Tester tester(settings);
  LITECHECK_TRY(tester.start());
  TestResult result =
      tester.test(loaded->trial, {.file = loaded->file, .layout = loaded->test.layout});
  match_wanted_entry(loaded->test, loaded->trial, result);
  if (const std::optional<Outcome> ending = tester.stop();
      ending && ending->kind == Outcome::Kind::kCrash && result.judgement.is_right())
    result = {*ending, judge_breakdown(*ending)};

  const Judgement& judgement = result.judgement;
  const std::string target = printable_line(settings.target.name);
  LITECHECK_REQUIRE(!judgement.is_right(), "it does not fail on {}, so there is nothing to report",
                    target);
  const bool is_refused = result.outcome.kind == Outcome::Kind::kRefused;
  LITECHECK_REQUIRE(!is_refused || settings.refusals_fail,
                    "{} refuses it ({}); to report that, add --fail-on-refusal", target,
                    judgement.detail);
  LITECHECK_REQUIRE(is_refused || judgement.verdict == Verdict::kFailed, "it got no verdict: {}",
                    judgement.detail);

  if (!judgement.wanted.empty())
    spread_outputs(judgement.wanted, &Invocation::wanted, loaded->test);
  allow_only_wanted(loaded->test, loaded->trial.expectation);
  return Observation{std::move(*loaded), std::move(result), tester.declaration()};
}

}  // namespace

Status write_bug_report(const BugReportPlan& plan, const RunSettings& settings) {
  LITECHECK_REQUIRE(settings.target.origin != TargetChoice::Origin::kRecorded,
                    "a bug report needs a target that runs, which 'recorded' does not");
  const Result<std::string> text =
      observe_failure(plan.case_file, settings).and_then([&](const Observation& seen) {
        return make_reproducer(seen, settings, plan.plugin_source)
            .transform([&](const Reproducer& reproducer) {
              return bug_report_markdown(seen, reproducer, settings);
            });
      });
  LITECHECK_REQUIRE(text, "{}: {}", plan.case_file, text.error());
  if (text->size() > kUsualReportBytes) {
    print_error(std::format(
        "the report has {} KiB, too much for many issue trackers; `litecheck replay --out DIR` "
        "shrinks a case",
        text->size() >> 10));
  }
  if (!plan.markdown_file) {
    print(stdout, *text);
    return {};
  }
  const Status written = write_file_atomically(*plan.markdown_file, as_bytes(*text));
  LITECHECK_REQUIRE(written, "cannot write {}: {}", *plan.markdown_file, written.error());
  return {};
}

}  // namespace litecheck::harness
