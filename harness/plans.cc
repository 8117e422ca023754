#include "harness/plans.h"

#include <unistd.h>

#include <random>

#include "harness/names.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxCases = 1'000'000'000'000;

// Before the run, so that its results are not lost at the end.
Status check_writable(std::string_view option, const std::optional<std::string>& given,
                      bool is_folder) {
  if (!given) return {};
  LITECHECK_REQUIRE(!given->empty(), "{} needs a path", option);
  std::error_code error;
  fs::path existing = fs::absolute(*given, error);
  const bool exists = fs::exists(existing, error);
  while (!fs::exists(existing, error) && existing.has_relative_path())
    existing = existing.parent_path();
  const bool must_be_folder = is_folder || !exists;
  LITECHECK_REQUIRE(fs::is_directory(existing, error) == must_be_folder,
                    "{} {}: {} is {}a folder; choose another path", option, printable_line(*given),
                    printable_line(existing.string()), must_be_folder ? "not " : "");
  LITECHECK_REQUIRE(access(existing.c_str(), W_OK) == 0,
                    "{} {}: {} is not writable; choose another path", option,
                    printable_line(*given), printable_line(existing.string()));
  return {};
}

Result<uint64_t> parse_seed(std::string_view text) {
  if (lower_case(text) == "random") return std::random_device{}();
  const std::optional<uint64_t> seed = parse_number<uint64_t>(text);
  LITECHECK_REQUIRE(seed, "--seed takes a whole number from 0 to 2^64 - 1, or random, not '{}'",
                    printable_line(text));
  return *seed;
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
    if (lower_case(name) == "all") return oracle::TierSet::all();
    const std::optional<oracle::Tier> tier = oracle::parse_tier(trimmed(name));
    LITECHECK_REQUIRE(tier, "unknown tier '{}'; use typical, edge, extreme, malformed or all",
                      printable_line(name));
    tiers.add(*tier);
  }
  return tiers;
}

Status hold_to(const std::string& name, const CommandLine& line, TargetChoice& target) {
  target.rule = oracle::parse_rule(name);
  Result<TargetChoice> peer =
      target.rule ? TargetChoice{} : choose_target(name, line.rounding, line.limits);
  LITECHECK_REQUIRE(peer,
                    "--match takes double, single, float32, float64, multiplier16, a form of one "
                    "that `litecheck rounding` prints, or a target: {}",
                    peer.error());
  constexpr auto kRecorded = TargetChoice::Origin::kRecorded;
  LITECHECK_REQUIRE(target.origin != kRecorded && peer->origin != kRecorded,
                    "--match needs targets that run, which 'recorded' does not");
  if (target.rule) return {};
  peer->timeout = target.timeout;
  peer->startup_timeout = target.startup_timeout;
  target.peer = std::make_shared<const TargetChoice>(std::move(*peer));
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
  LITECHECK_TRY(check_writable("--out", line.out, /*is_folder=*/true));
  LITECHECK_TRY(check_writable("--json", line.json, /*is_folder=*/false));
  LITECHECK_TRY(check_writable("--junit", line.junit, /*is_folder=*/false));
  LITECHECK_TRY(check_writable("--html", line.html, /*is_folder=*/false));
  LITECHECK_TRY(check_writable("--out", line.c_file, /*is_folder=*/false));
  // A report must not be written over another, or over something that the run reads.
  std::set<fs::path> taken;
  const auto claim = [&](const std::string& path) {
    std::error_code ignored;
    return taken.insert(fs::weakly_canonical(fs::absolute(path, ignored), ignored)).second;
  };
  for (const auto& paths : {line.paths,
                            line.inputs,
                            {line.model, line.known.value_or(""), line.embed.value_or(""),
                             plugin_path(line.target).value_or("")}})
    std::ranges::for_each(paths, claim);
  for (const std::optional<std::string>& report : {line.json, line.junit, line.html, line.c_file}) {
    LITECHECK_REQUIRE(!report || claim(*report),
                      "{} is named twice; give each output a file of its own",
                      printable_line(*report));
  }
  return {};
}

Result<RunSettings> run_settings(const CommandLine& line) {
  Result<TargetChoice> target = choose_target(line.target, line.rounding, line.limits);
  LITECHECK_TRY(target);
  target->timeout = Seconds{line.timeout};
  target->startup_timeout = Seconds{line.startup_timeout};
  if (line.match) LITECHECK_TRY(hold_to(*line.match, line, *target));
  const bool is_built_in = target->origin == TargetChoice::Origin::kBuiltIn;
  const bool rounds_once = line.rounding == kernels::Rounding::kSingle;
  LITECHECK_REQUIRE(is_built_in || !rounds_once,
                    "--rounding is for built-in targets; leave it out");

  RunSettings settings{.target = std::move(*target),
                       .refusals_fail = is_built_in || line.refusals_fail,
                       .limits = line.limits};
  if (line.out) settings.reproducer_folder = *line.out;
  if (line.known) {
    Result<KnownFailures> known = load_known_failures(*line.known);
    LITECHECK_TRY(known);
    settings.known = std::move(*known);
  }
  if (rounds_once) settings.replay_options.emplace_back("--rounding=single");
  if (line.match) settings.replay_options.push_back("--match=" + *line.match);
  if (line.refusals_fail) settings.replay_options.emplace_back("--fail-on-refusal");
  if (line.timeout != CommandLine{}.timeout) {
    settings.replay_options.push_back(fmt::format("--timeout={}", line.timeout));
  }
  return settings;
}

Result<ModelPlan> model_plan(const CommandLine& line) {
  const Result<uint64_t> seed = parse_seed(line.seed);
  LITECHECK_TRY(seed);
  return ModelPlan{line.model, line.inputs, *seed, line.allows_unchecked};
}

Result<CampaignPlan> campaign_plan(const CommandLine& line) {
  const Result<std::set<OpCode>> ops = parse_all(line.ops, supported_op);
  LITECHECK_TRY(ops);
  const Result<std::set<DataType>> types = parse_all(line.types, supported_type);
  LITECHECK_TRY(types);
  const Result<oracle::TierSet> tiers = parse_tiers(line.tiers);
  LITECHECK_TRY(tiers);
  const Result<uint64_t> seed = parse_seed(line.seed);
  LITECHECK_TRY(seed);
  const Result<Shard> shard = parse_shard(line.shard);
  LITECHECK_TRY(shard);
  const std::optional<uint64_t> count = parse_number<uint64_t>(line.cases);
  LITECHECK_REQUIRE(count && *count > 0 && *count <= kMaxCases,
                    "--cases takes a whole number from 1 to 10^12, not '{}'",
                    printable_line(line.cases));

  CampaignPlan plan{.series = {}, .cases = *count, .shard = *shard, .jobs = line.jobs};
  for (const cases::OpCases& op : cases::all_ops()) {
    if (!ops->empty() && !ops->contains(op.code)) continue;
    for (const DataType type : op.types) {
      if (types->empty() || types->contains(type))
        plan.series.push_back({*seed, op.code, type, *tiers});
    }
  }
  LITECHECK_REQUIRE(
      !plan.series.empty(),
      "nothing to check: none of those ops has any of those types; widen --ops or --types");
  return plan;
}

}  // namespace litecheck::harness
