#include "harness/commands/case_loader.h"

#include "cases/ops/registry.h"
#include "harness/judge/judge.h"
#include "harness/support/console.h"
#include "kernels/runtime.h"
#include "model/case_file.h"
#include "model/case_outputs.h"
#include "model/entry_points.h"
#include "model/file_io.h"
#include "model/text.h"
#include "oracle/workload.h"

namespace litecheck::harness {
namespace {

namespace fs = std::filesystem;

// Room for the tables around the tensors' data.
constexpr uint64_t kMaxOverheadBytes = 64 << 20;

Result<std::vector<fs::path>> list_folder(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  // Links may lead in a circle.
  std::set<fs::path> entered{fs::canonical(folder, error)};
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    std::error_code unreadable;
    if (entry->is_directory(unreadable)) {
      if (!entered.insert(fs::canonical(path, unreadable)).second)
        entry.disable_recursion_pending();
      continue;
    }
    // Archives made on macOS put a "._" file of attributes beside each real one.
    const bool is_case = lower_case(path.extension().string()) == ".tflite" &&
                         !path.filename().string().starts_with("._");
    // A link that leads nowhere may have been a folder of cases. Reading it will say so.
    if (is_case || (entry->is_symlink(unreadable) && !entry->exists(unreadable)))
      files.push_back(path);
  }
  LITECHECK_REQUIRE(!error, "{}", error.message());
  LITECHECK_REQUIRE(!files.empty(), "the folder has no .tflite file");
  std::ranges::sort(files);
  return files;
}

// Whether it is one operator on the inputs and for the outputs, and any later invocation only goes
// on from the state of the first.
bool is_one_op(const Case& test) {
  const Subgraph& graph = test.model.main();
  if (graph.operators.size() != 1 || is_control(graph.operators[0].code)) return false;
  const auto is_resized = [&](const Invocation& one) {
    return one.shapes != test.invocations[0].shapes;
  };
  return std::ranges::is_permutation(graph.outputs, graph.operators[0].outputs) &&
         (test.invocations.size() == 1 ||
          (std::ranges::any_of(graph.tensors, &Tensor::is_variable) &&
           std::ranges::none_of(test.invocations, is_resized)));
}

// Stored output shapes may be stale or empty, as LiteRT works them out itself.
Status make_one_op_trial(LoadedCase& loaded, const Limits& limits,
                         const oracle::Criteria& criteria) {
  Subgraph graph = bound_sequence(loaded.test);
  LITECHECK_TRY(cases::supported_op(op_name(only_node(graph).code())));
  LITECHECK_TRY(oracle::require_own_state(only_node(graph)));
  LITECHECK_TRY(oracle::size_layer(graph, limits));
  for (const int32_t index : graph.outputs) {
    const Tensor& stored = loaded.test.model.main().tensor(index);
    if (stored.open_axes == 0 && stored.shape != graph.tensor(index).shape)
      loaded.deviations.insert("a stale output shape was worked out from the inputs");
  }
  LITECHECK_TRY(validate(graph, limits));
  loaded.trial = oracle::make_trial(std::move(graph), criteria);
  return {};
}

// Where the oracle has given up part of the way, the built-in kernels tell whether a loop ends.
Status require_an_end(const LoadedCase& loaded, const WalkLimits& limits) {
  if (oracle::has_one_answer(loaded.trial.expectation.tier) ||
      loaded.test.model.subgraphs.size() == 1)
    return {};
  kernels::Runtime runtime(loaded.test.model, {.limits = limits.tensors}, oracle::shape_outputs,
                           limits.calls);
  const Outcome outcome = runtime.invoke_all(loaded.trial.graph);
  LITECHECK_REQUIRE(!runtime.has_met_limit(), "{}", outcome.detail);
  return {};
}

Result<LoadedCase> with_trial(LoadedCase loaded, const WalkLimits& limits,
                              const oracle::Criteria& criteria) {
  loaded.is_graph = !is_one_op(loaded.test);
  loaded.sharpness = {};
  if (loaded.is_graph) {
    Result<oracle::GraphTrial> made =
        oracle::make_graph_trial(std::move(loaded.test), criteria, limits);
    LITECHECK_TRY(made);
    static_cast<oracle::GraphTrial&>(loaded) = std::move(*made);
    LITECHECK_TRY(require_an_end(loaded, limits));
  } else {
    LITECHECK_TRY(make_one_op_trial(loaded, limits.tensors, criteria));
  }
  const size_t wanted = count_with(loaded.test, &Invocation::wanted);
  LITECHECK_REQUIRE(std::ranges::all_of(
                        loaded.test.invocations,
                        [&](const Invocation& one) { return one.wanted.empty() == (wanted == 0); }),
                    "only some of its steps have a wanted answer");
  if (wanted == 0 || !oracle::has_one_answer(loaded.trial.expectation.tier)) return loaded;
  const Judgement judgement =
      judge(loaded.trial,
            recorded_outcome(loaded.trial, gather_outputs(loaded.test, &Invocation::wanted)));
  LITECHECK_REQUIRE(judgement.is_right(), "its litecheck/wanted entry is wrong: {}",
                    judgement.detail);
  return loaded;
}

}  // namespace

