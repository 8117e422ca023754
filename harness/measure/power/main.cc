// litecheck-power: how soon planted faults are found, as a Markdown table.

#include <charconv>
#include <cmath>
#include <csignal>
#include <format>
#include <future>
#include <print>

#include "cases/ops/registry.h"
#include "harness/measure/power/diagnosis.h"
#include "harness/measure/power/graph_search.h"
#include "harness/measure/power/pairs.h"
#include "harness/measure/power/search.h"
#include "harness/support/guarded_main.h"
#include "model/text.h"

namespace litecheck::harness::power {
namespace {

constexpr std::string_view kUsage = R"(Usage: litecheck-power [OPTION...] [ID...]
       litecheck-power serve ID [ID]

Looks for each planted fault, or those whose id contains an ID, and prints a table.
  --seeds N       seeds 1 to N (10)
  --cases N       for each op and type (2000)
  --quick         leave out the fuzzer, the reproducers and their conditions
  --no-fuzzer     leave out the fuzzer alone
  --conditions    print what each run reports
  --pairs         plant two faults of one op together instead, and count the causes
  --alarms N      run N cases on the kernels without faults instead, under every rounding
  --graphs N      run N graphs on a runtime that fuses legally instead, and up to 20,000 of them
                  on the planted graph faults
`serve` is one fault, or two, as an exec: target.
)";
constexpr size_t kSmallReproducer = 64;

struct Options {
  uint64_t seeds = 10;
  uint64_t cases = 2000;
  uint64_t alarms = 0;
  uint64_t graphs = 0;
  bool is_quick = false;
  bool skips_fuzzer = false;
  bool plants_pairs = false;
  bool prints_conditions = false;
  std::vector<const Fault*> faults;
};

Result<Options> parse(std::span<char*> words) {
  Options options;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    uint64_t* number = word == "--seeds"    ? &options.seeds
                       : word == "--cases"  ? &options.cases
                       : word == "--alarms" ? &options.alarms
                       : word == "--graphs" ? &options.graphs
                                            : nullptr;
    bool* flag = word == "--quick"        ? &options.is_quick
                 : word == "--no-fuzzer"  ? &options.skips_fuzzer
                 : word == "--conditions" ? &options.prints_conditions
                 : word == "--pairs"      ? &options.plants_pairs
                                          : nullptr;
    if (number != nullptr) {
      const std::string_view text = ++i < words.size() ? words[i] : "";
      const auto [end, error] = std::from_chars(text.begin(), text.end(), *number);
      LITECHECK_REQUIRE(error == std::errc{} && end == text.end() && *number > 0,
                        "{} takes a number above 0", word);
    } else if (flag != nullptr) {
      *flag = true;
    } else {
      const size_t before = options.faults.size();
      for (const Fault& fault : catalog().faults) {
        if (fault.id.contains(word)) options.faults.push_back(&fault);
      }
      LITECHECK_REQUIRE(options.faults.size() > before, "{} is no option or fault; see --help",
                        word);
    }
  }
  if (options.faults.empty()) {
    for (const Fault& fault : catalog().faults) options.faults.push_back(&fault);
  }
  return options;
}

double median(std::vector<double> values) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// One way of searching, for one fault or for all, over the seeds.
struct Record {
  size_t runs = 0;
  // Of the runs that found it.
  std::vector<double> cases;
  std::vector<double> milliseconds;
  std::vector<double> input_values;
  // Over all runs. One that found nothing counts with all of its cases.
  double log_cases = 0;

  void add(const std::optional<Sighting>& sighting, uint64_t budget) {
    ++runs;
    log_cases += std::log(static_cast<double>(sighting ? sighting->cases : budget));
    if (!sighting) return;
    cases.push_back(static_cast<double>(sighting->cases));
    milliseconds.push_back(1000 * sighting->cpu_seconds);
    input_values.push_back(static_cast<double>(sighting->input_values));
  }

