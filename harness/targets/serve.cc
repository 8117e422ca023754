#include "harness/targets/serve.h"

#include <unistd.h>

#include <cstdio>

#include "model/case_file.h"

namespace litecheck::harness {

Result<Subgraph> graph_with_inputs(ByteSpan file, std::span<const Buffer> inputs,
                                   const Limits& limits) {
  Result<ModelFile> read = read_model(file, limits);
  LITECHECK_TRY(read);
  LITECHECK_TRY(feed_inputs(read->model.main(), inputs));
  return std::move(read->model.main());
}

Frame answer(const Frame& request, const Runner& run, const Limits& limits) {
  if (request.tag == kHelloTag) return Frame{kDoneTag};
  if (request.tag != kRunTag) return refusal("unknown tag");
  if (request.blobs.empty()) return refusal("the request has no model");
  const Result<Subgraph> graph =
      graph_with_inputs(request.blobs[0].bytes(), std::span(request.blobs).subspan(1), limits);
  return graph ? to_reply(run(*graph)) : refusal(graph.error());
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
