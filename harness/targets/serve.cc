#include "harness/targets/serve.h"

#include <unistd.h>

#include <cstdio>

#include "model/case_file.h"
#include "model/walker.h"

namespace litecheck::harness {

Result<Subgraph> graph_with_inputs(ByteSpan file, std::span<const Buffer> inputs,
                                   const Limits& limits) {
  Result<ModelFile> read = read_model(file, limits);
  LITECHECK_TRY(read);
  LITECHECK_TRY(feed_inputs(read->model.main(), inputs));
  return std::move(read->model.main());
}

Loader repeating(Runner run) {
  return [run = std::move(run)](const Model& model) -> Invoker {
    return [run, graph = model.main(), is_first = true](std::span<const Feed> feeds) mutable {
      if (std::exchange(is_first, false)) {
        for (const auto& [index, feed] : std::views::zip(graph.inputs, feeds))
          graph.tensor(index).data = feed.data;
      } else {
        graph.later_feeds.emplace_back(std::from_range, feeds);
      }
      Outcome outcome = run(graph);
      const auto earlier = static_cast<ptrdiff_t>(
          outcome.outputs.size() / graph.invocation_count() * graph.later_feeds.size());
      outcome.shapes.erase(outcome.shapes.begin(), outcome.shapes.begin() + earlier);
      outcome.outputs.erase(outcome.outputs.begin(), outcome.outputs.begin() + earlier);
      return outcome;
    };
  };
}

Result<std::vector<Feed>> Server::load(const Frame& request) {
  invoke_ = nullptr;
  LITECHECK_REQUIRE(!request.blobs.empty(), "the request has no model");
  main_ = {};
  const Result<ModelFile> file = read_model(request.blobs[0], limits_);
  LITECHECK_TRY(file);
  main_ = file->model.main();
  LITECHECK_TRY(feed_inputs(main_, std::span(request.blobs).subspan(1)));
  invoke_ = load_(file->model);
  return feeds_of(main_).front();
}

Frame Server::answer(const Frame& request) {
  if (request.tag == kHelloTag) return Frame{kDoneTag};
  if (request.tag != kRunTag && request.tag != kAgainTag) return refusal("unknown tag");
  if (request.tag == kAgainTag && !invoke_) return refusal("no model has been run");
  const Result<std::vector<Feed>> feeds =
      request.tag == kRunTag ? load(request) : read_feeds(request, main_, limits_);
  return feeds ? to_reply(invoke_(*feeds)) : refusal(feeds.error());
}

Status serve_frames(const std::function<Frame(const Frame&)>& reply_to, const Limits& limits) {
  FrameReader reader;
  std::vector<char> chunk(65536);
  while (true) {
    const Result<std::optional<Frame>> request = reader.next(2 * limits.tensor_bytes + (64 << 20));
    LITECHECK_TRY(request);
    reader.take_log();
    if (*request) {
      const std::string reply = encode(reply_to(**request));
      LITECHECK_REQUIRE(
          std::fwrite(reply.data(), reply.size(), 1, stdout) == 1 && std::fflush(stdout) == 0,
          "cannot write a reply");
      continue;
    }
    const ssize_t count = read(STDIN_FILENO, chunk.data(), chunk.size());
    if (count == 0) return {};
    LITECHECK_REQUIRE(count > 0, "cannot read a request");
    reader.feed({chunk.data(), static_cast<size_t>(count)});
  }
}

}  // namespace litecheck::harness