uint64_t max_file_bytes(const Limits& limits) { return limits.tensor_bytes + kMaxOverheadBytes; }

std::vector<Result<fs::path>> list_case_files(std::span<const std::string> paths) {
  std::vector<Result<fs::path>> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      files.emplace_back(path);
    } else if (const Result<std::vector<fs::path>> inside = list_folder(path)) {
      files.insert(files.end(), inside->begin(), inside->end());
    } else {
      files.emplace_back(fail("{}: {}", printable_line(path), inside.error()));
    }
  }
  return files;
}

std::vector<std::string> other_subgraphs(const Model& model) {
  std::vector<std::string> texts;
  const std::vector<bool> is_reached = reachable_subgraphs(model);
  for (size_t index = 1; index < model.subgraphs.size(); ++index) {
    if (!is_reached[index]) texts.push_back(subgraph_text(model, index));
  }
  return texts;
}

Result<LoadedCase> first_invocations(LoadedCase loaded, size_t count, const Limits& limits) {
  if (count >= loaded.test.invocations.size()) return loaded;
  loaded.test.invocations.resize(count);
  const oracle::Criteria criteria = loaded.trial.criteria;
  return with_trial(std::move(loaded), {.tensors = limits}, criteria);
}

std::optional<std::string> unjudged_values(const LoadedCase& loaded) {
  const auto [values, judged, sharp] = loaded.sharpness;
  if (judged == values) return std::nullopt;
  return std::format(
      "{} of its {} output values, as rounding in earlier operators leaves them too much room; "
      "`litecheck model` judges it layer by layer",
      values - judged, values);
}

Result<LoadedCase> load_case(Buffer bytes, const Limits& limits, const oracle::Criteria& criteria,
                             uint64_t max_calls) {
  Result<ModelFile> file = read_model(bytes, limits);
  LITECHECK_TRY(file);
  LITECHECK_REQUIRE(!file->model.main().operators.empty() && !file->model.main().outputs.empty(),
                    "the model has no operator or no output");
  LITECHECK_REQUIRE(file->model.main().operators.size() == 1 || file->model.main().inputs.empty() ||
                        file->metadata.contains("litecheck/input/0"),
                    "a model of {} operators, but not a case file, as it has no entry "
                    "litecheck/input/0; use `litecheck model`",
                    file->model.main().operators.size());
  LoadedCase loaded;
  loaded.file = std::move(bytes);
  loaded.deviations = std::move(file->deviations);
  Result<Case> test = to_case(std::move(*file), limits);
  LITECHECK_TRY(test);
  loaded.test = std::move(*test);
  return with_trial(std::move(loaded), {.tensors = limits, .calls = max_calls}, criteria);
}

Result<LoadedCase> load_case(const fs::path& path, const Limits& limits,
                             const oracle::Criteria& criteria) {
  Result<Buffer> content = read_file(path, max_file_bytes(limits));
  LITECHECK_REQUIRE(content, "{}; give a case file or a folder of them", content.error());
  return load_case(std::move(*content), limits, criteria);
}

bool for_each_case(std::span<const std::string> paths, const Limits& limits,
                   const oracle::Criteria& criteria,
                   const std::function<Status(const fs::path&, LoadedCase)>& visit) {
  bool is_clean = true;
  for (const Result<fs::path>& file : list_case_files(paths)) {
    const Status status = file.and_then([&](const fs::path& path) {
      return load_case(path, limits, criteria)
          .and_then(std::bind_front(visit, path))
          .transform_error([&](const std::string& error) { return path.string() + ": " + error; });
    });
    if (!status) print_error(status.error());
    is_clean = is_clean && status;
  }
  return is_clean;
}

}  // namespace litecheck::harness