  [[nodiscard]] std::string text() const {
    if (runs == 0) return "-";
    if (cases.empty()) return "0";
    return std::format("{}: {:.0f}, {:.1f} ms, {:.0f}", cases.size(), median(cases),
                       median(milliseconds), median(input_values));
  }
};

struct Row {
  const Fault* fault;
  Record by_default{};
  Record uniform{};
  Record fuzzer{};
  // Of every finding of every seed.
  std::vector<double> reproducers{};
  size_t judged_conditions = 0;
  size_t true_conditions = 0;
  size_t campaigns = 0;
  size_t single_ways = 0;
  size_t single_findings = 0;
  size_t single_causes = 0;
};

// Campaigns mostly wait for their targets, so those of all seeds run at once. Nothing is timed
// then.
Result<std::vector<Diagnosis>> diagnose_each(const std::vector<const Fault*>& faults,
                                             const std::vector<cases::Series>& all,
                                             const Options& options) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  std::vector<std::future<Result<Diagnosis>>> campaigns;
  campaigns.reserve(all.size());
  for (const cases::Series& series : all)
    campaigns.push_back(
        std::async(std::launch::async, diagnose, faults, series, options.cases, program));
  std::vector<Diagnosis> diagnoses;
  diagnoses.reserve(all.size());
  for (const auto& [series, campaign] : std::views::zip(all, campaigns)) {
    Result<Diagnosis> one = campaign.get();
    LITECHECK_TRY(one);
    for (size_t i = 0; options.prints_conditions && i < one->forms.size(); ++i) {
      std::print(stderr, "{} seed {}: {} of {} values, only when {}\n",
                 joined(faults | std::views::transform(&Fault::id), " and "), series.seed,
                 kind_name(one->kinds[i]), one->input_values[i],
                 joined(one->forms[i] | std::views::transform(
                                            [](const auto& form) { return cases::to_text(form); }),
                        ", or "));
    }
    diagnoses.push_back(std::move(*one));
  }
  return diagnoses;
}

Status add_diagnoses(const std::vector<cases::Series>& failing, const Options& options, Row& row) {
  const Fault& fault = *row.fault;
  const Result<std::vector<Diagnosis>> diagnoses = diagnose_each({&fault}, failing, options);
  LITECHECK_TRY(diagnoses);
  for (const auto& [series, diagnosis] : std::views::zip(failing, *diagnoses)) {
    for (const size_t values : diagnosis.input_values)
      row.reproducers.push_back(static_cast<double>(values));
    ++row.campaigns;
    row.single_findings += diagnosis.findings == 1;
    row.single_ways += diagnosis.forms.size() == 1;
    row.single_causes += diagnosis.causes == 1;
    // An invalid case has no parameters.
    if (!fault.unchecked.empty()) continue;
    ++row.judged_conditions;
    row.true_conditions += are_true(diagnosis.all_forms(), fault, series, options.cases);
  }
  return {};
}

Status measure_pairs(const Options& options) {
  size_t runs = 0;
  size_t right = 0;
  size_t apart = 0;
  size_t right_apart = 0;
  std::print(
      "| Faults | Runs with 1 cause | 2 | More | Each shows alone |\n|---|---|---|---|---|\n");
  for (const FaultPair& pair : pairs_among(options.faults)) {
    std::vector<cases::Series> all;
    all.reserve(options.seeds);
    for (uint64_t seed = 1; seed <= options.seeds; ++seed)
      all.push_back({seed, pair.op, pair.type});
    const auto diagnoses = diagnose_each({pair.first, pair.second}, all, options);
    LITECHECK_TRY(diagnoses);
    std::array<size_t, 4> counts{};
    for (const Diagnosis& one : *diagnoses) ++counts[std::min(one.causes, counts.size() - 1)];
    const bool is_apart = show_apart(pair, all.front(), options.cases);
    std::print("| {} and {} | {} | {} | {} | {} |\n", pair.first->id, pair.second->id, counts[1],
               counts[2], counts[3], is_apart ? "yes" : "no");
    apart += is_apart ? all.size() : 0;
    right_apart += is_apart ? counts[2] : 0;
    std::fflush(stdout);
    runs += all.size();
    right += counts[2];
  }
  std::print("\n{} of {} runs give two causes, and {} of the {} in which each fault shows alone.\n",
             right, runs, right_apart, apart);
  return {};
}

