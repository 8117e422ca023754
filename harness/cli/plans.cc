#include "harness/cli/plans.h"

#include <random>

#include "cases/graphs/graph_generator.h"
#include "harness/cli/named_files.h"
#include "harness/commands/case_loader.h"
#include "harness/commands/write_known.h"
#include "harness/support/destinations.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

constexpr uint64_t kMaxCases = 1'000'000'000'000;
// With the last case and the report, it ends within five minutes.
constexpr Seconds kTimeOfAFittedRun{270};

Result<uint64_t> parse_seed(std::string_view text) {
  if (lower_case(text) == "random") return std::random_device{}();
  const std::optional<uint64_t> seed = parse_number<uint64_t>(text);
  LITECHECK_REQUIRE(seed, "--seed takes a whole number from 0 to 2^64 - 1, or random, not '{}'",
                    printable_line(text));
  return *seed;
}

Result<uint64_t> parse_cases(const CommandLine& line) {
  if (!line.cases) {
    if (line.command == "export") return 10;
    if (line.command == "rounding") return 500;
    return line.time ? kMaxCases : 2000;
  }
  const std::optional<uint64_t> count = parse_number<uint64_t>(*line.cases);
  LITECHECK_REQUIRE(count && *count > 0 && *count <= kMaxCases,
                    "--cases takes a whole number from 1 to 10^12, not '{}'",
                    printable_line(*line.cases));
  return *count;
}

// CI systems count from 0 or from 1. With N standing for 0, either way covers every case once.
Result<Shard> parse_shard(std::string_view text) {
  const size_t slash = std::min(text.find('/'), text.size());
  const auto number = parse_number<uint32_t>(text.substr(0, slash));
  const auto count = parse_number<uint32_t>(text.substr(std::min(slash + 1, text.size())));
  LITECHECK_REQUIRE(number && count && *count > 0 && *number <= *count,
                    "--shard takes I/N with I no more than N, such as 2/4, not '{}'",
                    printable_line(text));
  return Shard{*number % *count, *count};
}

Result<oracle::TierSet> parse_tiers(const std::vector<std::string>& names) {
  oracle::TierSet tiers{};
  for (const std::string& name : names) {
    if (lower_case(trimmed(name)) == "all") {
      tiers = oracle::TierSet::all();
      continue;
    }
    const std::optional<oracle::Tier> tier = oracle::parse_tier(trimmed(name));
    LITECHECK_REQUIRE(tier, "unknown tier '{}'; use typical, edge, extreme, malformed or all",
                      printable_line(name));
    tiers.add(*tier);
  }
  return tiers;
}

Result<uint64_t> parse_graphs(const CommandLine& line) {
  const bool is_alone = line.command == "graphs";
  if (line.graphs) {
    const std::optional<uint64_t> count = parse_number<uint64_t>(*line.graphs);
    LITECHECK_REQUIRE(count && (*count > 0 || !is_alone) && *count <= kMaxCases,
                      "--graphs takes a whole number from {} to 10^12, not '{}'", is_alone ? 1 : 0,
                      printable_line(*line.graphs));
    LITECHECK_REQUIRE(*count == 0 || line.where.empty(),
                      "graphs cannot be held to --where; leave out one of the two");
    return *count;
  }
  if (is_alone) return line.time ? kMaxCases : 20'000;
  const Result<oracle::TierSet> tiers = parse_tiers(line.tiers);
  LITECHECK_TRY(tiers);
  // Each of these asks for cases of a kind that graphs are not.
  if (!line.ops.empty() || !line.where.empty() || line.match ||
      !tiers->contains(oracle::Tier::kTypical))
    return 0;
  return parse_cases(line).transform([](uint64_t cases) { return std::min(5 * cases, kMaxCases); });
}

Result<OpCode> graph_op(std::string_view name) {
  const std::optional<OpCode> code = parse_op(trimmed(name));
  return code && is_control(*code) ? *code : cases::supported_op(name);
}

void set_timeouts(const CommandLine& line, TargetChoice& target) {
  if (line.timeout) target.timeout = Seconds{*line.timeout};
  target.startup_timeout = Seconds{line.startup_timeout};
}

