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

using FramesByInput = std::vector<std::vector<Feed>>;

Result<FramesByInput> read_input_paths(const Subgraph& graph, const std::vector<std::string>& paths,
                                       const Limits& limits) {
  LITECHECK_REQUIRE(paths.size() == graph.inputs.size(),
                    "the model has {} inputs and got {}; give --input once for each, in order",
                    graph.inputs.size(), paths.size());
  FramesByInput by_input;
  for (const auto& [path, index] : std::views::zip(paths, graph.inputs)) {
    Result<std::vector<Feed>> frames = read_frames(path, graph.tensor(index), limits);
    LITECHECK_TRY(frames);
    by_input.push_back(std::move(*frames));
  }
  return by_input;
}

Result<FramesByInput> read_named_inputs(const Model& model, size_t subgraph,
                                        const NamedFiles& arrays) {
  const Subgraph& graph = model.subgraphs[subgraph];

  const auto named = files_by_tensor(arrays, model, subgraph);
  FramesByInput by_input;
  for (const auto& [place, index] : std::views::enumerate(graph.inputs)) {
    // numpy.savez numbers the arrays that it is given without names.
    auto array = arrays.size() == 1 && graph.inputs.size() == 1
                     ? arrays.begin()
                     : arrays.find(std::format("arr_{}.npy", place));
    if (array == arrays.end()) {
      LITECHECK_TRY(named);
      LITECHECK_REQUIRE(named->contains(index), "it has no array for input {}, '{}'", place,
                        printable_line(graph.tensor(index).name));
      array = named->at(index);
    }
    Result<std::vector<Feed>> frames =
        read_input_frames(array->second.bytes(), graph.tensor(index));
    LITECHECK_REQUIRE(frames, "{}: {}", printable_line(array->first), frames.error());
    by_input.push_back(std::move(*frames));
  }
  return by_input;
}

// An input that has one frame keeps it throughout.
Result<Invocations> read_user_inputs(const ModelPlan& plan, const Model& model, size_t subgraph,
                                     const Limits& limits) {
  const Result<FramesByInput> by_input =
      plan.named_inputs.empty()
          ? read_input_paths(model.subgraphs[subgraph], plan.inputs, limits)
          : read_named_inputs(model, subgraph, plan.named_inputs)
                .transform_error([&](const std::string& why) {
                  return std::format("--input {}: {}", printable_line(plan.inputs[0]), why);
                });
  LITECHECK_TRY(by_input);
  size_t count = 1;
  for (const auto& [place, frames] : std::views::enumerate(*by_input)) {
    LITECHECK_REQUIRE(count == 1 || frames.size() == 1 || frames.size() == count,
                      "input {} has {} frames, and an earlier one {}", place, frames.size(), count);
    count = std::max(count, frames.size());
  }
  Invocations invocations(count == 1 ? invocation_count(model) : count);
  for (size_t step = 0; step < invocations.size(); ++step) {
    for (const std::vector<Feed>& frames : *by_input)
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
  Result<ModelFile> file = read_model(*content, limits);
  LITECHECK_REQUIRE(file, "{}: {}", name, file.error());
  LoadedModel loaded{*content, file->metadata, file->model, {}, file->deviations};
  for (const Subgraph& graph : loaded.model.subgraphs) {
    const Status sound = validate(graph, limits);
    LITECHECK_REQUIRE(sound, "{}: {}", name, sound.error());
  }
  const Result<size_t> fed = plan.signature ? find_signature(loaded.model, *plan.signature) : 0;
  LITECHECK_TRY(fed);
  if (!plan.inputs.empty()) {
    Result<Invocations> given = read_user_inputs(plan, loaded.model, *fed, limits);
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

Case case_with_inputs(Model model, const Invocations& invocations) {
  Case test{std::move(model), {}};
  for (const std::vector<Feed>& feeds : invocations) {
    Invocation& invocation = test.invocations.emplace_back();
    for (const Feed& feed : feeds) {
      invocation.shapes.push_back(feed.shape);
      invocation.inputs.push_back(feed.data);
    }
  }
  Subgraph& main = test.model.main();
  for (const auto& [index, shape] : std::views::zip(main.inputs, test.invocations[0].shapes))
    main.tensor(index).shape = shape;
  return test;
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