Result<Row> measure(const Fault& fault, const Options& options) {
  Row row{&fault};
  std::vector<cases::Series> failing;
  for (uint64_t seed = 1; seed <= options.seeds; ++seed) {
    const std::vector<cases::Series> all = series_of(fault, seed);
    const uint64_t budget = options.cases * all.size();
    const std::optional<Sighting> sighting = search_by_default(fault, seed, options.cases);
    row.by_default.add(sighting, budget);
    // The baselines are made for the plain kernels: for their ops' knobs, and for their edges.
    if (!fault.is_blind()) row.uniform.add(search_uniformly(fault, seed, options.cases), budget);
    if (options.is_quick) continue;
#if LITECHECK_HAS_LIBFUZZER
    if (!fault.is_blind() && !options.skips_fuzzer)
      row.fuzzer.add(search_by_fuzzing(fault, seed, options.cases), budget);
#endif
    if (sighting) failing.push_back(all[sighting->series]);
  }
  LITECHECK_TRY(add_diagnoses(failing, options, row));
  return row;
}

std::string row_text(const Row& row) {
  const Fault& fault = *row.fault;
  const Record& own = row.by_default;
  constexpr std::array kMarks{"", " (t)", " (r)"};
  const auto or_dash = [](bool is_known, const std::string& text) { return is_known ? text : "-"; };
  return std::format(
      "| {} | {}{}: {}{}{} | {} | {} | {} | {} | {} | {} | {} | {} |", fault.id,
      op_name(fault.ops[0]), fault.is_blind() ? " " + type_name(fault.types[0]) : "", fault.mistake,
      kMarks[static_cast<size_t>(fault.setting)],
      fault.is_guarded     ? " (b)"
      : fault.rule.empty() ? ""
                           : " (m)",
      own.cases.size(), or_dash(!own.cases.empty(), std::format("{:.0f}", median(own.cases))),
      or_dash(!own.cases.empty(), std::format("{:.1f}", median(own.milliseconds))),
      or_dash(!row.reproducers.empty(), std::format("{:.0f}{}", median(row.reproducers),
                                                    fault.needs_large_case ? " (l)" : "")),
      or_dash(row.campaigns > 0, std::format("{}, {}", row.single_findings, row.single_causes)),
      or_dash(row.judged_conditions > 0, std::to_string(row.true_conditions)), row.uniform.text(),
      row.fuzzer.text());
}

void print_search(std::string_view name, const std::vector<Row>& rows, Record Row::* search) {
  size_t always = 0;
  size_t ever = 0;
  double log_ratio = 0;
  double runs = 0;
  std::vector<double> milliseconds;
  for (const Row& row : rows) {
    const Record& record = row.*search;
    if (record.cases.empty()) continue;
    ++ever;
    always += record.cases.size() == record.runs;
    log_ratio += row.by_default.log_cases - record.log_cases;
    runs += static_cast<double>(record.runs);
    milliseconds.insert(milliseconds.end(), record.milliseconds.begin(), record.milliseconds.end());
  }
  if (ever == 0) return;
  std::print("| {} | {} | {} | {:.2f} | {:.0f} | {:.2f} |\n", name, always, ever,
             median(milliseconds), std::ranges::max(milliseconds), std::exp(log_ratio / runs));
}