// Only generated cases are alike enough in size to tell a slow target by.
void set_pace(const CommandLine& line, RunSettings& settings) {
  const bool is_check = line.command == "check";
  const bool generates = is_check || (line.command == "graphs" && line.model.empty());
  if (generates || settings.target.speed == Speed::kSlow)
    settings.pace = std::make_shared<Pace>(settings.target.speed);
  if (generates && !line.time && !(is_check ? line.cases : line.graphs))
    settings.time_if_slow = kTimeOfAFittedRun;
}

Status hold_to(const std::string& name, const CommandLine& line, RunSettings& settings) {
  settings.rule = oracle::parse_rule(name);
  LITECHECK_REQUIRE(settings.rule || line.command != "export",
                    "here --match takes a rule from docs/rounding.md, not '{}'", name);
  Result<TargetChoice> peer =
      settings.rule ? TargetChoice{} : choose_target(name, line.rounding, line.limits);
  LITECHECK_REQUIRE(
      peer,
      "--match takes double, single, float32, float64, multiplier16, rndnu16, a form of one "
      "that `litecheck rounding` prints, or a target: {}",
      peer.error());
  constexpr auto kRecorded = TargetChoice::Origin::kRecorded;
  LITECHECK_REQUIRE(settings.target.origin != kRecorded && peer->origin != kRecorded,
                    "--match needs targets that run, which 'recorded' does not");
  if (!settings.rule) {
    set_timeouts(line, *peer);
    settings.peer = std::move(*peer);
  } else {
    settings.criteria.tolerance =
        std::max(settings.criteria.tolerance, oracle::tolerance_for(*settings.rule));
  }
  return {};
}

template <typename T>
Result<std::set<T>> parse_all(const std::vector<std::string>& names,
                              Result<T> (*parse)(std::string_view)) {
  std::set<T> values;
  for (const std::string& name : names) {
    const Result<T> value = parse(name);
    LITECHECK_TRY(value);
    values.insert(*value);
  }
  return values;
}

}  // namespace

Status check_destinations(const CommandLine& line) {
  std::vector<Destination> destinations;
  if (line.out)
    destinations.push_back({"--out", *line.out, /*is_folder=*/line.command != "export" &&
                                                    line.command != "bug-report"});
  for (const auto& [option, path] : {std::pair("--json", line.json),
                                     {"--junit", line.junit},
                                     {"--html", line.html},
                                     {"--write-known", line.write_known}}) {
    if (path) destinations.push_back({option, *path});
  }
  std::vector<std::string> inputs{line.model, line.embed.value_or(""), line.dump.value_or("")};
  for (const std::optional<std::string>& file : {line.known, line.write_known}) {
    if (file) inputs.append_range(known_failure_files(*file));
  }
  // It is added to, so it may be one of those.
  std::erase_if(inputs, [&](const std::string& path) {
    std::error_code ignored;
    return line.write_known && std::filesystem::equivalent(path, *line.write_known, ignored);
  });
  for (const auto& more :
       {line.paths, line.inputs, files_of_target(line.target),
        files_of_target(line.match.value_or("")), files_of_target(line.against.value_or(""))})
    inputs.append_range(more);
  // Only the shell knows which file a word with quotes or variables names.
  for (const Destination& destination : destinations) {
    const std::filesystem::path name = std::filesystem::path(destination.path).filename();
    const std::string commands = line.target + ' ' + line.match.value_or("");
    if (name.has_extension() && commands.contains(name.string()))
      inputs.push_back(destination.path);
  }
  // A word of a command names no input unless there is such a file.
  std::erase_if(inputs, [](const std::string& path) {
    std::error_code ignored;
    return !std::filesystem::is_regular_file(path, ignored);
  });
  return check_destinations(destinations, inputs);
}

std::vector<std::string> options_for(const oracle::Criteria& criteria) {
  std::vector<std::string> options;
  if (criteria.is_half_precision) options.emplace_back("--precision=float16");
  if (criteria.tolerance > 0) options.push_back(std::format("--tolerance={}", criteria.tolerance));
  if (criteria.judges_nan) options.emplace_back("--ieee");
  return options;
}

