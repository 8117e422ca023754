#include "harness/commands/model_loader.h"

#include <cstring>

#include "harness/commands/case_loader.h"
#include "harness/commands/npy.h"
#include "harness/judge/layers.h"
#include "kernels/interpreter.h"
#include "model/file_io.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// Enough for what a first invocation leaves to be read, changed and read again.
constexpr size_t kInvocationsWithState = 3;

size_t invocation_count(const Model& model) { return has_state(model) ? kInvocationsWithState : 1; }

// The file itself, or a folder's files, in which frame2 comes before frame10.
Result<std::vector<std::filesystem::path>> frame_files(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return std::vector{path};
  std::vector<std::filesystem::path> files;
  for (std::filesystem::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) files.push_back(entry->path());
  }
  LITECHECK_REQUIRE(!error && !files.empty(), "--input {}: {}", printable_line(path.string()),
                    error ? error.message() : "the folder is empty");
  std::ranges::sort(
      files, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

Result<std::vector<Feed>> read_frames(const std::string& path, const Tensor& input,
                                      const Limits& limits) {
  const Result<std::vector<std::filesystem::path>> files = frame_files(path);
  LITECHECK_TRY(files);
  std::vector<Feed> frames;
  uint64_t bytes = 0;
  for (const std::filesystem::path& file : *files) {
    const Result<std::vector<Feed>> more =
        read_file(file, max_file_bytes(limits)).and_then([&](const Buffer& content) {
          return read_input_frames(content.bytes(), input);
        });
    LITECHECK_REQUIRE(more, "--input {}: {}", printable_line(file.string()), more.error());
    for (const Feed& frame : *more)
      LITECHECK_TRY(account_for({input.type, frame.shape}, limits, bytes));
    frames.append_range(*more);
  }
  return frames;
}

// An input that has one frame keeps it throughout.
Result<Invocations> read_user_inputs(const Subgraph& graph, const std::vector<std::string>& paths,
                                     size_t least, const Limits& limits) {
  LITECHECK_REQUIRE(paths.size() == graph.inputs.size(),
                    "the model has {} inputs and got {}; give --input once for each, in order",
                    graph.inputs.size(), paths.size());
  std::vector<std::vector<Feed>> by_input;
  size_t count = 1;
  for (const auto& [path, index] : std::views::zip(paths, graph.inputs)) {
    Result<std::vector<Feed>> frames = read_frames(path, graph.tensor(index), limits);
    LITECHECK_TRY(frames);
    LITECHECK_REQUIRE(count == 1 || frames->size() == 1 || frames->size() == count,
                      "--input {} has {} frames, and an earlier one {}", printable_line(path),
                      frames->size(), count);
    count = std::max(count, frames->size());
    by_input.push_back(std::move(*frames));
  }
  Invocations invocations(count == 1 ? least : count);
  for (size_t step = 0; step < invocations.size(); ++step) {
    for (const std::vector<Feed>& frames : by_input)
      invocations[step].push_back(frames[step % frames.size()]);
  }
  return invocations;
}

Result<size_t> find_signature(const Model& model, const std::string& key) {
  const auto found = std::ranges::find(model.signatures, key, &Signature::key);
  LITECHECK_REQUIRE(found != model.signatures.end(), "the model has no signature '{}'; it has {}",
                    printable_line(key),
                    model.signatures.empty()
                        ? "none"
                        : printable_line(joined(
                              model.signatures | std::views::transform(&Signature::key), ", ")));
  return found->subgraph;
}

// How often a layer has no result on the built-in kernels.
Result<size_t> count_stand_ins(const Model& model, size_t subgraph, const EntryInputs& inputs,
                               const Limits& limits) {
  Random random(0);
  LayerJudge clean(
      model, {}, {.tensors = limits},
      {.run_clean =
           [&](const Subgraph& layer) { return kernels::run_graph(layer, {.limits = limits}); },
       .stand_in =
           [&](const Tensor& tensor) {
             return generated_data(tensor, inputs.guess.integers, random);
           }});
  return clean.walk(subgraph, inputs.invocations).transform([](const Chain& chain) {
    return chain.stand_ins;
  });
}

bool calls_subgraphs(const Subgraph& graph) {
  return std::ranges::any_of(graph.operators, [](const Operator& op) {
    return is_control(op.code) && !called_subgraphs(op).empty();
  });
}

}  // namespace

Result<LoadedModel> load_model(const ModelPlan& plan, const Limits& limits) {
  const std::string name = printable_line(plan.file.string());
  const Result<Buffer> content = read_file(plan.file, max_file_bytes(limits));
  LITECHECK_REQUIRE(content, "{}: {}; give a .tflite file", name, content.error());
  Result<ModelFile> file = read_model(content->bytes(), limits);
  LITECHECK_REQUIRE(file, "{}: {}", name, file.error());
  LoadedModel loaded{*content, file->metadata, file->model, {}, file->deviations};
  for (const Subgraph& graph : loaded.model.subgraphs) {
    const Status sound = validate(graph, limits);
    LITECHECK_REQUIRE(sound, "{}: {}", name, sound.error());
  }
  const Result<size_t> fed = plan.signature ? find_signature(loaded.model, *plan.signature) : 0;
  LITECHECK_TRY(fed);
  if (!plan.inputs.empty()) {
    Result<Invocations> given = read_user_inputs(loaded.model.subgraphs[*fed], plan.inputs,
                                                 invocation_count(loaded.model), limits);
    LITECHECK_TRY(given);
    loaded.given = std::move(*given);
    loaded.given_subgraph = *fed;
  } else if (file->metadata.contains("litecheck/input/0")) {
    const Result<Case> stored = to_case(std::move(*file), limits);
    LITECHECK_REQUIRE(stored, "{}: {}", name, stored.error());
    loaded.given = feeds_of(bound_sequence(*stored));
  }
  return loaded;
}

Result<EntryInputs> inputs_for(const LoadedModel& loaded, size_t subgraph, uint64_t seed,
                               const Limits& limits) {
  const Subgraph& graph = loaded.model.subgraphs[subgraph];
  const bool is_given = subgraph == loaded.given_subgraph && !loaded.given.empty();
  const std::vector<Guess> guesses = is_given ? std::vector<Guess>(1) : guesses_for(graph);
  Result<EntryInputs> best;
  size_t fewest = SIZE_MAX;
  for (const Guess& guess : guesses) {
    EntryInputs inputs{is_given ? loaded.given : Invocations{}, guess};
    for (Random random(seed);
         !is_given && inputs.invocations.size() < invocation_count(loaded.model);)
      inputs.invocations.push_back(generated_feeds(graph, guess, random));
    if (guesses.size() == 1 && !calls_subgraphs(graph)) return inputs;
    const Result<size_t> stand_ins = count_stand_ins(loaded.model, subgraph, inputs, limits);
    // Each further guess could take as long to meet the limit.
    if (!stand_ins) return fewest == SIZE_MAX ? std::unexpected(stand_ins.error()) : best;
    if (*stand_ins < fewest) std::tie(best, fewest) = std::pair(std::move(inputs), *stand_ins);
    if (fewest == 0) break;
  }
  return best;
}

}  // namespace litecheck::harness