void print_summary(const std::vector<Row>& rows) {
  if (rows.empty()) return;
  std::print(
      "\n| Of {} {}faults | Found on every seed | On any | Median ms | Worst ms | The default's "
      "cases "
      "over its own |\n|---|---|---|---|---|---|\n",
      rows.size(), rows[0].fault->is_blind() ? "blind " : "");
  print_search("Default", rows, &Row::by_default);
  print_search("Uniform", rows, &Row::uniform);
  print_search("Fuzzer", rows, &Row::fuzzer);
  size_t reproducers = 0;
  size_t small = 0;
  size_t judged = 0;
  size_t right = 0;
  size_t campaigns = 0;
  size_t single_ways = 0;
  size_t single_findings = 0;
  size_t single_causes = 0;
  for (const Row& row : rows) {
    campaigns += row.campaigns;
    single_ways += row.single_ways;
    single_findings += row.single_findings;
    single_causes += row.single_causes;
    judged += row.judged_conditions;
    right += row.true_conditions;
    if (row.fault->needs_large_case) continue;
    reproducers += row.reproducers.size();
    for (const double size : row.reproducers) small += size <= kSmallReproducer;
  }
  if (reproducers + judged == 0) return;
  std::print(
      "\n{} of {} reproducers have at most {} input values, and {} of {} runs report true "
      "conditions.\n",
      small, reproducers, kSmallReproducer, right, judged);
  std::print(
      "Of {} runs, {} give one cause, {} one finding, and {} one with nothing under `also`.\n",
      campaigns, single_causes, single_findings, single_ways);
}

Result<int> run(std::span<char*> words) {
  const std::string_view first = words.empty() ? "" : words[0];
  if (first == "--help") {
    std::print("{}", kUsage);
    return 0;
  }
  const Result<Options> options = parse(words.subspan(first == "serve" ? 1 : 0));
  LITECHECK_TRY(options);
  if (first == "serve") {
    LITECHECK_REQUIRE(options->faults.size() == 1 ||
                          (options->faults.size() == 2 && pairs_among(options->faults).size() == 1),
                      "serve takes one fault, or two of one op");
    LITECHECK_TRY(serve_planted(options->faults));
    return 0;
  }
  if (options->graphs > 0) {
    const Result<GraphSurvey> survey = survey_graphs(1, options->graphs);
    LITECHECK_TRY(survey);
    std::print("{}", survey->text());
    return survey->alarms.empty() && survey->found() == survey->records.size() ? 0 : 1;
  }
  if (options->alarms > 0) {
    const std::vector<std::string> alarms =
        false_alarms(1, options->alarms, oracle::TierSet::judged());
    for (const std::string& alarm : alarms) std::print("{}\n", alarm);
    std::print("{} alarms in {} cases under each of {}\n", alarms.size(), options->alarms,
               joined(kArithmeticNames, ", "));
    return alarms.empty() ? 0 : 1;
  }

  std::signal(SIGPIPE, SIG_IGN);  // A target may die while it is written to.
  // Each is built on first use, which is no search's time.
  for (const cases::OpCases& op : cases::all_ops()) {
    for (const DataType type : op.types().list()) cases::example_spec(op.code, type);
  }
  if (options->plants_pairs) return measure_pairs(*options).transform([] { return 0; });
  std::print(
      "| Id | Fault | Seeds | Cases | ms | Reproducer | One finding, cause | "
      "True conditions | Uniform | Fuzzer |\n"
      "|---|---|---|---|---|---|---|---|---|---|\n");
  std::vector<Row> tuned;
  std::vector<Row> blind;
  bool are_all_found = true;
  for (const Fault* fault : options->faults) {
    Result<Row> row = measure(*fault, *options);
    LITECHECK_TRY(row);
    std::print("{}\n", row_text(*row));
    std::fflush(stdout);
    are_all_found &= row->by_default.cases.size() == options->seeds;
    (fault->is_blind() ? blind : tuned).push_back(std::move(*row));
  }
  print_summary(tuned);
  print_summary(blind);
  return are_all_found ? 0 : 1;
}

}  // namespace
}  // namespace litecheck::harness::power

int main(int count, char** words) {
  using namespace litecheck::harness;
  return guarded_main("litecheck-power", [&] { return power::run({words + 1, words + count}); });
}