Result<RunSettings> run_settings(const CommandLine& line) {
  Result<TargetChoice> target = choose_target(line.target, line.rounding, line.limits);
  LITECHECK_TRY(target);
  set_timeouts(line, *target);
  if (line.criteria.is_half_precision && target->half_precision_argument)
    target->command.push_back(*target->half_precision_argument);

  const bool is_built_in = target->origin == TargetChoice::Origin::kBuiltIn;
  const bool rounds_once = line.rounding == kernels::Rounding::kSingle;
  const bool has_built_in_peer = find_kernel_set(line.match.value_or("")) != nullptr ||
                                 find_kernel_set(line.against.value_or("")) != nullptr;
  LITECHECK_REQUIRE(is_built_in || has_built_in_peer || !rounds_once,
                    "--rounding is for built-in targets; leave it out");

  RunSettings settings{.target = std::move(*target),
                       .criteria = line.criteria,
                       .refusals_fail = is_built_in || line.refusals_fail,
                       .limits = line.limits};
  if (line.match) LITECHECK_TRY(hold_to(*line.match, line, settings));
  if (line.out) settings.reproducer_folder = *line.out;
  if (line.known) {
    Result<KnownFailures> known = load_known_failures(*line.known);
    LITECHECK_TRY(known);
    settings.known = std::move(*known);
  }
  if (line.write_known) LITECHECK_TRY(check_known_file(*line.write_known));
  Result<Where> where = Where::parse(line.where);
  LITECHECK_TRY(where);
  settings.where = std::move(*where);
  settings.shrinks = !line.skips_shrinking;
  settings.writes_known = line.write_known.has_value();
  if (line.time) settings.time = Seconds{*line.time};
  if (line.shrink_time) settings.shrink_time = Seconds{*line.shrink_time};
  set_pace(line, settings);
  settings.replay_options = options_for(line.criteria);
  if (line.limits.tensor_bytes != Limits{}.tensor_bytes)
    settings.replay_options.push_back(
        std::format("--max-tensor-bytes={}", line.limits.tensor_bytes));
  if (rounds_once) settings.replay_options.emplace_back("--rounding=single");
  if (line.match) settings.replay_options.push_back("--match=" + *line.match);
  if (line.refusals_fail) settings.replay_options.emplace_back("--fail-on-refusal");
  if (line.timeout) settings.replay_options.push_back(std::format("--timeout={}", *line.timeout));
  return settings;
}

Result<ModelPlan> model_plan(const CommandLine& line) {
  const Result<uint64_t> seed = parse_seed(line.seed);
  LITECHECK_TRY(seed);
  ModelPlan plan{line.model, line.inputs, *seed};
  plan.signature = line.signature;
  const auto read_into = [&](NamedFiles& files, std::string_view option,
                             const std::string& path) -> Status {
    Result<NamedFiles> read = read_named_files(path, max_file_bytes(line.limits));
    LITECHECK_REQUIRE(read, "{} {}: {}", option, printable_line(path), read.error());
    files = std::move(*read);
    return {};
  };
  if (std::ranges::any_of(line.inputs, is_npz)) {
    LITECHECK_REQUIRE(line.inputs.size() == 1, "a .npz file holds all inputs; give --input once");
    LITECHECK_TRY(read_into(plan.named_inputs, "--input", line.inputs[0]));
  }
  if (line.dump) LITECHECK_TRY(read_into(plan.dump, "--dump", *line.dump));
  if (!line.against) return plan;
  Result<TargetChoice> peer = choose_target(*line.against, line.rounding, line.limits);
  LITECHECK_REQUIRE(peer, "--against: {}", peer.error());
  LITECHECK_REQUIRE(peer->origin != TargetChoice::Origin::kRecorded && *line.against != line.target,
                    "--against needs a runtime that runs, other than the target");
  set_timeouts(line, *peer);
  plan.against = std::move(*peer);
  return plan;
}

Result<ReplayPlan> replay_plan(const CommandLine& line) {
  const Result<oracle::TierSet> tiers = parse_tiers(line.tiers);
  LITECHECK_TRY(tiers);
  return ReplayPlan{line.paths, line.out || line.write_known,
                    tiers->contains(oracle::Tier::kExtreme)};
}

