#include "harness/commands/case_loader.h"

#include "cases/ops/registry.h"
#include "harness/judge/judge.h"
#include "harness/support/console.h"
#include "model/case_file.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

namespace fs = std::filesystem;

// Room for the tables around the tensors' data.
constexpr uint64_t kMaxOverheadBytes = 64 << 20;
// About a minute of the oracle's time; the largest layers of real models have a tenth of it.
constexpr double kMaxTerms = 1e11;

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

}  // namespace

uint64_t max_file_bytes(const Limits& limits) { return limits.tensor_bytes + kMaxOverheadBytes; }

Status mend_shapes(Subgraph& graph, size_t layer, const Limits& limits,
                   std::set<std::string>& deviations) {
  const Node node(graph, layer);
  const bool was_right = oracle::check(node).has_value();
  const Result<oracle::Inferred> inferred = oracle::infer_shapes(graph, layer);
  if (!inferred) return {};
  if (!was_right) deviations.insert("a stale output shape was worked out from the inputs");
  uint64_t bytes = 0;
  for (size_t i = 0; i < node.output_count(); ++i)
    LITECHECK_TRY(account_for(node.output(i), limits, bytes));
  const double terms = inferred->terms * static_cast<double>(node.output().count());
  LITECHECK_REQUIRE(terms <= kMaxTerms, "the operator adds up {:.2g} terms; the limit is {:.0g}",
                    terms, kMaxTerms);
  return {};
}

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
  for (size_t index = 1; index < model.subgraphs.size(); ++index)
    texts.push_back(std::format("subgraph {}", index));
  for (const Signature& signature : model.signatures) {
    if (signature.subgraph > 0)
      texts[signature.subgraph - 1] +=
          std::format(", the signature '{}',", printable_line(signature.key));
  }
  return texts;
}

Result<Trial> trial_of(const Case& test, size_t invocation, const Limits& limits,
                       const oracle::Criteria& criteria, std::set<std::string>& deviations) {
  Subgraph graph = bound_graph(test, invocation);
  LITECHECK_TRY(mend_shapes(graph, 0, limits, deviations));
  LITECHECK_TRY(validate(graph, limits));
  Trial trial = oracle::make_trial(std::move(graph), criteria);
  const std::vector<Buffer>& wanted = test.invocations[invocation].wanted;
  if (wanted.empty() || !oracle::has_one_answer(trial.expectation.tier)) return trial;
  const Judgement judgement = judge(trial, Outcome::done(trial.graph, wanted));
  LITECHECK_REQUIRE(judgement.is_right(), "its litecheck/wanted entry is wrong: {}",
                    judgement.detail);
  return trial;
}

Result<LoadedCase> load_case(Buffer bytes, const Limits& limits, const oracle::Criteria& criteria) {
  Result<ModelFile> file = read_model(bytes.bytes(), limits);
  LITECHECK_TRY(file);
  const Subgraph& graph = file->model.main();
  LITECHECK_REQUIRE(graph.operators.size() == 1,
                    "a model of {} operators, where a case file has one; use `litecheck model`",
                    graph.operators.size());
  LITECHECK_TRY(cases::supported_op(op_name(only_node(graph).code())));
  LITECHECK_REQUIRE(std::ranges::none_of(graph.tensors, &Tensor::is_variable),
                    "variable tensors are not supported");
  const auto sorted = [](std::vector<int32_t> indices) {
    return std::ranges::sort(indices), indices;
  };
  LITECHECK_REQUIRE(sorted(graph.outputs) == sorted(graph.operators[0].outputs),
                    "the graph's outputs must be those of its operator");

  std::set<std::string> deviations = std::move(file->deviations);
  Result<Case> test = to_case(std::move(*file), limits);
  LITECHECK_TRY(test);
  Result<Trial> trial = trial_of(*test, 0, limits, criteria, deviations);
  LITECHECK_TRY(trial);
  return LoadedCase{std::move(bytes), std::move(*test), std::move(*trial), std::move(deviations)};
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