Result<Selection> selection_of(const CommandLine& line, const RunSettings& settings) {
  const Result<std::set<OpCode>> ops = parse_all(line.ops, cases::supported_op);
  LITECHECK_TRY(ops);
  const Result<std::set<DataType>> types = parse_all(line.types, cases::supported_type);
  LITECHECK_TRY(types);
  const Result<oracle::TierSet> tiers = parse_tiers(line.tiers);
  LITECHECK_TRY(tiers);
  const Result<uint64_t> seed = parse_seed(line.seed);
  LITECHECK_TRY(seed);

  const Result<uint64_t> count = parse_cases(line);
  LITECHECK_TRY(count);

  Selection selection{.series = {}, .cases = *count, .ops = *ops, .types = *types};
  for (const cases::OpCases& op : cases::all_ops()) {
    if (!ops->empty() && !ops->contains(op.code)) continue;
    for (const DataType type : op.types().list()) {
      if (types->empty() || types->contains(type))
        selection.series.push_back(
            {.seed = *seed,
             .op = op.code,
             .type = type,
             .tiers = *tiers,
             .max_bytes = line.limits.tensor_bytes < Limits{}.tensor_bytes
                              ? std::min<uint64_t>(line.max_case_bytes, line.limits.tensor_bytes)
                              : line.max_case_bytes,
             .criteria = settings.criteria});
    }
  }
  LITECHECK_REQUIRE(
      !selection.series.empty(),
      "nothing to check: none of those ops has any of those types; widen --ops or --types");
  LITECHECK_TRY(narrow_to_where(selection, settings));
  return selection;
}

Result<CheckPlan> check_plan(const CommandLine& line, const RunSettings& settings) {
  const Result<Selection> selection = selection_of(line, settings);
  LITECHECK_TRY(selection);
  const Result<Shard> shard = parse_shard(line.shard);
  LITECHECK_TRY(shard);
  return CheckPlan{*selection, *shard, line.jobs};
}

Result<GraphPlan> graph_plan(const CommandLine& line, const RunSettings& settings,
                             std::optional<uint64_t> seed) {
  const Result<std::set<OpCode>> ops = parse_all(line.ops, graph_op);
  LITECHECK_TRY(ops);
  const Result<std::set<DataType>> types = parse_all(line.types, cases::supported_type);
  LITECHECK_TRY(types);
  const Result<uint64_t> own_seed = parse_seed(line.seed);
  LITECHECK_TRY(own_seed);
  const Result<Shard> shard = parse_shard(line.shard);
  LITECHECK_TRY(shard);
  const Result<uint64_t> count = parse_graphs(line);
  LITECHECK_TRY(count);
  GraphPlan plan{*count,
                 shard->remainder,
                 shard->count,
                 seed.value_or(*own_seed),
                 {*ops, *types, settings.criteria},
                 line.jobs,
                 /*is_named=*/line.graphs || line.command == "graphs"};
  if (!line.model.empty()) {
    Result<ModelPieces> pieces = ModelPieces::of({line.model, {}, plan.seed}, settings);
    LITECHECK_TRY(pieces);
    plan.count = std::min<uint64_t>(plan.count, pieces->size());
    plan.pieces = std::move(*pieces);
  }
  if (plan.count == 0 || !cases::first_input_types(plan.limits).empty()) return plan;
  LITECHECK_REQUIRE(!plan.is_named, "nothing to check: no graph has data of those types");
  return GraphPlan{};
}

Result<ExportPlan> export_plan(const CommandLine& line, const RunSettings& settings) {
  const Result<Selection> selection = selection_of(line, settings);
  LITECHECK_TRY(selection);
  return ExportPlan{.paths = line.paths,
                    .selection = *selection,
                    .accepts_survival = selection->series[0].tiers.contains(oracle::Tier::kExtreme),
                    .allows_unchecked = line.allows_unchecked,
                    .levels = {.kernel = line.level != "model", .model = line.level != "kernel"},
                    .plugin_source = line.embed,
                    .c_file = *line.out};
}

}  // namespace litecheck::harness
